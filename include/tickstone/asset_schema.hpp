// How a C++ struct becomes a type of asset or of nested object: it has a function `describe(AssetSchema<T>&)`.
//
//     struct Card {
//         int32_t cost = 1;
//         tickstone::AssetId upgrade{};
//
//         friend void describe(tickstone::AssetSchema<Card>& schema) {
//             schema.asset("Game.Card");
//             schema.field("Cost", &Card::cost).range(0, 10);
//             schema.field("Upgrade", &Card::upgrade).of("Game.Card");
//         }
//     };

#ifndef TICKSTONE_ASSET_SCHEMA_HPP
#define TICKSTONE_ASSET_SCHEMA_HPP

#include <cmath>
#include <limits>
#include <locale>
#include <map>
#include <optional>
#include <sstream>

#include "asset_values.hpp"

namespace tickstone {

template <class T>
class AssetSchema;

namespace detail {

/// JSON objects, as their keys and the text of their values.
using JsonEntries = std::map<std::string, std::string>;

inline std::string json_text(std::string_view text) {
    std::string json = "\"";
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        if (code >= ' ' && letter != '"' && letter != '\\')
            json += letter;
        else
            json += {'\\', 'u', '0', '0', "0123456789abcdef"[code >> 4], "0123456789abcdef"[code & 15]};
    }
    return json + '"';
}

template <class T>
std::string json_number(T number) {
    std::ostringstream out;
    out.imbue(std::locale::classic());
    out.precision(std::numeric_limits<T>::max_digits10);
    out << +number;
    // The library then says that it is not finite.
    return std::isfinite(static_cast<double>(number)) ? out.str() : json_text(out.str());
}

template <class Items, class Write>
std::string json_list(const Items& items, Write write) {
    std::string json;
    for (const auto& item : items) json += write(item) + ',';
    return '[' + json + ']';
}

inline std::string json_object(const JsonEntries& entries) {
    std::string json;
    for (const auto& [key, value] : entries) json += json_text(key) + ':' + value + ',';
    return '{' + json + '}';
}

/// The descriptions of types, by their names.
using AssetTypeEntries = std::map<std::string, JsonEntries>;

template <class T, class = void>
inline constexpr bool is_asset_data = false;
template <class T>
inline constexpr bool is_asset_data<T, decltype(describe(std::declval<AssetSchema<T>&>()))> = true;

/// How a member's type is spelt in a types file, written as a default, and read. `of` is from `AssetField::of`.
template <class T>
struct AssetShape {
    static constexpr bool is_id = std::is_same_v<T, AssetId>;
    static constexpr bool is_vector = field_kind<T> >= TKS_KIND_VEC2 && field_kind<T> <= TKS_KIND_QUAT;

    static std::string kind(const std::string& of, AssetTypeEntries& types) {
        if constexpr (is_id)
            return (of.empty() ? "asset" : of) + '?';
        else if constexpr (std::is_enum_v<T>)
            return of.empty() ? AssetShape<std::underlying_type_t<T>>::kind(of, types) : of;
        else if constexpr (std::is_same_v<T, bool>)
            return "bool";
        else if constexpr (std::is_floating_point_v<T>)
            return sizeof(T) == 4 ? "f32" : "f64";
        else if constexpr (std::is_integral_v<T>)
            return (std::numeric_limits<T>::is_signed ? 'i' : 'u') + std::to_string(8 * sizeof(T));
        else if constexpr (std::is_same_v<T, std::string>)
            return "text";
        else if constexpr (field_kind<T> == TKS_KIND_QUAT)
            return "quat";
        else if constexpr (is_vector)
            return "vec" + std::to_string(sizeof(T) / sizeof(float));
        else
            return AssetSchema<T>::described().add_to(types);
    }

    static std::string write(const T& value) {
        if constexpr (is_id)
            return value == T{} ? "null" : json_number(static_cast<uint64_t>(value));
        else if constexpr (std::is_enum_v<T>)
            return json_number(static_cast<std::underlying_type_t<T>>(value));
        else if constexpr (std::is_same_v<T, bool>)
            return value ? "true" : "false";
        else if constexpr (std::is_arithmetic_v<T>)
            return json_number(value);
        else if constexpr (std::is_same_v<T, std::string>)
            return json_text(value);
        else if constexpr (is_vector)
            return json_list(parts(value), json_number<float>);
        else
            return AssetSchema<T>::described().write(value);
    }

    static T read(AssetValue value) {
        if constexpr (is_id)
            return value.is_null() ? T{} : value.object().id();
        else if constexpr (std::is_same_v<T, bool>)
            return value.truth();
        else if constexpr (std::is_floating_point_v<T>)
            return static_cast<T>(value.number());
        else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>)
            return static_cast<T>(value.integer());
        else if constexpr (std::is_same_v<T, std::string>)
            return T(value.text());
        else if constexpr (is_vector)
            return value.vector<T>();
        else
            return AssetSchema<T>::described().read(value.object());
    }

    static std::vector<float> parts(const T& value) {
        std::vector<float> floats(sizeof(T) / sizeof(float));
        std::memcpy(floats.data(), &value, sizeof(T));
        return floats;
    }
};

/// An id may be null only as a whole field.
template <class T>
std::string item_kind(const std::string& of, AssetTypeEntries& types) {
    const std::string kind = AssetShape<T>::kind(of, types);
    return std::is_same_v<T, AssetId> ? kind.substr(0, kind.size() - 1) : kind;
}

template <class T>
struct AssetShape<std::optional<T>> {
    static std::string kind(const std::string& of, AssetTypeEntries& types) { return item_kind<T>(of, types) + '?'; }
    static std::string write(const std::optional<T>& value) { return value ? AssetShape<T>::write(*value) : "null"; }

    static std::optional<T> read(AssetValue value) {
        return value.is_null() ? std::optional<T>() : AssetShape<T>::read(value);
    }
};

template <class T>
struct AssetShape<std::vector<T>> {
    static std::string kind(const std::string& of, AssetTypeEntries& types) { return item_kind<T>(of, types) + "[]"; }
    static std::string write(const std::vector<T>& items) { return json_list(items, AssetShape<T>::write); }

    static std::vector<T> read(AssetValue value) {
        std::vector<T> items;
        for (const AssetValue item : value.items()) items.push_back(AssetShape<T>::read(item));
        return items;
    }
};

template <class T>
struct AssetShape<std::map<std::string, T>> {
    static std::string kind(const std::string& of, AssetTypeEntries& types) { return item_kind<T>(of, types) + "{}"; }

    static std::string write(const std::map<std::string, T>& entries) {
        JsonEntries written;
        for (const auto& [key, value] : entries) written[key] = AssetShape<T>::write(value);
        return json_object(written);
    }

    static std::map<std::string, T> read(AssetValue value) {
        std::map<std::string, T> entries;
        for (const auto& [key, item] : value.entries()) entries.emplace(key, AssetShape<T>::read(item));
        return entries;
    }
};

}  // namespace detail

/// One described field of an asset type. Its default is the member's own, unless it is required.
class AssetField {
public:
    /// What an editor shows for it.
    AssetField& doc(std::string_view text) { return set("Doc", detail::json_text(text)); }

    /// Every file must give it.
    AssetField& required() {
        is_required_ = true;
        return *this;
    }

    /// Limits its number, or each of its numbers.
    AssetField& range(double least, double most) { return at_least(least).at_most(most); }
    AssetField& at_least(double least) { return set("Min", detail::json_number(least)); }
    AssetField& at_most(double most) { return set("Max", detail::json_number(most)); }

    /// Limits the items of a vector or map, or the bytes of a string.
    AssetField& length(uint32_t least, uint32_t most) {
        return set("MinLength", detail::json_number(least)).set("MaxLength", detail::json_number(most));
    }

    /// Its value may be written alone for the whole nested object.
    AssetField& shorthand() { return set("Shorthand", "true"); }

    /// Another key that files may use.
    AssetField& formerly(std::string name) {
        former_names_.push_back(std::move(name));
        return *this;
    }

    /// For an enum, the name given to `AssetTypes::add_enum`. For an `AssetId`, the full name of a type: that of an
    /// asset makes it a reference, and that of a nested object lets `$type` choose among the types derived from it.
    AssetField& of(std::string type) {
        of_ = std::move(type);
        return *this;
    }

private:
    template <class>
    friend class AssetSchema;

    AssetField& set(const char* key, std::string json) {
        options_[key] = std::move(json);
        return *this;
    }

    std::string name_, of_;
    bool is_required_ = false;
    bool is_inherited_ = false;
    detail::JsonEntries options_;
    std::vector<std::string> former_names_;
};

/// What `describe` fills in. A member is a bool, number, enum, `std::string`, vector or rotation, `AssetId`, a struct
/// that describes itself as a nested object, or a `std::vector`, `std::optional` or `std::map<std::string, T>` of
/// those.
template <class T>
class AssetSchema {
public:
    /// Makes it a type of asset. A C# type's name is its full name, such as "Game.Card".
    AssetSchema& asset(std::string name) {
        name_ = std::move(name);
        return *this;
    }

    /// Makes it a type of object that is written inside assets.
    AssetSchema& object(std::string name) { return asset(std::move(name)).set("Nested", "true"); }

    /// What an editor shows for it.
    AssetSchema& doc(std::string_view text) { return set("Doc", detail::json_text(text)); }

    /// Files must name a type derived from it.
    AssetSchema& only_base() { return set("Abstract", "true"); }

    /// Derives it from a type that is built in, or that a types file describes.
    AssetSchema& base(std::string_view name) { return set("Base", detail::json_text(name)); }

    /// Derives it from its described base class, whose members are then read too.
    template <class Base>
    AssetSchema& base() {
        const AssetSchema<Base>& inherited = AssetSchema<Base>::described();
        for (const auto& member : inherited.members_) {
            members_.push_back({member.field, member.kind, member.write, member.read});
            members_.back().field.is_inherited_ = true;
        }
        add_base_ = [&inherited](detail::AssetTypeEntries& types) { inherited.add_to(types); };
        return base(inherited.name_);
    }

    template <class Value, class Holder>
    AssetField& field(std::string name, Value Holder::* member) {
        using Shape = detail::AssetShape<Value>;
        members_.push_back({{},
                            Shape::kind,
                            [member](const T& owner) { return Shape::write(owner.*member); },
                            [member](T& owner, AssetValue value) { owner.*member = Shape::read(value); }});
        members_.back().field.name_ = std::move(name);
        return members_.back().field;
    }

private:
    template <class>
    friend class AssetSchema;
    template <class>
    friend struct detail::AssetShape;
    friend class Ai;
    friend class Assets;
    friend class AssetTypes;

    struct Member {
        AssetField field;
        std::string (*kind)(const std::string& of, detail::AssetTypeEntries& types);
        std::function<std::string(const T&)> write;
        std::function<void(T&, AssetValue)> read;
    };

    AssetSchema() { describe(*this); }

    static const AssetSchema& described() {
        static_assert(detail::is_asset_data<T>,
                      "an asset type needs a function void describe(tickstone::AssetSchema<T>&)");
        static const AssetSchema schema;
        return schema;
    }

    AssetSchema& set(const char* key, std::string json) {
        options_[key] = std::move(json);
        return *this;
    }

    /// Adds it and the structs that it mentions, and returns its name.
    std::string add_to(detail::AssetTypeEntries& types) const {
        if (!types.emplace(name_, options_).second) return name_;
        if (add_base_) add_base_(types);
        const T sample{};
        std::vector<detail::JsonEntries> fields;
        detail::JsonEntries defaults;
        for (const Member& member : members_) {
            const AssetField& field = member.field;
            if (field.is_inherited_) {
                if (!field.is_required_) defaults[field.name_] = member.write(sample);
                continue;
            }
            std::string kind = member.kind(field.of_, types);
            if (field.is_required_ && !kind.empty() && kind.back() == '?') kind.pop_back();
            detail::JsonEntries& entry = fields.emplace_back(field.options_);
            entry.insert({{"Name", detail::json_text(field.name_)},
                          {"Type", detail::json_text(kind)},
                          {"Default", field.is_required_ ? "null" : member.write(sample)},
                          {"FormerNames", detail::json_list(field.former_names_, detail::json_text)}});
        }
        types[name_].insert({{"Name", detail::json_text(name_)},
                             {"Fields", detail::json_list(fields, detail::json_object)},
                             {"Defaults", detail::json_object(defaults)}});
        return name_;
    }

    std::string write(const T& value) const {
        detail::JsonEntries entries;
        for (const Member& member : members_) entries[member.field.name_] = member.write(value);
        return detail::json_object(entries);
    }

    T read(AssetObject object) const {
        if (!object.is_a(name_)) {
            throw Error(TKS_ERROR_INVALID_ARGUMENT, "a " + std::string(object.type_name()) + " is no kind of " + name_);
        }
        T value{};
        for (const Member& member : members_) member.read(value, object[member.field.name_]);
        return value;
    }

    std::string name_;
    detail::JsonEntries options_;
    std::list<Member> members_;
    std::function<void(detail::AssetTypeEntries&)> add_base_;
};

}  // namespace tickstone

#endif

// Reading the objects and values of a set of assets, whatever their types. Both last as long as the set.

#ifndef TICKSTONE_ASSET_VALUES_HPP
#define TICKSTONE_ASSET_VALUES_HPP

#include <cstring>

#include "schema.hpp"

namespace tickstone {

class AssetObject;

/// The value of a field, or an item of a list or map. Reading it as another kind throws.
class AssetValue {
public:
    explicit AssetValue(const TksAssetValue* value) : value_(value) {}

    /// One of the `TKS_ASSET_` kinds.
    uint32_t kind() const { return value_->kind; }

    bool is_null() const { return kind() == TKS_ASSET_NULL; }
    bool truth() const { return as(TKS_ASSET_BOOL).integer != 0; }

    /// Also the bits of a `u64`, and the number of an enum's value.
    int64_t integer() const { return as(TKS_ASSET_INTEGER).integer; }

    double number() const { return as(TKS_ASSET_FLOAT).number; }
    std::string_view text() const { return {static_cast<const char*>(as(TKS_ASSET_TEXT).data), value_->count}; }

    /// A vector or rotation, as any type of up to four floats.
    template <class T>
    T vector() const {
        static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= 4 * sizeof(float));
        T parts;
        std::memcpy(static_cast<void*>(&parts), as(TKS_ASSET_VECTOR).data, sizeof parts);
        return parts;
    }

    /// A nested object, or the asset that a reference names.
    AssetObject object() const;

    std::vector<AssetValue> items() const {
        const auto* first = static_cast<const TksAssetValue*>(as(TKS_ASSET_LIST).data);
        std::vector<AssetValue> all;
        for (size_t index = 0; index < value_->count; ++index) all.emplace_back(first + index);
        return all;
    }

    /// In order of key.
    std::vector<std::pair<std::string_view, AssetValue>> entries() const {
        const auto* pair = static_cast<const TksAssetValue*>(as(TKS_ASSET_MAP).data);
        std::vector<std::pair<std::string_view, AssetValue>> all;
        for (; all.size() < value_->count; pair += 2) all.emplace_back(AssetValue(pair).text(), pair + 1);
        return all;
    }

private:
    const TksAssetValue& as(uint32_t wanted) const {
        if (kind() == wanted) return *value_;
        const auto name = [](uint32_t of) {
            constexpr const char* names[] = {"null", "a bool",    "an integer", "a float", "a vector",
                                             "text", "an object", "a list",     "a map"};
            return std::string(of < std::size(names) ? names[of] : "of a newer kind");
        };
        throw Error(TKS_ERROR_INVALID_ARGUMENT, "the value is " + name(kind()) + ", and not " + name(wanted));
    }

    const TksAssetValue* value_;
};

/// An asset, or an object nested in one.
class AssetObject {
public:
    explicit AssetObject(const TksAssetObject* object) : object_(object) {}

    /// An asset's Guid. A nested object's id follows from its asset and its place there.
    AssetId id() const { return AssetId{object_->id}; }

    /// Empty for a nested object.
    std::string_view name() const { return detail::view(object_->name); }

    std::string_view type_name() const { return detail::view(object_->asset_type->names[0]); }
    std::string_view file() const { return detail::view(object_->file); }
    uint32_t line() const { return object_->line; }

    /// The full name of its type, then that of its base, and so on.
    std::vector<std::string_view> lineage() const {
        const TksAssetType& own = *object_->asset_type;
        std::vector<std::string_view> names;
        std::transform(own.names, own.names + own.name_count, std::back_inserter(names), detail::view);
        return names;
    }

    /// Whether its type has this full name, or derives from one that has.
    bool is_a(std::string_view type) const {
        const TksAssetType& own = *object_->asset_type;
        return std::any_of(own.names, own.names + own.name_count, [&](TksText it) { return detail::view(it) == type; });
    }

    /// A field, by exactly the name that it was described with.
    AssetValue operator[](std::string_view field) const {
        const TksAssetType& own = *object_->asset_type;
        for (uint32_t index = 0; index < own.field_count; ++index) {
            if (detail::view(own.field_names[index]) == field) return AssetValue(object_->fields + index);
        }
        throw Error(TKS_ERROR_NOT_FOUND, std::string(type_name()) + " has no field '" + std::string(field) + "'");
    }

private:
    const TksAssetObject* object_;
};

inline AssetObject AssetValue::object() const {
    return AssetObject(static_cast<const TksAssetObject*>(as(TKS_ASSET_OBJECT).data));
}

}  // namespace tickstone

#endif

// Data assets: their types, loading and reloading them, and giving them to worlds.

#ifndef TICKSTONE_ASSETS_HPP
#define TICKSTONE_ASSETS_HPP

#include "asset_schema.hpp"
#include "world.hpp"

namespace tickstone {

/// An asset file in memory. Its name is only for messages, and its JSON is UTF-8 or UTF-16.
struct AssetFile {
    std::string_view name, json;
};

/// One fault in an asset file.
struct AssetProblem {
    std::string file;
    /// From 1, or zero for the whole file.
    uint32_t line = 0;
    /// The asset and the way to the field, such as "level_1.Triggers[0]".
    std::string path;
    std::string message;
};

/// A load that was refused. `what()` has a line for each problem.
class AssetError : public Error {
public:
    explicit AssetError(TksStatus status) : Error(status, tks_last_error(nullptr)) {
        const TksAssetProblem* first = nullptr;
        size_t count = 0;
        detail::require(tks_asset_problems(&first, &count));
        const auto text = [](TksText view) { return std::string(detail::view(view)); };
        for (const TksAssetProblem& each : Span<const TksAssetProblem>(first, count)) {
            problems_.push_back({text(each.file), each.line, text(each.path), text(each.message)});
        }
    }

    const std::vector<AssetProblem>& problems() const noexcept { return problems_; }

private:
    std::vector<AssetProblem> problems_;
};

namespace detail {

inline void require_loaded(TksStatus status) {
    if (status != TKS_OK) throw AssetError(status);
}

}  // namespace detail

/// An immutable set of assets. A copy is the same set, and any number of worlds and threads can share it.
class Assets {
public:
    /// Takes over a handle.
    explicit Assets(TksAssets handle)
        : handle_(new TksAssets(handle), [](const TksAssets* own) {
              tks_assets_destroy(*own);
              delete own;
          }) {}

    TksAssets handle() const { return handle_ ? *handle_ : 0; }

    /// Of every asset's id, name, type and values. How the files are named, ordered and spelt does not matter.
    uint64_t hash() const { return info().hash; }

    /// Replaces a world's assets, between frames. A server admits only clients that have the same ones.
    void give_to(World& world) const { detail::require(tks_world_set_assets(world.handle(), handle())); }

    /// The asset or nested object with an id.
    AssetObject object(AssetId id) const {
        const TksAssetObject* found = nullptr;
        detail::require(tks_assets_get(handle(), static_cast<uint64_t>(id), &found));
        return AssetObject(found);
    }

    /// The one asset with a name. With the full name of a type, only that type and those derived from it count.
    AssetObject find(std::string_view name, std::string_view type = {}) const {
        const TksAssetObject* found = nullptr;
        detail::require(tks_assets_find(handle(), name.data(), name.size(), type.data(), type.size(), &found));
        return AssetObject(found);
    }

    /// The value at the end of a way such as "Steps[2].Delay", which may pass through references.
    AssetValue value(AssetId id, std::string_view way) const {
        const TksAssetValue* found = nullptr;
        detail::require(tks_assets_value(handle(), static_cast<uint64_t>(id), way.data(), way.size(), &found));
        return AssetValue(found);
    }

    /// Every asset and nested object.
    std::vector<AssetObject> objects() const {
        const TksAssetsInfo facts = info();
        std::vector<AssetObject> all;
        for (size_t index = 0; index < facts.object_count; ++index) all.emplace_back(facts.objects + index);
        return all;
    }

    /// Whether an asset or nested object is a `T`, or of a type derived from it.
    template <class T>
    bool is(AssetId id) const {
        return object(id).is_a(AssetSchema<T>::described().name_);
    }

    /// A copy of an asset or nested object. It allocates, so keep what a tick needs.
    template <class T>
    T get(AssetId id) const {
        return AssetSchema<T>::described().read(object(id));
    }

    template <class T>
    T get(std::string_view name) const {
        return get<T>(find(name, AssetSchema<T>::described().name_).id());
    }

    /// A copy of each `T`, derived types included.
    template <class T>
    std::map<AssetId, T> all() const {
        const AssetSchema<T>& schema = AssetSchema<T>::described();
        std::map<AssetId, T> copies;
        for (const AssetObject each : objects()) {
            if (each.is_a(schema.name_)) copies.emplace(each.id(), schema.read(each));
        }
        return copies;
    }

private:
    TksAssetsInfo info() const {
        auto facts = detail::sized<TksAssetsInfo>();
        detail::require(tks_assets_info(handle(), &facts));
        return facts;
    }

    std::shared_ptr<const TksAssets> handle_;
};

/// The types that asset files can name. It starts with the built-in ones, and others can be added in any order.
class AssetTypes {
public:
    AssetTypes() { detail::require(tks_asset_types_create(&handle_)); }
    AssetTypes(AssetTypes&& other) noexcept : handle_(std::exchange(other.handle_, 0)) {}

    AssetTypes& operator=(AssetTypes&& other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }

    ~AssetTypes() {
        if (handle_ != 0) tks_asset_types_destroy(handle_);
    }

    TksAssetTypes handle() const { return handle_; }

    /// Adds described structs, with their described bases and the structs that they hold.
    template <class... T>
    AssetTypes& add() {
        detail::AssetTypeEntries types;
        (AssetSchema<T>::described().add_to(types), ...);
        return add_entries("Types",
                           detail::json_list(types, [](const auto& type) { return detail::json_object(type.second); }));
    }

    /// Adds an enum, so that files can give its values by name. Flags can be combined, as in "Fire, Frost".
    template <class T>
    AssetTypes& add_enum(std::string_view name, const std::vector<std::pair<std::string, T>>& values,
                         bool is_flags = false) {
        const std::string written = detail::json_list(values, [](const std::pair<std::string, T>& value) {
            const std::string number = detail::json_number(static_cast<int64_t>(value.second));
            return detail::json_object({{"Name", detail::json_text(value.first)}, {"Number", number}});
        });
        const detail::JsonEntries entry{
            {"Name", detail::json_text(name)}, {"Flags", is_flags ? "true" : "false"}, {"Values", written}};
        return add_entries("Enums", '[' + detail::json_object(entry) + ']');
    }

    /// Adds the types of a types file, such as one that a C# program has exported.
    AssetTypes& add_file(AssetFile file) {
        detail::require_loaded(
            tks_asset_types_add(handle_, file.name.data(), file.name.size(), file.json.data(), file.json.size()));
        return *this;
    }

    /// Loads files, and every .json and .jsonc file in folders and below them, as one set. Paths are UTF-8.
    Assets load(const std::vector<std::string>& paths) const {
        TksAssets loaded = 0;
        detail::require_loaded(tks_assets_load(handle_, detail::texts(paths).data(), paths.size(), &loaded));
        return Assets(loaded);
    }

    Assets load_memory(const std::vector<AssetFile>& files) const {
        std::vector<TksAssetFile> raw;
        for (const AssetFile& file : files)
            raw.push_back({detail::text(file.name), file.json.data(), file.json.size()});
        TksAssets loaded = 0;
        detail::require_loaded(tks_assets_load_memory(handle_, raw.data(), raw.size(), &loaded));
        return Assets(loaded);
    }

    /// Describes the added types for the `tickstone` tool. Write it to a *.types.json in the assets' folder.
    std::string types_file() const { return exported(tks_asset_types_file); }

    /// The JSON Schema of asset files, for editors.
    std::string json_schema() const { return exported(tks_asset_types_schema); }

private:
    AssetTypes& add_entries(const char* key, const std::string& list) {
        return add_file({"", detail::json_object({{"Version", "1"}, {key, list}})});
    }

    std::string exported(TksStatus (*write)(TksAssetTypes, TksText*)) const {
        TksText json{};
        detail::require(write(handle_, &json));
        return std::string(detail::view(json));
    }

    TksAssetTypes handle_ = 0;
};

/// Loads a file or folder again whenever it has changed. It starts no thread: poll it between frames.
class AssetWatcher {
public:
    AssetWatcher(const AssetTypes& types, std::string_view path) {
        detail::require(tks_asset_watcher_create(types.handle(), path.data(), path.size(), &handle_));
    }

    AssetWatcher(const AssetWatcher&) = delete;
    AssetWatcher& operator=(const AssetWatcher&) = delete;
    ~AssetWatcher() { tks_asset_watcher_destroy(handle_); }

    TksAssetWatcher handle() const { return handle_; }

    /// A new set if the files differ from those of the last poll. A bad edit throws `AssetError`, once.
    std::optional<Assets> poll() {
        TksAssets loaded = 0;
        detail::require_loaded(tks_asset_watcher_poll(handle_, &loaded));
        return loaded == 0 ? std::optional<Assets>() : Assets(loaded);
    }

private:
    TksAssetWatcher handle_ = 0;
};

}  // namespace tickstone

#endif

// Baking navigation meshes, and asking them the way.

#ifndef TICKSTONE_NAV_MESH_HPP
#define TICKSTONE_NAV_MESH_HPP

#include <cmath>
#include <optional>

#include "world.hpp"

namespace tickstone {

/// An upright prism that gives the ground inside it an area type, or with `TKS_NAV_AREA_BLOCKED` takes it away.
struct AreaVolume {
    std::vector<Vec3> outline;
    float height = 0;
    uint32_t area = 0;
};

/// How to bake. tickstone.h explains the fields, and zero selects each default.
struct BakeSettings : TksNavBakeDesc {
    // cppcheck-suppress uninitDerivedMemberVar ; the base is copied whole
    BakeSettings() : TksNavBakeDesc(detail::sized<TksNavBakeDesc>()) {}

    // cppcheck-suppress duplInheritedMember ; it owns what the C field would point to
    std::vector<AreaVolume> volumes;
};

/// Lets other threads watch a bake and cancel it. Put its `handle()` in the settings' `progress`.
class BakeProgress {
public:
    BakeProgress() { detail::require(tks_nav_progress_create(&handle_)); }
    BakeProgress(const BakeProgress&) = delete;
    BakeProgress& operator=(const BakeProgress&) = delete;
    ~BakeProgress() { tks_nav_progress_destroy(handle_); }

    TksNavProgress handle() const { return handle_; }

    /// From 0 to 1.
    float fraction() const {
        float done = 0;
        detail::require(tks_nav_progress_fraction(handle_, &done));
        return done;
    }

    void cancel() { detail::require(tks_nav_progress_cancel(handle_)); }

private:
    TksNavProgress handle_ = 0;
};

/// Which ground a query may use, and at what cost. tickstone.h explains the fields.
struct NavFilter : TksNavFilter {
    // cppcheck-suppress uninitDerivedMemberVar ; the base is copied whole
    NavFilter() : TksNavFilter(detail::sized<TksNavFilter>()) {}
};

struct NavTrip {
    Vec3 start;
    Vec3 end;
};

/// A point on the mesh. It is false if none was found.
struct NavPoint {
    Vec3 position;
    bool is_found = false;
    uint8_t area = 0;

    explicit operator bool() const { return is_found; }
};

/// Where a straight walk ends. One that starts off the mesh is not found, and blocked.
struct NavRay {
    Vec3 position;
    Vec3 normal;
    float fraction = 0;
    bool is_found = false;
    bool is_blocked = false;
};

enum class PathStatus : uint32_t {
    Impossible = TKS_NAV_PATH_IMPOSSIBLE,
    Partial = TKS_NAV_PATH_PARTIAL,
    Complete = TKS_NAV_PATH_COMPLETE,
};

/// One path of a `NavPaths`, which it points into.
struct NavPath {
    PathStatus status;
    float length;
    Span<const Vec3> corners;
    /// For each corner, the link that starts there, or null.
    Span<const Entity> links;
};

/// The paths of one batch. Use it again, and finding paths allocates nothing.
class NavPaths {
public:
    size_t size() const { return paths_.size(); }

    NavPath operator[](size_t index) const {
        const TksNavPath& path = paths_.at(index);
        return {static_cast<PathStatus>(path.status),
                path.length,
                {corners_.data() + path.first_corner, path.corner_count},
                {links_.data() + path.first_corner, path.corner_count}};
    }

private:
    friend class NavMesh;

    std::vector<TksNavPath> paths_;
    std::vector<Vec3> corners_;
    std::vector<Entity> links_;
};

/// Where agents of one size can walk. Copies share it, and any number of threads may ask it at once.
class NavMesh {
public:
    /// Takes over a handle.
    explicit NavMesh(TksNavMesh handle) : owner_(std::make_shared<Owner>(handle)) {}

    /// From triangles, each of which is three of `indices`.
    static NavMesh bake(Span<const Vec3> vertices, Span<const uint32_t> indices, const BakeSettings& settings = {}) {
        return baked(settings, [&](const TksNavBakeDesc* desc, TksNavMesh* mesh) {
            return tks_nav_bake(as<TksVec3>(vertices.data()), vertices.size(), indices.data(), indices.size(), desc,
                                mesh);
        });
    }

    /// From the contents of a Wavefront OBJ file.
    static NavMesh bake_obj(std::string_view file, const BakeSettings& settings = {}) {
        return baked(settings, [&](const TksNavBakeDesc* desc, TksNavMesh* mesh) {
            return tks_nav_bake_obj(file.data(), file.size(), desc, mesh);
        });
    }

    /// From the contents of a `.nav` file.
    static NavMesh load(Bytes file) {
        TksNavMesh mesh = 0;
        detail::require(tks_nav_mesh_load(file.data(), file.size(), &mesh));
        return NavMesh(mesh);
    }

    TksNavMesh handle() const { return owner_ ? owner_->handle : 0; }

    /// The contents of a `.nav` file.
    std::vector<uint8_t> save() const {
        return detail::collect<uint8_t>([&](uint8_t* file, size_t capacity, size_t* size) {
            return tks_nav_mesh_save(handle(), file, capacity, size);
        });
    }

    TksNavMeshInfo info() const {
        auto found = detail::sized<TksNavMeshInfo>();
        detail::require(tks_nav_mesh_info(handle(), &found));
        return found;
    }

    // Each question is asked singly, or as a batch with a result for each. tickstone.h explains them.

    NavPoint nearest(Vec3 point, const NavFilter& filter = {}) const {
        return ask_one<NavPoint>(tks_nav_nearest, point, filter);
    }
    void nearest(Span<const Vec3> points, Span<NavPoint> results, const NavFilter& filter = {}) const {
        ask(tks_nav_nearest, points, results, filter);
    }

    std::optional<float> height(Vec3 point, const NavFilter& filter = {}) const {
        const float found = ask_one<float>(tks_nav_height, point, filter);
        return std::isnan(found) ? std::nullopt : std::optional(found);
    }
    void height(Span<const Vec3> points, Span<float> results, const NavFilter& filter = {}) const {
        ask(tks_nav_height, points, results, filter);
    }

    NavRay raycast(Vec3 start, Vec3 end, const NavFilter& filter = {}) const {
        return ask_one<NavRay>(tks_nav_raycast, NavTrip{start, end}, filter);
    }
    void raycast(Span<const NavTrip> trips, Span<NavRay> results, const NavFilter& filter = {}) const {
        ask(tks_nav_raycast, trips, results, filter);
    }

    NavPoint move_along(Vec3 start, Vec3 end, const NavFilter& filter = {}) const {
        return ask_one<NavPoint>(tks_nav_move_along, NavTrip{start, end}, filter);
    }
    void move_along(Span<const NavTrip> trips, Span<NavPoint> results, const NavFilter& filter = {}) const {
        ask(tks_nav_move_along, trips, results, filter);
    }

    bool is_reachable(Vec3 start, Vec3 end, const NavFilter& filter = {}) const {
        return ask_one<uint8_t>(tks_nav_is_reachable, NavTrip{start, end}, filter) != 0;
    }
    void is_reachable(Span<const NavTrip> trips, Span<uint8_t> results, const NavFilter& filter = {}) const {
        ask(tks_nav_is_reachable, trips, results, filter);
    }

    NavPoint random_point(RandomStream& random, const NavFilter& filter = {}) const {
        NavPoint point;
        draw(random, nullptr, 0, {&point, 1}, filter);
        return point;
    }
    void random_points(RandomStream& random, Span<NavPoint> results, const NavFilter& filter = {}) const {
        draw(random, nullptr, 0, results, filter);
    }

    NavPoint random_point_near(Vec3 centre, float radius, RandomStream& random, const NavFilter& filter = {}) const {
        NavPoint point;
        draw(random, &centre, radius, {&point, 1}, filter);
        return point;
    }

    /// The result lasts until `paths` is used again.
    NavPath find_path(Vec3 start, Vec3 end, NavPaths& paths, const NavFilter& filter = {}) const {
        const NavTrip trip{start, end};
        find_paths({&trip, 1}, paths, filter);
        return paths[0];
    }
    void find_paths(Span<const NavTrip> trips, NavPaths& paths, const NavFilter& filter = {}) const {
        paths.paths_.assign(trips.size(), {});
        size_t room = (std::max)(paths.corners_.size(), 16 * trips.size());
        for (TksStatus status = TKS_ERROR_BUFFER_TOO_SMALL; status != TKS_OK;) {
            paths.corners_.resize(room);
            paths.links_.resize(room);
            status = tks_nav_find_paths(handle(), &filter, as<TksNavTrip>(trips.data()), trips.size(),
                                        paths.paths_.data(), reinterpret_cast<TksVec3*>(paths.corners_.data()),
                                        detail::raw(paths.links_.data()), room, &room);
            if (status != TKS_ERROR_BUFFER_TOO_SMALL) detail::require(status);
        }
    }

private:
    struct Owner {
        explicit Owner(TksNavMesh mesh) : handle(mesh) {}
        Owner(const Owner&) = delete;
        Owner& operator=(const Owner&) = delete;
        ~Owner() { tks_nav_mesh_destroy(handle); }

        TksNavMesh handle;
    };

    template <class In, class Out>
    using Question = TksStatus (*)(TksNavMesh, const TksNavFilter*, const In*, size_t, Out*);

    template <class Raw, class T>
    static const Raw* as(const T* items) {
        static_assert(sizeof(Raw) == sizeof(T));
        return reinterpret_cast<const Raw*>(items);
    }

    template <class Bake>
    static NavMesh baked(const BakeSettings& settings, Bake run) {
        std::vector<TksNavVolume> volumes;
        for (const AreaVolume& each : settings.volumes) {
            volumes.push_back({as<TksVec3>(each.outline.data()), each.outline.size(), each.height, each.area});
        }
        TksNavBakeDesc desc = settings;
        desc.volumes = volumes.data();
        desc.volume_count = volumes.size();
        TksNavMesh mesh = 0;
        detail::require(run(&desc, &mesh));
        return NavMesh(mesh);
    }

    template <class In, class Out, class Input, class Result>
    void ask(Question<In, Out> question, Span<const Input> inputs, Span<Result> results,
             const NavFilter& filter) const {
        static_assert(sizeof(Out) == sizeof(Result));
        if (results.size() < inputs.size()) throw Error(TKS_ERROR_BUFFER_TOO_SMALL, "`results` is too short");
        detail::require(question(handle(), &filter, as<In>(inputs.data()), inputs.size(),
                                 reinterpret_cast<Out*>(results.data())));
    }

    template <class Result, class In, class Out, class Input>
    Result ask_one(Question<In, Out> question, const Input& input, const NavFilter& filter) const {
        Result result{};
        ask(question, Span<const Input>(&input, 1), Span<Result>(&result, 1), filter);
        return result;
    }

    void draw(RandomStream& random, const Vec3* centre, float radius, Span<NavPoint> results,
              const NavFilter& filter) const {
        detail::require(tks_nav_random_points(handle(), &filter, random.state(), as<TksVec3>(centre), radius,
                                              results.size(), reinterpret_cast<TksNavPoint*>(results.data())));
    }

    std::shared_ptr<const Owner> owner_;
};

}  // namespace tickstone

#endif

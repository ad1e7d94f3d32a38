// A world's navigation mesh, and what its agents report.

#ifndef TICKSTONE_NAVIGATION_HPP
#define TICKSTONE_NAVIGATION_HPP

#include "nav_components.hpp"
#include "nav_mesh.hpp"

namespace tickstone {

enum class NavEventKind : uint32_t {
    Arrived = TKS_NAV_EVENT_ARRIVED,
    Stuck = TKS_NAV_EVENT_STUCK,
    NoPath = TKS_NAV_EVENT_NO_PATH,
    LinkStarted = TKS_NAV_EVENT_LINK_STARTED,
    LinkEnded = TKS_NAV_EVENT_LINK_ENDED,
    OffMesh = TKS_NAV_EVENT_OFF_MESH,
};

/// Something that happened to an agent.
struct NavEvent {
    Entity agent;
    /// The link, or null.
    Entity link;
    /// The far end of the link, or else where the agent is.
    Vec3 point;
    NavEventKind kind;
};

/// Gives a world the mesh that its agents walk on. A save does not hold the mesh.
inline void set_nav_mesh(World& world, const NavMesh& mesh) {
    detail::require(tks_nav_set_mesh(world.handle(), mesh.handle()));
}

inline void remove_nav_mesh(World& world) { detail::require(tks_nav_set_mesh(world.handle(), 0)); }

/// A world's mesh with its obstacles and links. It keeps up with them until the world is given another mesh, and
/// parallel systems may ask it.
inline NavMesh nav_mesh(const World& world) {
    TksNavMesh mesh = 0;
    detail::require(tks_nav_world_mesh(world.handle(), &mesh));
    return NavMesh(mesh);
}

/// Applies changes to obstacles and links now, which otherwise wait for the tick.
inline void update_nav_mesh(World& world) { detail::require(tks_nav_update_mesh(world.handle())); }

/// In a fixed update, the events of the tick before. Otherwise those of all ticks of the latest frame. They last
/// until the world goes on, is restored or is given another mesh.
inline Span<const NavEvent> nav_events(const World& world) {
    static_assert(sizeof(NavEvent) == sizeof(TksNavEvent));
    const TksNavEvent* events = nullptr;
    size_t count = 0;
    detail::require(tks_nav_events(world.handle(), &events, &count));
    return {reinterpret_cast<const NavEvent*>(events), count};
}

/// The line that an agent means to walk, up to its goal, its next link or about 40 polygons ahead.
inline std::vector<Vec3> nav_corners(const World& world, Entity agent) {
    return detail::collect<Vec3>([&](Vec3* corners, size_t capacity, size_t* count) {
        return tks_nav_corners(world.handle(), agent.id, reinterpret_cast<TksVec3*>(corners), capacity, count);
    });
}

inline TksNavStats nav_stats(const World& world) {
    auto stats = detail::sized<TksNavStats>();
    detail::require(tks_nav_stats(world.handle(), &stats));
    return stats;
}

}  // namespace tickstone

#endif

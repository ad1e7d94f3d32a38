// The components that every world has.

#ifndef TICKSTONE_BUILTIN_HPP
#define TICKSTONE_BUILTIN_HPP

#include "values.hpp"

namespace tickstone {

/// Where an entity is, in world space.
struct Position {
    Vec3 value;
};

/// How an entity is turned, in world space.
struct Rotation {
    Quat value;
};

/// Units per second. It is data only; a system applies it.
struct Velocity {
    Vec3 value;
};

/// Where a child is in its parent's space. Its Position follows from it.
struct LocalPosition {
    Vec3 value;
};

/// How a child is turned in its parent's space. Its Rotation follows from it.
struct LocalRotation {
    Quat value;
};

/// Makes an entity the child of another. Queries can only read it.
struct Parent {
    Entity value;
};

/// Marks a template for `World::instantiate`. Queries that do not name it skip the entity and its descendants.
struct Prefab {};

/// Keys an entity's random streams in place of its id.
struct RandomKey {
    uint64_t value = 0;
};

/// The client that owns the entity, or zero.
struct Owner {
    TksClient client = 0;
};

/// The `level_id` of the entity's level, and its stable id if it was placed there.
struct InLevel {
    uint64_t level = 0;
    uint64_t object = 0;
};

/// Add one to it when the entity jumps, so that it is not shown on its way.
struct Teleport {
    uint32_t count = 0;
};

/// The radius around the entity's position that its owner sees. Zero is the server's view distance.
struct Viewer {
    float radius = 0;
};

/// On a client, marks the entities that come from the server and that it does not predict.
struct Remote {};

/// Where to draw the entity in this frame.
struct DisplayPose {
    Vec3 position;
    Quat rotation;
};

namespace detail {

template <class T>
inline constexpr TksComponent builtin_id = 0;
template <>
inline constexpr TksComponent builtin_id<Position> = TKS_POSITION;
template <>
inline constexpr TksComponent builtin_id<Rotation> = TKS_ROTATION;
template <>
inline constexpr TksComponent builtin_id<Velocity> = TKS_VELOCITY;
template <>
inline constexpr TksComponent builtin_id<LocalPosition> = TKS_LOCAL_POSITION;
template <>
inline constexpr TksComponent builtin_id<LocalRotation> = TKS_LOCAL_ROTATION;
template <>
inline constexpr TksComponent builtin_id<Parent> = TKS_PARENT;
template <>
inline constexpr TksComponent builtin_id<Prefab> = TKS_PREFAB;
template <>
inline constexpr TksComponent builtin_id<RandomKey> = TKS_RANDOM_KEY;
template <>
inline constexpr TksComponent builtin_id<Owner> = TKS_OWNER;
template <>
inline constexpr TksComponent builtin_id<InLevel> = TKS_IN_LEVEL;
template <>
inline constexpr TksComponent builtin_id<Teleport> = TKS_TELEPORT;
template <>
inline constexpr TksComponent builtin_id<Viewer> = TKS_VIEWER;
template <>
inline constexpr TksComponent builtin_id<Remote> = TKS_REMOTE;
template <>
inline constexpr TksComponent builtin_id<DisplayPose> = TKS_DISPLAY_POSE;

}  // namespace detail
}  // namespace tickstone

#endif

// The components of physics. Their fields are described in tickstone.h, where each has a twin.

#ifndef TICKSTONE_PHYSICS_COMPONENTS_HPP
#define TICKSTONE_PHYSICS_COMPONENTS_HPP

#include "builtin.hpp"

namespace tickstone {

enum class ShapeKind : uint32_t {
    Box = TKS_SHAPE_BOX,
    Sphere = TKS_SHAPE_SPHERE,
    Capsule = TKS_SHAPE_CAPSULE,
    Stored = TKS_SHAPE_STORED,
};

/// `Physics` makes the stored ones.
struct CollisionShape {
    ShapeKind kind{};
    Vec3 size;
    uint64_t id = 0;

    static CollisionShape box(Vec3 sides) { return {ShapeKind::Box, sides}; }
    static CollisionShape sphere(float radius) { return {ShapeKind::Sphere, {radius, 0, 0}}; }
    /// Upright. `height` includes both caps.
    static CollisionShape capsule(float radius, float height) { return {ShapeKind::Capsule, {radius, height, 0}}; }
};

struct PhysicsCollider {
    CollisionShape shape;
    Vec3 offset{};
    float friction = 0.5f;
    float restitution = 0;
    uint32_t layer = 0;
    uint32_t ignored_layers = 0;
    bool is_trigger = false;
};

enum class BodyKind : uint32_t { Dynamic = TKS_BODY_DYNAMIC, Kinematic = TKS_BODY_KINEMATIC, Static = TKS_BODY_STATIC };

struct PhysicsBody {
    BodyKind kind = BodyKind::Dynamic;
    float mass = 0;
    float linear_damping = 0;
    float angular_damping = 0;
    float buoyancy = 0;
    uint32_t locked_axes = 0;
    bool continuous = false;
};

/// The axis, times radians per second.
struct AngularVelocity {
    Vec3 value;
};

enum class JointKind : uint32_t {
    Fixed = TKS_JOINT_FIXED,
    Hinge = TKS_JOINT_HINGE,
    Ball = TKS_JOINT_BALL,
    Slider = TKS_JOINT_SLIDER,
};

struct PhysicsJoint {
    Entity body;
    Entity other;
    JointKind kind = JointKind::Fixed;
    Vec3 anchor;
    Vec3 axis;
    float min = 0;
    float max = 0;
    float motor_speed = 0;
    float motor_force = 0;
    Vec3 other_anchor;
    Quat other_rotation{0, 0, 0, 0};
    bool collide = false;
};

struct CharacterMotor {
    Vec3 walk;
    float jump = 0;
    Vec3 flight;
    float step_height = 0;
    float max_slope = 0;
    float snap = 0;
    float gravity = 0;
    float push_force = 0;
    bool is_grounded = false;
    Entity ground;
    Entity touched;
};

/// Keeps the past poses of the entity's collider, for queries that ask about an earlier moment.
struct Hitbox {};

struct PhysicsSettings {
    Vec3 gravity{0, -9.81f, 0};
    float max_speed = 0;
    float history = 0;
    uint32_t solver_iterations = 0;
};

static_assert(sizeof(PhysicsCollider) == sizeof(TksPhysicsCollider) && sizeof(PhysicsBody) == sizeof(TksPhysicsBody) &&
              sizeof(PhysicsJoint) == sizeof(TksPhysicsJoint) && sizeof(CharacterMotor) == sizeof(TksCharacterMotor) &&
              sizeof(PhysicsSettings) == sizeof(TksPhysicsSettings));

namespace detail {

template <>
inline constexpr TksComponent builtin_id<PhysicsCollider> = TKS_PHYSICS_COLLIDER;
template <>
inline constexpr TksComponent builtin_id<PhysicsBody> = TKS_PHYSICS_BODY;
template <>
inline constexpr TksComponent builtin_id<AngularVelocity> = TKS_ANGULAR_VELOCITY;
template <>
inline constexpr TksComponent builtin_id<PhysicsJoint> = TKS_PHYSICS_JOINT;
template <>
inline constexpr TksComponent builtin_id<CharacterMotor> = TKS_CHARACTER_MOTOR;
template <>
inline constexpr TksComponent builtin_id<Hitbox> = TKS_HITBOX;
template <>
inline constexpr TksComponent builtin_id<PhysicsSettings> = TKS_PHYSICS_SETTINGS;

}  // namespace detail
}  // namespace tickstone

#endif

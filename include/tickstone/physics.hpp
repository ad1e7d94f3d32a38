// Queries, pushes, events, stored shapes and collision levels.

#ifndef TICKSTONE_PHYSICS_HPP
#define TICKSTONE_PHYSICS_HPP

#include <limits>
#include <optional>

#include "physics_components.hpp"
#include "world.hpp"

namespace tickstone {

/// Which colliders a query sees. The default is all that are solid, as they are now.
struct PhysicsFilter {
    /// A collider, or a body or character with all its colliders, that it does not see.
    Entity ignore;
    /// A bit for each layer that it sees. Zero means all.
    uint32_t layers = 0;
    bool triggers = false;
    /// Sees each Hitbox where it was at this tick, and `fraction` of the way to the next.
    std::optional<uint64_t> tick{};
    float fraction = 0;

    /// The same, at the moment that a player was seeing.
    PhysicsFilter as_seen_by(const TksInputStatus& player) const {
        return {ignore, layers, triggers, player.view_tick, player.view_fraction};
    }
};

struct RayCast {
    Vec3 origin;
    /// Of any length. Zero hits nothing.
    Vec3 direction{};
    float distance = std::numeric_limits<float>::infinity();
};

/// A box, sphere, capsule or hull that is swept along a path, or tested at its start.
struct ShapeCast {
    ShapeCast(const CollisionShape& what, const RayCast& where, Quat turn = {})
        : shape(what), rotation(turn), path(where) {}

    CollisionShape shape;
    Quat rotation;
    RayCast path;
    uint32_t reserved = 0;
};

/// What a ray or sweep met first. See `TksPhysicsHit`.
struct PhysicsHit {
    Entity entity;
    Entity body;
    Vec3 point;
    Vec3 normal;
    float distance = 0;
    uint32_t reserved = 0;

    /// Whether it met anything.
    explicit operator bool() const { return static_cast<bool>(entity); }
};

enum class PhysicsEventKind : uint32_t {
    ContactEnter = TKS_CONTACT_ENTER,
    ContactExit = TKS_CONTACT_EXIT,
    TriggerEnter = TKS_TRIGGER_ENTER,
    TriggerExit = TKS_TRIGGER_EXIT,
};

/// See `TksPhysicsEvent`.
struct PhysicsEvent {
    Entity first;
    Entity second;
    PhysicsEventKind kind{};
    Vec3 point;
    Vec3 normal;
    float speed = 0;
};

struct CompoundPart {
    CollisionShape shape;
    Vec3 position{};
    Quat rotation{};
    uint32_t reserved = 0;
};

/// Three of `indices` make each triangle.
struct TriangleSpans {
    Span<const Vec3> vertices;
    Span<const uint32_t> indices;
};

static_assert(sizeof(ShapeCast) == sizeof(TksShapeCast) && sizeof(PhysicsHit) == sizeof(TksPhysicsHit) &&
              sizeof(PhysicsEvent) == sizeof(TksPhysicsEvent) && sizeof(CompoundPart) == sizeof(TksCompoundPart));

/// A view of a world's physics, which runs with or without one. A span that it returns lasts until the same call again.
class Physics : detail::Attached {
public:
    explicit Physics(const World& world) : Attached(world) {}

    PhysicsHit raycast(const RayCast& ray, const PhysicsFilter& filter = {}) {
        PhysicsHit hit;
        cast(tks_physics_raycast, &ray, 1, filter, &hit);
        return hit;
    }

    std::vector<PhysicsHit> raycast_many(Span<const RayCast> rays, const PhysicsFilter& filter = {}) {
        std::vector<PhysicsHit> hits(rays.size());
        cast(tks_physics_raycast, rays.data(), rays.size(), filter, hits.data());
        return hits;
    }

    PhysicsHit sweep(const ShapeCast& shape, const PhysicsFilter& filter = {}) {
        PhysicsHit hit;
        cast(tks_physics_sweep, &shape, 1, filter, &hit);
        return hit;
    }

    std::vector<PhysicsHit> sweep_many(Span<const ShapeCast> shapes, const PhysicsFilter& filter = {}) {
        std::vector<PhysicsHit> hits(shapes.size());
        cast(tks_physics_sweep, shapes.data(), shapes.size(), filter, hits.data());
        return hits;
    }

    /// The colliders that a shape touches, in order of entity.
    Span<const Entity> overlap(const ShapeCast& shape, const PhysicsFilter& filter = {}) {
        return overlap_many({&shape, 1}, filter).front();
    }

    std::vector<Span<const Entity>> overlap_many(Span<const ShapeCast> shapes, const PhysicsFilter& filter = {}) {
        const TksPhysicsFilter raw = to_raw(filter);
        std::vector<uint32_t> counts(shapes.size());
        const TksEntity* found = nullptr;
        detail::require(
            tks_physics_overlap(world_handle(), as<TksShapeCast>(shapes.data()), shapes.size(), &raw, counts.data(), &found));
        std::vector<Span<const Entity>> lists;
        for (const uint32_t count : counts) {
            lists.emplace_back(as<Entity>(found), count);
            found += count;
        }
        return lists;
    }

    // Each acts in the next step, and a force or torque for that tick only. `point` is in world space.

    void add_impulse(Entity body, Vec3 impulse, std::optional<Vec3> point = {}) {
        push(body, TKS_PUSH_IMPULSE, impulse, point);
    }
    void add_force(Entity body, Vec3 force, std::optional<Vec3> point = {}) { push(body, TKS_PUSH_FORCE, force, point); }
    void add_angular_impulse(Entity body, Vec3 impulse) { push(body, TKS_PUSH_ANGULAR_IMPULSE, impulse, {}); }
    void add_torque(Entity body, Vec3 torque) { push(body, TKS_PUSH_TORQUE, torque, {}); }

    /// In FixedUpdate those of the tick before, and elsewhere those of the frame. They last until the frame goes on.
    Span<const PhysicsEvent> events() const {
        const TksPhysicsEvent* data = nullptr;
        size_t count = 0;
        detail::require(tks_physics_events(world_handle(), &data, &count));
        return {as<PhysicsEvent>(data), count};
    }

    bool is_asleep(Entity body) const {
        uint8_t asleep = 0;
        detail::require(tks_physics_is_asleep(world_handle(), body.id, &asleep));
        return asleep != 0;
    }

    /// Throws, with the reason, if physics skips one of the entity's components.
    void validate(Entity entity) const { detail::require(tks_physics_validate(world_handle(), entity.id)); }

    // A stored shape is named by its contents, so it is the same value in every world that adds it.

    CollisionShape add_hull(Span<const Vec3> points) {
        return store(tks_shape_add_hull, as<TksVec3>(points.data()), points.size());
    }

    CollisionShape add_mesh(Span<const Vec3> vertices, Span<const uint32_t> indices) {
        return store(tks_shape_add_mesh, as<TksVec3>(vertices.data()), vertices.size(), indices.data(), indices.size());
    }

    /// See `TksHeightFieldDesc`.
    CollisionShape add_height_field(Span<const float> heights, uint32_t columns, Vec2 spacing, Bytes holes = {}) {
        const TksHeightFieldDesc desc{sizeof desc,    columns,        spacing.x,    spacing.y,
                                      heights.data(), heights.size(), holes.data(), holes.size()};
        return store(tks_shape_add_height_field, &desc);
    }

    CollisionShape add_compound(Span<const CompoundPart> parts) {
        return store(tks_shape_add_compound, as<TksCompoundPart>(parts.data()), parts.size());
    }

    void remove_shape(const CollisionShape& shape) {
        detail::require(tks_shape_remove(world_handle(), as<TksCollisionShape>(&shape)));
    }

    /// A level file of every static collider and trigger.
    std::vector<uint8_t> save_collision_level() {
        const void* file = nullptr;
        size_t size = 0;
        detail::require(tks_collision_level_save(world_handle(), &file, &size));
        return {as<uint8_t>(file), as<uint8_t>(file) + size};
    }

    /// Returns the parent of the level's colliders. Move it to place the level, and destroy it to unload.
    Entity load_collision_level(Bytes file) {
        Entity root;
        detail::require(tks_collision_level_load(world_handle(), file.data(), file.size(), &root.id));
        return root;
    }

    /// The surfaces of the solid static colliders on some layers. Zero means all.
    TriangleSpans static_triangles(uint32_t layers = 0) {
        const TksVec3* vertices = nullptr;
        const uint32_t* indices = nullptr;
        size_t vertex_count = 0, index_count = 0;
        detail::require(tks_static_triangles(world_handle(), layers, &vertices, &vertex_count, &indices, &index_count));
        return {{as<Vec3>(vertices), vertex_count}, {indices, index_count}};
    }

private:
    template <class T>
    static const T* as(const void* twin) {
        return static_cast<const T*>(twin);
    }

    static TksPhysicsFilter to_raw(const PhysicsFilter& filter) {
        const uint32_t flags = (filter.triggers ? TKS_FILTER_TRIGGERS : 0u) | (filter.tick ? TKS_FILTER_REWIND : 0u);
        return {sizeof(TksPhysicsFilter), flags, filter.ignore.id, filter.tick.value_or(0), filter.fraction, filter.layers};
    }

    template <class Raw>
    void cast(TksStatus (*call)(TksWorld, const Raw*, size_t, const TksPhysicsFilter*, TksPhysicsHit*),
              const void* casts, size_t count, const PhysicsFilter& filter, PhysicsHit* hits) {
        const TksPhysicsFilter raw = to_raw(filter);
        detail::require(call(world_handle(), as<Raw>(casts), count, &raw, reinterpret_cast<TksPhysicsHit*>(hits)));
    }

    void push(Entity body, uint32_t kind, Vec3 amount, const std::optional<Vec3>& point) {
        detail::require(tks_physics_push(world_handle(), body.id, kind, as<TksVec3>(&amount),
                                         point ? as<TksVec3>(&*point) : nullptr));
    }

    template <class Call, class... Arguments>
    CollisionShape store(Call call, Arguments... arguments) {
        TksCollisionShape shape{};
        detail::require(call(world_handle(), arguments..., &shape));
        return {ShapeKind::Stored, {}, shape.id};
    }
};

}  // namespace tickstone

#endif

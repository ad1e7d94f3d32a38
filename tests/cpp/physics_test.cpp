#include "support.hpp"

namespace {

const std::vector<Vec3> square{{-9, 0, -9}, {9, 0, -9}, {9, 0, 9}, {-9, 0, 9}};
const std::vector<uint32_t> halves{0, 2, 1, 0, 3, 2};
constexpr Vec3 down{0, -1, 0};

TEST(Physics, ABodyIsPushedLandsOnALoadedLevelAndSleeps) {
    World editor, world;
    editor.spawn(PhysicsCollider{Physics(editor).add_mesh(square, halves)});
    Physics physics(world);
    const Entity level = physics.load_collision_level(Physics(editor).save_collision_level());
    EXPECT_EQ(physics.static_triangles().indices.size(), 6u);
    const Entity box = world.spawn(Position{{0, 3, 0}}, PhysicsCollider{CollisionShape::box({1, 1, 1})},
                                   PhysicsBody{BodyKind::Dynamic, 2});
    physics.add_impulse(box, {2, 0, 0});
    world.tick();
    EXPECT_FLOAT_EQ(world.get<Velocity>(box).value.x, 1);
    world.tick(300);
    ASSERT_EQ(physics.events().size(), 1u);
    EXPECT_EQ(physics.events()[0].kind, PhysicsEventKind::ContactEnter);
    EXPECT_EQ(physics.events()[0].second, box);
    EXPECT_TRUE(physics.is_asleep(box));
    EXPECT_EQ(debug_lines(world, TKS_DRAW_COLLIDERS).size(), 18u);
    world.destroy(level);
    EXPECT_FALSE(physics.raycast({{5, 1, 5}, down}));
}

TEST(Physics, QueriesSeeStoredShapesAndPastHitboxes) {
    World world;
    Physics physics(world);
    const std::vector<CompoundPart> parts{{CollisionShape::sphere(0.5f), {0, 2, 0}}};
    const Entity terrain = world.spawn(PhysicsCollider{physics.add_height_field(std::vector<float>(4, 1), 2, {20, 20})});
    const Entity runner = world.spawn(Position{{2, 1, 3}}, PhysicsCollider{physics.add_compound(parts)}, Hitbox{});
    world.tick();
    world.set(runner, Position{{8, 1, 3}});
    world.tick();

    const std::vector<RayCast> rays{{{2, 9, 3}, down}, {{8, 9, 3}, down}};
    const auto hits = physics.raycast_many(rays, PhysicsFilter{{}, 0, false, 1});
    EXPECT_EQ((std::vector<Entity>{hits[0].entity, hits[1].entity}), (std::vector<Entity>{runner, terrain}));
    EXPECT_NEAR(physics.sweep({CollisionShape::sphere(1), rays[1]}).distance, 4.5f, 1e-3f);
    const std::vector<ShapeCast> shapes{{CollisionShape::sphere(1), {{8, 3, 3}}}, {CollisionShape::sphere(3), {{8, 3, 3}}}};
    const auto found = physics.overlap_many(shapes);
    EXPECT_EQ((std::vector<size_t>{found[0].size(), found[1].size()}), (std::vector<size_t>{1, 2}));
    EXPECT_EQ(physics.overlap(shapes[1], {runner})[0], terrain);
}

TEST(Physics, BadInputIsRefusedByName) {
    World world;
    Physics physics(world);
    EXPECT_FAILS(TKS_ERROR_INVALID_ARGUMENT, "index 4", physics.add_mesh(square, std::vector<uint32_t>{0, 1, 4}));
    EXPECT_FAILS(TKS_ERROR_INVALID_ARGUMENT, "multiple of 3", physics.add_mesh(square, std::vector<uint32_t>{0, 1}));
    EXPECT_FAILS(TKS_ERROR_INVALID_ARGUMENT, "one plane", physics.add_hull(square));
    const Entity bad = world.spawn(PhysicsCollider{CollisionShape::sphere(-1)});
    EXPECT_FAILS(TKS_ERROR_INVALID_ARGUMENT, "radius is -1", physics.validate(bad));
}

}  // namespace

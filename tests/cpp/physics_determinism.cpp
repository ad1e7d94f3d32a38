// A physics scene and its pinned hash, which every platform must reach. See determinism.cpp.

#include <cinttypes>
#include <cstdio>
#include <stdexcept>
#include <tickstone.hpp>

using namespace tickstone;

namespace {

// A new version of rapier, or a change to how characters move or rays hit, changes this.
constexpr uint64_t pinned = 0x8eb489abec5ef1f8;

/// Every kind of shape tumbles onto hills, among a chain, a turning platform and walking characters.
uint64_t play() {
    World world;
    Physics physics(world);
    RandomStream random(7);
    std::vector<float> heights(17 * 17);
    for (float& height : heights) height = random.next_float();
    world.spawn(Position{{-16, 0, -16}}, PhysicsCollider{physics.add_height_field(heights, 17, {2, 2})});
    const auto point = [&] { return Vec3{random.next_float(), random.next_float(), random.next_float()}; };
    const CollisionShape hull = physics.add_hull(std::vector<Vec3>{point(), point(), point(), point(), point(), point()});
    const std::vector<CompoundPart> parts{{hull}, {CollisionShape::sphere(0.25f), {0, 1, 0}}};
    const CollisionShape shapes[] = {CollisionShape::box({1, 0.5f, 0.75f}), CollisionShape::sphere(0.5f),
                                     CollisionShape::capsule(0.25f, 1.5f), hull, physics.add_compound(parts)};
    for (int index = 0; index < 60; ++index) {
        world.spawn(Position{point() * 8 + Vec3{-4, 3, -4}}, PhysicsCollider{shapes[index % 5]}, PhysicsBody{});
    }
    PhysicsJoint link;
    link.kind = JointKind::Hinge;
    link.anchor = {-0.75f, 0, 0};
    link.axis = {0, 0, 1};
    for (const float x : {-2.0f, -0.5f, 1.0f}) {
        link.other = world.spawn(Position{{x, 6, 0}}, PhysicsCollider{shapes[0]}, PhysicsBody{}, link);
    }
    world.spawn(Position{{2, 1, 2}}, PhysicsCollider{CollisionShape::box({6, 0.5f, 3})}, PhysicsBody{BodyKind::Kinematic},
                AngularVelocity{{0, 1, 0}});
    for (const float z : {-2.0f, 0.0f, 2.0f}) {
        world.spawn(Position{{3, 2.5f, z}}, PhysicsCollider{CollisionShape::capsule(0.5f, 2)}, CharacterMotor{});
    }

    uint64_t hash = 0;
    size_t contacts = 0;
    for (int tick = 0; tick < 240; ++tick) {
        world.each([&](CharacterMotor& motor) { motor.walk = {random.next_float() * -4, 0, random.next_float()}; });
        world.tick();
        contacts += physics.events().size();
        const PhysicsHit hit = physics.raycast({{0, 20, 0}, point() - Vec3{0.5f, 4, 0.5f}});
        if (tks_hash_bytes(&hit, sizeof hit, hash ^ hash_of(world), &hash) != TKS_OK) throw std::runtime_error("no hash");
    }
    if (contacts < 100) throw std::runtime_error("too little collided");
    return hash;
}

}  // namespace

int main() try {
    const uint64_t hash = play();
    std::printf("%016" PRIx64 " for physics\n", hash);
    if (hash != pinned) throw std::runtime_error("the hash is not the pinned one");
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

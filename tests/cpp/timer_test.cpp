#include "support.hpp"

namespace {

TEST(Timers, TheyFireInTheOrderSetAndAHandlerMayCancelTheNext) {
    World world;
    Timers timers(world);
    std::vector<int32_t> fired;
    TimerId doomed{};
    timers.on<Health>([&](World&, const Health& health, DueTimer) {
        fired.push_back(health.value);
        timers.cancel(doomed);
        if (health.value == 1) throw std::logic_error("a bug");
    });
    timers.set(2, Health{1});
    doomed = timers.set(2, Health{2});
    timers.set(2, Health{3});
    world.tick();
    EXPECT_EQ(timers.ticks_left(doomed), 1u);
    EXPECT_THROW(world.tick(), std::logic_error);
    EXPECT_EQ(fired, (std::vector<int32_t>{1, 3}));
    EXPECT_FAILS(TKS_ERROR_INVALID_STATE, "Timers object already", Timers second(world));
}

TEST(Timers, ALoopEndsWithItsOwner) {
    World world;
    Timers timers(world);
    TimerOptions options;
    options.looping = true;
    options.owner = world.spawn(Health{});
    timers.on<Enemy>([](World& own, Enemy, DueTimer due) { own.get_mut<Health>(due.owner).value -= 1; });
    const TimerId poison = timers.set(1, Enemy{}, options);
    timers.set_interval(poison, 2);
    world.tick(6);
    EXPECT_EQ(world.get<Health>(options.owner).value, 97);
    EXPECT_EQ(timers.count(), 1u);
    world.destroy(options.owner);
    EXPECT_FALSE(timers.is_active(poison));
}

TEST(Saves, ARestoreBringsBackEntitiesAndTimersAndADamagedSaveChangesNothing) {
    World world;
    const Entity entity = world.spawn(Health{5}, Shield{2});
    Timers(world).set(3, Health{9});
    const std::vector<uint8_t> own{1, 2, 3};
    std::vector<uint8_t> saved = save(world, own);
    EXPECT_EQ(host_section(saved).size(), own.size());

    World other;
    Timers timers(other);
    timers.on<Health>([&](World& restored, const Health& health, DueTimer) { restored.set(entity, health); });
    EXPECT_FAILS(TKS_ERROR_INCOMPATIBLE, "Game.Shield", restore(other, saved));
    EXPECT_NE(restore(other, saved, {true, false}).find("Game.Shield"), std::string::npos);
    other.component<Shield>();
    EXPECT_EQ(restore(other, saved), "");
    EXPECT_EQ(hash_of(other), hash_of(world));

    saved[saved.size() / 2] ^= 1;
    EXPECT_FAILS(TKS_ERROR_CORRUPT, "checksum", restore(other, saved));
    other.tick(3);
    EXPECT_EQ(other.get<Health>(entity).value, 9);
}

}  // namespace

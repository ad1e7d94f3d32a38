#include "support.hpp"

namespace {

class AbilityTest : public testing::Test {
protected:
    AbilityTest() {
        assets.give_to(world);
        for (const Entity fighter : {hero, ogre}) abilities.give_attributes(fighter, id("fighter"));
        abilities.grant(hero, id("bolt"));
    }

    AssetId id(std::string_view name) const { return assets.find(name).id(); }

    const Assets assets = AssetTypes().load_memory({{"combat.json", R"([
        {"$type": "AttributeSet", "name": "fighter", "Attributes": {"Health": 100, "Mana": 10}},
        {"$type": "Effect", "name": "hurt", "Tags": ["Damage.Fire"], "Modifiers": [{"Attribute": "Health", "By": -8}]},
        {"$type": "Effect", "name": "stun", "Duration": 1, "Grants": ["State.Stunned"]},
        {"$type": "Projectile", "name": "spark", "Speed": 60, "Effects": ["hurt"]},
        {"$type": "Ability", "name": "bolt", "Cost": {"Mana": 6}, "Cooldown": 0.5, "BlockedBy": ["State"],
         "Motion": {"name": "throw", "Tracks": [[{"$type": "Fire", "Projectile": "spark", "Start": 0.1}]]}},
        {"$type": "TriggerMap", "name": "level", "Triggers": [
            {"name": "trap", "On": "Signal", "Named": "Step", "Actions": ["stun"]}]}])"}});
    World world;
    Abilities abilities{world};
    const Entity hero = world.spawn(Position{});
    const Entity ogre = world.spawn(Position{{0, 0, 5}}, PhysicsCollider{CollisionShape::sphere(1)});
};

TEST_F(AbilityTest, AProjectileIsJudgedLandsAndIsReactedTo) {
    abilities.on_hit([&](World&, EffectHit& hit) {
        if (hit.target == ogre && abilities.is_tagged(hit.effect, "Damage")) *hit.amount("Health") *= 2;
    });
    abilities.on(AbilityEventKind::AttributeChanged, [&](World&, const AbilityEvent& event) {
        if (event.entity == ogre && event.name == name_key("Health")) abilities.apply_effect(event.other, id("hurt"));
    });
    ASSERT_TRUE(abilities.activate(hero, id("bolt"), {ogre}));
    EXPECT_EQ(abilities.abilities_of(hero).at(0).ticks_until_ready, 30u);
    world.tick(30);
    EXPECT_EQ(abilities.attribute(ogre, "Health"), 84);
    EXPECT_EQ(abilities.base_attribute(hero, "Health"), 92);
    const Activation again = abilities.can_activate(hero, id("bolt"));
    EXPECT_EQ(again.refusal, RefusalKind::Cost);
    EXPECT_EQ(abilities.name_of(again.name), "Mana");
    EXPECT_FAILS(TKS_ERROR_NOT_FOUND, "did you mean 'Health'", abilities.attribute(ogre, "Helth"));
}

TEST_F(AbilityTest, ATriggerStunsBetweenFramesUntilThatIsDispelled) {
    abilities.start_triggers(id("level"));
    abilities.signal("Step", hero);
    abilities.resolve(world);
    EXPECT_EQ(abilities.effects_on(hero).at(0).ticks_left, 60u);
    EXPECT_EQ(abilities.activate(hero, id("bolt")).refusal, RefusalKind::Blocked);
    abilities.dispel(hero, "State");
    world.tick();
    EXPECT_FALSE(abilities.has_tag(hero, "State"));
    EXPECT_EQ(world.count<AttributeState>(), 2u);
}

}  // namespace

#include "support.hpp"

namespace {

struct Work {
    std::string title;
    AssetId tally{};

    friend void describe(AssetSchema<Work>& schema) {
        schema.object("Game.Work").base("AiNode").field("Title", &Work::title);
        schema.field("Tally", &Work::tally).of("AiValue");
    }
};

struct Late {
    uint64_t after = 0;

    friend void describe(AssetSchema<Late>& schema) {
        schema.object("Game.Late").base("AiCondition").field("After", &Late::after);
    }
};

struct Hunger {
    friend void describe(AssetSchema<Hunger>& schema) { schema.object("Game.Hunger").base("AiInput"); }
};

class AiTest : public testing::Test {
protected:
    AiTest() {
        ai.on_action<Work>([this](World&, const Work& work, const AiCall& call) {
            log += (call.kind == AiCallKind::Abort ? "-" : "+") + work.title;
            run = call.run;
            if (work.title == "faulty") throw std::runtime_error("on purpose");
            if (work.tally != AssetId{}) ai.set_value(call, work.tally, std::get<int32_t>(ai.value(call, work.tally)) + 1);
            return AiStatus::Waiting;
        });
    }

    void think(const std::string& root) {
        const std::string tree = R"({"$type": "BehaviourTree", "name": "main",
            "Keys": {"alarm": "Bool", "count": "Int", "x": "Float", "spot": "Vector", "foe": "Entity"}, "Root": )" + root + "}";
        const Assets assets = AssetTypes().add<Work, Late, Hunger>().load_memory({{"main.json", tree}});
        assets.give_to(world);
        world.add(guard, Brain{assets.find("main").id()});
    }

    std::string tick(uint32_t count = 1) {
        log.clear();
        world.tick(count);
        return log;
    }

    World world;
    Ai ai{world};
    const Entity guard = world.spawn(Position{});
    std::string log;
    uint64_t run = 0;
};

TEST_F(AiTest, AnActionIsAbortedByAKeyFinishedAndToldOfAReload) {
    think(R"({"$type": "Selector", "Children": [
        {"$type": "Condition", "If": "alarm", "Aborts": "Both", "Child": {"$type": "Work", "Title": "shout", "Tally": "count"}},
        {"$type": "Work", "Title": "rest"}]})");
    EXPECT_EQ(tick(5), "+rest");
    const uint64_t rest = run;
    ai.set_key(guard, "alarm", true);
    EXPECT_EQ(tick(), "-rest+shout");
    EXPECT_FALSE(ai.finish(guard, rest));
    EXPECT_TRUE(ai.finish(guard, run));
    EXPECT_EQ(tick(), "+shout");
    EXPECT_EQ(std::get<int32_t>(ai.key(guard, "count")), 2);
    EXPECT_EQ(ai.trace(guard).text.rfind("Selector\n  If alarm\n    Work\nTick 6: ", 0), 0u);
    EXPECT_EQ(ai.outline(guard).lines.at(3).kind, AiTraceKind::InactiveNode);
    think(R"({"$type": "Work", "Title": "new"})");
    EXPECT_EQ(tick(), "-shout+new");
    world.destroy(guard);
    EXPECT_EQ(tick(), "-new");
}

TEST_F(AiTest, ConditionsAndInputsChooseAnOption) {
    ai.on_condition<Late>([](World& own, const Late& late, const AiCall&) { return own.time().tick > late.after; });
    ai.on_input<Hunger>([](World&, const Hunger&, const AiCall&) { return 0.5f; });
    think(R"({"$type": "Utility", "Options": [
        {"Considerations": [{"Input": {"$type": "Test", "If": {"$type": "Late", "After": 30}}}], "Run": {"$type": "Work", "Title": "sleep"}},
        {"Considerations": [{"Input": {"$type": "Hunger"}}], "Run": {"$type": "Work", "Title": "eat"}}]})");
    EXPECT_EQ(tick(30), "+eat");
    EXPECT_EQ(tick(15), "-eat+sleep");
    EXPECT_EQ(ai.trace(guard).lines.at(3).value, 1.0);
}

TEST_F(AiTest, KeysKeepTheirTypesAndFaultsAreReported) {
    think(R"({"$type": "Selector", "Children": [{"$type": "Work", "Title": "faulty"}, {"$type": "Work", "Title": "next"}]})");
    ai.set_key(guard, "x", 1.5f);
    ai.set_key(guard, "spot", Vec3{1, 2, 3});
    ai.set_key(guard, "foe", guard);
    EXPECT_EQ(std::get<float>(ai.key(guard, "x")), 1.5f);
    EXPECT_EQ(std::get<Vec3>(ai.key(guard, "spot")).z, 3);
    EXPECT_EQ(std::get<Entity>(ai.key(guard, "foe")), guard);
    EXPECT_FALSE(std::get<bool>(ai.key(guard, "alarm")));
    EXPECT_FAILS(TKS_ERROR_INVALID_ARGUMENT, "has the type Bool", ai.set_key(guard, "alarm", 1.5f));
    EXPECT_THROW(tick(), std::runtime_error);
    EXPECT_EQ(log, "+faulty+next");
    EXPECT_EQ(ai.stats().unanswered, 1u);
}

}  // namespace

// Asset types declared in C++, and sets of assets.

#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "support.hpp"

namespace {

enum class School : uint8_t { Fire = 1, Frost = 5 };

struct Step {
    float delay = 0.1f;

    friend void describe(AssetSchema<Step>& schema) {
        schema.object("Game.Step").only_base().field("Delay", &Step::delay).at_least(0);
    }
};

struct Damage : Step {
    int16_t amount = 0;

    Damage() { delay = 2; }

    friend void describe(AssetSchema<Damage>& schema) {
        schema.object("Game.Damage").base<Step>().field("Amount", &Damage::amount).required().shorthand();
    }
};

struct Branch {
    std::optional<double> odds;
    std::vector<Branch> branches;

    friend void describe(AssetSchema<Branch>& schema) {
        schema.object("Game.Branch").field("Odds", &Branch::odds);
        schema.field("Branches", &Branch::branches);
    }
};

struct Card {
    uint8_t cost = 1;
    uint64_t serial = UINT64_MAX;
    bool rare = true;
    std::string text = "\"Hi\"\n";
    School school = School::Fire;
    Vec3 offset{0, 0.1f, 0};
    Quat turn;
    AssetId upgrade{};
    std::vector<AssetId> steps;
    Branch tree{0.25, {}};
    std::map<std::string, int32_t> bonuses{{"luck", 3}};

    friend void describe(AssetSchema<Card>& schema) {
        schema.asset("Game.Card").doc("Something to play.");
        schema.field("Cost", &Card::cost).range(0, 10).formerly("Price");
        schema.field("Serial", &Card::serial);
        schema.field("Rare", &Card::rare);
        schema.field("Text", &Card::text).length(0, 20);
        schema.field("School", &Card::school).of("Game.School");
        schema.field("Offset", &Card::offset);
        schema.field("Turn", &Card::turn);
        schema.field("Upgrade", &Card::upgrade).of("Game.Card");
        schema.field("Steps", &Card::steps).of("Game.Step");
        schema.field("Tree", &Card::tree);
        schema.field("Bonuses", &Card::bonuses);
    }
};

struct Trap {
    friend void describe(AssetSchema<Trap>& schema) { schema.asset("Game.Trap").base("Trigger"); }
};

AssetTypes game_types() {
    AssetTypes types;
    types.add<Card, Damage>().add<Trap, Step>();
    types.add_enum<School>("Game.School", {{"Fire", School::Fire}, {"Frost", School::Frost}});
    return types;
}

std::string card(const std::string& fields) { return "{\"$type\": \"Card\", \"name\": \"c\",\n" + fields + "}"; }

Assets load(const std::string& json) { return game_types().load_memory({{"a.json", json}}); }

TEST(Assets, EveryKindOfMemberIsRead) {
    const Assets assets = load(card(R"("Guid": 7, "Price": 3, "Serial": 2, "Rare": false, "Text": "Zap",
        "School": "frost", "Offset": [1, 2, 3], "Upgrade": "c", "Bonuses": {"b": -2, "a": 1},
        "Steps": [4, {"$type": "Damage", "Amount": -5, "Delay": 1}], "Tree": {"Branches": [{"Odds": 0.5}]})"));
    const auto read = assets.get<Card>("c");
    EXPECT_EQ(std::tie(read.cost, read.serial, read.rare, read.text), std::make_tuple(3, 2u, false, "Zap"));
    EXPECT_TRUE(read.school == School::Frost && read.offset == (Vec3{1, 2, 3}) && read.upgrade == AssetId{7});
    EXPECT_EQ(read.bonuses, (std::map<std::string, int32_t>{{"a", 1}, {"b", -2}}));
    EXPECT_TRUE(!read.tree.odds && read.tree.branches.at(0).odds == 0.5);
    EXPECT_TRUE(assets.is<Damage>(read.steps.at(0)) && !assets.is<Branch>(read.steps[0]));
    EXPECT_EQ(assets.get<Step>(read.steps[0]).delay, 2);
    EXPECT_EQ(assets.get<Damage>(read.steps.at(1)).amount, -5);
    EXPECT_EQ(assets.all<Step>().size(), 2u);
    EXPECT_EQ(assets.value(AssetId{7}, "Upgrade.Steps[1].Delay").number(), 1);
}

TEST(Assets, TheMembersOwnValuesAreTheDefaults) {
    const Card read = load(card("")).get<Card>("c"), fresh;
    EXPECT_EQ(std::tie(read.cost, read.serial, read.rare, read.text, read.tree.odds, read.bonuses),
              std::tie(fresh.cost, fresh.serial, fresh.rare, fresh.text, fresh.tree.odds, fresh.bonuses));
    EXPECT_TRUE(read.offset == fresh.offset && read.turn.w == 1 && read.upgrade == AssetId{});
}

TEST(Assets, BuiltInTypesAreReadByTheirFields) {
    const Assets assets = load(R"({"$type": "Game.TriggerMap, Game", "name": "level",
        "Triggers": [{"$type": "Trap", "name": "pit", "Guid": 1049013026812243513}]})");
    const AssetObject trap = assets.find("level", "TriggerMap")["Triggers"].items().at(0).object();
    EXPECT_EQ(trap.id(), AssetId{1049013026812243513});
    EXPECT_TRUE(trap.is_a("Trigger") && trap.type_name() == "Game.Trap" && trap.file() == "a.json" && trap.line() == 2);
}

TEST(Assets, FaultsAndMissesNameTheirCause) {
    try {
        load(card(R"("Steps": [{"$type": "Damage"}])"));
        ADD_FAILURE() << "it loaded";
    } catch (const AssetError& error) {
        const AssetProblem& problem = error.problems().at(0);
        EXPECT_EQ(std::tie(problem.file, problem.line, problem.path),
                  std::make_tuple("a.json", 2u, "c.Steps[0].Amount"));
    }
    EXPECT_FAILS(TKS_ERROR_CORRUPT, "a.json:2: c.Cost: it is 11, but must be from 0 to 10", load(card("\"Cost\": 11")));
    EXPECT_FAILS(TKS_ERROR_INVALID_ARGUMENT, "'Game.School' is not registered", AssetTypes().add<Card>().json_schema());
    const Assets assets = load(card(""));
    EXPECT_FAILS(TKS_ERROR_NOT_FOUND, "did you mean 'c'?", assets.get<Card>("cc"));
    EXPECT_FAILS(TKS_ERROR_NOT_FOUND, "no asset has the Guid 1", assets.object(AssetId{1}));
    EXPECT_FAILS(TKS_ERROR_NOT_FOUND, "has no 'Steps[0]'", assets.value(assets.find("c").id(), "Steps[0]"));
    EXPECT_FAILS(TKS_ERROR_INVALID_ARGUMENT, "is no kind of Game.Step", assets.get<Step>(assets.find("c").id()));
    EXPECT_FAILS(TKS_ERROR_INVALID_ARGUMENT, "is an integer, and not text", assets.find("c")["Cost"].text());
}

TEST(Assets, ExportedTypesLoadTheSameSet) {
    const std::string json = card("\"Steps\": [1]");
    AssetTypes tool;
    EXPECT_EQ(tool.add_file({"", game_types().types_file()}).load_memory({{"", json}}).hash(), load(json).hash());
    EXPECT_NE(tool.json_schema().find("Something to play."), std::string::npos);
}

TEST(Assets, ThreadsAndTheirWorldsShareASet) {
    const Assets assets = load(card("\"Cost\": 2"));
    const auto work = [&] {
        World world = world_with_threads(1);
        for (int round = 0; round < 500; ++round) {
            ASSERT_NO_THROW(assets.give_to(world));
            ASSERT_EQ(assets.find("c")["Cost"].integer(), 2);
        }
    };
    std::thread other(work);
    work();
    other.join();
}

TEST(Assets, AWatcherGivesOnlyGoodEdits) {
    const auto file = std::filesystem::temp_directory_path() / ("tickstone-" + std::to_string(std::random_device()()));
    AssetWatcher watcher(game_types(), file.u8string());
    const auto edit = [&](const std::string& fields) {
        std::ofstream(file) << card(fields);
        return watcher.poll();
    };
    const Assets first = edit("\"Cost\": 2").value();
    EXPECT_FALSE(watcher.poll());
    EXPECT_FAILS(TKS_ERROR_CORRUPT, "did you mean 'Cost'?", edit("\"Cots\": 3"));
    const Assets second = edit("\"Cost\": 3").value();
    EXPECT_EQ(second.hash(), game_types().load({file.u8string()}).hash());
    EXPECT_EQ(first.get<Card>("c").cost, 2);
    std::filesystem::remove(file);
    EXPECT_FAILS(TKS_ERROR_IO, "cannot be read", watcher.poll());
}

}  // namespace

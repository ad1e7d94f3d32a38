// The components and the assertion that the tests share.

#ifndef TICKSTONE_TESTS_SUPPORT_HPP
#define TICKSTONE_TESTS_SUPPORT_HPP

#include <gtest/gtest.h>

#include "game.hpp"

struct Enemy {
    friend void describe(Schema<Enemy>& schema) { schema.name("Game.Enemy"); }
};

struct Shield {
    int32_t strength = 0;

    friend void describe(Schema<Shield>& schema) {
        schema.name("Game.Shield").storage(Storage::Toggle);
        schema.field("Strength", &Shield::strength).networked();
    }
};

struct Target {
    Entity entity;

    friend void describe(Schema<Target>& schema) {
        schema.name("Game.Target").storage(Storage::Sparse);
        schema.field("Entity", &Target::entity).networked();
    }
};

struct Team {
    uint8_t number = 0;

    friend void describe(Schema<Team>& schema) {
        schema.name("Game.Team").storage(Storage::Shared).field("Number", &Team::number);
    }
};

struct Gravity {
    float pull = 0;

    friend void describe(Schema<Gravity>& schema) {
        schema.name("Game.Gravity").storage(Storage::Singleton).field("Pull", &Gravity::pull);
    }
};

struct Hit {
    int32_t damage = 0;

    friend void describe(Schema<Hit>& schema) { schema.name("Game.Hit").buffer().field("Damage", &Hit::damage); }
};

inline std::vector<int32_t> damages(Span<const Hit> hits) {
    std::vector<int32_t> values;
    for (const Hit& hit : hits) values.push_back(hit.damage);
    return values;
}

inline World world_with_threads(uint32_t threads) {
    WorldOptions options;
    options.threads = threads;
    return World(options);
}

template <class Options>
Options carried() {
    Options options;
    options.open_for_development = options.carried = true;
    return options;
}

inline testing::AssertionResult fails(TksStatus status, std::string_view cause, const std::function<void()>& call) {
    try {
        call();
    } catch (const Error& error) {
        if (error.status() == status && std::string_view(error.what()).find(cause) != std::string_view::npos) {
            return testing::AssertionSuccess();
        }
        return testing::AssertionFailure() << "it failed with " << error.status() << ": " << error.what();
    }
    return testing::AssertionFailure() << "it succeeded";
}

/// The statement throws an Error with this status, and a message that holds `cause`.
#define EXPECT_FAILS(status, cause, ...) EXPECT_TRUE(fails(status, cause, [&] { __VA_ARGS__; }))

#endif

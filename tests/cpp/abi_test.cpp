// Calls every export of tickstone.h as a careless program would.

#include <fstream>
#include <limits>
#include <optional>
#include <set>

#include "support.hpp"

namespace {

/// What the arguments of a call are made of.
struct Arguments {
    /// For the first one, if that is a handle.
    uint64_t handle = 0;
    /// Whether the other numbers are the largest of their type or NaN, and not zero. Pointers are always null.
    bool is_extreme = false;

    template <class T>
    T other() const {
        if constexpr (std::is_floating_point_v<T>) return is_extreme ? std::numeric_limits<T>::quiet_NaN() : 0;
        else if constexpr (std::is_integral_v<T>) return is_extreme ? std::numeric_limits<T>::max() : 0;
        else return nullptr;
    }

    template <class First, class... Rest>
    TksStatus call(TksStatus (*function)(First, Rest...)) const {
        if constexpr (std::is_same_v<First, uint64_t>) return function(handle, other<Rest>()...);
        else return function(other<First>(), other<Rest>()...);
    }

    /// tks_shutdown has its own test.
    static TksStatus call(TksStatus (*)()) { return TKS_OK; }
};

struct Export {
    std::string name;
    TksStatus (*call)(const Arguments&);
};

#define EXPORT(name) {#name, [](const Arguments& arguments) { return arguments.call(name); }}
const std::vector<Export> exports = {
#include "exports.inc"
};

/// The exports that succeed.
std::set<std::string> call_all(const Arguments& arguments) {
    std::set<std::string> succeeded;
    for (const Export& each : exports) {
        const TksStatus status = each.call(arguments);
        if (status == TKS_OK) succeeded.insert(each.name);
        EXPECT_NE(status, TKS_ERROR_PANICKED) << each.name << ": " << tks_last_error(nullptr);
    }
    return succeeded;
}

TEST(Abi, EveryExportRefusesHandlesThatAreZeroStaleOrMadeUp) {
    ASSERT_GT(exports.size(), 100u);
    const TksWorld stale = World().handle();
    const World successor;
    for (const uint64_t handle : {uint64_t{0}, stale, uint64_t{0xDEADBEEFDEADBEEF}}) {
        for (const bool is_extreme : {false, true}) {
            EXPECT_EQ(call_all({handle, is_extreme}), std::set<std::string>{"tks_shutdown"}) << handle;
        }
    }
}

TEST(Abi, AHandleOfAnotherKindIsRefused) {
    const Snapshot snapshot;
    for (const std::string& name : call_all({snapshot.handle(), false})) {
        EXPECT_TRUE(name.rfind("tks_snapshot_", 0) == 0 || name == "tks_shutdown") << name;
    }
}

TEST(Abi, NullPointersAndExtremeNumbersLeaveALivingWorldWhole) {
    // These would be carried out: they take any number, or end the world.
    const std::set<std::string> obeyed{"tks_world_destroy", "tks_begin_ticks"};
    for (const Export& each : exports) {
        if (obeyed.count(each.name) != 0) continue;
        for (int round = 0; round < 6; ++round) {
            World world = world_with_threads(1);
            Network network(world);
            declare_game(world, network);
            const Entity entity = world.spawn(Health{7});
            std::optional<Server> server;
            std::optional<Client> client;
            if (round / 2 == 1) server.emplace(world, carried<ServerOptions>());
            if (round / 2 == 2) client.emplace(world, carried<ClientOptions>());
            EXPECT_NE(each.call({world.handle(), round % 2 == 1}), TKS_ERROR_PANICKED) << each.name;
            EXPECT_EQ(world.get<Health>(entity).value, 7) << each.name;
        }
    }
}

TEST(Abi, AfterAShutdownOldHandlesFailAndTheLibraryWorksAgain) {
    World old;
    ServerOptions options;
    options.address = "127.0.0.1:0";
    options.open_for_development = true;
    const Server first(old, options);
    options.address = "127.0.0.1:" + std::to_string(first.status().port);
    tickstone::shutdown();
    World world;
    EXPECT_FAILS(TKS_ERROR_INVALID_HANDLE, "world", old.tick());
    const Server on_the_same_port(world, options);
    world.tick();
}

/// A number from Linux's description of this process. Other systems give zero.
long status_of(const std::string& key) {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
        if (line.rfind(key, 0) == 0) return std::stol(line.substr(key.size()));
    }
    return 0;
}

#ifdef __SANITIZE_ADDRESS__
extern "C" size_t __sanitizer_get_current_allocated_bytes();

/// The sanitizer holds freed memory back, so the resident size would count that.
long kilobytes_in_use() { return static_cast<long>(__sanitizer_get_current_allocated_bytes() / 1024); }
#else
long kilobytes_in_use() { return status_of("VmRSS:"); }
#endif

TEST(Abi, AThousandStartsAndStopsLeaveNoPortThreadOrMemoryTaken) {
    const long threads = status_of("Threads:"), kilobytes = kilobytes_in_use();
    ServerOptions options;
    options.address = "127.0.0.1:0";
    options.open_for_development = true;
    for (int round = 0; round < 1000; ++round) {
        World world = world_with_threads(2);
        const Server server(world, options);
        options.address = "127.0.0.1:" + std::to_string(server.status().port);
        world.spawn_many(5000, Health{});
        world.par_each([](Health& health) { ++health.value; });
        world.tick();
        ASSERT_EQ(world.count<Health>(), 5000u);
    }
    // The system may list a thread for a moment after it has been joined.
    EXPECT_LE(status_of("Threads:"), threads + 2);
    EXPECT_LT(kilobytes_in_use(), kilobytes + 8000);
}

}  // namespace

// One scene and one pinned hash, which every platform, instruction set and thread count must reach.
//
// `cargo xtask test` runs it on this machine; `--all` also against the shipped libraries, under qemu and Wine.
// Its own floats are only added, or multiplied by powers of two, so a compiler's fused operations change nothing.

#include <cinttypes>
#include <cstdio>
#include <stdexcept>
#include <tickstone.hpp>

using namespace tickstone;

namespace {

// A change to the hash, to the random streams or to the word delta changes this, and breaks users' saved hashes.
constexpr uint64_t pinned = 0x5f6aaab7b8a8fadf;

constexpr uint32_t ticks = 240;
constexpr int ship_count = 600;

struct Ship {
    friend void describe(Schema<Ship>& schema) { schema.name("Scene.Ship"); }
};

struct Hull {
    int32_t value = 100;

    friend void describe(Schema<Hull>& schema) { schema.name("Scene.Hull").field("Value", &Hull::value).networked(); }
};

struct Stunned {
    friend void describe(Schema<Stunned>& schema) { schema.name("Scene.Stunned").storage(Storage::Toggle); }
};

struct Bounty {
    uint64_t gold = 0;

    friend void describe(Schema<Bounty>& schema) {
        schema.name("Scene.Bounty").storage(Storage::Sparse).field("Gold", &Bounty::gold);
    }
};

struct Blast {
    int32_t damage = 0;

    friend void describe(Schema<Blast>& schema) { schema.name("Scene.Blast").field("Damage", &Blast::damage); }
};

void require(bool holds, const char* fault) {
    if (!holds) throw std::runtime_error(fault);
}

Vec3 scatter(RandomStream& random) {
    return Vec3{random.next_float(), random.next_float(), random.next_float()} * 8 - Vec3{4, 4, 4};
}

Quat turn(RandomStream& random) {
    constexpr Quat turns[] = {{0, 0.6f, 0, 0.8f}, {0.36f, 0.48f, 0, 0.8f}, {0.1f, 0.7f, 0.1f, 0.7f}};
    return turns[random.next_below(3)];
}

/// Ships drift at random, each with a turret and a barrel, until a timer's blasts sink them.
class Scene {
public:
    explicit Scene(uint32_t threads) : world(options(threads)) {
        world.component<Bounty>();
        network_.replicate(Replicator<Ship>().with<Position, Rotation, Hull>());
        world.add_each_system(SystemDesc("Drift").parallel(), drift);
        timers_.on<Blast>([this](World&, const Blast& blast, DueTimer due) { hit(due.owner, blast); });
    }

    void launch() {
        const Entity ship = world.spawn(Ship{}, Position{}, Velocity{}, Hull{}, Stunned{});
        RandomStream random = world.random(ship, 1);
        world.add(ship, Rotation{turn(random)});
        Entity parent = ship;
        for (int depth = 0; depth < 2; ++depth) {
            const LocalPosition offset{scatter(random)};
            const Entity part = world.spawn(Position{}, Rotation{}, offset, LocalRotation{turn(random)});
            world.set_parent(part, std::exchange(parent, part));
        }
        TimerOptions looping;
        looping.looping = true;
        looping.owner = ship;
        const Blast blast{static_cast<int32_t>(random.next_below(40))};
        timers_.set(1 + random.next_below(90), blast, looping);
    }

    World world;
    int sunk = 0;

private:
    static WorldOptions options(uint32_t threads) {
        WorldOptions chosen;
        chosen.seed = 2024;
        chosen.threads = threads;
        return chosen;
    }

    static void drift(SystemContext& context, Entity ship, Position& at, Velocity& velocity, const Stunned* stunned) {
        if (stunned != nullptr) return;
        RandomStream random = context.random(ship);
        velocity.value = velocity.value * 0.5f + scatter(random);
        at.value += velocity.value * 0.125f;
        if (random.next_below(50) == 0) context.commands().add(ship, Bounty{random.next_u64()});
    }

    void hit(Entity ship, const Blast& blast) {
        world.set_enabled<Stunned>(ship, !world.has<Stunned>(ship));
        if ((world.get_mut<Hull>(ship).value -= blast.damage) > 0) return;
        world.destroy(ship);
        ++sunk;
        launch();
    }

    Network network_{world};
    Timers timers_{world};
};

uint64_t mix(uint64_t hash, const std::vector<uint8_t>& bytes) {
    require(tks_hash_bytes(bytes.data(), bytes.size(), hash, &hash) == TKS_OK, "bytes cannot be hashed");
    return hash;
}

/// Covers every tick's word delta, a copy that only the deltas feed, the scene itself and its save.
uint64_t play(uint32_t threads) {
    Scene scene(threads), copy(1);
    for (int ship = 0; ship < ship_count; ++ship) scene.launch();

    Snapshot sent, baseline, received;
    std::vector<uint8_t> delta;
    uint64_t hash = 0;
    for (uint32_t tick = 0; tick < ticks; ++tick) {
        scene.world.tick();
        sent.capture(scene.world);
        sent.write_delta(baseline, delta);
        baseline = sent;
        received.read_delta(received, delta);
        received.apply(copy.world);
        hash = mix(hash, delta);
    }
    require(scene.sunk > ship_count / 2, "too few timers fired");
    require(scene.world.count<Bounty>() > 0, "no command was played");
    require(copy.world.count<Ship>() == ship_count, "the deltas did not carry every ship");
    return mix(hash ^ hash_of(copy.world) ^ hash_of(scene.world), save(scene.world));
}

}  // namespace

int main() try {
    TksText simd{};
    require(tks_simd_name(&simd) == TKS_OK, "the instruction set has no name");
    const std::string name(simd.data, simd.length);
    bool matches = true;
    for (const uint32_t threads : {1u, 4u}) {
        const uint64_t hash = play(threads);
        std::printf("%016" PRIx64 " with %s, threads: %u\n", hash, name.c_str(), threads);
        matches = matches && hash == pinned;
    }
    require(matches, "the hash is not the pinned one");
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

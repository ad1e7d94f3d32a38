// A user's first program: a server moves crates, and a client must come to see them all where they stop.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <thread>
#include <tickstone.hpp>

using namespace tickstone;

constexpr int count = 100;
constexpr float top = 30;

struct Label {
    float number = 0;

    friend void describe(Schema<Label>& schema) { schema.name("Label").field("Number", &Label::number).networked(); }
};

struct Crate {
    friend void describe(Schema<Crate>& schema) { schema.name("Crate"); }
};

struct Game {
    World world;
    Network network{world};

    Game() {
        network.replicate(Replicator<Crate>().with<Position, Label>());
        world.add_each_system("Lift", [](Position& at) { at.value.y = std::min(at.value.y + 0.5f, top); });
    }
};

int main() try {
    Game host, guest;
    ServerOptions serving;
    ClientOptions joining;
    serving.open_for_development = joining.open_for_development = true;
    serving.address = "127.0.0.1:0";
    const Server server(host.world, serving);
    joining.address = "127.0.0.1:" + std::to_string(server.status().port);
    const Client client(guest.world, joining);
    for (int index = 0; index < count; ++index) {
        const auto number = static_cast<float>(index);
        host.world.spawn(Crate{}, Position{{number, 0, 0}}, Label{number});
    }

    int arrived = 0;
    for (int frame = 0; frame < 2000 && arrived < count; ++frame) {
        host.world.update(1.0 / 60);
        guest.world.update(1.0 / 60);
        std::this_thread::sleep_for(std::chrono::milliseconds(2));

        arrived = 0;
        guest.world.each([&](const Label& label, const Position& at) {
            arrived += std::hypot(at.value.x - label.number, at.value.y - top) < 0.01f;
        });
    }
    std::printf("%d crates arrived\n", arrived);
    return arrived == count ? 0 : 1;
} catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

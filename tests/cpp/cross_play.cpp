// A client for the C# server in bindings/csharp/Tickstone.CrossPlay, which starts it with a connect token.

#include <chrono>
#include <iostream>
#include <thread>

#include "game.hpp"

static bool play(const char* token) {
    World world;
    Network network(world);
    declare_game(world, network);

    Entity mine;
    bool is_over = false;
    network.on_spawned<Player>([&](World&, Entity player) { network.send(Hurt{7, "ouch"}, mine = player); });
    network.on_event(TKS_NET_EVENT_DISCONNECTED, [&](World&, const TksNetEvent& event) {
        std::cerr << "disconnected: " << std::string_view(event.text.data, event.text.length) << '\n';
        is_over = true;
    });

    ClientOptions options;
    options.token = token;
    Client client(world, options);

    // It has played once the server has confirmed a tick on which the prediction was past the goal.
    uint64_t arrival = 0;
    const auto start = std::chrono::steady_clock::now();
    for (double last = 0; last < 25 && !is_over; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
        const double now = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        network.set_input(Move{{1, 0, 0}});
        world.update(now - std::exchange(last, now));
        if (!world.is_alive(mine)) continue;
        if (world.get<Position>(mine).value.x < 2) {
            arrival = world.time().tick + 1;
        } else if (client.stats().confirmed_tick >= arrival && world.get<Health>(mine).value == 93) {
            client.disconnect("done");
            return true;
        }
    }
    return false;
}

int main(int count, char** arguments) try {
    return count == 2 && play(arguments[1]) ? 0 : 1;
} catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

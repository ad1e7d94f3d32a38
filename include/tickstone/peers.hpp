// Servers, clients and replays. A world is one of them for as long as the object lives.

#ifndef TICKSTONE_PEERS_HPP
#define TICKSTONE_PEERS_HPP

#include "net_options.hpp"
#include "world.hpp"

namespace tickstone {

/// The id that `InLevel` names a level by.
inline uint64_t level_id(std::string_view name) {
    uint64_t id = 0;
    detail::require(tks_level_id(name.data(), name.size(), &id));
    return id;
}

/// What servers, clients and replays share. Destroy it between frames; a handler can call `disconnect`.
class Peer : protected detail::Attached {
public:
    Peer(Peer&&) noexcept = default;

    ~Peer() {
        const TksWorld world = is_started_ ? handle_or_zero() : 0;
        if (world != 0 && tks_net_stop(world) != TKS_OK) tks_net_disconnect(world, nullptr, 0);
    }

    /// Its role, the state of a client, its port and its local player.
    TksNetStatus status() const {
        auto status = detail::sized<TksNetStatus>();
        detail::require(tks_net_status(world_handle(), &status));
        return status;
    }

    /// Ends every connection, and tells the other side why.
    void disconnect(std::string_view message = {}) { with_text(tks_net_disconnect, message); }

    /// For this world or, on a server, for one client.
    TksNetStats stats(TksClient client = 0) const {
        auto stats = detail::sized<TksNetStats>();
        detail::require(tks_net_stats(world_handle(), client, &stats));
        return stats;
    }

    /// What each replicated type and field has cost. The rows last until the next such call.
    Span<const TksFieldTraffic> traffic(TksClient client = 0) const {
        const TksFieldTraffic* rows = nullptr;
        size_t count = 0;
        detail::require(tks_net_traffic(world_handle(), client, &rows, &count));
        return {rows, count};
    }

    /// Whether a player's input for this tick arrived, and the moment that the player was seeing.
    TksInputStatus input_status(TksClient client) const {
        auto status = detail::sized<TksInputStatus>();
        detail::require(tks_input_status(world_handle(), client, &status));
        return status;
    }

    /// The number that every peer knows an entity by, or zero.
    uint32_t network_id(Entity entity) const {
        uint32_t id = 0;
        detail::require(tks_network_id(world_handle(), entity.id, &id));
        return id;
    }

    /// The living entity with a network id, or null.
    Entity find_by_network_id(uint32_t id) const {
        Entity entity;
        detail::require(tks_find_by_network_id(world_handle(), id, &entity.id));
        return entity;
    }

    /// Says that this world has loaded a level, and spawned its placed objects.
    void finish_loading(std::string_view level) { with_text(tks_finish_loading, level); }

    /// Passes both directions through a simulated link. `link.size` need not be set.
    void simulate_link(TksLinkDesc link) {
        link.size = sizeof link;
        detail::require(tks_net_simulate_link(world_handle(), &link));
    }

    /// With `carried`, hands in a datagram. The next frame reads it.
    void receive_datagram(uint64_t peer, Bytes datagram) {
        detail::require(tks_net_receive(world_handle(), peer, datagram.data(), datagram.size()));
    }

    /// With `carried`, the datagrams to send. They last until the next such call.
    Span<const TksDatagram> take_datagrams() {
        const TksDatagram* datagrams = nullptr;
        size_t count = 0;
        detail::require(tks_net_take_datagrams(world_handle(), &datagrams, &count));
        return {datagrams, count};
    }

protected:
    explicit Peer(World& world) : Attached(world) {}

    /// A start that fails must not stop the peer that the world already has.
    void start(TksStatus status) {
        detail::require(status);
        is_started_ = true;
    }

    void with_text(TksStatus (*call)(TksWorld, const char*, size_t), std::string_view text) {
        detail::require(call(world_handle(), text.data(), text.size()));
    }

private:
    bool is_started_ = false;
};

enum class Visibility : uint32_t {
    /// Distance decides, if the server has a view distance.
    Default = TKS_VISIBILITY_DEFAULT,
    Shown = TKS_VISIBILITY_SHOWN,
    Hidden = TKS_VISIBILITY_HIDDEN,
};

/// A dedicated server, a host or an offline game.
class Server : public Peer {
public:
    Server(World& world, const ServerOptions& options) : Peer(world) {
        const TksServerDesc desc = detail::to_desc(options);
        start(tks_server_start(world.handle(), &desc));
    }

    /// A host that nobody can join, whose player has the id 1.
    static Server offline(World& world) { return Server(world); }

    /// Its local player, then the others in the order in which they connected.
    std::vector<TksClient> clients() const {
        return detail::collect<TksClient>([&](TksClient* clients, size_t capacity, size_t* count) {
            return tks_server_clients(world_handle(), clients, capacity, count);
        });
    }

    /// Answers a `TKS_NET_EVENT_JOIN_REQUESTED`.
    void accept(uint64_t request) { detail::require(tks_server_accept(world_handle(), request)); }

    void refuse(uint64_t request, std::string_view message) {
        detail::require(tks_server_refuse(world_handle(), request, message.data(), message.size()));
    }

    /// The entities that it owns stay.
    void kick(TksClient client, std::string_view message = {}) {
        detail::require(tks_server_kick(world_handle(), client, message.data(), message.size()));
    }

    /// For one client, or with zero for all that have no rule of their own.
    void set_visibility(Entity entity, TksClient client, Visibility rule) {
        detail::require(tks_server_set_visibility(world_handle(), entity.id, client, static_cast<uint32_t>(rule)));
    }

    /// As of the last snapshot.
    bool is_visible(Entity entity, TksClient client) const {
        uint8_t visible = 0;
        detail::require(tks_server_is_visible(world_handle(), entity.id, client, &visible));
        return visible != 0;
    }

    /// In bytes of state a second. Zero leaves it to the link.
    void set_budget(TksClient client, uint32_t budget) {
        detail::require(tks_server_set_budget(world_handle(), client, budget));
    }

    /// Unloads every level and loads this one, on every peer.
    void change_level(std::string_view name) { with_text(tks_server_change_level, name); }

    void add_level(std::string_view name) { with_text(tks_server_add_level, name); }

    void remove_level(std::string_view name) { with_text(tks_server_remove_level, name); }

    /// Records into a new file. One that exists is left alone, with an error.
    void start_recording(std::string_view path) { with_text(tks_recording_start, path); }

    void stop_recording() { detail::require(tks_recording_stop(world_handle())); }

private:
    explicit Server(World& world) : Peer(world) { start(tks_offline_start(world.handle())); }
};

/// It connects over the world's next frames.
class Client : public Peer {
public:
    Client(World& world, const ClientOptions& options) : Peer(world) {
        const TksClientDesc desc = detail::to_desc(options);
        start(tks_client_start(world.handle(), &desc));
    }

    /// The server's tick that an entity's last state was sent for, or zero.
    uint64_t state_tick(Entity entity) const {
        uint64_t tick = 0;
        detail::require(tks_state_tick(world_handle(), entity.id, &tick));
        return tick;
    }
};

/// Plays a copy of a recording. The world needs the server's networked types and tick rate.
class Replay : public Peer {
public:
    Replay(World& world, Bytes file) : Peer(world) { start(tks_replay_start(world.handle(), file.data(), file.size())); }

    static TksReplayInfo info(Bytes file) {
        auto info = detail::sized<TksReplayInfo>();
        detail::require(tks_replay_info(file.data(), file.size(), &info));
        return info;
    }

    /// The next frame jumps there. The RPCs on the way are skipped.
    void seek(uint64_t tick) { detail::require(tks_replay_seek(world_handle(), tick)); }

    /// One is real time, and zero pauses it.
    void set_speed(float speed) { detail::require(tks_replay_set_speed(world_handle(), speed)); }
};

}  // namespace tickstone

#endif

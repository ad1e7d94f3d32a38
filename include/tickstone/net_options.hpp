// How a server or a client runs.

#ifndef TICKSTONE_NET_OPTIONS_HPP
#define TICKSTONE_NET_OPTIONS_HPP

#include "schema.hpp"

namespace tickstone {

/// What servers and clients both have. Zero selects each default; the structs of tickstone.h explain every field.
struct PeerOptions {
    /// Where a server listens, or where a client connects unless its token says so.
    std::string address;
    /// Anyone may connect with no token, and whoever records a handshake can read and forge that session.
    bool open_for_development = false;
    /// There is no socket: the game carries the datagrams.
    bool carried = false;
    uint64_t game_version = 0;
    TksLimits limits{};
};

struct ServerOptions : PeerOptions {
    std::string key;
    /// Clients wait for `Server::accept`.
    bool approve_joins = false;
    uint64_t server_id = 0;
    /// Not zero for a host.
    TksClient local_player = 0;
    uint32_t max_clients = 0;
    uint32_t send_interval = 0;
    uint32_t budget = 0;
    float view_distance = 0;
    float view_hysteresis = 0;
    float timeout = 0;
    float reconnect_grace = 0;
};

struct ClientOptions : PeerOptions {
    std::string token;
    std::vector<uint8_t> approval;
    TksClient client = 0;
    uint64_t secret = 0;
    uint64_t server_peer = 0;
    float connect_timeout = 0;
    float extra_delay = 0;
    float smoothing = 0;
    float snap_distance = 0;
};

namespace detail {

template <class Desc>
Desc peer_desc(const PeerOptions& options) {
    auto desc = sized<Desc>();
    desc.flags =
        (options.open_for_development ? TKS_NET_OPEN_FOR_DEVELOPMENT : 0u) | (options.carried ? TKS_NET_CARRIED : 0u);
    desc.address = text(options.address);
    desc.game_version = options.game_version;
    desc.limits = options.limits;
    return desc;
}

inline TksServerDesc to_desc(const ServerOptions& options) {
    auto desc = peer_desc<TksServerDesc>(options);
    desc.flags |= options.approve_joins ? TKS_NET_APPROVE_JOINS : 0u;
    desc.key = text(options.key);
    desc.server_id = options.server_id;
    desc.local_player = options.local_player;
    desc.max_clients = options.max_clients;
    desc.send_interval = options.send_interval;
    desc.budget = options.budget;
    desc.view_distance = options.view_distance;
    desc.view_hysteresis = options.view_hysteresis;
    desc.timeout = options.timeout;
    desc.reconnect_grace = options.reconnect_grace;
    return desc;
}

inline TksClientDesc to_desc(const ClientOptions& options) {
    auto desc = peer_desc<TksClientDesc>(options);
    desc.token = text(options.token);
    desc.approval = options.approval.data();
    desc.approval_size = options.approval.size();
    desc.client = options.client;
    desc.secret = options.secret;
    desc.server_peer = options.server_peer;
    desc.connect_timeout = options.connect_timeout;
    desc.extra_delay = options.extra_delay;
    desc.smoothing = options.smoothing;
    desc.snap_distance = options.snap_distance;
    return desc;
}

}  // namespace detail

}  // namespace tickstone

#endif

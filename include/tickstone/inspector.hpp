// The inspector: a debug page that a world serves on loopback.

#ifndef TICKSTONE_INSPECTOR_HPP
#define TICKSTONE_INSPECTOR_HPP

#include "world.hpp"

namespace tickstone {

/// Zero selects each default; `TksInspectorDesc` explains every field.
struct InspectorOptions {
    std::string title;
    uint16_t port = 0;
    bool allow_editing = false;
    /// The URL is not printed on standard error.
    bool quiet = false;
    float history = 0;
    uint64_t history_bytes = 0;
    float idle_timeout = 0;
};

/// Serves a world's page until it, or the world, is destroyed. Neither may happen during a frame.
class Inspector {
public:
    explicit Inspector(World& world, const InspectorOptions& options = {}) : world_(world.handle()) {
        auto desc = detail::sized<TksInspectorDesc>();
        desc.flags = (options.allow_editing ? TKS_INSPECTOR_ALLOW_EDITING : 0u) | (options.quiet ? TKS_INSPECTOR_QUIET : 0u);
        desc.title = detail::text(options.title);
        desc.port = options.port;
        desc.history = options.history;
        desc.history_bytes = options.history_bytes;
        desc.idle_timeout = options.idle_timeout;
        detail::require(tks_inspector_start(world_, &desc));
    }

    Inspector(const Inspector&) = delete;
    Inspector& operator=(const Inspector&) = delete;
    ~Inspector() { static_cast<void>(tks_inspector_stop(world_)); }

    /// The page's address, with its token.
    std::string url() const {
        const TksText text = status().url;
        return {text.data, text.length};
    }

    /// Whether a page was open at the end of the last frame.
    bool is_watched() const { return status().is_watched != 0; }

    /// Whether a page has paused the world, so that frames run no ticks.
    bool is_paused() const { return status().is_paused != 0; }

    /// Answers the page now, for a host that seldom runs a frame.
    void poll() { detail::require(tks_inspector_poll(world_)); }

private:
    TksInspectorStatus status() const {
        auto result = detail::sized<TksInspectorStatus>();
        detail::require(tks_inspector_status(world_, &result));
        return result;
    }

    TksWorld world_;
};

}  // namespace tickstone

#endif

// Snapshots and their deltas, for those who bring their own networking.

#ifndef TICKSTONE_SNAPSHOT_HPP
#define TICKSTONE_SNAPSHOT_HPP

#include "world.hpp"

namespace tickstone {

/// The networked state of a world at one tick. It starts empty.
class Snapshot {
public:
    Snapshot() { detail::require(tks_snapshot_create(&handle_)); }

    Snapshot(const Snapshot& other) : Snapshot() { *this = other; }

    /// Reuses its memory.
    Snapshot& operator=(const Snapshot& other) {
        if (this != &other) detail::require(tks_snapshot_copy(handle_, other.handle_));
        return *this;
    }

    ~Snapshot() { tks_snapshot_destroy(handle_); }

    TksSnapshot handle() const { return handle_; }

    void capture(World& world) { detail::require(tks_snapshot_capture(handle_, world.handle())); }

    /// Makes a world's replicated entities what they are here. The world needs the same replicators.
    void apply(World& world) const { detail::require(tks_snapshot_apply(handle_, world.handle())); }

    TksSnapshotInfo info() const {
        auto info = detail::sized<TksSnapshotInfo>();
        detail::require(tks_snapshot_info(handle_, &info));
        return info;
    }

    /// One replicator's words, which last until the snapshot changes.
    Span<const uint32_t> block(uint32_t index) const {
        const uint32_t* words = nullptr;
        size_t count = 0;
        detail::require(tks_snapshot_block(handle_, index, &words, &count));
        return {words, count};
    }

    /// Replaces `delta` with what turns `baseline` into this.
    void write_delta(const Snapshot& baseline, std::vector<uint8_t>& delta) const {
        delta.resize(static_cast<size_t>(info().max_delta_size));
        size_t size = 0;
        detail::require(tks_snapshot_write_delta(handle_, baseline.handle_, delta.data(), delta.size(), &size));
        delta.resize(size);
    }

    /// Becomes what a delta makes of `baseline`, which may be this. Returns the delta's size.
    size_t read_delta(const Snapshot& baseline, Bytes delta) {
        size_t read = 0;
        detail::require(tks_snapshot_read_delta(handle_, baseline.handle_, delta.data(), delta.size(), &read));
        return read;
    }

private:
    TksSnapshot handle_ = 0;
};

}  // namespace tickstone

#endif

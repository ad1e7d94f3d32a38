// Which entities are sent, and which of their components.

#ifndef TICKSTONE_REPLICATOR_HPP
#define TICKSTONE_REPLICATOR_HPP

#include "host.hpp"

namespace tickstone {

namespace detail {

/// Sends one component as a fixed number of words.
struct Format {
    Type type;
    std::function<void(const void* value, uint32_t* words)> write;
    std::function<void(void* value, const uint32_t* words)> read;
};

struct Override {
    uint32_t kind;
    Type type;
    std::string field;
    uint32_t value;
};

struct ReplicatorParts {
    TksReplicatorDesc desc = sized<TksReplicatorDesc>();
    std::vector<Type> components;
    std::vector<Override> overrides;
    std::vector<Format> formats;
};

}  // namespace detail

/// A replicated type: the entities that hold `Marker`, which is a tag or a singleton.
template <class Marker>
class Replicator {
public:
    /// They are sent for as long as an entity has them.
    template <class... T>
    Replicator& with() {
        (parts_.components.push_back(detail::type_of<T>()), ...);
        return *this;
    }

    /// Owners predict its entities.
    Replicator& predicted() { return flag(TKS_REPLICATOR_PREDICTED); }

    /// Its entities are sent at any distance.
    Replicator& always_relevant() { return flag(TKS_REPLICATOR_ALWAYS_RELEVANT); }

    /// How fast its entities gain priority while a budget holds them back, from 1 to 255.
    Replicator& priority(uint32_t priority) {
        parts_.desc.priority = priority;
        return *this;
    }

    /// How many entities to make room for at first.
    Replicator& capacity(size_t entities) {
        parts_.desc.capacity = entities;
        return *this;
    }

    /// Sends a field at this many steps per unit, or with zero exactly.
    template <class T>
    Replicator& accuracy(std::string field, uint32_t steps) {
        return change<T>(TKS_OVERRIDE_ACCURACY, std::move(field), steps);
    }

    template <class T>
    Replicator& owner_only(std::string field) {
        return change<T>(TKS_OVERRIDE_OWNER_ONLY, std::move(field), 0);
    }

    template <class T>
    Replicator& omit(std::string field) {
        return change<T>(TKS_OVERRIDE_OMIT, std::move(field), 0);
    }

    /// Sends all of `T` as `words` words, with `write(const T&, Span<uint32_t>)` and `read(T&, Span<const uint32_t>)`.
    /// It is then neither predicted nor interpolated.
    template <class T, class Write, class Read>
    Replicator& format(uint32_t words, Write write, Read read) {
        parts_.formats.push_back(
            {detail::type_of<T>(),
             [=](const void* value, uint32_t* to) { write(*static_cast<const T*>(value), Span<uint32_t>(to, words)); },
             [=](void* value, const uint32_t* from) {
                 read(*static_cast<T*>(value), Span<const uint32_t>(from, words));
             }});
        return change<T>(TKS_OVERRIDE_FORMAT, "", words);
    }

private:
    friend class Network;

    Replicator& flag(uint32_t flag) {
        parts_.desc.flags |= flag;
        return *this;
    }

    template <class T>
    Replicator& change(uint32_t kind, std::string field, uint32_t value) {
        parts_.overrides.push_back({kind, detail::type_of<T>(), std::move(field), value});
        return *this;
    }

    detail::ReplicatorParts parts_;
};

}  // namespace tickstone

#endif

// What a system declares, and what it can reach while it runs beside others.

#ifndef TICKSTONE_SYSTEM_HPP
#define TICKSTONE_SYSTEM_HPP

#include "commands.hpp"

namespace tickstone {

enum class Phase : uint32_t {
    /// Once for each fixed tick: the simulation.
    FixedUpdate = TKS_PHASE_FIXED_UPDATE,
    /// Once for each frame, after its ticks: the presentation.
    Update = TKS_PHASE_UPDATE,
};

/// A system of one world.
enum class SystemId : TksSystem {};

/// A system's name, its place in the order, and what it reads of other entities.
class SystemDesc {
public:
    SystemDesc(std::string name, Phase phase = Phase::FixedUpdate) : name_(std::move(name)) {
        desc_.phase = static_cast<uint32_t>(phase);
    }

    SystemDesc(const char* name, Phase phase = Phase::FixedUpdate) : SystemDesc(std::string(name), phase) {}

    /// Lower numbers run first, unless `before` or `after` says otherwise. Ties run in the order added.
    SystemDesc& order(int32_t order) {
        desc_.order = order;
        return *this;
    }

    SystemDesc& before(std::string name) {
        before_.push_back(std::move(name));
        return *this;
    }

    SystemDesc& after(std::string name) {
        after_.push_back(std::move(name));
        return *this;
    }

    /// What it gets through `SystemContext`. The parameters of its function need no declaring.
    template <class... T>
    SystemDesc& reads() {
        (reads_.push_back(detail::type_of<T>()), ...);
        return *this;
    }

    /// Splits its entities over the world's threads.
    SystemDesc& parallel() { return flag(TKS_SYSTEM_PARALLEL); }

    /// Clients run it too, ahead of the server and again after a rollback.
    SystemDesc& predicted() { return flag(TKS_SYSTEM_PREDICTED); }

    /// It runs on the server. That is the default in FixedUpdate; in Update the default is everywhere.
    SystemDesc& on_server() { return flag(TKS_SYSTEM_ON_SERVER); }

    /// It runs everywhere but on a dedicated server.
    SystemDesc& on_players() { return flag(TKS_SYSTEM_ON_PLAYERS); }

    /// It never runs beside another system.
    SystemDesc& exclusive() { return flag(TKS_SYSTEM_EXCLUSIVE); }

private:
    friend class World;

    SystemDesc& flag(uint32_t flag) {
        desc_.flags |= flag;
        return *this;
    }

    /// Adds the system, with whatever `desc` says of its function.
    SystemId add_to(TksWorld world, detail::Registry& registry, TksSystemDesc desc) const {
        const std::vector<TksText> earlier = detail::texts(after_), later = detail::texts(before_);
        std::vector<TksComponent> read_ids;
        for (detail::Type type : reads_) read_ids.push_back(registry.id(type, detail::Shape::Any));
        desc.name = detail::text(name_);
        desc.before = later.data();
        desc.before_count = later.size();
        desc.after = earlier.data();
        desc.after_count = earlier.size();
        desc.reads = read_ids.data();
        desc.read_count = read_ids.size();
        TksSystem system = 0;
        detail::require(tks_system_add(world, &desc, &system));
        return SystemId{system};
    }

    TksSystemDesc desc_ = detail::sized<TksSystemDesc>();
    std::string name_;
    std::vector<std::string> before_, after_;
    std::vector<detail::Type> reads_;
};

/// A parameter for the function of `add_each_system` or `par_each`, during which the `World` is busy.
class SystemContext {
public:
    explicit SystemContext(const detail::Registry& registry) : registry_(registry), commands_(registry) {}

    /// Played when the system has finished, in the order of the entities whatever the number of threads.
    Commands& commands() { return commands_; }

    /// Whether the entity is alive and has the component, enabled.
    template <class T>
    bool has(Entity entity) const {
        uint32_t state = TKS_ABSENT;
        detail::require(
            tks_in_system_has(entity.id, registry_.known_id(detail::type_of<T>(), detail::Shape::Any), &state));
        return state == TKS_ENABLED;
    }

    /// Any entity's value of a component that the system declares it reads, and does not write.
    template <class T>
    const T& get(Entity entity) const {
        static_assert(!std::is_empty_v<T>, "a tag has no value; use has<T>");
        // To the library, the null entity asks for a singleton.
        if (!entity) throw Error(TKS_ERROR_DEAD_ENTITY, "the entity is null");
        return lend<T>(entity, detail::Shape::Value)[0];
    }

    /// Any entity's buffer, on the terms of `get`.
    template <class T>
    Span<const T> buffer(Entity entity) const {
        return lend<T>(entity, detail::Shape::Buffer);
    }

    /// A singleton's value, on the terms of `get`.
    template <class T>
    const T& singleton() const {
        static_assert(!std::is_empty_v<T>, "a tag has no value");
        return lend<T>({}, detail::Shape::Value)[0];
    }

    /// An entity's random stream for this tick. Systems that must not draw the same numbers use different channels.
    RandomStream random(Entity entity, uint32_t channel = 0) const {
        uint64_t state = 0;
        detail::require(tks_in_system_random(entity.id, channel, &state));
        return RandomStream(state);
    }

private:
    template <class T>
    Span<const T> lend(Entity entity, detail::Shape shape) const {
        const void* data = nullptr;
        size_t size = 0;
        detail::require(tks_in_system_get(entity.id, registry_.known_id(detail::type_of<T>(), shape), &data, &size));
        return {static_cast<const T*>(data), size / sizeof(T)};
    }

    const detail::Registry& registry_;
    Commands commands_;
};

}  // namespace tickstone

#endif

// What happened to a component, read as a list so that a handler may change the world.

#ifndef TICKSTONE_EVENTS_HPP
#define TICKSTONE_EVENTS_HPP

#include "world.hpp"

namespace tickstone {

enum class EventKind : uint32_t {
    /// Replacing a value is no event.
    Added = TKS_EVENT_ADDED,
    /// Also when the entity is destroyed.
    Removed = TKS_EVENT_REMOVED,
    Enabled = TKS_EVENT_ENABLED,
    Disabled = TKS_EVENT_DISABLED,
};

template <class T>
struct Event {
    /// It may be gone by now.
    Entity entity;
    EventKind kind = EventKind::Added;
    /// As it was at the event. For a buffer it is just `T{}`.
    T value{};
};

/// Queues the events of one component for as long as it lives. They pile up until they are read.
template <class T>
class Observer : detail::Attached {
public:
    explicit Observer(World& world) : Attached(world) {
        detail::require(tks_observer_create(world.handle(), world.component<T>(), &observer_));
    }

    Observer(Observer&&) noexcept = default;

    Observer& operator=(Observer&& other) noexcept {
        Observer old(std::move(other));
        std::swap<Attached>(*this, old);
        std::swap(observer_, old.observer_);
        return *this;
    }

    ~Observer() {
        if (const TksWorld world = handle_or_zero()) tks_observer_destroy(world, observer_);
    }

    TksObserver handle() const { return observer_; }

    /// Takes the events since the last read, oldest first. They last until the next.
    const std::vector<Event<T>>& read() {
        TksEvents raw{};
        detail::require(tks_observer_read(world_handle(), observer_, &raw));
        events_.resize(raw.count);
        for (size_t i = 0; i < raw.count; ++i) {
            events_[i].entity.id = raw.events[i].entity;
            events_[i].kind = static_cast<EventKind>(raw.events[i].kind);
            if (raw.values_size == 0) continue;
            const char* value = static_cast<const char*>(raw.values) + i * sizeof(T);
            std::memcpy(static_cast<void*>(&events_[i].value), value, sizeof(T));
        }
        return events_;
    }

private:
    TksObserver observer_ = 0;
    std::vector<Event<T>> events_;
};

}  // namespace tickstone

#endif

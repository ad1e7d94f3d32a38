// Which component of a world each C++ type is. Nothing here is for users.

#ifndef TICKSTONE_REGISTRY_HPP
#define TICKSTONE_REGISTRY_HPP

#include <unordered_map>

#include "builtin.hpp"
#include "schema.hpp"

namespace tickstone::detail {

/// What a call takes a component for.
enum class Shape { Any, Value, Buffer };

/// A component type, in any world.
struct Type {
    TksComponent builtin;
    /// Null for a built-in component.
    const TksComponentDesc& (*describe)();

    std::string name() const { return std::string(describe().name.data, describe().name.length); }
};

template <class T>
constexpr Type type_of() {
    if constexpr (builtin_id<T> != 0) {
        return {builtin_id<T>, nullptr};
    } else {
        // cppcheck-suppress returnDanglingLifetime ; it is the address of a function
        return {0, &Description::of<T>};
    }
}

/// A type may have several entries, one for each shared library that uses it. They have the same id.
class Registry {
public:
    explicit Registry(TksWorld world) : world_(world) {}

    /// Registers the type if it is new.
    TksComponent id(Type type, Shape shape) {
        if (type.builtin != 0) return builtin(type, shape);
        auto found = entries_.find(type.describe);
        if (found == entries_.end()) {
            const TksComponentDesc& desc = type.describe();
            Entry entry{0, (desc.flags & TKS_COMPONENT_BUFFER) != 0 ? Shape::Buffer : Shape::Value};
            // Inside a parallel query the world is busy, so this fails before the table changes under other threads.
            require(tks_component_register(world_, &desc, &entry.id));
            found = entries_.emplace(type.describe, entry).first;
        }
        return checked(type, found->second, shape);
    }

    /// For the functions of systems, which run on several threads and cannot register anything.
    TksComponent known_id(Type type, Shape shape) const {
        if (type.builtin != 0) return builtin(type, shape);
        const auto found = entries_.find(type.describe);
        if (found != entries_.end()) return checked(type, found->second, shape);
        throw Error(TKS_ERROR_NOT_FOUND, "'" + type.name() + "' is new to this world, and a running system cannot " +
                                             "register it; call world.component<T>() beforehand");
    }

private:
    struct Entry {
        TksComponent id;
        Shape shape;
    };

    static TksComponent builtin(Type type, Shape wanted) {
        if (wanted == Shape::Buffer) throw Error(TKS_ERROR_INVALID_ARGUMENT, "a built-in component is no buffer");
        return type.builtin;
    }

    static TksComponent checked(Type type, Entry entry, Shape wanted) {
        if (wanted != Shape::Any && wanted != entry.shape) refuse(type, wanted);
        return entry.id;
    }

    [[noreturn]] static void refuse(Type type, Shape wanted) {
        const char* cause = wanted == Shape::Buffer ? "' is no buffer; call buffer() in its describe"
                                                    : "' is a buffer; use Buffer<T> or the calls for buffers";
        throw Error(TKS_ERROR_INVALID_ARGUMENT, "'" + type.name() + cause);
    }

    TksWorld world_;
    std::unordered_map<decltype(Type::describe), Entry> entries_;
};

}  // namespace tickstone::detail

#endif

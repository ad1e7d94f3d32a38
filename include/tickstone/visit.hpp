// Turns the parameters of a user's function into terms, and a batch into calls of it. Nothing here is for users.

#ifndef TICKSTONE_VISIT_HPP
#define TICKSTONE_VISIT_HPP

#ifdef _MSC_VER
#include <intrin.h>
#endif

#include "buffer.hpp"
#include "system.hpp"

namespace tickstone::detail {

struct Term {
    Type type;
    Shape shape;
    uint32_t flags;
};

/// What the parameters of one batch are drawn from.
struct Source {
    const TksBatch& batch;
    const TickTime& time;
    SystemContext* context;
};

/// The base of parameters that are no component.
struct Unstored {
    static constexpr bool is_term = false;
    static constexpr bool is_array() { return true; }
};

/// The base of parameters that are a component `T`, stored as `Cell`. It is written unless it is const.
template <class T, class Cell, Shape TermShape, uint32_t Flags = 0>
struct Stored {
    static constexpr bool is_term = true;
    static constexpr Term term{type_of<std::remove_const_t<T>>(), TermShape,
                               Flags | (std::is_const_v<T> || std::is_empty_v<T> ? 0 : TKS_TERM_WRITE)};

    Stored(const Source& source, size_t index) : column(source.batch.columns[index]), entities(source.batch.entities) {}

    bool is_array() const {
        return std::is_empty_v<Cell> || column.data == nullptr ||
               (column.index == nullptr && column.stride == sizeof(Cell));
    }

    template <bool IsArray>
    Cell* cell(size_t row) const {
        if constexpr (std::is_empty_v<Cell>) {
            static Cell tag{};
            return &tag;
        } else if constexpr (IsArray) {
            return static_cast<Cell*>(column.data) + row;
        } else {
            if (column.index != nullptr) row = column.index[static_cast<uint32_t>(entities[row])];
            return static_cast<Cell*>(static_cast<void*>(static_cast<char*>(column.data) + row * column.stride));
        }
    }

    TksBatchColumn column;
    const TksEntity* entities;
};

template <class T>
struct Required : Stored<T, T, Shape::Value> {
    using Stored<T, T, Shape::Value>::Stored;

    template <bool IsArray>
    T& get(size_t row) const {
        return *this->template cell<IsArray>(row);
    }
};

template <class T>
struct Optional : Stored<T, T, Shape::Value, TKS_TERM_OPTIONAL> {
    using Stored<T, T, Shape::Value, TKS_TERM_OPTIONAL>::Stored;

    template <bool IsArray>
    T* get(size_t row) const {
        const uint64_t* present = this->column.present;
        const bool has =
            this->column.data != nullptr && (present == nullptr || (present[row / 64] >> row % 64 & 1) != 0);
        return has ? this->template cell<IsArray>(row) : nullptr;
    }
};

template <class T>
struct Elements : Stored<T, TksBuffer, Shape::Buffer> {
    using Stored<T, TksBuffer, Shape::Buffer>::Stored;

    template <bool IsArray>
    Buffer<T> get(size_t row) const {
        return {this->column.store, this->template cell<IsArray>(row)};
    }
};

struct OwnEntity : Unstored {
    OwnEntity(const Source& source, size_t) : entities(source.batch.entities) {}

    template <bool>
    Entity get(size_t row) const {
        return {entities[row]};
    }

    const TksEntity* entities;
};

struct Clock : Unstored {
    Clock(const Source& source, size_t) : time(source.time) {}

    template <bool>
    const TickTime& get(size_t) const {
        return time;
    }

    /// A copy, so that the compiler can see that writing components does not change it.
    TickTime time;
};

struct Reach : Unstored {
    Reach(const Source& source, size_t) : context(source.context) {}

    template <bool>
    SystemContext& get(size_t) const {
        return *context;
    }

    SystemContext* context;
};

/// Chooses among the above for a parameter as it was declared.
template <class Declared, class Bare = std::remove_cv_t<std::remove_reference_t<Declared>>>
struct Parameter {
    using Kind = Required<std::conditional_t<std::is_same_v<Declared, Bare&>, Bare, const Bare>>;
};
template <class Declared, class T>
struct Parameter<Declared, T*> {
    using Kind = Optional<T>;
};
template <class Declared, class T>
struct Parameter<Declared, Buffer<T>> {
    using Kind = Elements<T>;
};
template <class Declared>
struct Parameter<Declared, Entity> {
    using Kind = OwnEntity;
};
template <class Declared>
struct Parameter<Declared, TickTime> {
    using Kind = Clock;
};
template <class Declared>
struct Parameter<Declared, SystemContext> {
    using Kind = Reach;
};

inline size_t lowest_bit(uint64_t bits) {
#ifdef _MSC_VER
    unsigned long index = 0;
    _BitScanForward64(&index, bits);
    return index;
#else
    return static_cast<size_t>(__builtin_ctzll(bits));
#endif
}

/// Visits whole words of the mask as plain loops, which the compiler can vectorise.
template <class Visit>
void for_each_row(const TksBatch& batch, Visit visit) {
    const size_t count = batch.count;
    const uint64_t* mask = batch.mask;
    if (mask == nullptr) {
        for (size_t row = 0; row < count; ++row) visit(row);
        return;
    }
    for (size_t first = 0; first < count; first += 64) {
        uint64_t bits = mask[first / 64];
        if (bits == UINT64_MAX) {
            for (size_t row = first; row < first + 64; ++row) visit(row);
        } else {
            for (; bits != 0; bits &= bits - 1) visit(first + lowest_bit(bits));
        }
    }
}

template <class... Kinds>
class Visitor {
public:
    static constexpr bool takes_context = (std::is_same_v<Kinds, Reach> || ...);

    /// Calls `add` with the term of each parameter that is a component, in order.
    template <class Add>
    static void terms([[maybe_unused]] Add add) {
        (add_term<Kinds>(add), ...);
    }

    template <class Function>
    static void visit(Function& function, const Source& source) {
        bind(function, source, std::index_sequence_for<Kinds...>());
    }

private:
    template <class Kind, class Add>
    static void add_term([[maybe_unused]] Add& add) {
        if constexpr (Kind::is_term) add(Kind::term);
    }

    static constexpr size_t column_of(size_t parameter) {
        constexpr bool is_term[] = {Kinds::is_term..., false};
        size_t column = 0;
        for (size_t earlier = 0; earlier < parameter; ++earlier) column += is_term[earlier] ? 1 : 0;
        return column;
    }

    template <class Function, size_t... Index>
    static void bind(Function& function, const Source& source, std::index_sequence<Index...>) {
        run(function, source.batch, Kinds(source, column_of(Index))...);
    }

    template <class Function>
    static void run(Function& function, const TksBatch& batch, const Kinds... parameters) {
        if ((parameters.is_array() && ...)) {
            for_each_row(batch, [&, parameters...]([[maybe_unused]] size_t row) {
                function(parameters.template get<true>(row)...);
            });
        } else {
            for_each_row(batch, [&]([[maybe_unused]] size_t row) { function(parameters.template get<false>(row)...); });
        }
    }
};

template <class Result, class... Declared>
Visitor<typename Parameter<Declared>::Kind...> visitor_of(std::function<Result(Declared...)>);

/// For a function with one signature; a lambda with `auto` parameters names no components.
template <class Function>
using VisitorOf = decltype(visitor_of(std::function(std::declval<std::decay_t<Function>>())));

}  // namespace tickstone::detail

#endif

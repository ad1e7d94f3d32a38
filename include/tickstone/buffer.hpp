// An entity's growable list, as a query lends it.

#ifndef TICKSTONE_BUFFER_HPP
#define TICKSTONE_BUFFER_HPP

#include "values.hpp"

namespace tickstone {

/// A parameter of a query's function. `Buffer<const T>` only reads. Growing it moves its elements.
template <class T>
class Buffer {
public:
    Buffer(const TksComponentView* store, TksBuffer* buffer) : store_(store), buffer_(buffer) {}

    T* data() const { return static_cast<T*>(buffer_->data); }
    size_t size() const { return buffer_->length; }
    bool empty() const { return size() == 0; }
    T* begin() const { return data(); }
    T* end() const { return data() + size(); }
    T& operator[](size_t index) const { return data()[index]; }

    void push_back(T element) { resize(size() + 1, element); }

    void pop_back() {
        if (!empty()) set_size(size() - 1);
    }

    void clear() { set_size(0); }

    void resize(size_t count, T filler = {}) {
        if (count > buffer_->capacity_bytes / sizeof(T)) detail::require(tks_buffer_reserve(store_, buffer_, count));
        if (count > size()) std::fill(end(), data() + count, filler);
        set_size(count);
    }

private:
    void set_size(size_t count) {
        static_assert(!std::is_const_v<T>, "a Buffer<const T> only reads; take a Buffer<T>");
        buffer_->length = static_cast<uint32_t>(count);
    }

    const TksComponentView* store_;
    TksBuffer* buffer_;
};

}  // namespace tickstone

#endif

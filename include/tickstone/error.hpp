// Failures, as exceptions.

#ifndef TICKSTONE_ERROR_HPP
#define TICKSTONE_ERROR_HPP

#include <stdexcept>
#include <string>

#include "../tickstone.h"

namespace tickstone {

/// A call that was refused or that failed. `what()` names the cause.
class Error : public std::runtime_error {
public:
    Error(TksStatus status, const std::string& cause) : std::runtime_error(cause), status_(status) {}

    /// One of the `TKS_ERROR_` codes.
    TksStatus status() const noexcept { return status_; }

private:
    TksStatus status_;
};

namespace detail {

[[noreturn]] inline void throw_last_error(TksStatus status) { throw Error(status, tks_last_error(nullptr)); }

inline void require(TksStatus status) {
    if (status != TKS_OK) throw_last_error(status);
}

}  // namespace detail
}  // namespace tickstone

#endif

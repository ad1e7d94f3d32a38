// Lines for an engine to draw.

#ifndef TICKSTONE_DEBUG_LINES_HPP
#define TICKSTONE_DEBUG_LINES_HPP

#include <limits>

#include "world.hpp"

namespace tickstone {

struct DebugLine {
    Vec3 from;
    Vec3 to;
    /// As `0xRRGGBBAA`.
    uint32_t color = 0;
};

/// The lines of `TKS_DRAW_` layers, near a point or everywhere. They last until the next call.
inline Span<const DebugLine> debug_lines(const World& world, uint32_t layers, Vec3 centre = {},
                                         float reach = std::numeric_limits<float>::infinity()) {
    const TksVec3 raw{centre.x, centre.y, centre.z};
    const TksDebugLine* lines = nullptr;
    size_t count = 0;
    detail::require(tks_debug_lines(world.handle(), layers, &raw, reach, &lines, &count));
    return {reinterpret_cast<const DebugLine*>(lines), count};
}

}  // namespace tickstone

#endif

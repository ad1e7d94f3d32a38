// Tickstone for C++17: owning handles, typed components and queries over the C ABI of tickstone.h.
//
// - It is header-only. Add this folder to the include path and link the Tickstone library.
// - A call that fails throws tickstone::Error, which has the status and the cause. Destructors never throw.
// - An object is used by one thread at a time.
// - A reference or span into a world lasts until the next structural change, as tickstone.h defines it.
// - Each owner has a handle() for calling the C functions directly.

#ifndef TICKSTONE_HPP
#define TICKSTONE_HPP

#include "tickstone/abilities.hpp"
#include "tickstone/ai.hpp"
#include "tickstone/assets.hpp"
#include "tickstone/debug_lines.hpp"
#include "tickstone/events.hpp"
#include "tickstone/inspector.hpp"
#include "tickstone/navigation.hpp"
#include "tickstone/network.hpp"
#include "tickstone/peers.hpp"
#include "tickstone/physics.hpp"
#include "tickstone/saves.hpp"
#include "tickstone/service.hpp"
#include "tickstone/snapshot.hpp"
#include "tickstone/timers.hpp"
#include "tickstone/tokens.hpp"
#include "tickstone/world.hpp"

#endif

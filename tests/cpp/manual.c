// The manual's C examples. The whole program is run, and the other is only compiled.

#include "c-abi-1.inc"

void timers(TksWorld world, double elapsed, void (*handle)(TksEntity, uint32_t, const void *)) {
#include "timers-1.inc"
}

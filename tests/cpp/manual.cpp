// The manual's C++ examples. The whole program is run, and the others are only compiled.

#include <thread>

#include "cpp-1.inc"

#include "asset-types-1.inc"

struct Bag {
    int32_t gold = 0;

    friend void describe(Schema<Bag>& schema) { schema.name("Game.Bag").field("Gold", &Bag::gold); }
};

void timers() {
#include "cpp-2.inc"
}

void network() {
#include "cpp-3.inc"
}

int32_t assets(World& world) {
#include "asset-types-2.inc"
    return spark.cost;
}

int32_t service() {
#include "service-1.inc"
    return gold;
}

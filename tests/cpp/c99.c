// tickstone.h as strict C99: a program that moves an entity with a system, and meets an error.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tickstone.h"

#define EXPECT(condition) expect(condition, #condition, __LINE__)

static void expect(int holds, const char* condition, int line) {
    if (!holds) {
        fprintf(stderr, "c99.c:%d: %s is false; the last error is \"%s\"\n", line, condition, tks_last_error(NULL));
        exit(EXIT_FAILURE);
    }
}

static int32_t rise(void* context, const TksBatch* batch, const TksTickTime* time) {
    TksVec3* positions = batch->columns[0].data;
    for (uint32_t row = 0; row < batch->count; row++) {
        positions[row].y += *(const float*)context * time->delta;
    }
    return 0;
}

int main(void) {
    EXPECT(tks_abi_version() >= TKS_ABI_VERSION);

    const TksWorldDesc options = {.size = sizeof options, .tick_rate = 4};
    TksWorld world = 0;
    EXPECT(tks_world_create(&options, &world) == TKS_OK);

    const TksVec3 start = {1, 2, 3};
    const TksValue position = {.component = TKS_POSITION, .data = &start, .size = sizeof start};
    TksEntity entity = 0;
    EXPECT(tks_spawn(world, &position, 1, &entity) == TKS_OK);

    const TksTerm term = {TKS_POSITION, TKS_TERM_WRITE};
    float speed = 8;
    TksSystemDesc desc = {.size = sizeof desc, .name = {"Rise", 4}, .run = rise, .context = &speed};
    TksSystem added = 0;
    EXPECT(tks_query_create(world, &term, 1, &desc.query) == TKS_OK);
    EXPECT(tks_system_add(world, &desc, &added) == TKS_OK);
    EXPECT(tks_tick(world) == TKS_OK);

    const void* value = NULL;
    EXPECT(tks_get(world, entity, TKS_POSITION, &value, NULL) == TKS_OK);
    EXPECT(((const TksVec3*)value)->y == 4);

    EXPECT(tks_query_run(world, desc.query, NULL, NULL, NULL, NULL) == TKS_ERROR_INVALID_ARGUMENT);
    EXPECT(strstr(tks_last_error(NULL), "`run` is null") != NULL);
    EXPECT(tks_shutdown() == TKS_OK);
    EXPECT(tks_tick(world) == TKS_ERROR_INVALID_HANDLE);
    puts("C99: passed");
    return EXIT_SUCCESS;
}

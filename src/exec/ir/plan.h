/* A batch of programs as one list of steps over tiles, the same for every instruction set. */
#pragma once

#include "exec/bits.h"
#include "operators/shortcuts.h"

/* Where an operand is, in one word with a tag in its low two bits:
 *
 *   PLACE_TILE      | address of a tile of scratch                      |00|
 *   PLACE_COLUMN    | address of a column, to which the row is added    |01|
 *   PLACE_CONSTANT  | the constant's 32 bits  |                         |10|
 */
typedef uint64_t Place;
enum { PLACE_TILE, PLACE_COLUMN, PLACE_CONSTANT, PLACE_TAG = 3 };

static inline float *place_address(Place place, size_t row) {
    return (float *)((place & ~(Place)PLACE_TAG) + (row & -(place & PLACE_COLUMN)) * sizeof(float));
}

static inline float place_constant(Place place) {
    return (lineal_operand){.index = (uint32_t)(place >> 32)}.constant;
}

#define SHORTCUT_STEP(kernel, ...) STEP_##kernel,

/* Besides the operators, where a condition gives 1 or 0: */
enum {
    STEP_SELECT = AFTER_BIT_OPERATORS, /* to = condition ? a : b */
    STEP_EXPECT,                       /* sets alarm number `job` unless a is b */
    STEP_CALL,   /* calls the Fragment at a, with the tiles at `to`, the columns at b and the
                    constants at `condition` */
    STEP_FINISH, /* tallies job number `job`, less what `a` says a fragment has tallied */
    SHORTCUTS(SHORTCUT_STEP) STEP_COUNT
};

/* Native code for a run of steps, on `bytes` of each column. */
typedef void Fragment(float *tiles, const float *columns, float *constants, size_t bytes,
                      Tally *tally, Alarm *alarm);

/* A fragment tallies whole passes of a power of two rows. */
static inline Place tallied_in_passes(uint32_t rows) {
    return (Place)-rows << 32 | PLACE_CONSTANT;
}

static inline size_t rows_tallied(Place passes, size_t rows) {
    return rows & passes >> 32;
}

/* Tiles after those of the registers. */
enum { TILE_CONDITION, TILE_SPARE, EXTRA_TILES };

/* Which operands are constants. Each operator has a loop for each form. */
enum { CONSTANT_A = 1, CONSTANT_B = 2, FORMS = 4 };

typedef struct {
    uint32_t code; /* operator * FORMS + form */
    uint32_t job;
    Place to, a, b, condition;
} Step;

typedef struct Sharing Sharing;

typedef struct {
    Step *steps; /* one more than `count` can be read */
    uint32_t count;
    Place *outputs; /* scoring->width for each job */
    float *tiles;   /* one for each register, and a few to spare */
    Sharing *sharing;
    uint8_t *kinds; /* scratch for choose_shortcuts */
} Plan;

size_t plan_most_steps(BatchLimits limits);
void *plan_open(BatchLimits limits, Region *region, int node);
Compiled plan_compile(void *plan, const Batch *batch);

/* Runs a step of the caller's own operator on a tile. */
void plan_call_own(const Batch *batch, const Step *step, size_t first, size_t rows);

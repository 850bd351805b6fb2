/* What every back end takes and gives. Each gives the bits of the scalar one. */
#pragma once

#include "data/columns.h"
#include "operators/table.h"
#include "pool/phases.h"
#include "settings/settings.h"

/* The one order of summation. Within a segment, row r adds its loss, in double, to lane r % 16.
 * A segment's lanes are then added in order, and so are the segments. */
enum { LOSS_LANES = 16, SEGMENT_ROWS = 4096 };

typedef struct {
    _Alignas(64) double lanes[LOSS_LANES];
} Tally;

/* A trace cache speaks to a back end through two more instructions, whose operands hold the address
 * of a column with a value for every row. */
enum {
    OP_RESTORE = OPERATOR_COUNT, /* destination = column[row] */
    OP_SAVE                      /* column[row] = destination */
};

/* Speculation speaks to a vector or native back end through two more. Each takes the place of a
 * guarded assignment, and sets the job's alarm if the guard does otherwise on any row. */
enum { OP_EXPECT_FALSE = OP_SAVE + 1, OP_EXPECT_TRUE };

/* It counts as set if any bit is. Padding rows can set it too. */
typedef struct {
    _Alignas(64) uint32_t lanes[16];
} Alarm;

static inline lineal_instruction column_instruction(unsigned op, unsigned index, float *column) {
    lineal_instruction instruction = {op, index, {LINEAL_CONSTANT, LINEAL_CONSTANT}, {{0}, {0}}};
    memcpy(instruction.operands, &column, sizeof column);
    return instruction;
}

static inline float *instruction_column(const lineal_instruction *instruction) {
    float *column;
    memcpy(&column, instruction->operands, sizeof column);
    return column;
}

/* For a caller that wants only the outputs. */
enum { LOSS_NONE = LOSS_HAMMING + 1 };

/* How programs are scored. */
typedef struct {
    int64_t loss;
    uint32_t registers;
    uint32_t classes;
    uint32_t width; /* output registers: one for each target or class, or the terms of a readout */
    uint8_t outputs[LINEAL_MAX_REGISTERS];
    float initial[LINEAL_MAX_REGISTERS];
    const Extensions *own;
} Scoring;

typedef struct {
    const lineal_instruction *code; /* canonical */
    uint32_t length;
    uint32_t slot; /* the program's index in its population */
} Job;

/* Programs that run over the same rows together. */
typedef struct Batch {
    const Scoring *scoring;
    const Columns *columns;
    const Job *jobs;
    Tally *tallies; /* one a job, added to */
    uint32_t count;
    uint32_t tile;           /* rows; a multiple of ROW_GRAIN */
    float *outputs, *errors; /* NULL, or as lineal_evaluate lays them out */

    /* Memory in which values may wait for other programs of the batch, which then has no saves.
     * With none, the programs run independently. */
    void *shared;
    size_t shared_bytes;

    /* NULL, or one a job. A sampling batch has two for each guard in turn, which are set if it
     * passes and if it fails. */
    Alarm *alarms;
    bool sampling;

    /* With fewer steps that have machine instructions, the native back end writes no code. */
    uint32_t least_native_steps;

    causal_thread *clock; /* from causal_sample: for causal_part, and mostly NULL */
} Batch;

/* The largest batch that a workspace must hold. */
typedef struct {
    uint32_t jobs, instructions, registers, width;
} BatchLimits;

typedef struct {
    uint32_t shared;     /* instructions that need not run, because another gives their value */
    size_t shared_bytes; /* needed; if the batch has fewer, it must not be run */
} Compiled;

typedef struct {
    /* A worker's private state, in memory from `region`. NULL if region->failed. */
    void *(*open)(BatchLimits limits, Region *region, int node);
    Compiled (*compile)(void *workspace, const Batch *batch);
    /* Runs the compiled batch on rows of one segment, from the start of any of its tiles. */
    void (*run)(void *workspace, const Batch *batch, size_t first, size_t rows);
    /* Vector interpreters only: adds as fast as the core can, and returns how many values. */
    double (*add_in_registers)(void);
} Backend;

extern const Backend scalar_backend, vector_baseline, vector_avx2, vector_avx512, native_avx2,
    native_avx512;

enum { NO_BACKEND = -1 };

/* What is true of a back end on every instruction set. The first three numbers are BACKEND_
 * constants, or NO_BACKEND. */
typedef struct {
    const char *name;
    int simpler, faster; /* its neighbours, for a fallback or a trial */
    int interpreter;     /* for work that is not worth compiling; itself, unless it compiles */
    bool tiled;          /* it runs a tile at a time, and so can share and speculate */
    bool compiles;       /* to machine code, for which it needs executable memory */
    uint32_t plain_tile, sharing_tile;     /* default rows */
    const Backend *by_isa[ISA_AVX512 + 1]; /* NULL where there is none */
} BackendInfo;

extern const BackendInfo backend_table[BACKEND_COUNT];

/* The widest ISA_ constant that this processor runs. */
int64_t widest_isa(void);

/* Replaces AUTO in the setting isa, and rounds the tile. Fails if the machine cannot run the isa or
 * the back end. `fastest` receives the fastest BACKEND_ constant that the settings allow. */
lineal_status backend_resolve(lineal_settings *settings, int *fastest, lineal_error *error);
const Backend *backend_for(const lineal_settings *resolved, int backend);

/* An automatic tile is the default times 2 to the `shift`. */
uint32_t tile_rows(const lineal_settings *resolved, int backend, bool sharing, int shift);

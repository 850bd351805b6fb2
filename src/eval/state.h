/* The engine's state, which only this folder sees. */
#pragma once

#include "cache/memo.h"
#include "cache/trace.h"
#include "eval/adapt/cache_model.h"
#include "eval/adapt/controller.h"
#include "eval/engine.h"
#include "exec/ir/speculation.h"

/* A batch closes when it has this many jobs or instructions. Sharing finds more in a larger one,
 * and native code changes its memory's protection less often. */
enum { BATCH_JOBS = 256, BATCH_INSTRUCTIONS = 2048, LARGE_BATCH_INSTRUCTIONS = 8192 };

/* With fewer programs than this for each worker, the rows may be split instead. */
enum { FEW_PROGRAMS = 8 };

typedef struct {
    const lineal_instruction *code, *effective; /* the client's */
    uint32_t length, effective_length;
    MemoKey key;
    Trace trace;
    Readout *_Atomic readout; /* its parent's until it is scored; NULL if none is stored */
    bool varied;              /* it differs from its parent; known only while traces are stored */
} Entry;

/* One generation's programs. */
typedef struct {
    uint32_t count;
    Entry *entries;
    double *losses;
    uint32_t *ranks; /* in an order that keeps relatives together */
} ProgramSet;

typedef struct ReadoutWorker ReadoutWorker;

/* What one worker has to itself, on its own node. */
typedef struct {
    _Alignas(CACHE_LINE_PAIR) lineal_work work;
    lineal_work settled;                           /* `work` after the last finished generation */
    uint64_t compile_nanoseconds, run_nanoseconds; /* in this generation */
    void *memory;                                  /* the arena's */
    Arena arena;
    void *workspaces[BACKEND_COUNT];
    Speculation *speculation; /* NULL if it is off */
    bool met_conditions;      /* in this generation, while speculation is automatic */
    ReadoutWorker *readouts;
    Job *jobs;
    Tally *tallies;
    double *sums;               /* one a job */
    lineal_instruction *traced; /* limits.instructions, and a program's length of scratch */
    size_t registers_named;     /* by its share of a caller's population */
    lineal_error refusal;       /* of the first wrong program in that share */
} WorkerState;

/* Which programs are left to run, and how the workers divide them. */
typedef struct {
    uint32_t *costs;  /* by slot: about how many instructions to run; 0 if the loss is known */
    int32_t *parents; /* by slot; -1 for none */
    uint32_t *order;  /* the slots to run */
    uint32_t *bins;   /* scratch for sorting by parent */
    uint32_t pending, grain;
    bool by_rows;     /* slices hold segments of rows, and not programs */
    double *partials; /* by_rows: a sum for each pending program and segment */
} Schedule;

typedef struct {
    Configuration config;
    CacheUse cache;
} Mode;

enum { MOST_STAGES = 64 };

struct Engine {
    lineal_settings settings; /* resolved */
    Pool *pool;
    Scoring scoring;
    TraceRules rules;

    /* How generations run. Unless a study has frozen it, `next` follows the controller and the cost
     * model; frozen, the model only gives advice. */
    Mode now, next;
    CacheUse advice;
    bool frozen;
    Controller controller;
    double shared_share, copy_seconds; /* the cost model's state */
    uint64_t began_at;                 /* of this generation */
    lineal_stage stages[MOST_STAGES];
    size_t stage_count;
    bool automatic_memory;

    Region data;
    Columns *columns; /* by worker */
    uint32_t segments;

    Region region; /* all that depends on the capacities */
    uint32_t most_programs, most_length;
    BatchLimits limits;
    size_t arena_bytes; /* for each worker */
    WorkerState *locals;
    Memo memo;
    Schedule schedule;
    ProgramSet current, previous;

    /* With a readout. */
    bool has_readout;
    FitPolicy policy;
    uint64_t epoch;           /* the arenas' stamp */
    Readout *_Atomic *others; /* of parents from outside the population; most_programs of them */

    float *outputs, *errors; /* NULL, or where this generation's rows go */
    uint64_t deadline;       /* of monotonic_now; 0 for none */
    const atomic_bool *interrupted;
    atomic_bool abandoned;
    lineal_work total;
};

static inline bool is_packed(const Engine *engine) {
    return engine->scoring.loss == LOSS_HAMMING;
}

/* Copies `count` chosen rows of a table, or all for NULL. Changes nothing if it fails. */
lineal_status engine_load(Engine *engine, const lineal_table *table, const size_t *rows,
                          size_t count, lineal_error *error);

/* Sets the loss, which may be AUTO, and the output registers that go with the table. */
lineal_status scoring_for(Scoring *scoring, int64_t loss, const lineal_table *table, uint32_t terms,
                          lineal_error *error);

/* Drops all that is known of earlier generations. Call it after any change to the scoring. */
void engine_forget(Engine *engine);

/* No program may still have a trace. */
void engine_empty_arenas(Engine *engine);

/* Rows in a tile under a mode. */
uint32_t engine_tile(const Engine *engine, const Mode *mode);

/* Steps of engine_score. */
void schedule_generation(Engine *engine);
void engine_open_stage(Engine *engine, const Mode *mode, const char *reason);
void engine_choose_first_backend(Engine *engine);
void engine_adapt(Engine *engine, const WorkerState *local);
void interpret_claims(Engine *engine, Worker *worker);
void engine_plan_trace(Engine *engine, WorkerState *local, uint32_t slot);
void engine_record_loss(Engine *engine, WorkerState *local, uint32_t slot, double sum);
bool engine_abandons(Engine *engine); /* as engine_must_stop, and notes it for all workers */

/* Their counterparts under a readout. Test region.failed after readouts_open. */
size_t readouts_bytes_per_program(const Engine *engine);
double readouts_scratch_bytes(const Engine *engine); /* of all workers, beside the arenas */
void readouts_open(Engine *engine, uint32_t programs);
void readouts_begin(Engine *engine);
Readout *_Atomic *readout_of_parent(const Engine *engine, uint32_t parent);
void readouts_score(Engine *engine, Worker *worker);

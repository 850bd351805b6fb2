/* A run's insides. */
#pragma once

#include "eval/engine.h"
#include "search/experiment.h"
#include "search/front.h"
#include "search/problem.h"
#include "search/selection.h"
#include "search/workshop.h"
#include <lineal/run.h>

typedef enum { BY_COPY, BY_CROSSOVER, BY_MUTATION, BY_REFINEMENT, BY_MIGRATION } Breeding;

/* What select decided for one slot of the next generation. */
typedef struct {
    Random random;         /* the slot's stream, which copy goes on with */
    uint32_t parent, mate; /* slots; for a migrant, its number */
    Breeding breeding;
    bool from_front; /* `parent` is a member of the front, and not a slot */
} Choice;

/* What one worker's select found on one island. Slots count from the island's first. */
typedef struct {
    _Alignas(CACHE_LINE_PAIR) uint32_t shortlisted;
    bool improves;
    Standing challengers[SIZE_BANDS]; /* by loss, where one beats the front */
} Findings;

typedef struct {
    Front front;
    Standing worst_elite;
} Island;

typedef struct {
    unsigned char bytes[16];
} IslandDigest;

struct lineal_run {
    Engine engine;
    const lineal_table *table;
    Language language;
    uint32_t population;                 /* of all the islands here, one after another */
    uint32_t island_size, elites;        /* of each */
    uint32_t first_island, island_count; /* of this rank */

    Region region;
    lineal_instruction *programs[2]; /* generation g is in [g % 2], language.longest apart */
    lineal_instruction *spare;       /* for the engine */
    Choice *choices;
    Standing *shortlists; /* each worker's, at the start of its share */
    Findings *findings;   /* by worker plus island, which is different for each pair that meet */
    Island *islands;
    Front front; /* over the islands of all ranks */

    /* With more than one island. */
    char *mail; /* parcels of migrants: one for each island here to take, and the last one's own */
    char *outgoing, *gathered;    /* a rank's part of an exchange, and those of all ranks */
    IslandDigest *island_digests; /* of all ranks */
    uint64_t migration_nanoseconds, meeting_nanoseconds;
    atomic_bool stop_wanted; /* with ranks, an interrupt waits for their next meeting */
    uint64_t chunk;          /* generations between those meetings */
    lineal_work work;

    /* With a readout. */
    Problem problem;
    uint32_t *sizes;     /* by slot */
    float *handicaps[2]; /* as `programs` */
    double handicap_rate, loss_floor;
    Workshop *workshops;                           /* by worker */
    Columns *validation_columns, *fitting_columns; /* likewise */

    lineal_candidate candidates[SIZE_BANDS];
    const lineal_candidate *candidate_list[SIZE_BANDS];
    lineal_front choice;
    bool has_chosen; /* since the front last changed */

    lineal_progress progress;
    char digest[33];
    char fingerprint[33]; /* of the table, once a checkpoint has needed it */

    /* The bounds of the lineal_run_advance under way. */
    uint64_t generations_left, pause_at;
    bool going;
    bool regrouping; /* the job ends only so that another number of workers can go on */
    uint64_t started_at, ended_at; /* of its generations, once the workers are awake */

    double grace;   /* seconds that generation 0 may run past the time limit */
    bool restoring; /* the next generation's programs are in place, with their lengths in `sizes` */

    PhaseStep steps[PHASE_COUNT];
    /* Slower variants, for checking the profiler: how often work is done again for nothing. */
    uint32_t redundant_copies, redundant_rankings;
};

/* A PoolJob for a lineal_run: evolves until a bound is reached or a generation is abandoned. */
void evolve_generations(Worker *worker, void *run);

/* Scores and selects from a generation whose programs are in place, outside all accounts. */
void run_restore(lineal_run *run, int64_t generation);

/* Brings the run's front, and its progress, into line with the islands' fronts. */
void run_note_fronts(lineal_run *run);

/* Runs up to so many generations, without regard to other ranks. */
void run_evolve(lineal_run *run, uint64_t generations);

/* Of this rank alone. */
lineal_work run_own_work(lineal_run *run);

/* Fills in island_digests for the islands here. */
void run_digest_islands(lineal_run *run);

static inline bool has_readout(const lineal_run *run) {
    return run->engine.scoring.readout;
}

static inline float handicap_for(const lineal_run *run, uint32_t size) {
    return (float)(1 + run->handicap_rate * size);
}

/* From the search's units to those of the user's target. */
double loss_for_user(const lineal_run *run, double loss);

static inline bool has_ranks(const lineal_run *run) {
    return run->engine.settings.ranks.count > 1;
}

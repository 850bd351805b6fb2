/* A run's insides, which only the files of this folder see. */
#pragma once

#include "search/checkpoint/checkpoint.h"
#include "search/experiment.h"
#include "search/select/selector.h"

/* What select decided for one slot of the next generation. */
typedef struct {
    Random random;         /* the slot's stream, which copy goes on with */
    uint32_t parent, mate; /* slots; for a migrant, its number */
    Breeding breeding;
    bool from_front; /* `parent` is a member of the front, and not a slot */
} BreedingPlan;

/* The best that one worker's select found on one island. Slots count from the island's first. */
typedef struct {
    _Alignas(CACHE_LINE_PAIR) uint32_t elite_count;
    bool improves;
    SortKey for_front[SIZE_BANDS]; /* by loss, where one beats the front */
} Shortlist;

/* Elites keep their slots, so select only has to find the worst of them. */
typedef struct {
    uint32_t count; /* on each island */
    SortKey *worst; /* by island */
    SortKey *keys;  /* each worker's best, at the start of its share */
} Elites;

/* The bounds of the generations under way. */
typedef struct {
    uint64_t generations_left, pause_at;
    uint64_t started_at, ended_at; /* once the workers are awake */
    bool going;
    bool resizing;  /* the job ends only so that another number of workers can go on */
    bool restoring; /* the offspring are in place, from a checkpoint */
    atomic_bool interrupted;
    _Atomic int64_t unplanned; /* a generation whose planning was cut short or put off */
    uint64_t chunk;            /* generations between the meetings of ranks */
} LoopState;

struct lineal_run {
    const Representation *representation;
    const Selector *selector;
    void *selector_state;
    PhaseStep steps[PHASE_COUNT];
    Search search;
    const lineal_settings *settings; /* the engine's */
    Islands islands;
    Checkpointer checkpointer;

    Region region;
    Population parents, offspring; /* the last finished generation, and the next */
    lineal_instruction *spare;     /* for the engine */
    BreedingPlan *plans;
    Shortlist *shortlists; /* by worker plus island, which is different for each pair that meet */
    double *estimates;     /* by slot, from screening */
    SortKey *cutoffs;      /* by island: the worst estimate that is scored */
    Elites elites;
    LoopState loop;

    /* What callers are shown. */
    lineal_progress progress;
    lineal_work work;
    char digest[33];
    lineal_model *model; /* with the front; made when it is asked for */
    bool model_is_current;
};

/* The part of a worker's share that lies on one island. */
typedef struct {
    uint32_t island, base; /* among those here; and its first slot */
    Range slots;           /* from `base` */
} Piece;

/* Takes the next piece off the front of `share`. False once that is empty. */
static inline bool next_piece(const Islands *islands, Range *share, Piece *piece) {
    if (share->begin == share->end)
        return false;
    const uint32_t island = share->begin / islands->size, base = island * islands->size;
    *piece = (Piece){island, base, {share->begin - base, MIN(share->end - base, islands->size)}};
    share->begin = base + piece->slots.end;
    return true;
}

static inline uint64_t time_after(double seconds) {
    return monotonic_now() + (uint64_t)(MIN(MAX(seconds, 0), 1e9) * 1e9);
}

/* Instructions written or entrants drawn between looks at the clock: a millisecond or so. */
enum { STEPS_BETWEEN_CHECKS = 1 << 17 };

/* Whether to give up a phase before `steps` more. `*unchecked` counts those since the last look. */
static inline bool must_stop_before(const lineal_run *run, uint64_t steps, uint64_t *unchecked) {
    const bool due = *unchecked >= STEPS_BETWEEN_CHECKS;
    *unchecked = due ? steps : *unchecked + steps;
    return due && engine_must_stop(run->search.engine);
}

/* Runs so many generations or, after `seconds`, gives up what is unfinished and returns false. */
bool run_generations(lineal_run *run, uint64_t generations, double seconds);

/* Scores and selects from offspring that a checkpoint has put in place, outside all accounts. */
void run_restore(lineal_run *run);

static inline bool screens(const lineal_run *run) {
    return run->representation->scored_share > 0;
}

/* The steps of a generation. Under a representation that screens, the first one does the breeding.
 */
void deal_for_screening(lineal_run *run);
void screen_phase(lineal_run *run, Worker *worker);
void find_cutoffs(Worker *worker, void *run); /* one worker, after that */
void copy_phase(lineal_run *run, const Worker *worker, void *unused);
void select_phase(lineal_run *run, const Worker *worker, void *unused);

/* The part of select that picks parents for the worker's share of the generation after `scored`. If
 * it must stop, it leaves loop.unplanned, and is done again when the run goes on. */
void plan_offspring(lineal_run *run, const Worker *worker, const Population *scored);

/* One worker, after select: finds each island's elites, and updates the fronts. */
void merge_shortlists(lineal_run *run);

/* Offers the fronts the best of an abandoned generation 0. */
void keep_partial_generation(lineal_run *run);

/* Brings the run's front, and its progress, into line with the islands' fronts. */
void run_note_fronts(lineal_run *run);

/* Whether the run's front has reached --stop-at. Islands are asked only when they exchange
 * migrants, which is when ranks can agree on it. */
bool run_has_converged(const lineal_run *run);

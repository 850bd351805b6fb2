/* A run's insides. */
#pragma once

#include "eval/engine.h"
#include "evolve/selection.h"
#include "evolve/variation.h"
#include <lineal/run.h>

typedef enum { BY_COPY, BY_CROSSOVER, BY_MUTATION } Breeding;

/* What select decided for one slot of the next generation. */
typedef struct {
    Random random; /* the slot's stream, which copy goes on with */
    uint32_t parent, mate;
    Breeding breeding;
} Choice;

struct lineal_run {
    Engine engine;
    const lineal_table *table;
    Language language;
    uint32_t population, elites;

    Region region;
    lineal_instruction *programs[2]; /* generation g is in [g % 2], language.longest apart */
    lineal_instruction *spare;       /* for the engine */
    Choice *choices;
    Standing *shortlists;     /* each worker's, at the start of its share */
    uint32_t *shortlist_size; /* by worker */
    Standing worst_elite;
    lineal_instruction *best;

    lineal_progress progress;
    char digest[33];

    /* The bounds of the lineal_run_advance under way. */
    uint64_t generations_left, pause_at;
    bool going;
    bool regrouping; /* the job ends only so that another number of workers can go on */
    uint64_t started_at, ended_at; /* of its generations, once the workers are awake */

    bool impatient; /* for studies: the time limit does not spare generation 0 */

    /* Slower variants, for checking the profiler: how often work is done again for nothing. */
    uint32_t redundant_copies, redundant_rankings;
};

/* A PoolJob for a lineal_run: evolves until a bound is reached or a generation is abandoned. */
void evolve_generations(Worker *worker, void *run);

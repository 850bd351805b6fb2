/* What an experiment may ask of a run, beside the public calls. */
#pragma once

#include "eval/inspect.h"
#include <lineal/run.h>

Engine *run_engine(lineal_run *run);
Pool *run_pool(lineal_run *run);

/* Advances by `generations`, without regard to the time limit or to other ranks. Gives up its
 * unfinished generation after `seconds`, which may be INFINITY, and then returns false. */
bool run_advance_within(lineal_run *run, uint64_t generations, double seconds);

/* One worker's part of the copy or the select phase. Doing it again changes no result, though copy
 * needs an engine_retract first. */
typedef struct {
    void (*function)(lineal_run *run, const Worker *worker, void *context);
    void *context;
} PhaseStep;

/* Puts another step in a phase's place, and returns the one that was there. */
PhaseStep run_replace_step(lineal_run *run, int phase, PhaseStep step);

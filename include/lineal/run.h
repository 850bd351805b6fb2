/* Evolves a population. Generation 0 is the random one that a run starts from. */
#ifndef LINEAL_RUN_H
#define LINEAL_RUN_H

#include "model.h"
#include "work.h"
#include <stdbool.h>

typedef struct lineal_run lineal_run;

typedef struct lineal_progress {
    int64_t generation; /* the last one finished; -1 before the first */
    bool finished;      /* a limit is reached, or the loss to stop at */
    double seconds;     /* wall time of the generations alone */

    /* The lowest loss in the search so far. With a readout, each row is scored by a fit without it.
     */
    double best_loss;
    size_t best_size; /* as the search counts it: operations, and two more for each term */
    int64_t best_generation;
} lineal_progress;

/* A generation in which the lowest loss fell. Of late ones close together, only the last is kept.
 */
typedef struct lineal_milestone {
    int64_t generation;
    double loss;
    size_t size;
} lineal_milestone;

/* `table` must outlive the run. Fails with LINEAL_BAD_SETTING if the settings do not fit each other
 * or the table, and with LINEAL_BAD_DATA if that has no rows, or a row has no target. After fork, a
 * run is like an evaluator: see lineal_evaluator_create. */
LINEAL_API lineal_status lineal_run_create(const lineal_table *table,
                                           const lineal_settings *settings, lineal_run **run,
                                           lineal_error *error);
LINEAL_API void lineal_run_destroy(lineal_run *run);

/* Evolves until the run is finished, or `generations` more are done, or one ends after `seconds`;
 * 0 lifts either bound. How a run is cut into calls changes nothing. Returns LINEAL_OK or
 * LINEAL_INTERRUPTED; LINEAL_BAD_SETTING for NULL, and LINEAL_SYSTEM in a child that was forked
 * during a call on the run. */
LINEAL_API lineal_status lineal_run_advance(lineal_run *run, uint64_t generations, double seconds);

/* Makes the current or the next lineal_run_advance discard its unfinished generation and return.
 * Safe in a signal handler and from any thread. The run can be advanced again afterwards. */
LINEAL_API void lineal_run_interrupt(lineal_run *run);

LINEAL_API const lineal_progress *lineal_run_progress(const lineal_run *run);
LINEAL_API const lineal_work *lineal_run_work(lineal_run *run);
/* Which configuration ran when, and why; NULL past the last stage. */
LINEAL_API const lineal_stage *lineal_run_stage(const lineal_run *run, size_t index);
/* The settings as resolved. The stages show where automatic ones changed later. */
LINEAL_API const lineal_settings *lineal_run_settings(const lineal_run *run);

/* 32 hex digits over the last finished population and its losses; valid until the next call. */
LINEAL_API const char *lineal_run_digest(lineal_run *run);

/* Makes models of the front, chooses from them, and gives a candidate or LINEAL_CHOSEN as
 * lineal_model_pick does. Its readout is fitted to the search and validation rows together. If
 * generation 0 was cut short, the front holds the best that had been scored. Fails with
 * LINEAL_BAD_SETTING until the run has been advanced. */
LINEAL_API lineal_status lineal_run_model(lineal_run *run, size_t candidate, lineal_model **model,
                                          lineal_error *error);

/* A model of the program that leads the search, without a front. It is quick enough to show a run's
 * progress by. Fails with LINEAL_BAD_SETTING until the run has been advanced. */
LINEAL_API lineal_status lineal_run_leader(lineal_run *run, lineal_model **model,
                                           lineal_error *error);

/* NULL past the last. */
LINEAL_API const lineal_milestone *lineal_run_milestone(const lineal_run *run, size_t index);

#endif

/* Evolves a population. Generation 0 is the random one that a run starts from. */
#ifndef LINEAL_RUN_H
#define LINEAL_RUN_H

#include "program.h"
#include "table.h"
#include "work.h"
#include <stdbool.h>

typedef struct lineal_run lineal_run;

typedef struct lineal_progress {
    int64_t generation; /* the last one finished; -1 before the first */
    bool finished;      /* the generation limit or the time limit is reached */
    double seconds;     /* wall time of the generations alone */

    /* The best program of any generation so far, without its introns. */
    const lineal_instruction *best;
    size_t best_length;
    double best_loss;
    int64_t best_generation;
} lineal_progress;

typedef struct lineal_score {
    size_t rows;
    double loss;  /* infinity if not finite */
    double score; /* R squared or accuracy; NaN where R squared is undefined */
} lineal_score;

/* `table` must outlive the run. Fails with LINEAL_BAD_SETTING if the settings do not fit each other
 * or the table. */
LINEAL_API lineal_status lineal_run_create(const lineal_table *table,
                                           const lineal_settings *settings, lineal_run **run,
                                           lineal_error *error);
LINEAL_API void lineal_run_destroy(lineal_run *run);

/* Evolves until the run is finished, or `generations` more are done, or one ends after `seconds`;
 * 0 lifts either bound. How a run is cut into calls changes nothing. Returns LINEAL_OK or
 * LINEAL_INTERRUPTED. */
LINEAL_API lineal_status lineal_run_advance(lineal_run *run, uint64_t generations, double seconds);

/* Makes the current or the next lineal_run_advance discard its unfinished generation and return.
 * Safe in a signal handler and from any thread. The run can be advanced again afterwards. */
LINEAL_API void lineal_run_interrupt(lineal_run *run);

LINEAL_API const lineal_progress *lineal_run_progress(const lineal_run *run);
LINEAL_API const lineal_work *lineal_run_work(lineal_run *run);
/* Which version ran when, and why; NULL past the last stage. */
LINEAL_API const lineal_stage *lineal_run_stage(const lineal_run *run, size_t index);
/* The settings as resolved. The stages show where automatic ones changed later. */
LINEAL_API const lineal_settings *lineal_run_settings(const lineal_run *run);

/* 32 hex digits over the last finished population and its losses; valid until the next call. */
LINEAL_API const char *lineal_run_digest(lineal_run *run);

/* Scores the best program on the training table or on another with the same columns. Fails with
 * LINEAL_BAD_DATA if the columns differ, and LINEAL_BAD_SETTING before generation 0 is done. */
LINEAL_API lineal_status lineal_run_score(const lineal_run *run, const lineal_table *table,
                                          lineal_score *score, lineal_error *error);

#endif

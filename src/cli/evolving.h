/* Driving a run from the command line: its repeats, progress, history, checkpoints and signals. */
#pragma once

#include "base/phrase.h"
#include "cli/history.h"
#include "cli/progress.h"
#include "measure/timings.h"

/* Start from zero, with the first field set. */
typedef struct {
    const Invocation *invocation;

    lineal_run *run; /* the last whole repeat, or the first; the caller destroys it */
    Timings timings; /* the caller frees its seconds */
    size_t repeats;
    ProgressBar bar;
    History history;
    double earlier_seconds;
    double checkpoint_at;             /* in the run's seconds: when the next is due */
    Phrase leader;                    /* the formula that the progress shows */
    uint64_t next_sketch, next_model; /* of monotonic_now */
} Evolving;

/* Makes the first run, checks --repeats, and warns of settings that cannot apply. */
lineal_status evolving_begin(Evolving *evolving, lineal_error *error);

/* Returns LINEAL_INTERRUPTED after a signal. The handler stays while the files are written. */
lineal_status evolving_finish(Evolving *evolving, lineal_error *error);

/* Writes the checkpoint, if one was asked for. */
lineal_status evolving_save(const Evolving *evolving, lineal_error *error);

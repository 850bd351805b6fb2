/* The file of --history. Each line is written as its generation ends, so a kill loses none. */
#pragma once

#include "base/replace.h"
#include "cli/command.h"

typedef struct {
    Replacement file;       /* closed without the flag, and after a failure */
    double earlier_seconds; /* of the runs that this one goes on from */
} History;

/* Replaces an older file. For a resumed run, its lines up to the run's generation are kept. */
void history_open(History *history, const Invocation *invocation, const lineal_progress *progress);
void history_add(History *history, const lineal_progress *progress);
void history_close(History *history);

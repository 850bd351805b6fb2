/* A contest between speed settings: interleaved chunks of one workload, with losers dropped early.
 */
#pragma once

#include "measure/profile.h"

typedef struct {
    lineal_settings settings;
    causal_estimate saving; /* against the first candidate; NaN if it gave too few chunks */
    bool dropped;
} Candidate;

/* Up to MOST_MEMBERS candidates, of which the first is never dropped. It ends early if all others
 * are. */
lineal_status contest_run(Candidate *candidates, size_t count, double seconds,
                          const StudyRequest *request, lineal_error *error);

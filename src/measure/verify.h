/* Checking the profiler against real speedups. */
#pragma once

#include "measure/profile.h"

typedef struct {
    char slower[96];           /* how the slower variant differs */
    causal_estimate achieved;  /* the real speedup of the phase */
    causal_estimate predicted; /* from delays in the slower variant alone */
    causal_estimate measured;  /* slower against faster, both without instrumentation */
    double generation_seconds; /* of the slower variant */
} Verification;

/* `profile` is of the same request, and sizes the slower variant. */
lineal_status verify_phase(Verification *verification, int phase, const Profile *profile,
                           const StudyRequest *request, lineal_error *error);

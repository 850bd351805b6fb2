/* The table of phases, from which the accounts, the profiler's names and all reports follow. */
#pragma once

#include <lineal/work.h>

/* X(constant, name and field of lineal_work) */
#define PHASES(X)                                                                                  \
    X(PHASE_INTERPRET, interpret)                                                                  \
    X(PHASE_COPY, copy)                                                                            \
    X(PHASE_SELECT, select)

#define PHASE_CONSTANT(constant, name) constant,
enum { PHASES(PHASE_CONSTANT) PHASE_COUNT };

extern const char *const phase_names[PHASE_COUNT];

/* Where the accounts keep a phase's seconds. */
double *phase_seconds(const lineal_work *work, int phase);

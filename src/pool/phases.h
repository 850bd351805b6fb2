/* The table of phases, from which the accounts, the profiler's names and all reports follow. */
#pragma once

#include <lineal/work.h>

/* X(constant, name and field of lineal_work) */
#define PHASES(X)                                                                                  \
    X(PHASE_INTERPRET, interpret)                                                                  \
    X(PHASE_COPY, copy)                                                                            \
    X(PHASE_SELECT, select)

/* The time outside the phases, which lineal_work accounts for as well. */
#define OVERHEADS(X) X(ACCOUNT_WAIT, wait) X(ACCOUNT_OTHER, other) X(ACCOUNT_MIGRATE, migrate)

#define PHASE_CONSTANT(constant, name) constant,
enum { PHASES(PHASE_CONSTANT) PHASE_COUNT };
enum { LAST_PHASE = PHASE_COUNT - 1, OVERHEADS(PHASE_CONSTANT) ACCOUNT_COUNT };

extern const char *const phase_names[PHASE_COUNT], *const account_names[ACCOUNT_COUNT];

/* Where the accounts keep the seconds of a phase or an overhead. */
double *phase_seconds(const lineal_work *work, int phase);
double accounts_total(const lineal_work *work);

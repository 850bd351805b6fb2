/* The table of phases and their parts, from which the accounts, the profiler's names and all
 * reports follow. */
#pragma once

#include <causal.h>
#include <lineal/work.h>

/* X(constant, name and field of lineal_work, the phase that holds it) */
#define PHASES(X)                                                                                  \
    X(PHASE_INTERPRET, interpret, CAUSAL_OTHER)                                                    \
    X(PHASE_COPY, copy, CAUSAL_OTHER)                                                              \
    X(PHASE_SELECT, select, CAUSAL_OTHER)

/* A part is entered as a phase is, and its time counts for its phase too. */
#define PARTS(X)                                                                                   \
    X(PART_COMPILE, compile, PHASE_INTERPRET)                                                      \
    X(PART_EXECUTE, execute, PHASE_INTERPRET)                                                      \
    X(PART_READOUT, readout, PHASE_INTERPRET)                                                      \
    X(PART_LOSS, loss, PHASE_INTERPRET)                                                            \
    X(PART_REFINE, refine, PHASE_INTERPRET)                                                        \
    X(PART_BREED, breed, PHASE_INTERPRET)                                                          \
    X(PART_FORMULAS, formulas, PHASE_INTERPRET)                                                    \
    X(PART_VARY, vary, PHASE_COPY)                                                                 \
    X(PART_ADMIT, admit, PHASE_COPY)

/* The time outside the phases. With them, these are the accounts, which add up to all the time. */
#define OVERHEADS(X) X(ACCOUNT_WAIT, wait, ) X(ACCOUNT_OTHER, other, ) X(ACCOUNT_MIGRATE, migrate, )

#define PHASE_CONSTANT(constant, name, parent) constant,
enum { PHASES(PHASE_CONSTANT) PHASE_COUNT };
enum { BEFORE_PARTS = PHASE_COUNT - 1, PARTS(PHASE_CONSTANT) PHASE_AND_PART_COUNT };
enum { BEFORE_OVERHEADS = PHASE_COUNT - 1, OVERHEADS(PHASE_CONSTANT) ACCOUNT_COUNT };
enum { PART_COUNT = PHASE_AND_PART_COUNT - PHASE_COUNT };

extern const char *const phase_names[PHASE_AND_PART_COUNT], *const account_names[ACCOUNT_COUNT];
extern const int phase_parents[PHASE_AND_PART_COUNT];

/* A profiler that knows them all. NULL without memory. */
causal_profiler *phase_profiler(int threads);

/* For reports: the phase or part that follows this one when each phase is followed by its parts.
 * The first is 0, and after the last comes -1. */
int phase_after(int phase);

/* Where the seconds of a phase or a part are kept, and those of an account. */
double *phase_seconds(const lineal_work *work, int phase);
double account_seconds(const lineal_work *work, int account);
double accounts_total(const lineal_work *work);

/* The table of phases. */
#include "pool/phases.h"

#define NAME(constant, name, parent) [constant] = #name,
#define PARENT(constant, name, parent) [constant] = (parent),
#define OFFSET(constant, name, parent) [constant] = offsetof(lineal_work, name),

const char *const phase_names[PHASE_AND_PART_COUNT] = {PHASES(NAME) PARTS(NAME)};
const char *const account_names[ACCOUNT_COUNT] = {PHASES(NAME) OVERHEADS(NAME)};
const int phase_parents[PHASE_AND_PART_COUNT] = {PHASES(PARENT) PARTS(PARENT)};

causal_profiler *phase_profiler(int threads) {
    return causal_create_nested(phase_names, phase_parents, PHASE_AND_PART_COUNT, threads);
}

int phase_after(int phase) {
    const int top = phase < PHASE_COUNT ? phase : phase_parents[phase];
    for (int part = phase + 1; part < PHASE_AND_PART_COUNT; part++)
        if (phase_parents[part] == top)
            return part;
    return top + 1 < PHASE_COUNT ? top + 1 : -1;
}

double *phase_seconds(const lineal_work *work, int phase) {
    static const size_t offsets[PHASE_AND_PART_COUNT] = {PHASES(OFFSET) PARTS(OFFSET)};
    return (double *)((const char *)work + offsets[phase]);
}

double account_seconds(const lineal_work *work, int account) {
    static const size_t offsets[ACCOUNT_COUNT] = {PHASES(OFFSET) OVERHEADS(OFFSET)};
    return *(const double *)((const char *)work + offsets[account]);
}

double accounts_total(const lineal_work *work) {
    double total = 0;
    for (int account = 0; account < ACCOUNT_COUNT; account++)
        total += account_seconds(work, account);
    return total;
}

/* The table of phases. */
#include "pool/phases.h"

#include <stddef.h>

#define NAME(constant, name) [constant] = #name,
const char *const phase_names[PHASE_COUNT] = {PHASES(NAME)};
const char *const account_names[ACCOUNT_COUNT] = {PHASES(NAME) OVERHEADS(NAME)};

double *phase_seconds(const lineal_work *work, int phase) {
#define OFFSET(constant, name) [constant] = offsetof(lineal_work, name),
    static const size_t offsets[ACCOUNT_COUNT] = {PHASES(OFFSET) OVERHEADS(OFFSET)};
    return (double *)((const char *)work + offsets[phase]);
}

double accounts_total(const lineal_work *work) {
    double total = 0;
    for (int account = 0; account < ACCOUNT_COUNT; account++)
        total += *phase_seconds(work, account);
    return total;
}

/* The table of phases. */
#include "pool/phases.h"

#include <stddef.h>

#define NAME(constant, name) [constant] = #name,
const char *const phase_names[PHASE_COUNT] = {PHASES(NAME)};

double *phase_seconds(const lineal_work *work, int phase) {
#define OFFSET(constant, name) [constant] = offsetof(lineal_work, name),
    static const size_t offsets[PHASE_COUNT] = {PHASES(OFFSET)};
    return (double *)((const char *)work + offsets[phase]);
}

/* Running one program for its outputs, on the calling thread. */
#pragma once

#include "exec/backend.h"

typedef struct {
    const Backend *backend;
    void *workspace;
} Probe;

/* For programs of up to `length` instructions. Test region->failed afterwards. */
Probe probe_open(const Backend *interpreter, uint32_t length, uint32_t registers, Region *region,
                 int node);

/* Runs it under a scoring, with the results as lineal_evaluate lays out those of one program. The
 * caller sets the floating-point mode. */
void probe_score(const Probe *probe, const Scoring *scoring, const Columns *columns, Job program,
                 float *outputs, float *errors);

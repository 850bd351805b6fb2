/* Running one program for its outputs, on the calling thread. */
#pragma once

#include "exec/backend.h"

typedef struct {
    const Backend *backend;
    void *workspace;
    const Extensions *own;
} Probe;

/* For programs of up to `length` instructions. Test region->failed afterwards. */
Probe probe_open(const Backend *interpreter, const Extensions *own, uint32_t length,
                 uint32_t registers, Region *region, int node);

/* Rows from a multiple of ROW_GRAIN, with the padding that completes their last grain. */
Columns columns_part(const Columns *columns, size_t first, size_t rows);

/* Writes the first `width` of `registers` registers, each as a column of columns->rows values. The
 * caller sets the floating-point mode. */
void probe_run(const Probe *probe, const Columns *columns, Job program, uint32_t registers,
               uint32_t width, float *outputs);

/* The same under a scoring, with the results as lineal_evaluate lays out those of one program. */
void probe_score(const Probe *probe, const Scoring *scoring, const Columns *columns, Job program,
                 float *outputs, float *errors);

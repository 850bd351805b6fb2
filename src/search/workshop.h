/* A worker's means of fitting one program outside a generation's batches. */
#pragma once

#include "exec/probe.h"
#include "search/terms.h"

/* A model's readout is fitted to this many rows at most. */
enum { MOST_FITTED_ROWS = 65536 };

typedef struct {
    Probe probe;
    Fit *fit;
    float *values;            /* a column for each register, and for each of EXTRA_TERMS */
    float *weights, *outputs; /* a column; and one for each output */
    lineal_instruction *code; /* a program, and EXTRA_TERMS blocks */
    double *readout;          /* as fit_weights gives it */
} Workshop;

/* For up to `rows` rows. Test region->failed afterwards. */
Workshop workshop_open(const lineal_settings *resolved, const Backend *interpreter,
                       const Language *language, uint32_t classes, size_t rows, Region *region,
                       int node);

/* Runs a program, and points `terms` at the columns of its first `width` registers. */
void workshop_run(const Workshop *workshop, const Language *language, const Columns *columns,
                  Program program, uint32_t width, const float **terms);

/* The registers that a program of terms uses. */
static inline uint32_t registers_in_use(const Language *language) {
    return MIN(language->registers, language->outputs + MOST_WORKING_REGISTERS);
}

/* Fits workshop->readout to a program's terms, as fit_weights does. */
void workshop_fit(const Workshop *workshop, const Language *language, const Scoring *scoring,
                  const Columns *columns, Program program, double effort);

/* Moves some of a regression program's constants by one Gauss-Newton step, in place. */
void workshop_refine(const Workshop *workshop, const Language *language, const Columns *columns,
                     Random *random, lineal_instruction *code, uint32_t length);

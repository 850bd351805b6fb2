/* A worker's means of fitting one program outside a generation: its readout, and its constants. */
#pragma once

#include "exec/probe.h"
#include "fit/fit.h"

typedef struct {
    uint32_t used_registers, registers; /* by programs that the search made, and by any */
    uint32_t longest, longest_term;
    size_t rows;
} FitterLimits;

typedef struct {
    const Scoring *scoring;
    FitterLimits limits;
    Probe probe;
    Fit *fit;
    float *values;            /* a column for each register, and for each of EXTRA_TERMS */
    float *weights, *freedom; /* a column each: of the last reweighting, and as fit_freedom */
    float *outputs;           /* a column for each output */
    lineal_instruction *code; /* a program, and EXTRA_TERMS terms */
    double *readout;          /* as fit_weights gives it */
} Fitter;

/* `resolved` and `scoring` must outlive it. Test region->failed afterwards. */
Fitter fitter_open(const lineal_settings *resolved, const Scoring *scoring, FitPolicy policy,
                   FitterLimits limits, Region *region, int node);

/* Runs a program, and points `terms` at the columns of its first `width` registers. */
void fitter_run(const Fitter *fitter, const Columns *columns, Job program, uint32_t width,
                const float **terms);

/* Whether fitter_fit reaches this loss by reweighting the rows. */
static inline bool is_reweighted(int64_t loss) {
    return loss == LOSS_ABSOLUTE || loss == LOSS_HUBER;
}

/* Turns the sizes of errors into the weights under which least squares takes a step towards such a
 * loss. `given` is NULL for equal ones, and the rows are in a random order. */
void weigh_by_errors(int64_t loss, float *errors, const float *given, size_t rows);

/* Fits fitter->readout to a program's terms, as fit_weights does. */
void fitter_fit(const Fitter *fitter, const Columns *columns, Job program, double effort);

/* Applies that readout to other rows. Each output is a column of fitter->outputs. */
void fitter_apply(const Fitter *fitter, const Columns *columns, Job program);

/* A constant in the code of one term, whose last instruction writes the term's register. */
typedef struct {
    uint32_t start, length;        /* of that code */
    uint32_t instruction, operand; /* within it */
} Variable;

/* Moves up to EXTRA_TERMS constants of a regression program by a Gauss-Newton step, in place. */
void fitter_step_constants(const Fitter *fitter, const Columns *columns, lineal_instruction *code,
                           uint32_t length, const Variable *variables, uint32_t count,
                           double damping);

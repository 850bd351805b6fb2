/* The search's readout, from the inner products of a program's terms (their Gram matrix).
 *
 * An inner product depends on its two terms alone, so an offspring can inherit all but those of the
 * terms that changed, with the same bits. All else is computed afresh from them: a factor that was
 * updated would depend on its history. */
#pragma once

#include "exec/backend.h"
#include "program/instruction.h"

enum { MOST_TERMS = 64, MOST_READOUT_CLASSES = 128 };

/* Whether a program may have a loss, given the weight of each of its terms by their registers. */
typedef bool ReadoutTest(const void *context, uint32_t worker, Program program,
                         const double *weights);

/* How a search wants its readouts judged. */
typedef struct {
    double ridge;        /* added to the variance within classes, as a share of the total */
    double caution;      /* raises the loss of terms that hang on few rows; see Algebra.fragility */
    ReadoutTest *admits; /* NULL for all */
    const void *context;
} FitPolicy;

/* One program's readout, in gram_bytes of memory. Terms go by their registers. */
typedef struct {
    const float *columns[MOST_TERMS]; /* as gram_centre left them; NULL for no usable term */
    double loss;                      /* summed over rows, as gram_score gives it */
    double
        unexplained; /* the outputs' residual sums of squares, each as a share of its own total */
    uint32_t count;  /* of the terms that are not nearly a sum of earlier ones */
    uint8_t kept[MOST_TERMS];
    double numbers[]; /* see gram_state.h */
} Gram;

size_t gram_bytes(const Scoring *scoring);

/* One worker's means of fitting on all rows of `columns`. Both that and `scoring` must outlive it.
 * NULL if region->failed. */
typedef struct GramFitter GramFitter;
GramFitter *gram_open(const lineal_settings *resolved, const Scoring *scoring, FitPolicy policy,
                      const Columns *columns, Region *region, int node);

typedef struct {
    float squares; /* 0 for a term that is constant or not finite */
    float peak;    /* the largest share that one row has of them */
} Spread;

/* Centres and weights a term's values in place. */
Spread gram_centre(const GramFitter *fitter, float *column);

/* Fills in the inner products of gram->columns, copying those of columns that `parent`, which may
 * be NULL, has in the same registers. */
void gram_multiply(const GramFitter *fitter, Gram *gram, const Gram *parent, lineal_work *work);

/* Fits the readout. Its loss is that of predicting each row by a fit without it, from real
 * residuals, raised if terms hang on few rows. */
void gram_score(const GramFitter *fitter, Gram *gram);

/* Of a regression that has been scored, by register. */
void gram_weights(const GramFitter *fitter, const Gram *gram, double *weights);

enum { SCREEN_WIDTH = 8 };

/* For up to SCREEN_WIDTH centred columns, what the loss would be by least squares if column i took
 * register r: losses[r][i], as a multiple of the present one. That is infinite if it adds nothing
 * new. A NULL column empties the register. */
typedef void Screening(const GramFitter *fitter, const Gram *gram, const float *const *columns,
                       const Spread *spreads, uint32_t count, double (*losses)[SCREEN_WIDTH]);
Screening gram_screen;

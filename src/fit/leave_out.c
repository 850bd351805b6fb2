/* A readout's leave-one-out loss. A loss from the inner products alone could not resolve an exact
 * fit in float32, so this takes a pass over the rows, which also gives their leverages. */
#include "exec/results.h"
#include "exec/scalar/kernels.h"
#include "fit/gram_state.h"

typedef struct {
    double loss, fragility, squares;
} Totals;

static void write_factors(const GramFitter *fitter, const Gram *gram) {
    const GramArrays arrays = gram_arrays(fitter, gram);
    const uint32_t count = gram->count;
    for (uint32_t i = 0; i < roundup(count, OUTPUT_GROUP); i++)
        for (uint32_t j = 0; j < MIN((i | (OUTPUT_GROUP - 1)) + 1, count); j++)
            fitter->basis_factors[factor_index(i, j, count)] =
                i < count ? (float)arrays.inverse[i * arrays.stride + j] : 0;
    for (uint32_t output = 0; output < fitter->outputs; output++)
        for (uint32_t j = 0; j < count; j++)
            fitter->fit_factors[factor_index(output, j, count)] =
                (float)arrays.weights[output * arrays.stride + j];
}

/* Linear discriminant analysis. With g the fitted indicators less their priors, and G the
 * covariance of g, the scores are ((1 + ridge) diag(priors) - G)^-1 g plus a bias. That needs no
 * matrix over the terms. Returns Gram.unexplained. */
static double discriminate(const GramFitter *fitter, const Gram *gram, float *biases) {
    const GramArrays arrays = gram_arrays(fitter, gram);
    const uint32_t classes = fitter->outputs;
    const double widening = 1 + fitter->policy.ridge;
    double unexplained = 0, added[MOST_READOUT_CLASSES];
    least_squares_begin(fitter->classes, classes);
    for (uint32_t i = 0; i < classes; i++) {
        double *row = normal_row(fitter->classes, i);
        for (uint32_t j = 0; j <= i; j++)
            for (uint32_t k = 0; k < gram->count; k++)
                row[j] -= arrays.coordinates[i * arrays.stride + k] *
                          arrays.coordinates[j * arrays.stride + k] / fitter->total;
        if (fitter->inverse_squares[i] > 0)
            unexplained += fmax(1 + row[i] * fitter->total * fitter->inverse_squares[i], 0);
        added[i] = fitter->priors[i] > 0 ? widening * fitter->priors[i] : 1;
    }
    least_squares_factor(fitter->classes, added, 0);
    least_squares_invert(fitter->classes, fitter->mixing);
    for (uint32_t i = 0; i < classes; i++) {
        const double *row = fitter->mixing + (size_t)i * classes, prior = fitter->priors[i];
        biases[i] =
            prior > 0
                ? (float)(kernel_log(fitter->priors[i], 0) - (widening * row[i] - 1 / prior) / 2)
                : -1e6F;
        for (uint32_t j = 0; j < classes; j++)
            fitter->mixing_factors[factor_index(i, j, classes)] = (float)row[j];
    }
    return unexplained;
}

static float squares_of(const Algebra *algebra, Block column) {
    float squares;
    algebra->dots(&squares, column.values, column);
    return squares;
}

static void add_chunk(const GramFitter *fitter, ColumnList terms, const float *biases,
                      Totals *totals) {
    const Algebra *algebra = fitter->algebra;
    const size_t first = terms.first, rows = MIN(CHUNK_ROWS, fitter->rows - first);
    const size_t stride = stride_for(CHUNK_ROWS);
    const Block fitted = {fitter->chunks, stride, rows, fitter->outputs};
    const Block residuals = {fitted.values + fitted.count * stride, stride, rows, fitted.count};
    float *scratch = residuals.values + fitted.count * stride, sum;
    const float *roots = fitter->roots + first, *predictions[MOST_READOUT_CLASSES];
    algebra->freedom(scratch, terms, fitter->basis_factors, roots, fitter->total, rows);
    algebra->multiply(fitted, terms, fitter->fit_factors);
    if (!fitter->scoring->classes) {
        algebra->combine(residuals.values, *fitter->targets + first, fitted, &(float){-1});
        totals->squares += squares_of(algebra, residuals);
    }
    totals->fragility += algebra->fragility(scratch, rows);
    for (uint32_t output = 0; output < fitted.count; output++) {
        predictions[output] = fitted.values + output * stride;
        algebra->leave_out(residuals.values, fitted.values + output * stride,
                           fitter->targets[output] + first, scratch, rows);
    }
    if (fitter->scoring->classes) {
        algebra->multiply(residuals, (ColumnList){predictions, fitted.count},
                          fitter->mixing_factors);
        algebra->judge(scratch, residuals, biases, column_targets(fitter->columns) + first, roots,
                       loss_mix(fitter->scoring->loss));
        algebra->dots(&sum, roots, (Block){scratch, 0, rows, 1});
    } else {
        sum = fitter->scoring->loss == LOSS_ABSOLUTE
                  ? algebra->absolute_dot(residuals.values, roots, rows)
              : fitter->scoring->loss == LOSS_HUBER
                  ? algebra->huber(residuals.values, roots, fitter->columns->threshold, rows)
                  : squares_of(algebra, residuals);
    }
    totals->loss += sum;
}

void gram_score(const GramFitter *fitter, Gram *gram) {
    fitter->algebra->factor(fitter, gram);
    write_factors(fitter, gram);
    float biases[MOST_READOUT_CLASSES];
    if (fitter->scoring->classes)
        gram->unexplained = discriminate(fitter, gram, biases);
    const float *terms[MOST_TERMS];
    for (uint32_t k = 0; k < gram->count; k++)
        terms[k] = gram->columns[gram->kept[k]];
    Totals totals = {0};
    for (size_t first = 0; first < fitter->rows; first += CHUNK_ROWS)
        add_chunk(fitter, (ColumnList){terms, gram->count, first}, biases, &totals);
    if (!fitter->scoring->classes)
        gram->unexplained = totals.squares * *fitter->inverse_squares;
    gram->loss = totals.loss *
                 (1 + fitter->policy.caution * totals.fragility / (double)fitter->columns->rows);
}

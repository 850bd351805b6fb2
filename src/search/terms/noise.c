/* What a smooth fit shows of a table's noise: whether it is in proportion to the target, and which
 * rows are outliers. */
#include "search/terms/problem.h"

#include "base/error.h"
#include "exec/scalar/math.h"
#include "fit/fitter.h"
#include "fit/ridge.h"
#include "model/model.h"
#include "search/tunables.h"
#include <float.h>

enum { MOST_TRIED_ROWS = 1024, SHAPES = 3, OUTLIER_ROUNDS = 8 };

/* An additive model of the first features. */
typedef struct {
    Region region;
    const float *columns[MOST_RIDGE_COLUMNS];
    size_t count, rows;
    float *targets, *weights, *held_out;
} SmoothFit;

/* The feature, its logarithm, and the square of that; or with both signs, its first three powers.
 */
static void write_shapes(const lineal_table *table, size_t feature, size_t spacing, size_t stride,
                         float *shapes) {
    const Interval range = interval_of_column(&table->info[feature]);
    const double unit = fmaxf(fmaxf(range.most, -range.least), 1e-30F);
    for (size_t at = 0; at * spacing < table->rows; at++) {
        const double exact = table_exact(table, feature, at * spacing);
        const double value =
            ((isnan(exact) ? table->info[feature].fill : exact) - table->info[feature].offset) /
            unit;
        const double bent = range.least > 0 ? precise_log(value) : value * value;
        shapes[at] = (float)value;
        shapes[stride + at] = (float)bent;
        shapes[2 * stride + at] = (float)(bent * (range.least > 0 ? bent : value));
    }
}

/* On every row that is a multiple of `spacing`. False without memory. */
static bool smooth_open(SmoothFit *fit, const lineal_table *table, size_t spacing) {
    *fit = (SmoothFit){.count = SHAPES * MIN(table->features, MOST_RIDGE_COLUMNS / SHAPES),
                       .rows = howmany(table->rows, spacing)};
    const size_t stride = stride_for(fit->rows);
    float *values = region_take(&fit->region, ANY_NODE, fit->count + 3, stride * sizeof(float));
    if (!values)
        return false;
    for (size_t column = 0; column < fit->count; column++)
        fit->columns[column] = values + column * stride;
    for (size_t feature = 0; feature < fit->count / SHAPES; feature++)
        write_shapes(table, feature, spacing, stride, values + SHAPES * feature * stride);
    fit->targets = values + fit->count * stride;
    fit->weights = fit->targets + stride;
    fit->held_out = fit->weights + stride;
    return true;
}

static bool smooth_fit(const SmoothFit *fit, const float *weights) {
    double readout[MOST_RIDGE_COLUMNS + 1];
    return ridge_fit(&(lineal_settings){.backend = BACKEND_VECTOR, .isa = ISA_BASELINE},
                     &(FitProblem){fit->columns, fit->count, 0, fit->targets, weights, fit->rows},
                     readout, fit->held_out);
}

/* Noise of one size on all rows would show at the small end. */
static bool errors_are_small(const float *logs, const float *fitted, size_t rows) {
    const double small_below = precise_log(small_target_share);
    double squares[2] = {0}, counts[2] = {0};
    for (size_t at = 0; at < rows; at++) {
        squares[logs[at] < small_below] +=
            (double)(logs[at] - fitted[at]) * (logs[at] - fitted[at]);
        counts[logs[at] < small_below]++;
    }
    const double most = most_proportional_noise * most_proportional_noise;
    return counts[1] >= least_small_rows * (double)rows && squares[0] < most * counts[0] &&
           squares[1] < most * counts[1];
}

/* Fits the logarithms of the targets' magnitudes over the largest. False without memory. */
static bool smooth_fit_logs(SmoothFit *fit, const lineal_table *table, size_t spacing) {
    const ColumnInfo *target = &table->info[table->features];
    const double largest = fmax(target->most, -target->least);
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    bool made = smooth_open(fit, table, spacing);
    for (size_t at = 0; made && at < fit->rows; at++)
        fit->targets[at] = (float)precise_log(fabs(table_targets(table)[at * spacing] / largest));
    made = made && smooth_fit(fit, NULL);
    float_mode_swap(mode);
    return made;
}

static bool spans_decades(const lineal_table *table) {
    const ColumnInfo *target = &table->info[table->features];
    const double largest = fmax(target->most, -target->least),
                 smallest = target->least > 0 ? target->least : -target->most;
    return !table->classes && !table->weights && smallest > largest / widest_relative_span &&
           smallest < small_target_share * largest;
}

lineal_status has_proportional_noise(const lineal_table *table, bool *proportional,
                                     lineal_error *error) {
    *proportional = false;
    if (!spans_decades(table) || table->features > MOST_WALK_FEATURES)
        return LINEAL_OK;
    SmoothFit fit;
    const bool made = smooth_fit_logs(&fit, table, howmany(table->rows, MOST_TRIED_ROWS));
    *proportional = made && errors_are_small(fit.targets, fit.held_out, fit.rows);
    region_release(&fit.region);
    return made ? LINEAL_OK : OUT_OF_MEMORY(error);
}

/* A sign test on the rows that only one of the two misses. Where noise has made a target small,
 * both miss it. */
static void count_misses(const lineal_table *table, const size_t *rows, const double *predictions,
                         const SmoothFit *fit, SmallTargets *small) {
    size_t smooth_misses = 0, disagreements = 0;
    for (size_t at = 0; at < fit->rows; at++) {
        if (fit->targets[at] >= precise_log(small_target_share))
            continue;
        const double ratio = predictions[at] / table_exact(table, table->features, rows[at]),
                     log_ratio = (double)fit->held_out[at] - fit->targets[at];
        const bool missed = !(fabs(ratio - 1) < gross_error),
                   smooth_missed = !(log_ratio > precise_log(1 - gross_error) &&
                                     log_ratio < precise_log(1 + gross_error));
        small->count++;
        small->missed += missed;
        smooth_misses += smooth_missed;
        disagreements += missed != smooth_missed;
    }
    const double gained = (double)small->missed - (double)smooth_misses;
    small->avoidable = gained > wrong_small_share * (double)small->count &&
                       gained > 2 * sqrt((double)disagreements) &&
                       4 * smooth_misses <= small->count;
}

lineal_status check_small_targets(const lineal_model *model, const lineal_table *table,
                                  SmallTargets *small, lineal_error *error) {
    *small = (SmallTargets){0};
    if (!spans_decades(table))
        return LINEAL_OK;
    const size_t spacing = howmany(table->rows, MOST_TRIED_ROWS);
    size_t rows[MOST_TRIED_ROWS] = {0};
    double predictions[MOST_TRIED_ROWS];
    for (size_t at = 0; at * spacing < table->rows; at++)
        rows[at] = at * spacing;
    TRY(model_predict_rows(model, table, rows, howmany(table->rows, spacing), predictions, error));
    SmoothFit fit;
    const bool made = smooth_fit_logs(&fit, table, spacing);
    if (made)
        count_misses(table, rows, predictions, &fit, small);
    region_release(&fit.region);
    return made ? LINEAL_OK : OUT_OF_MEMORY(error);
}

lineal_status discount_outliers(lineal_table *table, lineal_error *error) {
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    SmoothFit fit;
    bool made = smooth_open(&fit, table, 1);
    if (made) {
        memcpy(fit.targets, table_targets(table), fit.rows * sizeof(float));
        memcpy(fit.weights, table->weights, fit.rows * sizeof(float));
    }
    for (int round = 0; made && round < OUTLIER_ROUNDS && (made = smooth_fit(&fit, fit.weights));
         round++) {
        for (size_t row = 0; row < fit.rows; row++)
            fit.weights[row] = fabsf(fit.held_out[row] - fit.targets[row]);
        weigh_by_errors(LOSS_HUBER, fit.weights, table->weights, fit.rows);
    }
    for (size_t row = 0; made && row < fit.rows; row++)
        table->weights[row] = fmaxf(fit.weights[row], FLT_MIN);
    float_mode_swap(mode);
    region_release(&fit.region);
    return made ? LINEAL_OK : OUT_OF_MEMORY(error);
}

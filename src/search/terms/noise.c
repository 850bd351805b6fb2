/* Whether a table's errors are best measured in proportion to its target. Least squares on a target
 * that spans decades sees only the few largest rows, and fits their noise. */
#include "search/terms/problem.h"

#include "base/error.h"
#include "exec/scalar/math.h"
#include "fit/ridge.h"
#include "search/tunables.h"

enum { MOST_TRIED_ROWS = 1024, SHAPES = 3 };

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

lineal_status has_proportional_noise(const lineal_table *table, bool *proportional,
                                     lineal_error *error) {
    const ColumnInfo *target = &table->info[table->features];
    const double largest = fmax(target->most, -target->least),
                 smallest = target->least > 0 ? target->least : -target->most;
    *proportional = false;
    if (table->classes || table->weights || table->features > MOST_WALK_FEATURES ||
        !(smallest > 0 && smallest < small_target_share * largest))
        return LINEAL_OK;
    const size_t spacing = howmany(table->rows, MOST_TRIED_ROWS),
                 rows = howmany(table->rows, spacing), stride = stride_for(rows),
                 count = SHAPES * table->features;
    Region region = {0};
    float *values = region_take(&region, ANY_NODE, count + 2, stride * sizeof(float));
    if (!values)
        return OUT_OF_MEMORY(error);
    float *logs = values + count * stride, *fitted = logs + stride;
    const float *columns[SHAPES * MOST_WALK_FEATURES];
    double weights[SHAPES * MOST_WALK_FEATURES + 1];
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    for (size_t column = 0; column < count; column++)
        columns[column] = values + column * stride;
    for (size_t feature = 0; feature < table->features; feature++)
        write_shapes(table, feature, spacing, stride, values + SHAPES * feature * stride);
    for (size_t at = 0; at < rows; at++)
        logs[at] = (float)precise_log(fabs(table_targets(table)[at * spacing] / largest));
    const bool made =
        ridge_fit(&(lineal_settings){.backend = BACKEND_VECTOR, .isa = ISA_BASELINE},
                  &(FitProblem){columns, count, 0, logs, NULL, rows}, weights, fitted);
    *proportional = made && errors_are_small(logs, fitted, rows);
    float_mode_swap(mode);
    region_release(&region);
    return made ? LINEAL_OK : OUT_OF_MEMORY(error);
}

/* Scaling and weighing the rows that a search with a readout works on. */
#include "search/problem/problem.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "exec/scalar/math.h"
#include "search/tunables.h"
#include <float.h>
#include <stdlib.h>

/* The largest target over the smallest. Rows weigh 1 over its square, which float32 must hold. */
static const double widest_relative_span = 1e18;

/* `typical` comes near 1, or if that is infinite the mean magnitude does. */
static double scale_column(const lineal_table *table, size_t column, const size_t *rows,
                           size_t count, double typical, float *scaled) {
    const ColumnInfo *info = &table->info[column];
    double sum = 0, finite = 0;
    for (size_t i = 0; i < count; i++) {
        double value = info->offset != 0 ? table_exact(table, column, rows[i])
                                         : table->columns[column][rows[i]];
        scaled[i] = flush_denormal((float)((isnan(value) ? info->fill : value) - info->offset));
        sum += isfinite(scaled[i]) ? fabsf(scaled[i]) : 0;
        finite += isfinite(scaled[i]) && scaled[i] != 0;
    }
    typical = isfinite(typical) && info->offset == 0 ? typical : sum > 0 ? sum / finite : 1;
    bool labels = column == table->features && table->classes;
    double scale = labels || (typical >= 0.1 && typical < 10)
                       ? 1
                       : 1 / power_of_ten_below(fmin(fmax(typical, 1e-36), 1e36));
    for (size_t i = 0; i < count; i++)
        scaled[i] = flush_denormal(scaled[i] * (float)scale);
    return scale;
}

/* Rows also weigh 1 over the target's square. Gives the smallest target. */
static lineal_status weigh_as_relative(Problem *problem, const lineal_table *table,
                                       double *smallest, lineal_error *error) {
    double largest = 0;
    for (size_t row = 0; row < table->rows; row++) {
        *smallest = fmin(*smallest, fabsf(table_targets(table)[row]));
        largest = fmax(largest, fabsf(table_targets(table)[row]));
    }
    if (*smallest == 0)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--loss relative: a target is 0, so no error is in proportion to it");
    if (*smallest < largest / widest_relative_span)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--loss relative: the targets run from %g to %g, which float32 cannot weigh "
                    "against each other; fit their logarithms instead",
                    *smallest, largest);
    double given = 0, total = 0;
    for (size_t i = 0; i < problem->scaled->rows; i++) {
        const double target = table_exact(table, table->features, problem->rows[i]) / *smallest;
        float *weight = &problem->scaled->weights[i];
        *weight = (float)fmin(fmax(problem->weights[i] / target / target, FLT_MIN), FLT_MAX);
        given += i < problem->search_rows ? problem->weights[i] : 0;
        total += i < problem->search_rows ? *weight : 0;
    }
    problem->relative_unit = given / total * *smallest * *smallest;
    return LINEAL_OK;
}

/* If nearly all targets are one value, the others are what there is to explain, and no outliers. */
static bool is_mostly_one_value(const Sample *sample) {
    double commonest = 0, lead = 0, equal = 0, rows = 0;
    for (size_t row = 0; row < sample->rows; row++) { /* Boyer and Moore's vote */
        commonest = lead == 0 ? sample->targets[row] : commonest;
        lead += sample->roots[row] == 0 ? 0 : sample->targets[row] == commonest ? 1 : -1;
    }
    for (size_t row = 0; row < sample->rows; row++) {
        rows += sample->roots[row] > 0;
        equal += sample->roots[row] > 0 && sample->targets[row] == commonest;
    }
    return equal > 0.8 * rows;
}

/* Gives the search its weights, and the size of the targets that count most. */
static lineal_status weigh_rows(Problem *problem, const lineal_table *table, const Tools *tools,
                                lineal_settings *settings, double *typical, lineal_error *error) {
    lineal_table *scaled = problem->scaled;
    if (!(scaled->weights = calloc(scaled->rows, sizeof(float))))
        return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < scaled->rows; i++)
        scaled->weights[i] = (float)fmin(problem->weights[i], FLT_MAX);
    problem_weigh_views(problem, false);
    memcpy((double *)problem->given.roots, problem->centred.sample.roots,
           problem->given.rows * sizeof(double));
    problem->given.total = problem->centred.sample.total;
    if (settings->noise == ON && is_mostly_one_value(&problem->given))
        settings->noise = OFF;
    if (settings->loss == LOSS_RELATIVE && !table->classes)
        TRY(weigh_as_relative(problem, table, typical, error));
    if (settings->loss == LOSS_HUBER && !table->classes)
        weigh_as_huber(problem, tools);
    if (settings->noise == ON && problem->search_rows <= problem->first_validation)
        *typical = weigh_by_noise(problem, tools, table->info[table->features].offset);
    problem_weigh_views(problem, settings->loss == LOSS_BALANCED && table->classes);
    size_t equal = 1;
    while (equal < scaled->rows && scaled->weights[equal] == *scaled->weights)
        equal++;
    if (equal == scaled->rows) { /* the engine is faster without */
        free(scaled->weights);
        scaled->weights = NULL;
    }
    return LINEAL_OK;
}

/* The fewer the rows, the further out the next one may lie. A feature that keeps one sign is taken
 * to go on doing so. */
static void describe_feature(Problem *problem, const lineal_table *table, size_t feature) {
    const Interval range = problem->centred.ranges[feature];
    const double scale = problem->scales[feature], least = range.least * scale,
                 most = range.most * scale,
                 margin =
                     table->info[feature].category ? 0 : (most - least) / sqrt((double)table->rows);
    problem->scaled_row[feature] = problem->centred.first_row[feature] * scale;
    problem->wide_ranges[feature] =
        (Interval){least >= 0 ? fmax(least - margin, least / 2) : least - margin,
                   most <= 0 ? fmin(most + margin, most / 2) : most + margin};
}

lineal_status problem_prepare(Problem *problem, const lineal_table *table,
                              lineal_settings *settings, lineal_error *error) {
    const size_t features = table->features, count = problem_choose_rows(problem, table, settings);
    Region *region = &problem->region;
    lineal_table *scaled = problem->scaled = table_new(features);
    problem->scales = region_take(region, ANY_NODE, features + 1, sizeof(double));
    problem->scaled_row = region_take(region, ANY_NODE, features, sizeof(double));
    problem->wide_ranges = region_take(region, ANY_NODE, features, sizeof(Interval));
    if (!count || !scaled || !table_reserve(scaled, count))
        return OUT_OF_MEMORY(error);
    scaled->rows = count;
    scaled->classes = table->classes;
    TRY(problem_read_constraints(problem, table, settings, error));
    problem_open_views(problem, table);
    const Tools tools = tools_open(
        problem, &(lineal_settings){.backend = BACKEND_VECTOR, .isa = widest_isa()}, ANY_NODE);
    if (region->failed)
        return OUT_OF_MEMORY(error);
    double typical = INFINITY;
    TRY(weigh_rows(problem, table, &tools, settings, &typical, error));
    for (size_t column = 0; column <= features; column++)
        problem->scales[column] =
            scale_column(table, column, problem->rows, count,
                         column == features ? typical : INFINITY, scaled->columns[column]);
    for (size_t feature = 0; feature < features; feature++)
        describe_feature(problem, table, feature);
    scaled->info[features].spread = table->info[features].spread * problem->scales[features];
    problem->variance = sample_variance(&problem->centred.sample);
    return LINEAL_OK;
}

void problem_clear(Problem *problem) {
    region_release(&problem->region);
    free(problem->units.columns);
    lineal_table_destroy(problem->scaled);
}

double unexplained_share(const Search *search, double loss) {
    const bool absolute = engine_scoring(search->engine)->loss == LOSS_ABSOLUTE;
    return (absolute ? loss * loss : loss) /
           (problem_of(search)->variance * search->target_scale * search->target_scale + DBL_MIN);
}

double fair_log_loss(const Search *search, const FrontEntry *entry) {
    return precise_log(unexplained_share(search, entry->loss + search->loss_floor)) +
           2 * luck_nats * entry->size / (double)problem_of(search)->search_rows;
}

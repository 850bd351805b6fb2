/* The rows that a search with a readout works on. */
#include "search/problem/problem.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "search/tunables.h"
#include <float.h>
#include <stdlib.h>

/* Fewer validation rows would choose by luck, and more would add nothing. */
enum { LEAST_VALIDATION_ROWS = 8, MOST_VALIDATION_ROWS = 16384 };

typedef struct {
    uint64_t key;
    size_t row;
} KeyedRow;

static int by_key(const void *a, const void *b) {
    const KeyedRow *left = a, *right = b;
    return left->key != right->key ? (left->key > right->key) - (left->key < right->key)
                                   : (left->row > right->row) - (left->row < right->row);
}

static uint64_t row_key(const lineal_table *table, size_t row, Random stream) {
    for (size_t column = 0; column <= table->features; column++)
        stream = random_branch(stream,
                               (lineal_operand){.constant = table_value(table, column, row)}.index);
    return random_bits(&stream);
}

/* Draws `count` rows by Knuth's selection sampling, in an order that their values and the seed
 * decide. Equal rows are scattered like any others. */
static void draw_rows(KeyedRow *keyed, size_t count, const lineal_table *table, Random random) {
    const Random keys = random_branch(random, 0);
    for (size_t row = 0, drawn = 0; drawn < count; row++)
        if (random_unit(&random) * (double)(table->rows - row) < (double)(count - drawn))
            keyed[drawn++] = (KeyedRow){row_key(table, row, keys), row};
    qsort(keyed, count, sizeof *keyed, by_key);
    for (size_t i = 0; i < count; i++)
        keyed[i].key = random_bits(&random);
    qsort(keyed, count, sizeof *keyed, by_key);
}

/* Each class gives its share to the validation, and its first row to the search. */
static void split_rows(Problem *problem, const KeyedRow *keyed, size_t count,
                       const lineal_table *table, double share) {
    double owed[LINEAL_MAX_REGISTERS + 1] = {0};
    size_t search = 0, validation = count;
    for (size_t i = 0; i < count; i++) {
        double *debt =
            &owed[table->classes ? (size_t)(table_targets(table)[keyed[i].row] - NO_CLASS) : 0];
        bool validates = (*debt += share) >= 1;
        *debt -= validates;
        problem->rows[validates ? --validation : search++] = keyed[i].row;
    }
    problem->search_rows = search;
}

/* With `by_smallest` the least magnitude comes near 1, and not the mean one. */
static double scale_column(const lineal_table *table, size_t column, const size_t *rows,
                           size_t count, bool by_smallest, float *scaled) {
    const ColumnInfo *info = &table->info[column];
    double sum = 0, finite = 0, smallest = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double value = info->offset != 0 ? table_exact(table, column, rows[i])
                                         : table->columns[column][rows[i]];
        scaled[i] = flush_denormal((float)((isnan(value) ? info->fill : value) - info->offset));
        sum += isfinite(scaled[i]) ? fabsf(scaled[i]) : 0;
        finite += isfinite(scaled[i]) && scaled[i] != 0;
        smallest = fmin(smallest, fabsf(scaled[i]));
    }
    double typical = by_smallest && info->offset == 0 ? smallest : sum > 0 ? sum / finite : 1;
    bool labels = column == table->features && table->classes;
    double scale = labels || (typical >= 0.1 && typical < 10)
                       ? 1
                       : 1 / power_of_ten_below(fmin(fmax(typical, 1e-36), 1e36));
    for (size_t i = 0; i < count; i++)
        scaled[i] = flush_denormal(scaled[i] * (float)scale);
    return scale;
}

static void describe_target(Problem *problem, const lineal_table *table) {
    lineal_table *scaled = problem->scaled;
    const double scale = problem->scales[table->features];
    const float *values = table_targets(scaled);
    double total = 0, sum = 0, squares = 0;
    for (size_t row = 0; row < scaled->rows; row++) {
        total += table_weight(scaled, row);
        sum += (double)table_weight(scaled, row) * values[row];
    }
    for (size_t row = 0; row < scaled->rows; row++)
        squares +=
            table_weight(scaled, row) * (values[row] - sum / total) * (values[row] - sum / total);
    problem->variance = squares / total / scale / scale;
    scaled->info[scaled->features].spread = table->info[table->features].spread * scale;
}

static lineal_status check_relative(const lineal_table *table, lineal_error *error) {
    float smallest = INFINITY, largest = 0;
    for (size_t row = 0; row < table->rows; row++) {
        smallest = fminf(smallest, fabsf(table_targets(table)[row]));
        largest = fmaxf(largest, fabsf(table_targets(table)[row]));
    }
    if (smallest == 0)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--loss relative: a target is 0, so no error is in proportion to it");
    if (smallest < largest / widest_relative_span)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--loss relative: the targets run from %g to %g, which float32 cannot weigh "
                    "against each other; fit their logarithms instead",
                    smallest, largest);
    return LINEAL_OK;
}

static lineal_status weigh_rows(Problem *problem, const lineal_table *table, bool relative,
                                lineal_error *error) {
    lineal_table *scaled = problem->scaled;
    if (!(scaled->weights = calloc(scaled->rows, sizeof(float))))
        return OUT_OF_MEMORY(error);
    double given = 0, total = 0;
    for (size_t i = 0; i < scaled->rows; i++) {
        const double weight = table_weight(table, problem->rows[i]),
                     target = table_exact(table, table->features, problem->rows[i]) *
                              problem->scales[table->features];
        scaled->weights[i] =
            (float)(relative ? fmin(fmax(weight / target / target, FLT_MIN), FLT_MAX) : weight);
        given += i < problem->search_rows ? weight : 0;
        total += i < problem->search_rows ? scaled->weights[i] : 0;
    }
    problem->relative_unit = given / total;
    return LINEAL_OK;
}

/* A feature that keeps one sign is taken to go on doing so. */
static void describe_feature(Problem *problem, const lineal_table *table, size_t feature) {
    const Interval range = problem->centred.ranges[feature];
    const double scale = problem->scales[feature], least = range.least * scale,
                 most = range.most * scale,
                 margin = table->info[feature].category
                              ? 0
                              : (most - least) * (least_margin + margin_rows / (double)table->rows);
    problem->scaled_row[feature] = problem->centred.first_row[feature] * scale;
    problem->wide_ranges[feature] =
        (Interval){least >= 0 ? fmax(least - margin, least / 2) : least - margin,
                   most <= 0 ? fmin(most + margin, most / 2) : most + margin};
}

/* Returns how many rows to draw, and the share of them that validates. */
static size_t plan(size_t rows, const lineal_settings *settings, double *share) {
    size_t validation = (size_t)(settings->validation * (double)rows);
    validation = validation < LEAST_VALIDATION_ROWS
                     ? 0
                     : MIN(MIN(validation, MOST_VALIDATION_ROWS), rows - 1);
    size_t search = MIN(rows - validation, (size_t)settings->sample);
    *share = (double)validation / (double)(search + validation);
    return search + validation;
}

static bool choose_rows(Problem *problem, const lineal_table *table,
                        const lineal_settings *settings) {
    double share;
    const size_t count = plan(table->rows, settings, &share);
    KeyedRow *keyed = calloc(count, sizeof *keyed);
    *problem = (Problem){table_new(table->features), calloc(count, sizeof(size_t)),
                         .scales = calloc(table->features + 1, sizeof(double)),
                         .scaled_row = calloc(table->features, sizeof(double)),
                         .wide_ranges = calloc(table->features, sizeof(Interval))};
    const bool made = keyed && problem->scaled && problem->rows && problem->scales &&
                      problem->scaled_row && problem->wide_ranges &&
                      table_reserve(problem->scaled, count);
    if (made) {
        draw_rows(keyed, count, table,
                  random_branch((Random){(uint64_t)settings->seed}, UINT64_MAX - 1));
        split_rows(problem, keyed, count, table, share);
        problem->search_rows = MIN(problem->search_rows, (size_t)settings->sample);
        problem->validation_rows = share > 0 ? count - problem->search_rows : 0;
        problem->scaled->rows = count;
        problem->scaled->classes = table->classes;
    }
    free(keyed);
    return made;
}

lineal_status problem_prepare(Problem *problem, const lineal_table *table,
                              lineal_settings *settings, lineal_error *error) {
    if (!choose_rows(problem, table, settings))
        return OUT_OF_MEMORY(error);
    problem_open_views(problem, table);
    const Tools tools = tools_open(
        problem, &(lineal_settings){.backend = BACKEND_VECTOR, .isa = widest_isa()}, ANY_NODE);
    if (problem->region.failed)
        return OUT_OF_MEMORY(error);
    if (settings->loss == AUTO)
        settings->loss = table->classes                                   ? LOSS_LOG
                         : has_proportional_noise(problem, &tools, table) ? LOSS_RELATIVE
                                                                          : LOSS_SQUARED;
    const bool relative = settings->loss == LOSS_RELATIVE && !table->classes,
               robust = settings->loss == LOSS_HUBER && !table->classes;
    if (relative)
        TRY(check_relative(table, error));
    for (size_t column = 0; column <= table->features; column++)
        problem->scales[column] =
            scale_column(table, column, problem->rows, problem->scaled->rows,
                         relative && column == table->features, problem->scaled->columns[column]);
    for (size_t feature = 0; feature < table->features; feature++)
        describe_feature(problem, table, feature);
    if (table->weights || relative || robust)
        TRY(weigh_rows(problem, table, relative, error));
    problem_weigh_views(problem, settings->loss == LOSS_BALANCED && table->classes);
    if (robust) {
        discount_outliers(problem, &tools);
        problem_weigh_views(problem, false);
    }
    describe_target(problem, table);
    return LINEAL_OK;
}

void problem_clear(Problem *problem) {
    region_release(&problem->region);
    lineal_table_destroy(problem->scaled);
    free(problem->rows);
    free(problem->scales);
    free(problem->scaled_row);
    free(problem->wide_ranges);
}

double unexplained_share(const Search *search, double loss) {
    const bool absolute = engine_scoring(search->engine)->loss == LOSS_ABSOLUTE;
    return (absolute ? loss * loss : loss) /
           (problem_of(search)->variance * search->target_scale * search->target_scale + DBL_MIN);
}

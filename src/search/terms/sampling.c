/* The rows that a formula is fitted to. */
#include "search/terms/terms.h"

static size_t most_rows(const Search *search) {
    const TermSearch *state = search->state;
    return roundup(MIN(state->problem.scaled->rows, MOST_SAMPLE_ROWS), SAMPLE_GRAIN);
}

FormulaTools formula_tools_open(const Search *search, Region *region, int node) {
    return (FormulaTools){
        solver_open(engine_settings(search->engine), region, node),
        region_take(region, node, 2 * MOST_SOLVED_FEATURES + 2, most_rows(search) * sizeof(double)),
        region_take(region, node, 1, sizeof(Archive)),
        region_take(region, node, search->language.features + search->language.longest,
                    sizeof(Interval))};
}

bool sample_features_of(Sample *sample, const Expression *formula, ItemId id, uint32_t most) {
    const Item *item = &formula->items[id];
    if (item->op == ITEM_FEATURE && !sample_column(sample, item->feature)) {
        if (sample->count >= most)
            return false;
        sample->columns[sample->count++].feature = item->feature;
    }
    EACH_CHILD (child, formula, id)
        if (!sample_features_of(sample, formula, child, most))
            return false;
    return true;
}

/* The first row fills up the grain. */
static void unscale(const Problem *problem, size_t column, size_t first, size_t count, size_t rows,
                    double *values) {
    const float *scaled = problem->scaled->columns[column] + first;
    const double unit = 1 / problem->scales[column];
    for (size_t row = 0; row < rows; row++)
        values[row] = scaled[row < count ? row : 0] * unit;
}

void sample_rows(const Search *search, const FormulaTools *tools, size_t first, size_t count,
                 Sample *sample) {
    const Problem *problem = &((const TermSearch *)search->state)->problem;
    const size_t rows = sample->rows = roundup(count, SAMPLE_GRAIN);
    assert(rows <= most_rows(search));
    sample->targets = tools->storage;
    sample->roots = tools->storage + rows;
    unscale(problem, problem->scaled->features, first, count, rows, sample->targets);
    double total = 0;
    for (size_t row = 0; row < count; row++)
        total += table_weight(problem->scaled, first + row);
    for (size_t row = 0; row < rows; row++)
        sample->roots[row] =
            row < count ? sqrt(table_weight(problem->scaled, first + row) / total) : 0;
    for (uint32_t i = 0; i < sample->count; i++) {
        SampleColumn *column = &sample->columns[i];
        column->values = tools->storage + (2 + 2 * i) * rows;
        column->logs = column->values + rows;
        unscale(problem, column->feature, first, count, rows, column->values);
        solver_prepare(tools->solver, column, rows);
    }
}

/* The errors of an exact fit are those of rounding, which a few large rows can dominate. */
Snapping snapping_for(const Search *search, double loss, size_t rows) {
    const TermSearch *state = search->state;
    const double floor = exact_error * exact_error * state->problem.variance /
                         (search->target_scale * search->target_scale);
    const double variance = floor / (exact_error * exact_error),
                 unnoticed = fmax(negligible_share * variance / loss, tidying_rows / (double)rows);
    return (Snapping){loss < floor ? 1 : fmin(fmin(snapping_rows / (double)rows, unnoticed), 1),
                      floor * 1e-4};
}

/* The problem's rows in double, and each worker's means of fitting formulas to them. */
#include "search/problem/problem.h"

#include "exec/scalar/math.h"
#include "model/model.h"
#include "search/tunables.h"

/* Of the search's rows, a model is fitted to so many at most. */
enum { MOST_FITTED_ROWS = 65536 };

enum { FORMULA_NODES = 1 << 15, ARCHIVE_NODES = 1 << 13 };

static void *take(Problem *problem, size_t count, size_t size) {
    return region_take(&problem->region, ANY_NODE, count, size);
}

static View view_open(Problem *problem, size_t features, const double *const *columns,
                      size_t rows) {
    return (View){{columns, 0, rows},
                  take(problem, features, sizeof(bool)),
                  take(problem, features, sizeof(Interval)),
                  take(problem, features, sizeof(double))};
}

/* The first row fills up the grains. */
static void fill_column(const Problem *problem, const lineal_table *table, size_t column,
                        double offset, double *values) {
    for (size_t i = 0; i < problem->raw.sample.rows; i++) {
        const size_t place = problem->places[i] == SIZE_MAX ? 0 : problem->places[i];
        const double value = table_exact(table, column, problem->rows[place]);
        values[i] = (isnan(value) ? table->info[column].fill : value) - offset;
    }
}

static void describe(View *view, const lineal_table *table, size_t feature, double offset) {
    const Interval range = interval_of_column(&table->info[feature]);
    view->ranges[feature] = (Interval){range.least - offset, range.most - offset};
    view->not_negative[feature] = range.least >= offset;
    view->first_row[feature] = *view->sample.values[feature];
}

/* A 0 counts as tiny, so that its positive powers are too. */
double take_logs(const double *values, size_t rows, double *logs) {
    double sum = 0, count = 0;
    for (size_t row = 0; row < rows; row++) {
        logs[row] = precise_log(fabs(values[row]) + 1e-100);
        sum += values[row] != 0 ? logs[row] : 0;
        count += values[row] != 0;
    }
    for (size_t row = 0; row < rows; row++)
        logs[row] -= sum / fmax(count, 1);
    return sum / fmax(count, 1);
}

void problem_open_views(Problem *problem, const lineal_table *table) {
    const size_t features = table->features, searched = MIN(problem->search_rows, MOST_FITTED_ROWS),
                 first = problem->first_validation = roundup(searched, DOUBLE_GRAIN),
                 rows = first + roundup(problem->validation_rows, DOUBLE_GRAIN),
                 logged = table->classes ? 0 : MIN(rows, MOST_TIDIED_ROWS);
    const double **raw = (const double **)take(problem, 3 * (features + 1), sizeof *raw);
    double *memory = take(problem, 2 * rows + logged, (features + 3) * sizeof *memory),
           *means = take(problem, features, sizeof *means);
    problem->places = take(problem, rows, sizeof *problem->places);
    if (problem->region.failed)
        return;
    const double **centred = raw + features + 1, **logs = centred + features + 1;
    problem->raw = view_open(problem, features, raw, rows);
    problem->centred = view_open(problem, features, centred, rows);
    for (size_t i = 0; i < rows; i++)
        problem->places[i] = i < searched ? i
                             : i >= first && i - first < problem->validation_rows
                                 ? problem->search_rows + i - first
                                 : SIZE_MAX;
    for (size_t column = 0; !problem->region.failed && column <= features; column++) {
        const double offset = table->info[column].offset;
        fill_column(problem, table, column, 0, memory);
        raw[column] = memory;
        if (offset != 0)
            fill_column(problem, table, column, offset, memory += rows);
        centred[column] = memory;
        memory += rows;
        if (column == features)
            break;
        describe(&problem->raw, table, column, 0);
        describe(&problem->centred, table, column, offset);
        means[column] = take_logs(centred[column], logged, memory);
        logs[column] = memory;
        memory += logged;
    }
    problem->raw.sample = (Sample){raw, 0, rows, raw[features], memory};
    problem->centred.sample = (Sample){centred, 0, rows, centred[features], memory, 0, logs, means};
    problem->given = problem->centred.sample;
    problem->given.roots = memory + rows;
}

void problem_weigh_views(Problem *problem, bool balanced) {
    const Sample *sample = &problem->raw.sample;
    double *roots = (double *)sample->roots, members[LINEAL_MAX_REGISTERS] = {0}, total = 0,
           count = 0;
    for (size_t i = 0; i < sample->rows; i++) {
        roots[i] =
            problem->places[i] == SIZE_MAX ? 0 : table_weight(problem->scaled, problem->places[i]);
        members[balanced ? (size_t)sample->targets[i] : 0] += roots[i];
        count += problem->places[i] != SIZE_MAX;
    }
    for (size_t i = 0; i < sample->rows; i++)
        total += roots[i] /= members[balanced ? (size_t)sample->targets[i] : 0];
    for (size_t i = 0; i < sample->rows; i++)
        roots[i] = sqrt(roots[i] * count / total);
    problem->raw.sample.total = problem->centred.sample.total = count;
}

Tools tools_open(Problem *problem, const lineal_settings *resolved, int node) {
    Region *region = &problem->region;
    const size_t outputs = MAX(problem->scaled->classes, 1), rows = problem->raw.sample.rows,
                 capacity = FORMULA_NODES + 16 * outputs * MOST_PARAMETERS;
    void *archive = region_take(region, node, 1, EXPRESSION_BYTES(ARCHIVE_NODES));
    return (Tools){
        fitter_open(resolved, &resolved->own, capacity, region, node),
        archive ? expression_open(archive, ARCHIVE_NODES, true) : (Expression){0},
        region_take(region, node, problem->scaled->features + 2 * capacity, sizeof(Interval)),
        region_take(region, node, rows, sizeof(double)),
        region_take(region, node, rows, sizeof(double)),
        region_take(region, node, rows, THRESHOLD_SCRATCH * sizeof(double)),
        region_take(region, node, outputs * MOST_PARAMETERS, sizeof(double)),
        problem->units.columns ? region_take(region, node, capacity, sizeof(Measure)) : NULL};
}

Expression *tools_begin(const Tools *tools, const View *view) {
    Expression *expression = &tools->fitter->expression;
    expression_truncate(expression, 1);
    expression->not_negative = view->not_negative;
    tools->fitter->work = tools->fitter->most_work = 0;
    return expression;
}

Domain tools_domain(const Tools *tools, const View *view, const NodeId *roots, uint32_t count) {
    Expression *expression = &tools->fitter->expression;
    const Domain domain = {expression->nodes, expression_order(expression, roots, count),
                           tools->intervals + 2 * (size_t)expression->capacity, tools->intervals,
                           1e300};
    EACH_NODE (id, domain.order)
        if (domain.nodes[id].op == NODE_FEATURE)
            domain.features[domain.nodes[id].index] = view->ranges[domain.nodes[id].index];
    return domain;
}

/* The errors of an exact fit are those of rounding, which a few large rows can dominate. A
 * constant that goes saves the digits that it would have needed. */
Snapping snapping_for(const Sample *sample, double loss) {
    const double variance = sample_variance(sample), floor = exact_error * exact_error * variance;
    double rows = 0;
    for (size_t row = 0; row < sample->rows; row++)
        rows += sample->roots[row] > 0;
    const double unnoticed = fmax(negligible_share * variance / loss, rounding_rows / rows);
    return (Snapping){
        loss < floor ? 1 : fmin(fmin(snapping_rows / rows, unnoticed), 1), floor * 1e-8,
        .for_savings = loss < floor ? fmin(floor / loss - 1, 100)
                                    : fmax(fmin(snapping_rows / 2 / rows, 1),
                                           precise_pow(variance / loss, 1 / rows) - 1)};
}

/* Finding one law for many groups. Ordinary runs on all rows together and on the largest groups
 * propose formulas. Each is fitted to the groups, and the one with the shortest description wins.
 */
#include "regression/regression.h"

#include "base/error.h"
#include <lineal/run.h>

/* Groups that get a run of their own, and groups that each formula is tried on. */
enum { SEARCHED_GROUPS = 4, TRIED_GROUPS = 24 };

/* A formula with more is no law, and a group with fewer rows shows none. */
enum { MOST_CONSTANTS = 8, LARGEST_SIZE = 32, LEAST_SEARCHED_ROWS = 6 };

/* To state an operation, about as a run counts it. */
static const double operation_nats = 2;

/* Errors below this share of the targets count alike, being those of rounding. */
static const double resolution = 1e-6;

typedef struct {
    const lineal_table *table;
    const lineal_settings *settings;
    Formula *best;
    double nats;
} GroupSearch;

/* A constant has to be stated the more exactly, the more rows it has and the better they fit. */
static double description_length(const Regression *regression, size_t size) {
    const Sample *sample = &regression->rows.sample;
    double squares = 0, targets = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        squares += pow(sample->roots[row] * (sample->targets[row] - regression->values[row]), 2);
        targets += pow(sample->roots[row] * sample->targets[row], 2);
    }
    const double rows = (double)regression->rows.count, groups = (double)regression->groups.count,
                 constants = groups * regression->formula->names.count,
                 share = squares / targets + resolution * resolution;
    if (constants + 1 >= rows && constants > groups)
        return INFINITY;
    return (rows - constants) / 2 * log(targets > 0 ? share : 1) + operation_nats * (double)size +
           constants * fmax(log(rows / groups) / 2, rows / fmax(rows - constants - 1, 1));
}

static lineal_status try_formula(GroupSearch *search, const lineal_model *model, bool rounded,
                                 bool brief, lineal_error *error) {
    Formula formula;
    Regression regression = {search->table, search->settings, &formula, brief};
    lineal_status status = formula_of_model(&formula, model, rounded, search->table, error);
    const bool wanted = !status && formula.names.count <= MOST_CONSTANTS;
    if (wanted)
        status =
            regression_solve(&regression, MIN(search->table->group_count, TRIED_GROUPS), error);
    const double nats = wanted && !status ? description_length(&regression, model->size) : INFINITY;
    region_release(&regression.region);
    if (nats < search->nats) {
        const Formula worse = *search->best;
        *search->best = formula;
        formula = worse;
        search->nats = nats;
    }
    equation_clear(&formula.equation);
    return status == LINEAL_NO_MEMORY ? status : LINEAL_OK;
}

/* Only the run's own choice is worth a search for starts in each group. */
static lineal_status try_front(GroupSearch *search, lineal_run *run, lineal_error *error) {
    lineal_status status = LINEAL_OK;
    for (size_t index = 0, count = 1; !status && index < count; index++) {
        lineal_model *model;
        TRY(lineal_run_model(run, index, &model, error));
        count = model->size <= LARGEST_SIZE ? model->front.count : 0;
        for (uint32_t rounded = 0; count && !status && rounded <= MIN(model->estimates.rounded, 1);
             rounded++)
            status =
                try_formula(search, model, rounded, rounded || index != model->front.chosen, error);
        lineal_model_destroy(model);
    }
    return status;
}

static lineal_status search_rows(GroupSearch *search, const lineal_settings *settings, size_t group,
                                 lineal_error *error) {
    lineal_table *part;
    lineal_run *run = NULL;
    lineal_status status = table_of_group(search->table, group, &part, error);
    if (!status)
        status = lineal_run_create(part, settings, &run, error);
    if (!status)
        status = lineal_run_advance(run, 0, 0);
    if (!status)
        status = try_front(search, run, error);
    lineal_run_destroy(run);
    lineal_table_destroy(part);
    return status;
}

/* Returns how many there are. The first is SIZE_MAX, for all rows. 0 without memory. */
static size_t choose_groups(const lineal_table *table, size_t *chosen) {
    size_t *sizes = calloc(table->group_count, sizeof *sizes), count = 0;
    if (!sizes)
        return 0;
    for (size_t row = 0; row < table->rows; row++)
        sizes[table_group(table, row)]++;
    for (chosen[count++] = SIZE_MAX; count <= SEARCHED_GROUPS && table->group_count > 1; count++) {
        size_t largest = 0;
        for (size_t group = 0; group < table->group_count; group++)
            largest = sizes[group] > sizes[largest] ? group : largest;
        if (sizes[largest] < LEAST_SEARCHED_ROWS)
            break;
        sizes[chosen[count] = largest] = 0;
    }
    free(sizes);
    return count;
}

lineal_status formula_search(Formula *formula, const lineal_table *table,
                             const lineal_settings *settings, lineal_error *error) {
    formula->equation.expression.nodes = NULL;
    if (*settings->increasing || *settings->decreasing || !settings->readout)
        return FAIL(error, LINEAL_BAD_SETTING, "--by: it does not go with %s",
                    settings->readout ? "--increasing or --decreasing" : "plain LGP");
    GroupSearch search = {table, settings, formula, INFINITY};
    size_t chosen[1 + SEARCHED_GROUPS];
    const size_t count = choose_groups(table, chosen);
    if (!count)
        return OUT_OF_MEMORY(error);
    lineal_settings each = *settings;
    each.time_limit /= (double)count;
    if (each.max_size == UNLIMITED)
        each.max_size = LARGEST_SIZE;
    for (size_t i = 0; i < count; i++)
        TRY(search_rows(&search, &each, chosen[i], error));
    return search.nats < INFINITY
               ? LINEAL_OK
               : FAIL(error, LINEAL_BAD_DATA, "--by: no formula was found that fits every group");
}

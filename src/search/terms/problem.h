/* The rows that a search with a readout works on, scaled to be near 1. */
#pragma once

#include "data/table.h"
#include "model/interval.h"
#include "settings/settings.h"
#include <lineal/model.h>

typedef struct {
    lineal_table *scaled; /* the search's rows, then the validation rows; it has no names */
    size_t *rows;         /* where each is in the user's table */
    size_t search_rows, validation_rows;
    double *scales;     /* by column: a scaled value is (value - offset) * scale, a power of ten */
    bool *not_negative; /* by feature, less its offset, on all rows of the table */
    Interval *wide_ranges; /* by feature, scaled: with a margin for rows that are yet to come */
    double mean, variance; /* of the scaled target, by its weights */
    /* For the relative loss, rows also weigh 1 over the target's square. The weighted squared error
     * on the search's rows is then this many times that loss. */
    double relative_unit;
} Problem;

/* Call problem_clear after a failure too. Which rows go where does not depend on their order,
 * unless the table is larger than the sample. */
lineal_status problem_prepare(Problem *problem, const lineal_table *table,
                              const lineal_settings *settings, lineal_error *error);
void problem_clear(Problem *problem);

/* Whether the target keeps its sign and spans decades, and a smooth function of the features meets
 * it closely in proportion, at the small end too (noise.c). */
lineal_status has_proportional_noise(const lineal_table *table, bool *proportional,
                                     lineal_error *error);

/* How a model does at the small end of a target that spans decades, on a sample of the rows. */
typedef struct {
    size_t count, missed;
    bool avoidable; /* a smooth fit of the logarithms misses clearly fewer */
} SmallTargets;

lineal_status check_small_targets(const lineal_model *model, const lineal_table *table,
                                  SmallTargets *small, lineal_error *error);

/* Lowers the weights of a table's outliers as Huber's loss would, so that the search's least
 * squares is not led by them. The rows must be in a random order. */
lineal_status discount_outliers(lineal_table *table, lineal_error *error);

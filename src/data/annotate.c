/* Giving a new table labels and weights. */
#include "base/error.h"
#include "data/table.h"

#include "data/unicode.h"
#include <float.h>
#include <stdlib.h>

lineal_status lineal_table_set_label(lineal_table *table, size_t class_number, const char *label,
                                     lineal_error *error) {
    REQUIRE(table, error);
    REQUIRE(label, error);
    if (class_number >= table->classes)
        return FAIL(error, LINEAL_BAD_SETTING, "the table has no class %zu", class_number);
    TRY(check_utf8(label, error));
    return table_print(&table->labels[class_number], "%s", label) ? LINEAL_OK
                                                                  : OUT_OF_MEMORY(error);
}

lineal_status lineal_table_set_weights(lineal_table *table, const float *weights,
                                       lineal_error *error) {
    REQUIRE(table, error);
    REQUIRE(weights, error);
    for (size_t row = 0; row < table->rows; row++)
        if (!(weights[row] > 0 && weights[row] <= FLT_MAX))
            return FAIL(error, LINEAL_BAD_DATA, "weights[%zu] is not positive and finite", row);
    float *copy = calloc(table->rows + 1, sizeof *copy);
    if (!copy)
        return OUT_OF_MEMORY(error);
    for (size_t row = 0; row < table->rows; row++)
        copy[row] = fmaxf(weights[row], FLT_MIN); /* a denormal would count as 0 */
    free(table->weights);
    table->weights = copy;
    table->weight_unit = 1;
    table->has_error_bars = false;
    return LINEAL_OK;
}

/* In proportion to the first, so that any unit fits float32. */
lineal_status lineal_table_set_error_bars(lineal_table *table, const double *sigmas,
                                          lineal_error *error) {
    REQUIRE(table, error);
    REQUIRE(sigmas, error);
    for (size_t row = 0; row < table->rows; row++)
        if (!(sigmas[row] > 0 && isnormal(sigmas[row] * sigmas[row])))
            return FAIL(error, LINEAL_BAD_DATA, "sigma[%zu] is not positive and finite", row);
    float *weights = calloc(table->rows + 1, sizeof *weights);
    if (!weights)
        return OUT_OF_MEMORY(error);
    for (size_t row = 0; row < table->rows; row++)
        weights[row] = (float)fmin(fmax(pow(*sigmas / sigmas[row], 2), FLT_MIN), FLT_MAX);
    free(table->weights);
    table->weights = weights;
    table->weight_unit = table->rows ? pow(*sigmas, -2) : 1;
    table->has_error_bars = true;
    return LINEAL_OK;
}

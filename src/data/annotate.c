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
    return LINEAL_OK;
}

/* Class labels: their order, and the numbers that stand for them in a table. */
#include "data/rows.h"

#include "base/number.h"
#include <lineal/program.h>
#include <stdlib.h>
#include <string.h>

size_t labels_find(char *const *labels, size_t count, const char *label) {
    for (size_t index = 0; index < count; index++)
        if (!strcmp(labels[index], label))
            return index;
    double value, other;
    if (number_parse_real(label, &value))
        for (size_t index = 0; index < count; index++)
            if (number_parse_real(labels[index], &other) && other == value)
                return index;
    return count;
}

/* Rewrites the table's class numbers to index `labels`. */
static void renumber(lineal_table *table, char *const *labels) {
    float numbers[LINEAL_MAX_REGISTERS] = {0};
    for (size_t old = 0; old < table->classes; old++)
        numbers[old] = (float)labels_find(labels, table->classes, table->labels[old]);
    float *targets = table->columns[table->features];
    for (size_t row = 0; row < table->rows; row++)
        targets[row] = numbers[(size_t)targets[row]];
}

static int compare_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int compare_values(const void *a, const void *b) {
    double left, right;
    number_parse_real(*(char *const *)a, &left);
    number_parse_real(*(char *const *)b, &right);
    return number_compare(&left, &right);
}

void labels_sort(lineal_table *table) {
    char *sorted[LINEAL_MAX_REGISTERS];
    bool numbers = true;
    for (size_t label = 0; label < table->classes; label++) {
        double value;
        sorted[label] = table->labels[label];
        numbers = numbers && number_parse_real(sorted[label], &value);
    }
    qsort(sorted, table->classes, sizeof *sorted, numbers ? compare_values : compare_text);
    renumber(table, sorted);
    memcpy(table->labels, sorted, table->classes * sizeof *sorted);
}

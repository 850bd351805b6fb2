/* The table handle. */
#include "data/table.h"

#include "base/common.h"
#include <lineal/program.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

lineal_table *table_new(size_t features) {
    lineal_table *table = calloc(1, sizeof *table);
    if (!table)
        return NULL;
    table->features = features;
    table->columns = calloc(features + 1, sizeof *table->columns);
    table->names = calloc(features + 1, sizeof *table->names);
    table->labels = calloc(LINEAL_MAX_REGISTERS, sizeof *table->labels);
    if (table->columns && table->names && table->labels)
        return table;
    lineal_table_destroy(table);
    return NULL;
}

bool table_reserve(lineal_table *table, size_t rows) {
    for (size_t column = 0; column <= table->features; column++) {
        float *grown = reallocarray(table->columns[column], MAX(rows, 1), sizeof *grown);
        if (!grown)
            return false;
        table->columns[column] = grown;
    }
    return true;
}

bool table_print(char **text, const char *format, ...) {
    char *printed;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&printed, format, arguments);
    va_end(arguments);
    if (length < 0)
        return false;
    free(*text);
    *text = printed;
    return true;
}

lineal_status table_deliver(lineal_table *table, lineal_status status, lineal_table **result) {
    if (status)
        lineal_table_destroy(table);
    *result = status ? NULL : table;
    return status;
}

void lineal_table_destroy(lineal_table *table) {
    if (!table)
        return;
    for (size_t column = 0; table->columns && table->names && column <= table->features; column++) {
        free(table->columns[column]);
        free(table->names[column]);
    }
    for (size_t label = 0; table->labels && label < LINEAL_MAX_REGISTERS; label++)
        free(table->labels[label]);
    free(table->columns);
    free(table->names);
    free(table->labels);
    free(table->origin);
    free(table);
}

size_t lineal_table_rows(const lineal_table *table) {
    return table->rows;
}

size_t lineal_table_features(const lineal_table *table) {
    return table->features;
}

size_t lineal_table_classes(const lineal_table *table) {
    return table->classes;
}

const char *lineal_table_feature_name(const lineal_table *table, size_t feature) {
    return feature < table->features ? table->names[feature] : NULL;
}

const char *lineal_table_label(const lineal_table *table, size_t class_number) {
    return class_number < table->classes ? table->labels[class_number] : NULL;
}

const char *lineal_table_target_name(const lineal_table *table) {
    return table->names[table->features];
}

const char *lineal_table_origin(const lineal_table *table) {
    return table->origin;
}

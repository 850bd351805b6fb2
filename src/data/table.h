/* Tables as the library holds them: a float array for each column. */
#pragma once

#include <lineal/table.h>
#include <stdbool.h>

/* The class number of a row that no program can get right. */
#define NO_CLASS (-1.0F)

/* Owns everything that it points to. No value is denormal. */
struct lineal_table {
    size_t rows, features, classes;
    float **columns; /* the features, then the target */
    char **names;    /* likewise */
    char **labels;   /* room for LINEAL_MAX_REGISTERS */
    char *origin;
    bool named; /* the names come from a header */
};

static inline const float *table_targets(const lineal_table *table) {
    return table->columns[table->features];
}

/* A table without rows, names or labels; NULL without memory. */
lineal_table *table_new(size_t features);

/* Makes room for `rows` in every column. */
bool table_reserve(lineal_table *table, size_t rows);

/* Replaces *text with newly allocated text. */
bool table_print(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Hands over `table` if `status` is LINEAL_OK, and destroys it otherwise. */
lineal_status table_deliver(lineal_table *table, lineal_status status, lineal_table **result);

/* A new table of the rows whose class number is below `classes`. */
lineal_status table_first_classes(const lineal_table *table, size_t classes, lineal_table **part,
                                  lineal_error *error);

/* Gives `table` the feature order and class numbers of `like`. */
lineal_status table_align(lineal_table *table, const lineal_table *like, lineal_error *error);

/* What the tests of tables share. */
#pragma once

#include "support.h"

#include <unistd.h>

static inline lineal_status read_bytes(const char *text, size_t size, const char *settings,
                                       const lineal_table *like, lineal_table **table) {
    char path[] = "table-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, text, size), size);
    close(file);
    lineal_status status =
        lineal_table_read(path, settings_of("%s", settings), like, table, &test_error);
    unlink(path);
    return status;
}

static inline lineal_table *table_of(const char *text, const char *settings,
                                     const lineal_table *like) {
    lineal_table *table;
    assert_ok(read_bytes(text, strlen(text), settings, like, &table));
    return table;
}

/* Every row's features and target, one row after another. */
static inline void assert_values(lineal_table *table, size_t rows, size_t features,
                                 const float *expected) {
    assert_int_equal(table->rows, rows);
    assert_int_equal(table->features, features);
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column <= features; column++)
            assert_between(table_value(table, column, row), *expected, *expected), expected++;
    lineal_table_destroy(table);
}

static inline void assert_noted(const lineal_table *table, const char *note) {
    if (!strstr(lineal_table_notes(table), note))
        fail_msg("wanted '%s' in '%s'", note, lineal_table_notes(table));
}

static inline void assert_unreadable(const char *text, const char *settings,
                                     const lineal_table *like, const char *cause) {
    lineal_table *table;
    assert_refused(read_bytes(text, strlen(text), settings, like, &table), LINEAL_BAD_DATA, cause);
}

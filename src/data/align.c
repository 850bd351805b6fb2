/* Making a test table's features and classes line up with those of the training table. */
#include "base/error.h"
#include "data/labels.h"
#include "data/table.h"
#include <string.h>

static void swap_columns(lineal_table *table, size_t a, size_t b) {
    float *column = table->columns[a];
    char *name = table->names[a];
    table->columns[a] = table->columns[b];
    table->names[a] = table->names[b];
    table->columns[b] = column;
    table->names[b] = name;
}

static lineal_status align_features(lineal_table *table, const lineal_table *like,
                                    lineal_error *error) {
    for (size_t wanted = 0; table->named && like->named && wanted < like->features; wanted++) {
        size_t found = wanted;
        while (found < table->features && strcmp(table->names[found], like->names[wanted]) != 0)
            found++;
        if (found >= table->features)
            return FAIL(error, LINEAL_BAD_DATA, "it lacks the training table's column '%s'",
                        like->names[wanted]);
        swap_columns(table, wanted, found);
    }
    if (table->features != like->features)
        return FAIL(error, LINEAL_BAD_DATA, "it has %zu features, and the training table has %zu",
                    table->features, like->features);
    return LINEAL_OK;
}

lineal_status table_align(lineal_table *table, const lineal_table *like, lineal_error *error) {
    lineal_status status = align_features(table, like, error);
    if (status || !like->classes)
        return status;
    labels_renumber(table, like->labels, like->classes);
    table->classes = like->classes;
    for (size_t label = 0; label < like->classes; label++)
        if (!table_print(&table->labels[label], "%s", like->labels[label]))
            return OUT_OF_MEMORY(error);
    return LINEAL_OK;
}

/* Tables that come from arrays, from a formula or from another table. */
#include "base/error.h"
#include "base/float_mode.h"
#include "base/random.h"
#include "data/builder.h"
#include <lineal/program.h>
#include <math.h>
#include <stdlib.h>

/* With plain names and labels, and its values still to be written. */
static lineal_status make_blank(size_t rows, size_t features, size_t classes, const char *origin,
                                lineal_table **result, lineal_error *error) {
    *result = NULL;
    if (!rows || !features)
        return FAIL(error, LINEAL_BAD_DATA, "a table needs at least one row and one feature");
    TRY(table_check_size(rows, features, error));
    lineal_table *table = table_new(features);
    bool made = table && table_reserve(table, rows) && table_print(&table->origin, "%s", origin);
    for (size_t column = 0; made && column <= features; column++) {
        table->info[column].position = column;
        made = table_describe(table, column,
                              column < features ? PHRASE("f%zu", column + 1).text : "y", NULL);
    }
    for (size_t label = 0; made && label < classes; label++)
        made = table_print(&table->labels[label], "%zu", label);
    if (made) {
        table->width = features + 1;
        table->rows = rows;
        table->classes = classes;
    }
    return table_deliver(table, made ? LINEAL_OK : OUT_OF_MEMORY(error), result);
}

static lineal_status finish(lineal_table **table, lineal_error *error) {
    return table_deliver(*table, table_summarise(*table) ? LINEAL_OK : OUT_OF_MEMORY(error), table);
}

/* Arrays of floats or of doubles. */
typedef struct {
    const void *values, *targets;
    bool doubles;
} Arrays;

static double element(const Arrays *arrays, const void *array, size_t index) {
    return arrays->doubles ? ((const double *)array)[index] : ((const float *)array)[index];
}

static double cell_at(const Arrays *arrays, const lineal_table *table, size_t column, size_t row) {
    if (column < table->features)
        return element(arrays, arrays->values, row * table->features + column);
    return arrays->targets ? element(arrays, arrays->targets, row) : 0;
}

/* Sizes come first, since nothing may be read of arrays that cannot be that large. */
static lineal_status check_arrays(const Arrays *arrays, size_t rows, size_t features,
                                  size_t classes, lineal_error *error) {
    TRY(table_check_size(rows, features, error));
    TRY(table_check_classes(classes, error));
    for (size_t row = 0; arrays->targets && row < rows; row++)
        TRY(table_check_target(element(arrays, arrays->targets, row), row, classes, error));
    return LINEAL_OK;
}

static bool note_gaps(lineal_table *table) {
    size_t size;
    FILE *notes = open_memstream(&table->notes, &size);
    if (notes)
        notes_on_missing_numbers(notes, table);
    return notes && !fclose(notes) && table->notes;
}

static bool keep_exact(lineal_table *table, const Arrays *arrays, size_t column) {
    if (!table_keep_exact(table, column))
        return false;
    for (size_t row = 0; row < table->rows; row++)
        table->info[column].exact[row] = cell_at(arrays, table, column, row);
    return true;
}

static lineal_status from_arrays(const Arrays *arrays, size_t rows, size_t features, size_t classes,
                                 lineal_table **table, lineal_error *error) {
    REQUIRE(table, error);
    *table = NULL;
    if (rows && features)
        REQUIRE(arrays->values, error);
    TRY(check_arrays(arrays, rows, features, classes, error));
    TRY(make_blank(rows, features, classes, "arrays", table, error));
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column <= features; column++) {
            const double value = cell_at(arrays, *table, column, row);
            (*table)->columns[column][row] = flush_denormal((float)value);
            (*table)->gaps.missing_cells += isnan(value) != 0;
            (*table)->info[column].missing += isnan(value) != 0;
        }
    if (!note_gaps(*table))
        return table_deliver(*table, OUT_OF_MEMORY(error), table);
    for (size_t column = 0; arrays->doubles && column < features + !classes; column++)
        if (!keep_exact(*table, arrays, column))
            return table_deliver(*table, OUT_OF_MEMORY(error), table);
    return finish(table, error);
}

lineal_status lineal_table_create(const float *values, const float *targets, size_t rows,
                                  size_t features, size_t classes, lineal_table **table,
                                  lineal_error *error) {
    return from_arrays(&(Arrays){values, targets, false}, rows, features, classes, table, error);
}

lineal_status lineal_table_create_double(const double *values, const double *targets, size_t rows,
                                         size_t features, size_t classes, lineal_table **table,
                                         lineal_error *error) {
    return from_arrays(&(Arrays){values, targets, true}, rows, features, classes, table, error);
}

lineal_status lineal_table_set_targets(lineal_table *table, const float *targets, size_t outputs,
                                       lineal_error *error) {
    REQUIRE(table, error);
    REQUIRE(targets, error);
    if (!table->rows || table->classes || !outputs || outputs > LINEAL_MAX_REGISTERS)
        return FAIL(
            error, LINEAL_BAD_DATA,
            "several targets need a table with rows and without classes, and number 1 to %d",
            LINEAL_MAX_REGISTERS);
    for (size_t i = 0; i < table->rows * outputs; i++)
        TRY(table_check_target(targets[i], i, 0, error));
    float *more = calloc(table->rows, outputs * sizeof *more);
    if (!more)
        return OUT_OF_MEMORY(error);
    for (size_t output = 0; output < outputs; output++) {
        float *to = output ? more + (output - 1) * table->rows : table->columns[table->features];
        for (size_t row = 0; row < table->rows; row++)
            to[row] = flush_denormal(targets[row * outputs + output]);
    }
    free(table->more_columns);
    free(table->info[table->features].exact);
    table->info[table->features].exact = NULL;
    table->more_columns = more;
    table->more_targets = outputs - 1;
    return table_summarise(table) ? LINEAL_OK : OUT_OF_MEMORY(error);
}

lineal_status lineal_table_generate(size_t rows, size_t features, lineal_table **table,
                                    lineal_error *error) {
    REQUIRE(table, error);
    TRY(make_blank(rows, features, 0, "generated", table, error));
    float **columns = (*table)->columns;
    for (size_t feature = 0; feature < features; feature++) {
        Random random = random_branch((Random){0}, feature);
        for (size_t row = 0; row < rows; row++)
            columns[feature][row] = (float)random_below(&random, 1U << 24) * 0x1p-23F - 1;
    }
    const float *f[5];
    for (size_t i = 0, next = 0; i < 5; i++, next = next + 1 < features ? next + 1 : 0)
        f[i] = columns[next];
    for (size_t row = 0; row < rows; row++)
        columns[features][row] =
            f[0][row] * f[1][row] + f[2][row] * f[3][row] * f[4][row] - f[0][row] + 0.5F;
    return finish(table, error);
}

/* Room for `rows` rows like those of `table`, none of them filled. */
static lineal_status make_part(const lineal_table *table, size_t rows, lineal_table **result,
                               lineal_error *error) {
    lineal_table *part = table_new_like(table, table->features);
    bool made = part;
    for (size_t column = 0; made && column <= table->features; column++)
        made = !table->info[column].exact || table_keep_exact(part, column);
    made = made && (!table->weights || (part->weights = malloc(sizeof(float)))) &&
           (!table->lines || (part->lines = malloc(sizeof(uint32_t)))) && table_reserve(part, rows);
    return table_deliver(part, made ? LINEAL_OK : OUT_OF_MEMORY(error), result);
}

static void append_row(lineal_table *part, const lineal_table *table, size_t row) {
    for (size_t column = 0; column <= table->features; column++) {
        part->columns[column][part->rows] = table->columns[column][row];
        if (table->info[column].exact)
            part->info[column].exact[part->rows] = table->info[column].exact[row];
    }
    if (table->weights)
        part->weights[part->rows] = table->weights[row];
    if (table->lines)
        part->lines[part->rows] = table->lines[row];
    part->rows++;
}

lineal_status table_first_classes(const lineal_table *table, size_t classes, lineal_table **part,
                                  lineal_error *error) {
    TRY(make_part(table, table->rows, part, error));
    (*part)->classes = classes;
    for (size_t row = 0; row < table->rows; row++)
        if (table_targets(table)[row] < (float)classes)
            append_row(*part, table, row);
    return LINEAL_OK;
}

lineal_status table_of_group(const lineal_table *table, size_t group, lineal_table **part,
                             lineal_error *error) {
    size_t rows = 0;
    for (size_t row = 0; row < table->rows; row++)
        rows += group == SIZE_MAX || table_group(table, row) == group;
    TRY(make_part(table, rows, part, error));
    for (size_t row = 0; row < table->rows; row++)
        if (group == SIZE_MAX || table_group(table, row) == group)
            append_row(*part, table, row);
    ColumnInfo *info = &(*part)->info[table->group_feature];
    free(info->exact);
    info->exact = NULL;
    memset((*part)->columns[table->group_feature], 0, rows * sizeof(float));
    table_drop_groups(*part);
    return finish(part, error);
}

lineal_status lineal_table_split(const lineal_table *table, double fraction, uint64_t seed,
                                 lineal_table **kept, lineal_table **held_out,
                                 lineal_error *error) {
    if (kept)
        *kept = NULL;
    if (held_out)
        *held_out = NULL;
    REQUIRE(table, error);
    REQUIRE(kept, error);
    REQUIRE(held_out, error);
    if (table->more_targets)
        return FAIL(error, LINEAL_BAD_DATA, "a table with several targets cannot be split");
    double wanted = ceil(fraction * (double)table->rows - 1e-9);
    if (!(wanted >= 1 && wanted < (double)table->rows))
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--holdout: that share of %zu row%s leaves none to %s", table->rows,
                    table->rows == 1 ? "" : "s", wanted >= 1 ? "train on" : "test on");
    size_t to_hold = (size_t)wanted;
    TRY(make_part(table, table->rows - to_hold, kept, error));
    lineal_status status = make_part(table, to_hold, held_out, error);
    if (status)
        return table_deliver(*kept, status, kept);

    Random random = random_branch((Random){seed}, UINT64_MAX); /* no island has this name */
    for (size_t row = 0; row < table->rows; row++) {
        bool hold = random_unit(&random) * (double)(table->rows - row) < (double)to_hold;
        append_row(hold ? *held_out : *kept, table, row);
        to_hold -= hold;
    }
    status = finish(kept, error);
    for (size_t column = 0; !status && column <= table->features; column++)
        (*held_out)->info[column].fill = (*kept)->info[column].fill;
    return table_deliver(*held_out, status, held_out);
}

/* The rows of a fit, in double and in the order of their groups. */
#include "regression/regression.h"

#include "base/error.h"
#include "data/unicode.h"

/* A group with more is shuffled, so that its first rows are a fair sample. */
enum { MOST_IN_ORDER = 256 };

typedef struct {
    size_t count, *at;
} Features;

static bool is_whole_row(const lineal_table *table, Features read, size_t row) {
    bool whole = true;
    for (size_t i = 0; table->gaps.missing_cells && i < read.count; i++)
        whole &= !isnan(table->columns[read.at[i]][row]);
    return whole;
}

/* Leaves the number of each group's rows in `sizes`. */
static lineal_status count_rows(Regression *regression, Features read, size_t *sizes,
                                lineal_error *error) {
    const lineal_table *table = regression->table;
    Rows *rows = &regression->rows;
    for (size_t row = 0; row < table->rows; row++) {
        const size_t group = table_group(table, row);
        const bool whole = is_whole_row(table, read, row);
        rows->left_out += !whole;
        if (whole && group < rows->groups)
            sizes[group]++;
    }
    for (size_t group = 0; group < rows->groups; group++) {
        if (!sizes[group])
            return FAIL(error, LINEAL_BAD_DATA,
                        "no training row%s%s%s has all the numbers that the formula reads",
                        table->groups ? " of the group '" : "",
                        table->groups ? excerpt_of(table->groups[group]).text : "",
                        table->groups ? "'" : "");
        rows->count += sizes[group];
        rows->firsts[group + 1] = rows->firsts[group] + roundup(sizes[group], DOUBLE_GRAIN);
    }
    return LINEAL_OK;
}

/* A group's first row fills up its last grain. */
static void place_rows(const Regression *regression, Features read, size_t *sizes) {
    const lineal_table *table = regression->table;
    const Rows *rows = &regression->rows;
    Random random = {0};
    memset(sizes, 0, rows->groups * sizeof *sizes);
    for (size_t row = 0; row < table->rows; row++) {
        const size_t group = table_group(table, row);
        if (group >= rows->groups || !is_whole_row(table, read, row))
            continue;
        size_t *sources = rows->sources + rows->firsts[group];
        const size_t last = sizes[group]++,
                     place = rows->firsts[group + 1] - rows->firsts[group] > MOST_IN_ORDER
                                 ? random_below(&random, (uint32_t)last + 1)
                                 : last;
        sources[last] = sources[place];
        sources[place] = row;
    }
    for (size_t group = 0; group < rows->groups; group++)
        for (size_t first = rows->firsts[group], i = first; i < rows->firsts[group + 1]; i++)
            if (i < first + sizes[group])
                rows->given[i] =
                    table->weights ? sqrt(table_given_weight(table, rows->sources[i])) : 1;
            else
                rows->sources[i] = rows->sources[first];
}

static double *fill_column(const Regression *regression, size_t column, double *values,
                           Hints *hints) {
    const Rows *rows = &regression->rows;
    for (size_t i = 0; i < rows->firsts[rows->groups]; i++)
        values[i] = table_exact(regression->table, column, rows->sources[i]);
    hints->count = MIN(hints->count + 1, MOST_HINTS);
    hints->ranges[hints->count - 1] = interval_of_column(&regression->table->info[column]);
    return values;
}

lineal_status regression_take_rows(Regression *regression, size_t groups, Hints *hints,
                                   lineal_error *error) {
    const lineal_table *table = regression->table;
    Region *region = &regression->region;
    Expression *expression = (Expression *)&regression->formula->equation.expression;
    Rows *rows = &regression->rows;
    Features read = {0, region_take(region, ANY_NODE, table->features, sizeof *read.at)};
    *rows = (Rows){.groups = groups,
                   .firsts = region_take(region, ANY_NODE, 2 * groups + 1, sizeof(size_t))};
    if (region->failed)
        return OUT_OF_MEMORY(error);
    const NodeList order = expression_order(expression, regression->formula->equation.outputs, 1);
    EACH_NODE (id, order)
        if (expression->nodes[id].op == NODE_FEATURE)
            read.at[read.count++] = expression->nodes[id].index;
    size_t *sizes = rows->firsts + groups + 1;
    TRY(count_rows(regression, read, sizes, error));
    const size_t count = rows->firsts[groups];
    const double **columns =
        (const double **)region_take(region, ANY_NODE, table->features, sizeof *columns);
    double *memory = region_take(region, ANY_NODE, read.count + 6, count * sizeof *memory);
    if (region->failed)
        return OUT_OF_MEMORY(error);
    rows->sources = (size_t *)memory;
    rows->given = memory += count;
    regression->values = memory += count;
    regression->scratch = memory += count;
    place_rows(regression, read, sizes);
    const double *roots = memcpy(memory += count, rows->given, count * sizeof *memory);
    for (size_t i = 0; i < read.count; i++)
        columns[read.at[i]] = fill_column(regression, read.at[i], memory += count, hints);
    rows->sample =
        (Sample){columns, 0, count, fill_column(regression, table->features, memory + count, hints),
                 roots,   1};
    return LINEAL_OK;
}

Phrase regression_place(const Regression *regression, size_t row) {
    const uint32_t *lines = regression->table->lines;
    const size_t source = regression->rows.sources[row];
    return PHRASE("%s %zu", lines ? "line" : "row", lines ? lines[source] : source + 1);
}

/* Columns whose numbers may only number the rows. */
#include "data/builder.h"

#include "base/common.h"
#include "base/number.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Up to FEW_ROWS, any column may count the rows by chance. Past MANY_ROWS, whole numbers that were
 * measured would repeat. */
enum { FEW_ROWS = 4, MANY_ROWS = 32 };

typedef enum {
    NUMBERING_NONE,
    NUMBERING_COUNTER,   /* it counts the rows, as a time step does too */
    NUMBERING_IDENTIFIER /* its name says that the numbers mean no more than that */
} Numbering;

/* As Id, user_id, "ID number", PassengerId and userID have it, but not acid or GRID. */
static bool has_id(const char *name) {
    for (const char *at = name; (at = strcasestr(at, "id")); at++) {
        const bool starts = at == name || !isalpha((unsigned char)at[-1]) ||
                            (*at == 'I' && islower((unsigned char)at[-1]));
        if (starts && !isalpha((unsigned char)at[2]) && !(at[2] & 0x80))
            return true;
    }
    return false;
}

/* As No., "Serial No", row_number and index do. An atomic number or a week's is a fair feature. */
static bool names_row_numbers(const char *name) {
    static const char *const things[] = {"",     "row",     "rownames", "rowid",  "index",
                                         "idx",  "unnamed", "serial",   "s",      "sl",
                                         "sr",   "lfd",     "sample",   "obs",    "observation",
                                         "case", "record",  "subject",  "patient"};
    static const char *const numbers[] = {"", "no", "nr", "num", "number", "nummer", "№"};
    char letters[32] = "";
    for (size_t used = 0, i = 0; name[i] && used + 1 < sizeof letters; i++)
        if (isalpha((unsigned char)name[i]) || name[i] & 0x80)
            letters[used++] = (char)tolower((unsigned char)name[i]);
    if (strlen(letters) < 2)
        return !strcmp(name, "#");
    for (size_t thing = 0; thing < COUNT_OF(things); thing++) {
        const size_t length = strlen(things[thing]);
        for (size_t number = 0; number < COUNT_OF(numbers); number++)
            if (!strncmp(letters, things[thing], length) &&
                !strcmp(letters + length, numbers[number]))
                return true;
    }
    return false;
}

/* False without memory. */
static bool find_repeat(const lineal_table *table, size_t input, bool *repeats) {
    double *sorted = calloc(table->rows, sizeof *sorted);
    if (!sorted)
        return false;
    for (size_t row = 0; row < table->rows; row++)
        sorted[row] = table_exact(table, input, row);
    qsort(sorted, table->rows, sizeof *sorted, number_compare);
    *repeats = false;
    for (size_t row = 1; row < table->rows; row++)
        *repeats |= sorted[row] == sorted[row - 1];
    free(sorted);
    return true;
}

/* How many whole numbers its range holds; 0 if any value is missing or not whole. */
static double whole_span(const lineal_table *table, size_t input) {
    double least = INFINITY, most = -INFINITY;
    for (size_t row = 0; row < table->rows; row++) {
        const double value = table_exact(table, input, row);
        if (value != floor(value))
            return 0;
        least = MIN(least, value);
        most = MAX(most, value);
    }
    return most - least + 1;
}

static bool find_numbering(const lineal_table *table, size_t input, Numbering *numbering) {
    *numbering = NUMBERING_NONE;
    if (table->rows <= FEW_ROWS)
        return true;
    const char *name = table->info[input].source;
    const double span = whole_span(table, input),
                 rows = (double)(table->rows + table->gaps.rows_without_target);
    /* Rows may have been deleted since they were numbered. */
    const bool dense = span <= 2 * rows;
    const bool identifies =
        has_id(name) ? dense || table->rows > MANY_ROWS : dense && names_row_numbers(name);
    bool repeats = span < (double)table->rows || (!identifies && span > rows);
    if (!repeats && !find_repeat(table, input, &repeats))
        return false;
    if (!repeats)
        *numbering = identifies ? NUMBERING_IDENTIFIER : NUMBERING_COUNTER;
    return true;
}

/* How to name a column on a command line: by its number, unless its name can be typed as it is. */
static Excerpt flag_value(const lineal_table *table, size_t input) {
    const char *name = table->info[input].source;
    Excerpt value = excerpt_of(name);
    bool plain = isalpha((unsigned char)*name);
    for (const char *at = name; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || *at == '_');
    if (!plain || strcmp(value.text, name) != 0)
        snprintf(value.text, sizeof value.text, "%zu", table->info[input].position + 1);
    return value;
}

/* An identifier's numbers predict a sorted table's target, and nothing about new rows. It is left
 * out of a file, unless it is all there is. Typed columns are the ones that their caller chose. */
bool numbering_judge(const Builder *builder, size_t input, bool alone, bool *left_out,
                     FILE *notes) {
    const lineal_table *raw = builder->table;
    const Role *role = &builder->roles->list[input];
    if (role->holds != HOLDS_NUMBERS || role->kept)
        return true;
    Numbering numbering;
    if (!find_numbering(raw, input, &numbering))
        return false;
    const Excerpt name = excerpt_of(raw->names[input]);
    if (numbering == NUMBERING_IDENTIFIER && builder->from_file && !alone) {
        *left_out = true;
        fprintf(notes,
                "Left out '%s': it seems only to number the rows. To use it, pass --keep %s.\n",
                name.text, flag_value(raw, input).text);
    } else if (numbering == NUMBERING_IDENTIFIER) {
        fprintf(
            notes,
            "Warning: '%s' seems only to number the rows, and is used as a feature; leave it out "
            "unless its order means something.\n",
            name.text);
    } else if (numbering && builder->from_file && !alone) {
        fprintf(notes,
                "'%s' counts the rows, and is used as a feature. If it only numbers them, pass "
                "--ignore %s.\n",
                name.text, flag_value(raw, input).text);
    }
    return true;
}

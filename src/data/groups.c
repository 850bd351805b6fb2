/* The column that puts each row in a group. Its feature holds the group's number. */
#include "data/builder.h"

#include "base/common.h"
#include "base/error.h"
#include "data/cell.h"
#include <string.h>

enum { MOST_LISTED = 8 };

bool table_add_groups(lineal_table *table, size_t feature, const char *const *labels,
                      size_t count) {
    assert(!table->groups && count);
    table->group_feature = feature;
    table->groups = (char **)calloc(count, sizeof *table->groups);
    for (; table->groups && table->group_count < count; table->group_count++)
        if (!(table->groups[table->group_count] = strdup(labels[table->group_count])))
            return false;
    return table->groups;
}

lineal_status lineal_table_set_groups(lineal_table *table, size_t feature,
                                      const char *const *labels, size_t count,
                                      lineal_error *error) {
    REQUIRE(table, error);
    REQUIRE(labels, error);
    if (table->groups || !count || count > MOST_TEXTS || feature >= table->inputs ||
        table->info[feature].category || table->info[feature].time.kind)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "a table takes 1 to %d groups once, from a feature of plain numbers",
                    MOST_TEXTS);
    for (size_t group = 0; group < count; group++) {
        REQUIRE(labels[group], error);
        TRY(check_utf8(labels[group], error));
    }
    for (size_t row = 0; row < table->rows; row++) {
        const double group = table_exact(table, feature, row);
        if (!(group >= 0 && group < (double)count && group == floor(group)))
            return FAIL(error, LINEAL_BAD_DATA, "row %zu has no group's number below %zu", row + 1,
                        count);
    }
    return table_add_groups(table, feature, labels, count) ? LINEAL_OK : OUT_OF_MEMORY(error);
}

lineal_status groups_code(Builder *builder, size_t input, const char *cell, size_t *code,
                          lineal_error *error) {
    if (builder_lacks(builder, input, cell))
        return FAIL(error, LINEAL_BAD_DATA, "the row has no group");
    TRY(categories_code(builder, input, cell, code, error));
    const lineal_table *like = builder->like;
    if (!like && builder->seen[input].too_many)
        return FAIL(error, LINEAL_BAD_DATA, "--by: the limit is %d groups", MOST_TEXTS);
    if (!like || *code < like->group_count)
        return LINEAL_OK;
    Phrase known = {""};
    for (size_t group = 0; group < MIN(like->group_count, MOST_LISTED); group++)
        phrase_add(&known, "%s%s", group ? ", " : "", excerpt_of(like->groups[group]).text);
    if (like->group_count > MOST_LISTED)
        phrase_add(&known, " and %zu more", like->group_count - MOST_LISTED);
    return FAIL(
        error, LINEAL_BAD_DATA,
        "the model has not seen the group '%s', and has no constants for it; its groups are "
        "%s",
        excerpt_of(cell).text, known.text);
}

/* So that sample 9 comes before sample 10. */
static int by_version(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

bool groups_finish(lineal_table *table, json_t *codes, size_t position) {
    const size_t count = json_object_size(codes);
    const char **labels = (const char **)calloc(count, sizeof *labels), *text;
    float *numbers = calloc(count, sizeof *numbers);
    size_t feature = 0;
    while (table->info[feature].position != position)
        feature++;
    bool made = labels && numbers;
    json_t *code;
    if (made) {
        json_object_foreach(codes, text, code) {
            labels[json_integer_value(code)] = text;
        }
        qsort((void *)labels, count, sizeof *labels, by_version);
        for (size_t group = 0; group < count; group++)
            numbers[json_integer_value(json_object_get(codes, labels[group]))] = (float)group;
        for (size_t row = 0; row < table->rows; row++)
            table->columns[feature][row] = numbers[(size_t)table->columns[feature][row]];
        made = table_add_groups(table, feature, labels, count);
    }
    free((void *)labels);
    free(numbers);
    return made;
}

/* Finding the columns of one table in another file. */
#include "base/error.h"
#include "data/roles.h"

#include "base/common.h"
#include "base/text.h"
#include "data/cell.h"
#include "data/unicode.h"
#include <jansson.h>
#include <string.h>

/* Each maps a name to the list of the columns or roles that bear it. */
typedef struct {
    json_t *exact, *similar;
} Names;

static const ColumnInfo *info_at(const lineal_table *like, size_t role) {
    return &like->info[role < like->inputs ? role : like->features];
}

static bool list_under(json_t *lists, const char *key, size_t number) {
    if (!key ||
        (!json_object_get(lists, key) && json_object_set_new_nocheck(lists, key, json_array())))
        return false;
    return !json_array_append_new(json_object_get(lists, key), json_integer((json_int_t)number));
}

static bool names_add(const Names *names, const char *name, size_t number) {
    char *key = name_key(name);
    bool added = list_under(names->exact, name, number) && list_under(names->similar, key, number);
    free(key);
    return added;
}

static size_t listed_at(const json_t *list, size_t index) {
    return index < json_array_size(list) ? (size_t)json_integer_value(json_array_get(list, index))
                                         : NO_COLUMN;
}

/* Columns that share a name keep their order. Case matters only if it tells two columns apart. */
static bool find_by_name(const Record *header, const Names *found, const lineal_table *like,
                         const Names *wanted, size_t role, size_t namesakes, size_t *column) {
    const ColumnInfo *info = info_at(like, role);
    *column = header->count == like->width && info->position < header->count &&
                      !strcmp(header->cells[info->position], info->source)
                  ? info->position
                  : listed_at(json_object_get(found->exact, info->source), namesakes);
    if (*column != NO_COLUMN)
        return true;
    char *key = name_key(info->source);
    const json_t *similar = key ? json_object_get(found->similar, key) : NULL;
    if (json_array_size(similar) == 1 &&
        json_array_size(json_object_get(wanted->similar, key)) == 1)
        *column = listed_at(similar, 0);
    const bool made = key;
    free(key);
    return made;
}

/* Lists the roles in the order of their columns. */
static bool name_roles(const Names *wanted, const lineal_table *like) {
    const ColumnInfo *target = info_at(like, like->inputs);
    bool made = true, target_listed = false;
    for (size_t role = 0; made && role <= like->inputs; role++) {
        if (!target_listed &&
            (role == like->inputs || like->info[role].position > target->position))
            made = target_listed = names_add(wanted, target->source, like->inputs);
        made = made && (role == like->inputs || names_add(wanted, like->info[role].source, role));
    }
    return made;
}

/* Gives each role the column of its name, or NO_COLUMN. False without memory. */
static bool find_by_names(Role *roles, const Record *header, const lineal_table *like) {
    const Names found = {json_object(), json_object()}, wanted = {json_object(), json_object()};
    bool made = name_roles(&wanted, like);
    for (size_t column = 0; made && column < header->written; column++) {
        const char *cell = record_cell(header, column);
        made = names_add(&found, *cell ? cell : name_by_position(column).text, column);
    }
    const char *name;
    json_t *namesakes;
    json_object_foreach(wanted.exact, name, namesakes) {
        for (size_t i = 0; made && i < json_array_size(namesakes); i++) {
            const size_t role = listed_at(namesakes, i);
            made = find_by_name(header, &found, like, &wanted, role, i, &roles[role].column);
        }
    }
    json_decref(found.exact);
    json_decref(found.similar);
    json_decref(wanted.exact);
    json_decref(wanted.similar);
    return made;
}

/* The file has all columns of the other, or all but the target, or the inputs alone. */
static size_t find_by_position(size_t width, const lineal_table *like, size_t role) {
    size_t position = info_at(like, role)->position, target = like->info[like->features].position;
    if (width == like->width)
        return position;
    if (role == like->inputs)
        return NO_COLUMN;
    return width == like->inputs ? role : position - (position > target);
}

static bool fits_by_position(size_t width, const lineal_table *like, bool needs_target) {
    const bool has_target = like->info[like->features].position != NO_COLUMN;
    return width == like->width ||
           (!needs_target && (width == like->width - has_target || width == like->inputs));
}

lineal_status roles_match(Roles *roles, const Record *header, size_t width,
                          const lineal_table *like, bool needs_target, lineal_error *error) {
    *roles = (Roles){like->inputs, calloc(like->inputs + 1, sizeof *roles->list)};
    const bool by_name = header && like->named;
    const bool has_target = like->info[like->features].position != NO_COLUMN;
    if (!roles->list || (by_name && !find_by_names(roles->list, header, like)))
        return OUT_OF_MEMORY(error);
    if (!by_name && !fits_by_position(width, like, needs_target))
        return FAIL(error, LINEAL_BAD_DATA,
                    "it has %zu column%s and the training table had %zu; with no header in %s, "
                    "columns are matched by position",
                    width, plural(width), like->width, like->named ? "this one" : "that one");
    for (size_t role = 0; role <= like->inputs; role++) {
        const ColumnInfo *info = info_at(like, role);
        bool is_target = role == like->inputs;
        size_t column = info->optional ? NO_COLUMN
                        : by_name      ? roles->list[role].column
                                       : find_by_position(width, like, role);
        if (column == NO_COLUMN && !info->optional && (!is_target || (needs_target && has_target)))
            return FAIL(error, LINEAL_BAD_DATA, "it lacks the training table's column '%s'",
                        info->source);
        const bool groups = like->groups && role == like->group_feature,
                   text = is_target ? like->classes > 0 : info->category || groups;
        roles->list[role] = (Role){column,
                                   text              ? HOLDS_TEXT
                                   : info->time.kind ? HOLDS_TIMES
                                                     : HOLDS_NUMBERS,
                                   .groups = groups};
    }
    return LINEAL_OK;
}

/* It has each needed name, and more than a row of values could have by chance. */
static bool is_header(const Record *record, const Role *roles, const lineal_table *like) {
    size_t found = 0;
    for (size_t role = 0; role <= like->inputs; role++) {
        if (roles[role].column == NO_COLUMN && role < like->inputs && !like->info[role].optional)
            return false;
        found += roles[role].column < record->count && *record->cells[roles[role].column];
    }
    return 2 * found > MIN(like->inputs, record->count);
}

static bool holds_a_category(const Record *record, size_t width, const lineal_table *like) {
    for (size_t input = 0; fits_by_position(width, like, false) && input < like->inputs; input++) {
        const size_t column = find_by_position(width, like, input);
        if (column < record->count && table_has_category(like, input, record->cells[column]))
            return true;
    }
    return false;
}

static bool has_number(const Record *record) {
    for (size_t column = 0; column < record->count; column++)
        if (cell_kind(record->cells[column]) == CELL_NUMBER)
            return true;
    return false;
}

bool match_expectations(Expectations *expected, const Sample *sample, const lineal_table *like) {
    free(expected->free_form);
    expected->free_form = calloc(sample->width, sizeof(bool));
    expected->header = NULL;
    Role *roles = calloc(like->inputs + 1, sizeof *roles);
    bool made = roles && expected->free_form, below_numbers = false;
    for (size_t i = 0; made && like->named && i < MIN(sample->count, LONGEST_PREAMBLE); i++) {
        const Record *record = &sample->records[i];
        if (!record_fits(sample, record) || (below_numbers && has_number(record)))
            continue;
        below_numbers = below_numbers || has_number(record);
        if (!(made = find_by_names(roles, record, like)) || !is_header(record, roles, like))
            continue;
        expected->header = record;
        for (size_t input = 0; input < like->inputs; input++)
            if (like->info[input].category && roles[input].column < sample->width)
                expected->free_form[roles[input].column] = true;
        break;
    }
    expected->starts_with_row = !expected->header && sample->count &&
                                holds_a_category(sample->records, sample->width, like);
    free(roles);
    return made;
}

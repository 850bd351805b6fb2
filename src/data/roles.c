/* Which columns of a file are features, and which is the target. */
#include "data/roles.h"

#include "base/error.h"
#include "base/number.h"
#include "data/cell.h"
#include "data/unicode.h"
#include <string.h>

char *name_key(const char *name) {
    return text_folded(name_without_hash(name));
}

/* Case matters only if some name matches exactly. Returns SIZE_MAX without memory. */
static size_t count_named(const Layout *layout, const char *name, size_t *column) {
    const Record *header = layout->header;
    size_t matches = 0;
    for (size_t i = 0; header && i < header->count; i++)
        if (!strcmp(header->cells[i], name)) {
            *column = i;
            matches++;
        }
    if (matches || !header)
        return matches;
    char *wanted = name_key(name);
    bool made = wanted;
    for (size_t i = 0; made && i < header->count; i++) {
        char *key = name_key(header->cells[i]);
        made = key;
        if (made && !strcmp(key, wanted)) {
            *column = i;
            matches++;
        }
        free(key);
    }
    free(wanted);
    return made ? matches : SIZE_MAX;
}

/* A name beats a number. */
static lineal_status find_column(const Layout *layout, const char *flag, const char *name,
                                 size_t *column, lineal_error *error) {
    size_t matches = count_named(layout, name, column), width = layout->sample.width;
    if (matches == SIZE_MAX)
        return OUT_OF_MEMORY(error);
    if (matches > 1)
        return FAIL(error, LINEAL_BAD_SETTING, "%s: %zu columns are called '%s'; give a number",
                    flag, matches, name);
    int64_t number;
    if (matches)
        return LINEAL_OK;
    if (number_parse_count(name, &number) && number >= 1 && (size_t)number <= width) {
        *column = (size_t)number - 1;
        return LINEAL_OK;
    }
    Phrase names = {""};
    for (size_t i = 0; layout->header && i < layout->header->count; i++)
        phrase_add(&names, "%s%s", i ? ", " : ": ", layout->header->cells[i]);
    return FAIL(error, LINEAL_BAD_SETTING,
                "%s: there is no column '%s'; the columns are 1 to %zu%.399s", flag, name, width,
                names.text);
}

static lineal_status mark_columns(const Layout *layout, const char *flag, const char *list,
                                  bool *marked, lineal_error *error) {
    size_t column = 0;
    if (*list && count_named(layout, list, &column) == 1) { /* one name with a comma in it */
        marked[column] = true;
        return LINEAL_OK;
    }
    char copy[SETTING_TEXT_SIZE], *rest = copy, *name;
    snprintf(copy, sizeof copy, "%s", list);
    while ((name = strsep(&rest, ","))) {
        name += strspn(name, " ");
        if (!*name)
            continue;
        TRY(find_column(layout, flag, name, &column, error));
        marked[column] = true;
    }
    return LINEAL_OK;
}

static Role role_of(const Layout *layout, size_t column, bool categorical) {
    Role role = {column, categorical               ? HOLDS_TEXT
                         : layout->dated[column]   ? HOLDS_TIMES
                         : layout->numeric[column] ? HOLDS_NUMBERS
                                                   : HOLDS_UNKNOWN};
    const Sample *sample = &layout->sample;
    for (const Record *record = sample->records;
         !role.holds && record < sample->records + sample->count; record++)
        if (record->line >= layout->first_line && column < record->count &&
            !layout_is_comment(layout, record) && layout_kind(layout, record, column) == CELL_TEXT)
            role.holds = HOLDS_TEXT;
    return role;
}

lineal_status roles_find_weights(Roles *roles, const Layout *layout,
                                 const lineal_settings *settings, lineal_error *error) {
    if (*settings->weights && *settings->sigma)
        return FAIL(error, LINEAL_BAD_SETTING, "give either --weights or --sigma, not both");
    const char *flag = *settings->sigma ? "--sigma" : "--weights",
               *name = *settings->sigma ? settings->sigma : settings->weights;
    if (!*name)
        return LINEAL_OK;
    TRY(find_column(layout, flag, name, &roles->weights, error));
    roles->weighing = flag;
    return LINEAL_OK;
}

static lineal_status assign(Roles *roles, const Layout *layout, const lineal_settings *settings,
                            bool *marks, lineal_error *error) {
    size_t width = layout->sample.width, target = width - 1;
    bool *ignored = marks, *categorical = marks + width, *kept = marks + 2 * width;
    const bool keeps_all =
        !strcmp(settings->keep, "all") && !count_named(layout, "all", &(size_t){0});
    TRY(mark_columns(layout, "--ignore", settings->ignore, ignored, error));
    TRY(mark_columns(layout, "--categorical", settings->categorical, categorical, error));
    TRY(mark_columns(layout, "--keep", keeps_all ? "" : settings->keep, kept, error));
    TRY(roles_find_weights(roles, layout, settings, error));
    if (roles->weighing)
        ignored[roles->weights] = true;
    size_t by = NO_COLUMN;
    if (*settings->by)
        TRY(find_column(layout, "--by", settings->by, &by, error));
    while (target > 0 && (ignored[target] || target == by))
        target--;
    if (!strcmp(settings->target, "none") && !count_named(layout, "none", &target))
        target = NO_COLUMN;
    else if (*settings->target)
        TRY(find_column(layout, "--target", settings->target, &target, error));
    if (target != NO_COLUMN && *settings->target && ignored[target])
        return FAIL(error, LINEAL_BAD_SETTING, "%s names the target, '%s'",
                    roles->weighing && roles->weights == target ? roles->weighing : "--ignore",
                    settings->target);
    if (by != NO_COLUMN && (ignored[by] || by == target))
        return FAIL(error, LINEAL_BAD_SETTING, "--by: '%s' is %s", settings->by,
                    by == target ? "the target" : "ignored, or holds the weights");
    if (by != NO_COLUMN)
        categorical[by] = kept[by] = true;
    /* pandas and R write their row numbers under an empty name. */
    roles->skipped_index =
        layout->header && !*layout->header->cells[0] && !ignored[0] && !kept[0] && target;
    for (size_t column = roles->skipped_index; column < width; column++)
        if (!ignored[column] && column != target) {
            roles->list[roles->inputs] = role_of(layout, column, categorical[column]);
            roles->list[roles->inputs].groups = column == by;
            roles->list[roles->inputs++].kept = keeps_all || kept[column] || categorical[column];
        }
    if (target != NO_COLUMN && layout->dated[target] && settings->task == TASK_CLASSIFY)
        categorical[target] = true;
    roles->list[roles->inputs] = target == NO_COLUMN ? (Role){NO_COLUMN, HOLDS_NUMBERS}
                                                     : role_of(layout, target, categorical[target]);
    if (!roles->inputs)
        return FAIL(error, LINEAL_BAD_DATA, "no feature is left beside the target (%zu column%s)",
                    width, width == 1 ? "" : "s");
    return LINEAL_OK;
}

lineal_status roles_assign(Roles *roles, const Layout *layout, const lineal_settings *settings,
                           lineal_error *error) {
    size_t width = layout->sample.width;
    *roles = (Roles){.list = calloc(width + 1, sizeof *roles->list)};
    bool *marks = calloc(3 * width, sizeof *marks);
    lineal_status status =
        roles->list && marks ? assign(roles, layout, settings, marks, error) : OUT_OF_MEMORY(error);
    free(marks);
    return status;
}

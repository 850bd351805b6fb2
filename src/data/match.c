/* Finding the columns of one table in another file. */
#include "base/error.h"
#include "data/roles.h"

#include <string.h>
#include <strings.h>

static const ColumnInfo *info_at(const lineal_table *like, size_t role) {
    return &like->info[role < like->inputs ? role : like->features];
}

/* Columns that share a name keep their order. Case matters only if it tells two columns apart. */
static size_t find_by_name(const Layout *layout, const lineal_table *like, size_t role) {
    const ColumnInfo *wanted = info_at(like, role);
    const Record *header = layout->header;
    if (header->count == like->width && wanted->position < header->count &&
        !strcmp(header->cells[wanted->position], wanted->source))
        return wanted->position;
    size_t namesakes = 0, similar = NO_COLUMN, similar_count = 0;
    for (size_t other = 0; other <= like->inputs; other++) {
        const ColumnInfo *info = info_at(like, other);
        namesakes += info->position < wanted->position && !strcmp(info->source, wanted->source);
        similar_count += other != role && !strcasecmp(info->source, wanted->source);
    }
    for (size_t column = 0; column < header->count; column++) {
        char nameless[32];
        snprintf(nameless, sizeof nameless, "column %zu", column + 1);
        const char *name = *header->cells[column] ? header->cells[column] : nameless;
        if (!strcmp(name, wanted->source) && !namesakes--)
            return column;
        if (!strcasecmp(name, wanted->source) && !similar_count++)
            similar = column;
    }
    return similar_count == 1 ? similar : NO_COLUMN;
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

lineal_status roles_match(Roles *roles, const Layout *layout, const lineal_table *like,
                          bool needs_target, lineal_error *error) {
    *roles = (Roles){like->inputs, calloc(like->inputs + 1, sizeof *roles->list)};
    if (!roles->list)
        return OUT_OF_MEMORY(error);
    const size_t width = layout->sample.width;
    const bool by_name = layout->header && like->named;
    const bool has_target = like->info[like->features].position != NO_COLUMN;
    if (!by_name && width != like->width &&
        (needs_target || (width != like->width - has_target && width != like->inputs)))
        return FAIL(error, LINEAL_BAD_DATA,
                    "it has %zu column%s and the training table had %zu; with no header in %s, "
                    "columns are matched by position",
                    width, width == 1 ? "" : "s", like->width,
                    like->named ? "this one" : "that one");
    for (size_t role = 0; role <= like->inputs; role++) {
        const ColumnInfo *info = info_at(like, role);
        bool is_target = role == like->inputs;
        size_t column = info->optional ? NO_COLUMN
                        : by_name      ? find_by_name(layout, like, role)
                                       : find_by_position(width, like, role);
        if (column == NO_COLUMN && !info->optional && (!is_target || (needs_target && has_target)))
            return FAIL(error, LINEAL_BAD_DATA, "it lacks the training table's column '%s'",
                        info->source);
        bool text = is_target ? like->classes > 0 : info->category != NULL;
        roles->list[role] = (Role){column, text ? HOLDS_TEXT : HOLDS_NUMBERS};
    }
    return LINEAL_OK;
}

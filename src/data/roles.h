/* Which columns of a file are features, and which is the target. */
#pragma once

#include "base/phrase.h"
#include "data/layout.h"
#include "data/table.h"

#define NO_COLUMN SIZE_MAX

typedef enum { HOLDS_UNKNOWN, HOLDS_NUMBERS, HOLDS_TEXT, HOLDS_TIMES } Holds;

typedef struct {
    size_t column; /* in the file, or NO_COLUMN */
    Holds holds;
    bool kept;   /* by --keep or --categorical */
    bool groups; /* it is the column of --by */
} Role;

typedef struct {
    size_t inputs;
    Role *list;           /* the inputs, and then the target */
    const char *weighing; /* NULL, or the flag that names a column of weights or error bars */
    size_t weights;       /* that column */
    bool skipped_index;   /* an unnamed first column was left out */
} Roles;

/* Finds the column of --weights or --sigma, if one is given. */
lineal_status roles_find_weights(Roles *roles, const Layout *layout,
                                 const lineal_settings *settings, lineal_error *error);

/* The caller frees roles->list, after a failure too. */
lineal_status roles_assign(Roles *roles, const Layout *layout, const lineal_settings *settings,
                           lineal_error *error);

/* The same for `width` columns that must have those of `like`: by name where both have names, and
 * otherwise by position. `header` may be NULL. */
lineal_status roles_match(Roles *roles, const Record *header, size_t width,
                          const lineal_table *like, bool needs_target, lineal_error *error);

/* Looks for the names and categories of `like` in a file's first records. False without memory. */
bool match_expectations(Expectations *expected, const Sample *sample, const lineal_table *like);

/* For a column that has no name. */
static inline Phrase name_by_position(size_t column) {
    return PHRASE("column %zu", column + 1);
}

/* The same for names that differ only in case, encoding or a header's leading '#'. The caller
 * frees it; NULL without memory. */
char *name_key(const char *name);

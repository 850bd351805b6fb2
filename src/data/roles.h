/* Which columns of a file are features, and which is the target. */
#pragma once

#include "data/layout.h"

typedef struct {
    size_t features;
    size_t *sources;    /* the file's column for each feature, and then for the target */
    bool has_target;    /* false under --target none */
    bool skipped_index; /* an unnamed first column was left out */
} Roles;

/* The caller frees roles->sources, after a failure too. */
lineal_status roles_assign(Roles *roles, const Layout *layout, const lineal_settings *settings,
                           lineal_error *error);

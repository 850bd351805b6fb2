/* Writing a file so that a crash or a full disk leaves either the old one or the new one. A stream
 * is added to. All failures are LINEAL_SYSTEM. */
#pragma once

#include "base/destination.h"
#include <stdio.h>

typedef struct {
    FILE *stream; /* NULL unless it is open */
    const char *name;
    Destination destination;
    char draft[PATH_MAX + 32]; /* what `stream` writes until the commit; "" after it */
} Replacement;

/* `path` must outlive the replacement. */
lineal_status replacement_open(Replacement *replacement, const char *path, lineal_error *error);

/* Puts what has been written in the old file's place. Later commits add what was written since. */
lineal_status replacement_commit(Replacement *replacement, lineal_error *error);

/* Without a commit, the old file stays as it was. */
void replacement_close(Replacement *replacement);

/* Finds out whether the file could be written, and leaves it as it was. */
lineal_status replacement_try(const char *path, lineal_error *error);

lineal_status file_replace(const char *path, const void *bytes, size_t size, lineal_error *error);

/* Where a path that is to be written leads, and whether it can be written. */
#pragma once

#include <limits.h>
#include <lineal/status.h>
#include <stdbool.h>
#include <sys/stat.h>

typedef struct {
    char path[PATH_MAX]; /* with links followed, so that a link stays a link */
    int name_at;         /* where the file's own name starts in that */
    bool exists;
    struct stat file, folder;

    /* A pipe, a device, or an open file such as /dev/stdout. It is added to, never replaced. */
    bool stream;
    int descriptor; /* this process's own that the path names, or -1 */
} Destination;

/* Fails with LINEAL_SYSTEM if there is no such folder, or the path is one. */
lineal_status destination_find(Destination *destination, const char *path, lineal_error *error);

/* Fails with LINEAL_SYSTEM if it is read-only or cannot be replaced. It changes nothing, and opens
 * no pipe, whose reader would take the closing for the end. Messages call it `name`. */
lineal_status destination_check(const Destination *destination, const char *name,
                                lineal_error *error);

bool same_regular_file(const struct stat *a, const struct stat *b);

/* Whether writing one would destroy what was written to the other. Neither need exist yet. */
bool destinations_collide(const Destination *a, const Destination *b);

/* Fails with LINEAL_SYSTEM, for the error number `cause`. */
lineal_status cannot_write(const char *name, int cause, lineal_error *error);

/* Where a path that is to be written leads, and whether it can be written. */
#include "base/destination.h"

#include "base/error.h"
#include "base/number.h"
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

typedef struct {
    char text[PATH_MAX + 1];
} Folder;

lineal_status cannot_write(const char *name, int cause, lineal_error *error) {
    return FAIL(error, LINEAL_SYSTEM, "%s: cannot write: %s", name, strerror(cause));
}

static Folder folder_of(const Destination *destination) {
    Folder folder;
    snprintf(folder.text, sizeof folder.text, "%.*s.", destination->name_at, destination->path);
    return folder;
}

/* /dev/stdout and /dev/fd/N lead to such a link, which stands for an open file and not a name. */
static bool find_descriptor(Destination *destination) {
    char folder[PATH_MAX];
    int64_t number;
    if (!number_parse_count(destination->path + destination->name_at, &number) ||
        !realpath(folder_of(destination).text, folder) || fnmatch("/proc/*/fd", folder, 0))
        return false;
    if (strtol(folder + strlen("/proc/"), NULL, 10) == getpid())
        destination->descriptor = (int)MIN(number, INT_MAX);
    return destination->stream = true;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. Returns 0 or an
 * error number. */
static int follow_links(Destination *destination, const char *path) {
    char *found = destination->path, target[PATH_MAX];
    for (int links = 0; links <= MAXSYMLINKS; links++) {
        const size_t kept = *path == '/' ? 0 : (size_t)destination->name_at;
        if ((size_t)snprintf(found + kept, PATH_MAX - kept, "%s", path) >= PATH_MAX - kept)
            return ENAMETOOLONG;
        const char *slash = strrchr(found, '/');
        destination->name_at = slash ? (int)(slash + 1 - found) : 0;
        const ssize_t length =
            find_descriptor(destination) ? -1 : readlink(found, target, sizeof target - 1);
        if (length < 0)
            return 0;
        target[length] = 0;
        path = target;
    }
    return ELOOP;
}

lineal_status destination_find(Destination *destination, const char *path, lineal_error *error) {
    *destination = (Destination){.descriptor = -1};
    int cause = *path ? follow_links(destination, path) : ENOENT;
    if (cause)
        return cannot_write(path, cause, error);
    destination->exists = !stat(destination->path, &destination->file);
    if ((!destination->exists && errno != ENOENT) ||
        stat(folder_of(destination).text, &destination->folder))
        return cannot_write(path, errno, error);
    if (destination->exists && S_ISDIR(destination->file.st_mode))
        return cannot_write(path, EISDIR, error);
    if (destination->exists && !S_ISREG(destination->file.st_mode))
        destination->stream = true;
    return LINEAL_OK;
}

static bool permitted(const char *path, int mode) {
    return !faccessat(AT_FDCWD, path, mode, AT_EACCESS);
}

/* Why a new file could not be renamed over the old one, or NULL. */
static const char *obstacle_to_renaming(const Destination *destination) {
    const uid_t user = geteuid();
    struct statx file;
    if (!permitted(folder_of(destination).text, W_OK | X_OK))
        return "its folder is not writable";
    if (destination->folder.st_mode & S_ISVTX && user && user != destination->file.st_uid &&
        user != destination->folder.st_uid)
        return "it belongs to another user";
    if (!statx(AT_FDCWD, destination->path, 0, 0, &file) &&
        file.stx_attributes & STATX_ATTR_MOUNT_ROOT)
        return "it is mounted by itself; mount its folder";
    return NULL;
}

lineal_status destination_check(const Destination *destination, const char *name,
                                lineal_error *error) {
    if (destination->descriptor >= 0) {
        const int flags = fcntl(destination->descriptor, F_GETFL);
        return flags < 0 || (flags & O_ACCMODE) == O_RDONLY ? cannot_write(name, EBADF, error)
                                                            : LINEAL_OK;
    }
    if (!destination->exists && !destination->stream)
        return permitted(folder_of(destination).text, W_OK | X_OK)
                   ? LINEAL_OK
                   : cannot_write(name, errno, error);
    if (!permitted(destination->path, W_OK))
        return cannot_write(name, errno, error);
    if (S_ISSOCK(destination->file.st_mode))
        return cannot_write(name, ENXIO, error);
    const char *obstacle = destination->stream ? NULL : obstacle_to_renaming(destination);
    return obstacle
               ? FAIL(error, LINEAL_SYSTEM,
                      "%s: cannot write: files are replaced in one step, and %s", name, obstacle)
               : LINEAL_OK;
}

static bool same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool same_regular_file(const struct stat *a, const struct stat *b) {
    return S_ISREG(a->st_mode) && same_inode(a, b);
}

bool destinations_collide(const Destination *a, const Destination *b) {
    if (a->stream && b->stream)
        return false;
    if (a->exists && b->exists)
        return same_regular_file(&a->file, &b->file);
    return same_inode(&a->folder, &b->folder) &&
           !strcmp(a->path + a->name_at, b->path + b->name_at);
}

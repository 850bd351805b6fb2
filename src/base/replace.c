/* Writing a file so that a crash or a full disk leaves either the old one or the new one. */
#include "base/replace.h"

#include "base/error.h"
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Closes the stream. Returns 0 or an error number. */
static int write_whole(FILE *stream, const void *bytes, size_t size, bool durable) {
    if (!stream)
        return errno;
    bool written = fwrite(bytes, 1, size, stream) == size && !fflush(stream) &&
                   (!durable || !fsync(fileno(stream)));
    int cause = written ? 0 : errno;
    return fclose(stream) && written ? errno : cause;
}

static int write_beside(const char *path, const struct stat *old, const void *bytes, size_t size) {
    char draft[PATH_MAX + 32];
    snprintf(draft, sizeof draft, "%s.%ld.tmp", path, (long)gettid());
    unlink(draft);
    FILE *stream = fopen(draft, "wxe");
    if (stream && old)
        fchmod(fileno(stream), old->st_mode & 0777);
    int cause = write_whole(stream, bytes, size, true);
    if (!cause && rename(draft, path))
        cause = errno;
    if (cause)
        unlink(draft);
    return cause;
}

lineal_status file_replace(const char *path, const void *bytes, size_t size, lineal_error *error) {
    struct stat old;
    char resolved[PATH_MAX]; /* so that a link stays a link */
    bool exists = !stat(path, &old);
    int cause = exists && !S_ISREG(old.st_mode)
                    ? write_whole(fopen(path, "we"), bytes, size, false)
                    : write_beside(exists && realpath(path, resolved) ? resolved : path,
                                   exists ? &old : NULL, bytes, size);
    return cause ? FAIL(error, LINEAL_SYSTEM, "%s: cannot write: %s", path, strerror(cause))
                 : LINEAL_OK;
}

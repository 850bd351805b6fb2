/* Writing a file so that a crash or a full disk leaves either the old one or the new one. */
#include "base/replace.h"

#include "base/error.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Bytes of the file's name that its draft's name repeats, so that the rest fits NAME_MAX. */
enum { DRAFT_NAME_BYTES = 200 };

/* A copy of a descriptor shares its position with all else that writes there. */
static int open_stream(const Destination *destination) {
    return destination->descriptor >= 0
               ? fcntl(destination->descriptor, F_DUPFD_CLOEXEC, 0)
               : open(destination->path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
}

/* It takes over the old file's permissions, and its owner where that is allowed. */
static int open_draft(Replacement *replacement) {
    const Destination *destination = &replacement->destination;
    const struct stat *old = &destination->file;
    snprintf(replacement->draft, sizeof replacement->draft, "%.*s.%ld.tmp",
             destination->name_at + DRAFT_NAME_BYTES, destination->path, (long)gettid());
    unlink(replacement->draft);
    const int file = open(replacement->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          destination->exists ? 0600 : 0666);
    if (file >= 0 && destination->exists) {
        (void)(fchown(file, old->st_uid, old->st_gid) && fchown(file, (uid_t)-1, old->st_gid));
        fchmod(file, old->st_mode & 0777);
    }
    return file;
}

lineal_status replacement_open(Replacement *replacement, const char *path, lineal_error *error) {
    *replacement = (Replacement){.name = path};
    const Destination *destination = &replacement->destination;
    TRY(destination_find(&replacement->destination, path, error));
    const int file = destination->stream ? open_stream(destination) : open_draft(replacement);
    replacement->stream = file < 0 ? NULL : fdopen(file, "w");
    if (replacement->stream)
        return LINEAL_OK;
    lineal_status status = cannot_write(path, errno, error);
    if (file >= 0)
        close(file);
    replacement_close(replacement);
    return status;
}

lineal_status replacement_commit(Replacement *replacement, lineal_error *error) {
    FILE *stream = replacement->stream;
    char *draft = replacement->draft;
    if (fflush(stream) || ferror(stream) ||
        (*draft && (fsync(fileno(stream)) || rename(draft, replacement->destination.path))))
        return cannot_write(replacement->name, errno, error);
    *draft = 0;
    return LINEAL_OK;
}

void replacement_close(Replacement *replacement) {
    if (replacement->stream)
        fclose(replacement->stream);
    if (*replacement->draft)
        unlink(replacement->draft);
    replacement->stream = NULL;
    *replacement->draft = 0;
}

/* Some file systems grant what they then refuse, so a draft is made too. */
lineal_status replacement_try(const char *path, lineal_error *error) {
    Replacement trial;
    TRY(destination_find(&trial.destination, path, error));
    TRY(destination_check(&trial.destination, path, error));
    if (trial.destination.stream)
        return LINEAL_OK;
    TRY(replacement_open(&trial, path, error));
    replacement_close(&trial);
    return LINEAL_OK;
}

lineal_status file_replace(const char *path, const void *bytes, size_t size, lineal_error *error) {
    Replacement replacement;
    TRY(replacement_open(&replacement, path, error));
    fwrite(bytes, 1, size, replacement.stream);
    const lineal_status status = replacement_commit(&replacement, error);
    replacement_close(&replacement);
    return status;
}

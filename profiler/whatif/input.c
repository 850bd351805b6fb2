/* Rewinding standard input, or copying it as the first run reads it. */
#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool write_all(int file, const char *bytes, ssize_t size) {
    for (ssize_t written; size > 0; bytes += written, size -= written)
        if ((written = write(file, bytes, (size_t)size)) < 0)
            return false;
    return true;
}

/* The first run gets all of its input even if the copy fails. */
static void *feed(void *context) {
    Input *input = context;
    static char bytes[1 << 16];
    for (ssize_t size; (size = read(STDIN_FILENO, bytes, sizeof bytes)) > 0;) {
        if (!input->failure && !write_all(fileno(input->spool), bytes, size))
            input->failure = errno;
        if (!write_all(input->feed, bytes, size))
            break;
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    close(input->feed);
    input->feed = -1;
    return NULL;
}

static bool start_feeding(Input *input) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return false;
    *input = (Input){.file = ends[0], .feed = ends[1], .spool = tmpfile()};
    if (input->spool && (errno = pthread_create(&input->feeder, NULL, feed, input))) {
        fclose(input->spool);
        input->spool = NULL;
    }
    return input->spool && !fcntl(fileno(input->spool), F_SETFD, FD_CLOEXEC);
}

static void stop_feeding(Input *input) {
    if (!input->spool)
        return;
    pthread_cancel(input->feeder);
    pthread_join(input->feeder, NULL);
    dup3(fileno(input->spool), input->file, O_CLOEXEC);
    fclose(input->spool);
    input->spool = NULL;
}

/* What is typed at a terminal could not be given again, so the program gets nothing from one. */
bool stdin_open(Input *input) {
    const bool typed = isatty(STDIN_FILENO);
    *input = (Input){-1, typed ? 0 : lseek(STDIN_FILENO, 0, SEEK_CUR), -1};
    if (input->start < 0)
        return start_feeding(input);
    input->file =
        typed ? open("/dev/null", O_RDONLY | O_CLOEXEC) : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    return input->file >= 0;
}

bool stdin_rewind(Input *input) {
    stop_feeding(input);
    errno = input->failure;
    return !errno && lseek(input->file, input->start, SEEK_SET) >= 0;
}

void stdin_close(Input *input) {
    stop_feeding(input);
    close(input->file);
    close(input->feed);
}

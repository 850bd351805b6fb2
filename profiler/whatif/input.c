/* Rewinding standard input, or copying it as the first run reads it. */
#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A size of 0 is the end of the input. */
static struct {
    struct {
        int64_t waited;
        ssize_t size;
    } head;
    char bytes[1 << 16];
} piece;

static bool write_all(int file, const void *data, ssize_t size) {
    const char *bytes = data;
    for (ssize_t written; size > 0; bytes += written, size -= written)
        if ((written = write(file, bytes, (size_t)size)) < 0)
            return false;
    return true;
}

/* The first run gets all of its input even if the copy fails. */
static bool take_piece(Input *input) {
    const int64_t start = monotonic_now();
    piece.head.size = clamp(read(STDIN_FILENO, piece.bytes, sizeof piece.bytes), 0, INT32_MAX);
    input->waited += monotonic_now() - start;
    piece.head.waited = input->waited;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    if (!write_all(fileno(input->spool), &piece, (ssize_t)sizeof piece.head + piece.head.size))
        input->failure = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    return piece.head.size > 0;
}

/* Where the first run saw no end, later ones see none either. */
static bool repeat_piece(const Input *input, int64_t start) {
    while (read(fileno(input->spool), &piece.head, sizeof piece.head) != sizeof piece.head)
        pause();
    const struct timespec due =
        timespec_of(start + (int64_t)((double)piece.head.waited * input->slowdown));
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    return read(fileno(input->spool), piece.bytes, (size_t)piece.head.size) > 0;
}

static void *feed(void *context) {
    Input *input = context;
    const int64_t start = monotonic_now();
    while ((input->spooled ? repeat_piece(input, start) : take_piece(input)) &&
           write_all(input->feed, piece.bytes, piece.head.size)) {
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    close(input->feed);
    input->feed = -1;
    return NULL;
}

/* What is typed at a terminal could not be given again, so the program gets nothing from one. */
bool stdin_open(Input *input) {
    const bool typed = isatty(STDIN_FILENO);
    *input = (Input){-1, typed ? 0 : lseek(STDIN_FILENO, 0, SEEK_CUR), -1};
    if (input->start < 0)
        return (input->spool = tmpfile()) && !fcntl(fileno(input->spool), F_SETFD, FD_CLOEXEC);
    input->file =
        typed ? open("/dev/null", O_RDONLY | O_CLOEXEC) : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    return input->file >= 0;
}

bool stdin_prepare(Input *input, double slowdown) {
    if (!input->spool)
        return lseek(input->file, input->start, SEEK_SET) >= 0;
    int ends[2];
    if ((errno = input->failure) || lseek(fileno(input->spool), 0, SEEK_SET) ||
        pipe2(ends, O_CLOEXEC))
        return false;
    input->file = ends[0];
    input->feed = ends[1];
    input->slowdown = slowdown;
    errno = pthread_create(&input->feeder, NULL, feed, input);
    return input->feeding = !errno;
}

void stdin_release(Input *input) {
    if (!input->feeding)
        return;
    pthread_cancel(input->feeder);
    pthread_join(input->feeder, NULL);
    close(input->file);
    close(input->feed);
    input->file = input->feed = -1;
    input->feeding = false;
    input->spooled = true;
}

void stdin_close(Input *input) {
    stdin_release(input);
    close(input->file);
    close(input->feed);
    if (input->spool)
        fclose(input->spool);
}

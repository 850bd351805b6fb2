/* Keeping what a run writes. */
#include "output.h"

#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool renew(FILE **file) {
    if (*file)
        fclose(*file);
    *file = tmpfile();
    return *file && !fcntl(fileno(*file), F_SETFD, FD_CLOEXEC);
}

bool output_prepare(Output *output) {
    return renew(&output->output) && renew(&output->errors);
}

static bool is_text(const char *bytes, size_t size) {
    json_t *text = memchr(bytes, 0, size) ? NULL : json_stringn(bytes, size);
    json_decref(text);
    return text;
}

bool output_deliver(const Output *output, FILE *kept, long *withheld_bytes) {
    const off_t size = lseek(fileno(output->output), 0, SEEK_END);
    char *bytes = size > 0
                      ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fileno(output->output), 0)
                      : NULL;
    if (!bytes || bytes == MAP_FAILED)
        return !size;
    FILE *stream = kept ? kept : is_text(bytes, (size_t)size) ? stderr : NULL;
    const bool written = !stream || fwrite(bytes, (size_t)size, 1, stream) || !kept;
    *withheld_bytes = stream ? 0 : size;
    munmap(bytes, (size_t)size);
    return written;
}

void output_discard(Output *output) {
    if (output->output)
        fclose(output->output);
    if (output->errors)
        fclose(output->errors);
}

void output_first_error(const Output *output, char *line, int size) {
    const ssize_t length = pread(fileno(output->errors), line, (size_t)size - 1, 0);
    line[length > 0 ? length : 0] = 0;
    line[strcspn(line, "\n")] = 0;
}

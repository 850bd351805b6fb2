/* Opening the text files that users name. */
#include "base/input.h"

#include "base/common.h"
#include "base/error.h"
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

lineal_status input_open(const char *path, FILE **stream, lineal_error *error) {
    *stream = strcmp(path, "-") ? fopen(path, "rbe") : stdin;
    if (!*stream)
        return FAIL(error, LINEAL_SYSTEM, "%s: cannot open: %s", path, strerror(errno));
    return LINEAL_OK;
}

lineal_status input_close(FILE *stream, const char *path, lineal_status status,
                          lineal_error *error) {
    if (ferror(stream))
        status =
            FAIL(error, LINEAL_SYSTEM, "%s: cannot read: %s", input_name(path), strerror(errno));
    if (stream != stdin)
        fclose(stream);
    return status;
}

lineal_status input_read_bytes(const char *path, size_t most, char **bytes, size_t *size,
                               lineal_error *error) {
    *bytes = NULL;
    FILE *stream;
    TRY(input_open(path, &stream, error));
    FILE *copy = open_memstream(bytes, size);
    bool whole = copy;
    char block[BUFSIZ];
    size_t total = 0;
    for (size_t count; whole && total <= most && (count = fread(block, 1, sizeof block, stream));
         total += count)
        whole = fwrite(block, 1, count, copy) == count;
    whole = copy && !fclose(copy) && whole && *bytes;
    lineal_status status =
        !whole  ? OUT_OF_MEMORY(error)
        : *size ? LINEAL_OK
                : FAIL(error, LINEAL_BAD_DATA, "%s: the file is empty", input_name(path));
    if (total > most)
        status = FAIL(error, LINEAL_BAD_DATA, "%s: it is larger than the limit of %zu bytes",
                      input_name(path), most);
    status = input_close(stream, path, status, error);
    if (status) {
        free(*bytes);
        *bytes = NULL;
    }
    return status;
}

lineal_status input_read_text(const char *path, char **text, lineal_error *error) {
    size_t size;
    lineal_status status = input_read_bytes(path, GIB, text, &size, error);
    if (status || strlen(*text) == size)
        return status;
    free(*text);
    *text = NULL;
    return FAIL(error, LINEAL_BAD_DATA, "%s: it holds NUL bytes; save it as UTF-8 text",
                input_name(path));
}

Phrase input_line(const char *path, const char *start) {
    FILE *file = fopen(path, "re");
    Phrase line, found = {""};
    while (file && !*found.text && fgets(line.text, sizeof line.text, file))
        if (!strncmp(line.text, start, strlen(start)))
            found = PHRASE("%.*s", (int)strcspn(line.text + strlen(start), "\n"),
                           line.text + strlen(start));
    if (file)
        fclose(file);
    return found;
}

const char *input_name(const char *path) {
    return strcmp(path, "-") ? path : "standard input";
}

const char *skip_byte_order_mark(const char *text) {
    return strncmp(text, "\xef\xbb\xbf", 3) ? text : text + 3;
}

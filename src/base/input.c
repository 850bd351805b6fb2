/* Opening the text files that users name. */
#include "base/input.h"

#include "base/error.h"
#include <errno.h>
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

const char *input_name(const char *path) {
    return strcmp(path, "-") ? path : "standard input";
}

const char *skip_byte_order_mark(const char *text) {
    return strncmp(text, "\xef\xbb\xbf", 3) ? text : text + 3;
}

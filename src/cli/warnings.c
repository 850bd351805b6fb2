/* Warnings, which go to standard error at once and are kept for the command's JSON. */
#include "cli/warnings.h"

#include "report/terminal.h"
#include <stdarg.h>
#include <string.h>

static json_t *kept;

void warn(const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print_warning(text);
    make_utf8(text);
    kept = kept ? kept : json_array();
    json_array_append_new(kept, json_string(text));
}

void warn_of_lines(const char *text, const char *mark) {
    const size_t skipped = strlen(mark);
    while (*text) {
        const size_t length = strcspn(text, "\n");
        if (!strncmp(text, mark, skipped))
            warn("%.*s", (int)(length - skipped), text + skipped);
        text += length + (text[length] == '\n');
    }
}

json_t *json_of_warnings(void) {
    return kept ? json_copy(kept) : json_array();
}

void warnings_clear(void) {
    json_decref(kept);
    kept = NULL;
}

/* Warnings, which go to standard error at once and are kept for the command's JSON. */
#include "cli/warnings.h"

#include "report/terminal.h"
#include <stdarg.h>
#include <string.h>

enum { WARNING_SIZE = 2048 };

static json_t *kept;

static void keep(char *text) {
    make_utf8(text);
    json_t *string = json_string(text), *earlier;
    kept = kept ? kept : json_array();
    size_t index;
    json_array_foreach(kept, index, earlier) {
        if (json_equal(earlier, string))
            break;
    }
    if (index == json_array_size(kept))
        json_array_append(kept, string);
    json_decref(string);
}

static void print_and_keep(char *text) {
    print_warning(text);
    keep(text);
}

static void for_each_line(const char *text, void (*use)(char *line)) {
    while (*text) {
        char line[WARNING_SIZE];
        const size_t length = strcspn(text, "\n");
        snprintf(line, sizeof line, "%.*s", (int)length, text);
        use(line);
        text += length + (text[length] == '\n');
    }
}

void warn(const char *format, ...) {
    char text[WARNING_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print_and_keep(text);
}

void warn_of_each(const char *text) {
    for_each_line(text, print_and_keep);
}

void warnings_keep(const char *text) {
    for_each_line(text, keep);
}

json_t *json_of_warnings(void) {
    return kept ? json_copy(kept) : json_array();
}

void warnings_clear(void) {
    json_decref(kept);
    kept = NULL;
}

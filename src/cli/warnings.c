/* Warnings, which go to standard error at once and are kept for the command's JSON. */
#include "cli/warnings.h"

#include "base/text.h"
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_WARNING = 2048 };

static json_t *kept;

void print_complaint(const char *kind, const char *text) {
    fprintf(stderr, "lineal: %s", kind);
    print_line(stderr, text);
}

static void keep(char *text) {
    make_utf8(text);
    kept = kept ? kept : json_array();
    json_array_append_new(kept, json_string(text));
}

void warn(const char *format, ...) {
    char text[LONGEST_WARNING];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print_complaint("warning: ", text);
    keep(text);
}

static void take_lines(const char *text, const char *mark, bool aloud) {
    const size_t skipped = strlen(mark);
    while (*text) {
        const size_t length = strcspn(text, "\n");
        if (!strncmp(text, mark, skipped)) {
            char line[LONGEST_WARNING];
            snprintf(line, sizeof line, "%.*s", (int)(length - skipped), text + skipped);
            if (aloud)
                print_complaint("warning: ", line);
            keep(line);
        }
        text += length + (text[length] == '\n');
    }
}

void warn_of_lines(const char *text, const char *mark) {
    take_lines(text, mark, true);
}

void warn_of_notes(const Invocation *invocation, const char *notes) {
    take_lines(notes, "Warning: ", invocation->flags[FLAG_JSON] || !isatty(STDOUT_FILENO));
}

json_t *json_of_warnings(void) {
    return kept ? json_copy(kept) : json_array();
}

void warnings_clear(void) {
    json_decref(kept);
    kept = NULL;
}

void notify_of_run(const Invocation *invocation, lineal_run *run) {
    char text[LINEAL_NOTICES_SIZE];
    if (lineal_run_notices(run, invocation->typed, text, sizeof text) > 0)
        warn_of_lines(text, "");
}

void notify_of_evaluator(const Invocation *invocation, const lineal_evaluator *evaluator) {
    char text[LINEAL_NOTICES_SIZE];
    if (lineal_evaluator_notices(evaluator, invocation->typed, text, sizeof text) > 0)
        warn_of_lines(text, "");
}

void notify_of(const Invocation *invocation, Purpose purpose) {
    char text[LINEAL_NOTICES_SIZE];
    settings_notices(&(Circumstances){purpose, invocation->typed, invocation->typed}, text,
                     sizeof text);
    warn_of_lines(text, "");
}

/* The lines of source that a report shows beside a curve. They go into the result, so that a page
 * can be made of it on another machine. */
#include "whatif.h"

#include <string.h>
#include <sys/stat.h>

enum { LINES_BEFORE = 8, LINES_AFTER = 3, LONGEST_LINE = 160, TAB_WIDTH = 4 };

static json_t *json_of_line(const char *line) {
    char text[LONGEST_LINE + TAB_WIDTH] = "";
    size_t length = 0;
    for (; *line && *line != '\n' && *line != '\r' && length < LONGEST_LINE; line++)
        if (*line == '\t')
            length +=
                (size_t)sprintf(text + length, "%*s", (int)(TAB_WIDTH - length % TAB_WIDTH), "");
        else
            text[length++] = *line;
    make_printable(text);
    return json_string(text);
}

static json_t *json_of_lines(const char *path, int first, int last) {
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    json_t *lines = json_array();
    char *line = NULL;
    size_t size = 0;
    for (int number = 1; file && number <= last && getline(&line, &size, file) > 0; number++)
        if (number >= first)
            json_array_append_new(lines, json_of_line(line));
    free(line);
    if (file)
        fclose(file);
    return lines;
}

json_t *json_of_source(const Rows *rows, const Row *row) {
    const Label *label = row_label(rows, row);
    char *path = label->path ? strdup(label->path) : NULL;
    if (!path)
        return NULL;
    const bool inside = row->kind != LINE_ROW && row->busiest_line >= label->line;
    const int line = inside ? row->busiest_line : label->line,
              first = (int)clamp(line - (inside ? LINES_BEFORE : LINES_AFTER),
                                 row->kind == LINE_ROW ? 1 : label->line, INT32_MAX);
    json_t *lines = json_of_lines(path, first, line + LINES_AFTER);
    make_printable(path);
    json_t *source =
        json_pack("{ss si si so}", "file", path, "line", line, "first_line", first, "text", lines);
    free(path);
    return source;
}

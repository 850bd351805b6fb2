/* Where the header and the rows are in a file, and how its numbers are written. */
#pragma once

#include "data/sample.h"

typedef struct {
    Sample sample;
    bool *numeric;        /* by column: mostly numbers */
    bool has_numbers;     /* some column is */
    const Record *header; /* in the sample; NULL if there is none */
    size_t first_line;    /* of the rows */
    size_t lines_skipped; /* titles, comments and units above the rows */
    char decimal_mark;
} Layout;

/* `layout` starts from zero. Call layout_clear after a failure too. A failure's message starts with
 * a line number. */
lineal_status layout_detect(Layout *layout, const char *text, size_t size, bool complete,
                            const lineal_settings *settings, lineal_error *error);
void layout_clear(Layout *layout);

/* A line that starts with '#' is a comment, unless it is a row whose first cell is a name such as
 * #12 or a spreadsheet's error such as #N/A. */
bool layout_is_comment(const Layout *layout, const Record *record);

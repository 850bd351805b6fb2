/* Where the header and the rows are in a file, and how its numbers are written. */
#pragma once

#include "data/cell.h"
#include "data/marks.h"
#include "data/sample.h"

enum { LONGEST_PREAMBLE = 20 }; /* records, as far as looking for a name goes */

/* What another table, which the file should be like, tells about it. */
typedef struct {
    const Record *header; /* the record that has its names, or NULL */
    bool *free_form;      /* NULL, or by column: it holds text, whatever it looks like */
    bool starts_with_row; /* the first record has one of its categories */
} Expectations;

/* Start from zero, with the sample taken and any expectations set. */
typedef struct {
    Sample sample;
    Expectations expected;

    bool *dated;            /* by column: dates or times */
    bool *numeric;          /* by column: mostly numbers, dates or times */
    bool has_numbers;       /* some column is */
    const Record *header;   /* in the sample; NULL if there is none */
    size_t last_line_above; /* of the header, titles and units; 0 if there are none */
    size_t first_line;      /* of the first row that has a value */
    size_t lines_skipped;   /* titles, comments and units above the rows */
    char decimal_mark;
    Marks marks; /* without columns if the mark is not in question */
} Layout;

/* Call layout_clear after a failure too. A failure's message starts with a line number. */
lineal_status layout_detect(Layout *layout, const lineal_settings *settings, lineal_error *error);
void layout_clear(Layout *layout);

/* The sample may leave the decimal mark open. The rows below it then settle it if they can, and a
 * column whose numbers stay in doubt fails the check, with a line number before the message. */
void layout_follow_marks(Layout *layout, const Record *record);
lineal_status layout_check_marks(const Layout *layout, size_t column, lineal_error *error);

/* In a column of dates, a date counts as a number. */
CellKind layout_kind(const Layout *layout, const Record *record, size_t column);

/* A line that starts with '#' is a comment, unless it is a row whose first cell is a name such as
 * #12 or a spreadsheet's error such as #N/A. */
bool layout_is_comment(const Layout *layout, const Record *record);

/* Skips the '#' that makes a header a comment for other programs. "# of rooms" keeps its own. */
const char *name_without_hash(const char *name);

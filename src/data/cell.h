/* What one cell of a table holds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { CELL_MISSING, CELL_NUMBER, CELL_TEXT } CellKind;

/* Reads a cell where a number may stand. `mark` is the decimal mark, '.' or ',', or 0 to accept
 * either. A number may have its thousands grouped, and a currency or percent sign. */
CellKind cell_read(const char *cell, char mark, double *value);

/* Under either mark. */
static inline CellKind cell_kind(const char *cell) {
    return cell_read(cell, 0, &(double){0});
}

/* Whether a cell among texts is missing. Fewer are than among numbers: "none" can be a category. */
bool cell_is_blank(const char *cell);

/* Whether it has a word such as Total, Sum or Average. */
bool cell_names_totals(const char *cell);

/* Whether it is a spreadsheet's error, such as #DIV/0!, in any language. */
bool cell_is_error(const char *cell);

/* Whether it is a dash, as a line of units has for a column without any. */
bool cell_is_dash(const char *cell);

/* Reads "true" as 1 and "false" as 0, in any case. */
bool cell_read_boolean(const char *cell, double *value);

typedef struct {
    size_t count;
    char texts[3][32];
} Spellings;

/* What other programs write for the same category: "1.0" for "1" and the reverse, as pandas does
 * wherever its column has a gap, and true, True and TRUE for one another. */
Spellings category_spellings(const char *text);

/* What one cell of a table holds. */
#pragma once

#include <stdbool.h>

typedef enum { CELL_MISSING, CELL_NUMBER, CELL_TEXT } CellKind;

/* Reads a cell where a number may stand. `mark` is the decimal mark, '.' or ',', or 0 to accept
 * either. A number may have its thousands grouped, and a currency or percent sign. */
CellKind cell_read(const char *cell, char mark, double *value);

/* Whether a cell among texts is missing. Fewer are than among numbers: "none" can be a category. */
bool cell_is_blank(const char *cell);

/* Whether a row that starts with this cell adds up other rows. */
bool cell_heads_totals(const char *cell);

/* Whether it is a spreadsheet's error, such as #DIV/0!, in any language. */
bool cell_is_error(const char *cell);

/* Whether it is a dash, as a line of units has for a column without any. */
bool cell_is_dash(const char *cell);

/* Reads "true" as 1 and "false" as 0, in any case. */
bool cell_read_boolean(const char *cell, double *value);

typedef struct {
    char text[32];
} Spelling;

/* "1.0" for "1" and the reverse, since pandas writes a category so wherever its column has a gap.
 * Empty for any other text. */
Spelling category_respelled(const char *text);

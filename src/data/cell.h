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

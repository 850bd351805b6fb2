/* What one cell of a table holds. */
#pragma once

#include <stdbool.h>

typedef enum { CELL_MISSING, CELL_NUMBER, CELL_TEXT } CellKind;

/* `mark` is the decimal mark, '.' or ',', or 0 to accept either. */
CellKind cell_read(const char *cell, char mark, float *value);

/* Whether the number's mark could as well separate thousands, as in 1,234. */
bool cell_could_be_thousands(const char *cell);

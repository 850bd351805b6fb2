/* What one cell of a table holds. */
#include "data/cell.h"

#include "base/common.h"
#include "base/number.h"
#include <math.h>
#include <string.h>
#include <strings.h>

static const char digits[] = "0123456789";

CellKind cell_read(const char *cell, char mark, float *value) {
    char plain[128];
    size_t length = strlen(cell);
    if (length && length < sizeof plain && !(mark == ',' && strchr(cell, '.'))) {
        bool minus_sign = !strncmp(cell, "\xe2\x88\x92", 3); /* U+2212 */
        plain[0] = '-';
        memcpy(plain + minus_sign, cell + (minus_sign ? 3 : 0), length + 1 - (minus_sign ? 3 : 0));
        char *comma = mark == '.' ? NULL : strchr(plain, ','), *end;
        if (comma)
            *comma = '.';
        *value = number_scan_float(plain, &end);
        if (!*end)
            return isnan(*value) ? CELL_MISSING : CELL_NUMBER;
    }
    static const char *const gaps[] = {"", "NA", "N/A", "#N/A", "NULL", "?"};
    for (size_t gap = 0; gap < COUNT_OF(gaps); gap++)
        if (!strcasecmp(cell, gaps[gap]))
            return CELL_MISSING;
    return CELL_TEXT;
}

bool cell_could_be_thousands(const char *cell) {
    cell += strspn(cell, "+-");
    size_t whole = strspn(cell, digits);
    return whole >= 1 && whole <= 3 && *cell != '0' && cell[whole] &&
           strspn(cell + whole + 1, digits) == 3 && !cell[whole + 4];
}

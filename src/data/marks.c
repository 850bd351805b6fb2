/* Whether a file's numbers have decimal points or decimal commas. */
#include "data/marks.h"

#include "base/error.h"
#include "data/cell.h"
#include <ctype.h>

static size_t count_digits(const char *text, const char *end) {
    size_t count = 0;
    for (; text < end; text++)
        count += isdigit((unsigned char)*text) != 0;
    return count;
}

static void add_whole(ColumnMarks *column, const char *cell) {
    const size_t digits = count_digits(cell, cell + strcspn(cell, "eE"));
    if (!strpbrk(cell, "123456789"))
        return;
    column->whole++;
    column->whole_digits += digits;
    column->has_hundreds |= digits == 3;
}

void marks_add(Marks *marks, const Record *record, size_t column) {
    const char *cell = record_cell(record, column), *mark = strpbrk(cell, ".,");
    ColumnMarks *seen = &marks->columns[column];
    if (!mark) {
        add_whole(seen, cell);
        return;
    }
    double value;
    const bool has_exponent = strpbrk(mark, "eE"); /* and so no groups */
    const bool by_point =
        cell_read(cell, '.', &value) == CELL_NUMBER && !(has_exponent && *mark == ',');
    const bool by_comma =
        cell_read(cell, ',', &value) == CELL_NUMBER && !(has_exponent && *mark == '.');
    marks->points += by_point && !by_comma;
    marks->commas += by_comma && !by_point;
    if (!by_point || !by_comma)
        return;
    marks->ambiguous_points += *mark == '.';
    marks->ambiguous_commas += *mark == ',';
    seen->ambiguous_digits += count_digits(cell, mark);
    seen->has_last_zero |= mark[3] == '0';
    if (!seen->ambiguous++) {
        seen->mark = *mark;
        seen->first = excerpt_of(cell);
        seen->first_line = record->line;
    }
}

char marks_likeliest(const Marks *marks) {
    if (marks_are_settled(marks))
        return marks->commas > marks->points ? ',' : '.';
    return marks->semicolons && marks->ambiguous_commas ? ',' : '.';
}

/* Among decimals, whole numbers are of the same size as the rest, as in 1.732, 2, 2.236. Among
 * grouped ones they are longer, as in 972, 1.008. And what writes 972 for 972.000 would not write
 * 1.440. */
static bool looks_grouped(const ColumnMarks *column) {
    if (!column->whole)
        return false;
    const double longer = (double)column->whole_digits / (double)column->whole -
                          (double)column->ambiguous_digits / (double)column->ambiguous;
    return longer > 0.5 || (column->has_hundreds && column->has_last_zero);
}

lineal_status marks_check(const Marks *marks, size_t column, lineal_error *error) {
    const ColumnMarks *seen = &marks->columns[column];
    if (marks_are_settled(marks) || !seen->ambiguous)
        return LINEAL_OK;
    const bool usual_mark_occurs =
        marks->semicolons ? marks->ambiguous_commas : marks->ambiguous_points;
    if (usual_mark_occurs && (seen->mark != marks_likeliest(marks) || !looks_grouped(seen)))
        return LINEAL_OK;
    const char *name = seen->mark == '.' ? "point" : "comma";
    return FAIL(error, LINEAL_BAD_DATA,
                "%zu: the %s in '%s' may mark decimals or thousands; pass --decimal %s for "
                "decimals, or --decimal %s for thousands",
                seen->first_line, name, seen->first.text, name,
                seen->mark == '.' ? "comma" : "point");
}

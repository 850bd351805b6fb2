/* Where the header and the rows are in a file, and how its numbers are written. */
#include "data/layout.h"

#include "base/error.h"
#include "data/cell.h"
#include <ctype.h>
#include <string.h>

static CellKind kind_of(const Record *record, size_t column) {
    float value;
    return column < record->count ? cell_read(record->cells[column], 0, &value) : CELL_MISSING;
}

/* The cells of this kind, in columns that are numeric or are not. */
static size_t count_kind(const Layout *layout, const Record *record, CellKind kind, bool numeric) {
    size_t count = 0;
    for (size_t column = 0; column < layout->sample.width; column++)
        count += layout->numeric[column] == numeric && kind_of(record, column) == kind;
    return count;
}

/* Only records with a number in them vote, which leaves out titles and most headers. */
static void find_numeric_columns(Layout *layout) {
    const Sample *sample = &layout->sample;
    bool voters[SAMPLE_RECORDS];
    for (size_t i = 0; i < sample->count; i++)
        voters[i] = sample->records[i].count == sample->width &&
                    count_kind(layout, &sample->records[i], CELL_NUMBER, false);
    for (size_t column = 0; column < sample->width; column++) {
        size_t votes[3] = {0};
        for (size_t i = 0; i < sample->count; i++)
            votes[kind_of(&sample->records[i], column)] += voters[i];
        layout->numeric[column] = votes[CELL_NUMBER] && votes[CELL_NUMBER] >= votes[CELL_TEXT];
    }
}

bool layout_is_comment(const Layout *layout, const Record *record) {
    const char *first = record->cells[0];
    if (!record_has_hash(record))
        return false;
    if (record->count != layout->sample.width || !first[1] || first[1] == ' ')
        return true;
    if (layout->numeric[0])
        return !isupper((unsigned char)first[1]) || !count_kind(layout, record, CELL_NUMBER, true);
    return count_kind(layout, record, CELL_TEXT, true) > 0;
}

/* Numbers with no text in their way. A title that ends in a number is too short to pass. */
static bool is_row(const Layout *layout, const Record *record) {
    return !layout_is_comment(layout, record) && count_kind(layout, record, CELL_NUMBER, true) &&
           !count_kind(layout, record, CELL_TEXT, true) &&
           (record->count >= layout->sample.width || kind_of(record, 0) == CELL_NUMBER);
}

static bool could_be_header(const Layout *layout, const Record *record) {
    return record->count == layout->sample.width &&
           (!layout_is_comment(layout, record) || layout->sample.delimiter != DELIMITER_SPACE);
}

/* A line above the first clean row may be a row with a typing error, and is then not skipped: one
 * of mostly numbers, or one below the header that is not plainly a line of units. */
static lineal_status check_preamble(const Layout *layout, size_t count, bool header_wanted,
                                    lineal_error *error) {
    for (size_t i = 0; i < count; i++) {
        const Record *record = &layout->sample.records[i];
        if (layout_is_comment(layout, record) || (header_wanted && record == layout->header))
            continue;
        size_t numbers = count_kind(layout, record, CELL_NUMBER, true);
        size_t texts = count_kind(layout, record, CELL_TEXT, true);
        bool below_header = layout->header && record > layout->header;
        if (below_header ? !numbers && (texts != 1 || record->count < layout->sample.width)
                         : numbers <= texts)
            continue;
        size_t column = 0;
        while (column + 1 < record->count &&
               (!layout->numeric[column] || kind_of(record, column) != CELL_TEXT))
            column++;
        return FAIL(error, LINEAL_BAD_DATA, "%zu: '%.60s' in column %zu is not a number%s",
                    record->line, record->cells[column], column + 1,
                    below_header ? "" : "; if this line is the header, pass --header on");
    }
    return LINEAL_OK;
}

/* The header is the line above the rows, or the one before that if it stands over a line of units.
 * A comment can be the header only at the top of the file. Returns `first_row` if there is none. */
static size_t find_header(const Layout *layout, size_t first_row) {
    const Record *records = layout->sample.records;
    size_t above = first_row;
    while (above > 1 && layout_is_comment(layout, &records[above - 1]))
        above--;
    if (!above--)
        return first_row;
    const Record *upper = above ? &records[above - 1] : NULL;
    if (upper && upper->line + 1 == records[above].line && could_be_header(layout, upper) &&
        !layout_is_comment(layout, upper) && !count_kind(layout, upper, CELL_NUMBER, true))
        return above - 1;
    return could_be_header(layout, &records[above]) ? above : first_row;
}

static lineal_status find_rows(Layout *layout, int64_t header_setting, lineal_error *error) {
    const Sample *sample = &layout->sample;
    size_t first = 0;
    while (first < sample->count && !is_row(layout, &sample->records[first]))
        first++;
    if (first == sample->count)
        return FAIL(error, LINEAL_BAD_DATA, "%zu: there is no row of numbers in the table",
                    first ? sample->records[first - 1].line : 1);

    size_t header = find_header(layout, first);
    if (header == first && header_setting == ON)
        first++;
    else if (header_setting == OFF)
        first = header;
    layout->header = header < first ? &sample->records[header] : NULL;
    layout->first_line = first < sample->count ? sample->records[first].line : SIZE_MAX;
    layout->lines_skipped = first - (layout->header != NULL);

    const Record *above = first ? &sample->records[first - 1] : NULL;
    if (!layout->header && header_setting == AUTO && above && above->count > 1 &&
        !layout_is_comment(layout, above) && 2 * above->count > sample->width)
        return FAIL(error, LINEAL_BAD_DATA,
                    "%zu: the header has %zu columns, and the rows have %zu; mend it, or pass "
                    "--header off",
                    above->line, above->count, sample->width);
    return check_preamble(layout, first, header_setting == ON, error);
}

/* One mark serves the whole file. 1,234 alone decides nothing, except between semicolons. */
static lineal_status find_decimal_mark(Layout *layout, lineal_error *error) {
    const Sample *sample = &layout->sample;
    size_t points = 0, commas = 0, doubtful_line = 0;
    const char *doubtful = NULL;
    for (const Record *record = sample->records; record < sample->records + sample->count; record++)
        for (size_t column = 0; record->line >= layout->first_line && column < record->count;
             column++) {
            const char *cell = record->cells[column];
            if (kind_of(record, column) != CELL_NUMBER)
                continue;
            points += strchr(cell, '.') != NULL;
            if (!strchr(cell, ','))
                continue;
            if (!cell_could_be_thousands(cell) || sample->delimiter == DELIMITER_SEMICOLON) {
                commas++;
            } else if (!doubtful) {
                doubtful = cell;
                doubtful_line = record->line;
            }
        }
    layout->decimal_mark = commas > points ? ',' : '.';
    if (doubtful && !commas && !points)
        return FAIL(error, LINEAL_BAD_DATA,
                    "%zu: the comma in '%s' may mark decimals or thousands; pass --decimal comma, "
                    "or save the table without thousands separators",
                    doubtful_line, doubtful);
    return LINEAL_OK;
}

lineal_status layout_detect(Layout *layout, const char *text, size_t size, bool complete,
                            const lineal_settings *settings, lineal_error *error) {
    lineal_status status =
        sample_take(&layout->sample, text, size, complete, settings->delimiter, error);
    if (status)
        return status;
    layout->numeric = calloc(layout->sample.width, sizeof *layout->numeric);
    if (!layout->numeric)
        return OUT_OF_MEMORY(error);
    find_numeric_columns(layout);
    status = find_rows(layout, settings->header, error);
    layout->decimal_mark = settings->decimal == DECIMAL_COMMA ? ',' : '.';
    return status || settings->decimal != AUTO ? status : find_decimal_mark(layout, error);
}

void layout_clear(Layout *layout) {
    sample_clear(&layout->sample);
    free(layout->numeric);
}

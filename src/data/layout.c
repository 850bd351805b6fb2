/* Where the header and the rows are in a file, and how its numbers are written. */
#include "data/layout.h"

#include "base/common.h"
#include "base/error.h"
#include "data/cell.h"
#include <ctype.h>
#include <string.h>

enum { LONGEST_PREAMBLE = 20 }; /* records, as far as looking for a name goes */

static CellKind kind_of(const Record *record, size_t column) {
    double value;
    return column < record->count ? cell_read(record->cells[column], 0, &value) : CELL_MISSING;
}

/* The cells of this kind, in columns that are numeric or are not. */
static size_t count_kind(const Layout *layout, const Record *record, CellKind kind, bool numeric) {
    size_t count = 0;
    for (size_t column = 0; column < layout->sample.width; column++)
        count += layout->numeric[column] == numeric && kind_of(record, column) == kind;
    return count;
}

/* Whether a list, as --ignore takes it, has the column's number or one of its first cells. */
static bool lists_column(const char *list, const Sample *sample, size_t column) {
    char number[24];
    snprintf(number, sizeof number, "%zu", column + 1);
    for (size_t length; *(list += strspn(list, ", ")); list += length) {
        length = strcspn(list, ",");
        double value;
        for (size_t i = 0; i < MIN(sample->count, LONGEST_PREAMBLE); i++) {
            const char *cell =
                column < sample->records[i].count ? sample->records[i].cells[column] : "";
            const char *name = cell_read(cell, 0, &value) == CELL_TEXT ? cell : number;
            if (strlen(name) == length && !strncmp(name, list, length))
                return true;
        }
    }
    return false;
}

/* Only records with a number in them vote, which leaves out titles and most headers. */
static void find_numeric_columns(Layout *layout, const lineal_settings *settings) {
    const Sample *sample = &layout->sample;
    bool voters[SAMPLE_RECORDS];
    for (size_t i = 0; i < sample->count; i++)
        voters[i] = record_fits(sample, &sample->records[i]) &&
                    count_kind(layout, &sample->records[i], CELL_NUMBER, false);
    for (size_t column = 0; column < sample->width; column++) {
        size_t votes[3] = {0};
        for (size_t i = 0; i < sample->count; i++)
            votes[kind_of(&sample->records[i], column)] += voters[i];
        bool free_form = votes[CELL_TEXT] && (lists_column(settings->categorical, sample, column) ||
                                              lists_column(settings->ignore, sample, column));
        layout->numeric[column] =
            votes[CELL_NUMBER] && votes[CELL_NUMBER] >= votes[CELL_TEXT] && !free_form;
        layout->has_numbers = layout->has_numbers || layout->numeric[column];
    }
}

bool layout_is_comment(const Layout *layout, const Record *record) {
    const char *first = record->cells[0];
    if (!record_has_hash(record))
        return false;
    if (!record_fits(&layout->sample, record) || !first[1] || first[1] == ' ')
        return true;
    if (layout->numeric[0])
        return !isupper((unsigned char)first[1]) || !count_kind(layout, record, CELL_NUMBER, true);
    return count_kind(layout, record, CELL_TEXT, true) > 0;
}

/* Numbers with no text in their way. A title that ends in a number is too short to pass. */
static bool is_row(const Layout *layout, const Record *record) {
    return !layout_is_comment(layout, record) && count_kind(layout, record, CELL_NUMBER, true) &&
           !count_kind(layout, record, CELL_TEXT, true) &&
           (record_fits(&layout->sample, record) || kind_of(record, 0) == CELL_NUMBER);
}

/* A row whose numbers are all missing. A title leaves the cells after it empty. */
static bool is_row_of_gaps(const Layout *layout, const Record *record) {
    return !layout_is_comment(layout, record) && record_fits(&layout->sample, record) &&
           !count_kind(layout, record, CELL_TEXT, true);
}

static bool could_be_header(const Layout *layout, const Record *record) {
    const Sample *sample = &layout->sample;
    return record_fits(sample, record) && 2 * record->count > sample->width &&
           (!layout_is_comment(layout, record) || sample->delimiter != DELIMITER_SPACE);
}

/* Without numbers, the first full line is the header, unless one of its texts comes up again. */
static size_t first_row_of_texts(const Layout *layout, int64_t header_setting) {
    const Sample *sample = &layout->sample;
    size_t top = 0;
    while (top < sample->count && (layout_is_comment(layout, &sample->records[top]) ||
                                   !could_be_header(layout, &sample->records[top])))
        top++;
    for (size_t i = top + 1; header_setting == AUTO && i < sample->count; i++)
        for (size_t cell = 0; cell < MIN(sample->records[i].count, sample->records[top].count);
             cell++)
            if (*sample->records[top].cells[cell] &&
                !strcmp(sample->records[i].cells[cell], sample->records[top].cells[cell]))
                return top;
    return MIN(top + (header_setting != OFF), sample->count);
}

static size_t first_row_of_numbers(const Layout *layout) {
    const Sample *sample = &layout->sample;
    size_t first = 0;
    while (first < sample->count && !is_row(layout, &sample->records[first]))
        first++;
    size_t gaps = first;
    while (gaps && is_row_of_gaps(layout, &sample->records[gaps - 1]))
        gaps--;
    if (gaps && could_be_header(layout, &sample->records[gaps - 1]))
        return gaps;
    while (gaps < first && sample->records[gaps].count < sample->width)
        gaps++;
    /* A header may lack just the names of the numeric columns, as pandas' index does. */
    bool nameless = gaps < first && !*sample->records[gaps].cells[0];
    return gaps + nameless;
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
        if (below_header ? !numbers && (texts != 1 || record->count < layout->sample.width ||
                                        count_kind(layout, record, CELL_MISSING, true))
                         : numbers <= texts)
            continue;
        if (!texts)
            return FAIL(error, LINEAL_BAD_DATA,
                        "%zu: this line has %zu columns, and the rows have %zu", record->line,
                        record->count, layout->sample.width);
        size_t column = 0;
        while (!layout->numeric[column] || kind_of(record, column) != CELL_TEXT)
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
    if (upper && layout->has_numbers && upper->line + 1 == records[above].line &&
        could_be_header(layout, upper) && !layout_is_comment(layout, upper) &&
        !count_kind(layout, upper, CELL_NUMBER, true))
        return above - 1;
    return could_be_header(layout, &records[above]) ? above : first_row;
}

static lineal_status find_rows(Layout *layout, int64_t header_setting, lineal_error *error) {
    const Sample *sample = &layout->sample;
    size_t first = layout->has_numbers ? first_row_of_numbers(layout)
                                       : first_row_of_texts(layout, header_setting);
    if (first == sample->count)
        return FAIL(error, LINEAL_BAD_DATA, "%zu: there is no row of values in the table",
                    first ? sample->records[first - 1].line : 1);
    size_t header = find_header(layout, first);
    if (header == first && header_setting == ON)
        first++;
    else if (header_setting == OFF && layout->has_numbers)
        first = header;
    layout->header = header < first && header_setting != OFF ? &sample->records[header] : NULL;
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
    size_t points = 0, commas = 0, doubtful_points = 0, doubtful_line = 0;
    const char *doubtful = NULL;
    for (const Record *record = sample->records; record < sample->records + sample->count; record++)
        for (size_t column = 0;
             record->line >= layout->first_line && column < MIN(record->count, sample->width);
             column++) {
            const char *cell = record->cells[column];
            double value;
            if (!layout->numeric[column])
                continue;
            bool by_point = cell_read(cell, '.', &value) == CELL_NUMBER;
            bool by_comma = cell_read(cell, ',', &value) == CELL_NUMBER;
            points += by_point && !by_comma;
            commas += by_comma && !by_point;
            doubtful_points += by_point && by_comma && strchr(cell, '.');
            if (by_point && by_comma && strchr(cell, ',') && !doubtful) {
                doubtful = cell;
                doubtful_line = record->line;
            }
        }
    bool undecided = doubtful && !commas && !points;
    layout->decimal_mark =
        commas > points || (undecided && sample->delimiter == DELIMITER_SEMICOLON) ? ',' : '.';
    if (undecided && !doubtful_points && sample->delimiter != DELIMITER_SEMICOLON)
        return FAIL(error, LINEAL_BAD_DATA,
                    "%zu: the comma in '%s' may mark decimals or thousands; pass --decimal comma "
                    "or --decimal point",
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
    find_numeric_columns(layout, settings);
    status = find_rows(layout, settings->header, error);
    layout->decimal_mark = settings->decimal == DECIMAL_COMMA ? ',' : '.';
    return status || settings->decimal != AUTO ? status : find_decimal_mark(layout, error);
}

void layout_clear(Layout *layout) {
    sample_clear(&layout->sample);
    free(layout->numeric);
}

/* Where the header and the rows are in a file, and how its numbers are written. */
#include "data/layout.h"

#include "base/common.h"
#include "base/error.h"
#include "data/table.h"
#include "data/unicode.h"
#include <ctype.h>
#include <string.h>

CellKind layout_kind(const Layout *layout, const Record *record, size_t column) {
    const char *cell = record_cell(record, column);
    const CellKind kind = cell_kind(cell);
    if (kind != CELL_TEXT)
        return kind;
    return cell_is_error(cell)                             ? CELL_MISSING
           : layout->dated[column] && time_read(cell).kind ? CELL_NUMBER
                                                           : CELL_TEXT;
}

/* The cells of this kind, in columns that are numeric or are not. */
static size_t count_kind(const Layout *layout, const Record *record, CellKind kind, bool numeric) {
    size_t count = 0;
    for (size_t column = 0; column < layout->sample.width; column++)
        count += layout->numeric[column] == numeric && layout_kind(layout, record, column) == kind;
    return count;
}

/* Whether a list, as --ignore takes it, has the column's number or one of its first cells. */
static bool lists_column(const char *list, const Sample *sample, size_t column) {
    char number[24];
    snprintf(number, sizeof number, "%zu", column + 1);
    for (size_t length; *(list += strspn(list, ", ")); list += length) {
        length = strcspn(list, ",");
        for (size_t i = 0; i < MIN(sample->count, LONGEST_PREAMBLE); i++) {
            const char *cell = record_cell(&sample->records[i], column);
            const char *name = cell_kind(cell) == CELL_TEXT ? cell : number;
            if (strlen(name) == length && !strncmp(name, list, length))
                return true;
        }
    }
    return false;
}

/* A setting that names the column counts only if its cells are `mixed` with text. */
static bool is_free_form(const Layout *layout, const lineal_settings *settings, size_t column,
                         bool mixed) {
    return (layout->expected.free_form && layout->expected.free_form[column]) ||
           (mixed && (lists_column(settings->categorical, &layout->sample, column) ||
                      lists_column(settings->ignore, &layout->sample, column)));
}

/* Only records with a number in them vote, which leaves out titles and most headers. */
static void find_voters(const Layout *layout, bool *voters) {
    const Sample *sample = &layout->sample;
    for (size_t i = 0; i < sample->count; i++) {
        const Record *record = &sample->records[i];
        voters[i] = false;
        for (size_t column = 0; record_fits(sample, record) && !voters[i] && column < record->count;
             column++)
            voters[i] = layout_kind(layout, record, column) == CELL_NUMBER;
    }
}

static void find_dated_columns(Layout *layout, const lineal_settings *settings) {
    const Sample *sample = &layout->sample;
    bool voters[SAMPLE_RECORDS];
    find_voters(layout, voters);
    for (size_t column = 0; column < sample->width; column++) {
        DateVotes votes = {0};
        for (size_t i = 0; i < sample->count && date_votes_open(&votes); i++) {
            const Record *record = &sample->records[i];
            if (record_fits(sample, record) &&
                layout_kind(layout, record, column) != CELL_MISSING && !record_has_hash(record) &&
                !cell_names_totals(record->cells[column]))
                date_votes_add(&votes, record->cells[column],
                               (i && voters[i]) || i >= LONGEST_PREAMBLE);
        }
        layout->dated[column] =
            date_votes_won(&votes) && !is_free_form(layout, settings, column, true);
    }
}

static void find_numeric_columns(Layout *layout, const lineal_settings *settings) {
    const Sample *sample = &layout->sample;
    bool voters[SAMPLE_RECORDS];
    find_voters(layout, voters);
    for (size_t column = 0; column < sample->width; column++) {
        size_t votes[3] = {0};
        for (size_t i = 0; i < sample->count; i++)
            votes[layout_kind(layout, &sample->records[i], column)] += voters[i];
        layout->numeric[column] = votes[CELL_NUMBER] && votes[CELL_NUMBER] >= votes[CELL_TEXT] &&
                                  !is_free_form(layout, settings, column, votes[CELL_TEXT]);
        layout->has_numbers = layout->has_numbers || layout->numeric[column];
    }
}

bool layout_is_comment(const Layout *layout, const Record *record) {
    const char *first = record->cells[0];
    if (!record_has_hash(record))
        return false;
    if (!record_fits(&layout->sample, record) || !first[1] || first[1] == ' ')
        return true;
    if (cell_is_error(first))
        return false;
    if (layout->numeric[0])
        return !isupper((unsigned char)first[1]) || !count_kind(layout, record, CELL_NUMBER, true);
    return count_kind(layout, record, CELL_TEXT, true) > 0;
}

/* Numbers with no text in their way. A title that ends in a number is too short to pass. */
static bool is_row(const Layout *layout, const Record *record) {
    return !layout_is_comment(layout, record) && count_kind(layout, record, CELL_NUMBER, true) &&
           !count_kind(layout, record, CELL_TEXT, true) &&
           (record_fits(&layout->sample, record) || layout_kind(layout, record, 0) == CELL_NUMBER);
}

/* A row whose numbers are all missing. A title leaves the cells after it empty. */
static bool is_row_of_gaps(const Layout *layout, const Record *record) {
    return !layout_is_comment(layout, record) && record_fits(&layout->sample, record) &&
           !count_kind(layout, record, CELL_TEXT, true);
}

/* A line of units for columns that have none. */
static bool is_line_of_dashes(const Record *record) {
    for (size_t column = 0; column < record->count; column++)
        if (*record->cells[column] && !cell_is_dash(record->cells[column]))
            return false;
    return record->count > 1;
}

static bool has_dash(const Record *record) {
    for (size_t column = 0; column < record->count; column++)
        if (cell_is_dash(record->cells[column]))
            return true;
    return false;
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

/* Its label stands where the rows have a number or a date. */
static bool is_labelled_totals(const Layout *layout, const Record *record) {
    for (size_t column = 0; column < MIN(record->count, layout->sample.width); column++)
        if (layout->numeric[column] && cell_names_totals(record->cells[column]))
            return true;
    return false;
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
        if (below_header && texts == 1 && is_labelled_totals(layout, record))
            continue;
        if (below_header
                ? !numbers && (texts != 1 || record->count < layout->sample.width ||
                               count_kind(layout, record, CELL_MISSING, true) || has_dash(record))
                : numbers <= texts)
            continue;
        if (!texts)
            return FAIL(error, LINEAL_BAD_DATA,
                        "%zu: this line has %zu columns, and the rows have %zu", record->line,
                        record->count, layout->sample.width);
        size_t column = 0;
        while (!layout->numeric[column] || layout_kind(layout, record, column) != CELL_TEXT)
            column++;
        return FAIL(error, LINEAL_BAD_DATA, "%zu: '%s' in column %zu is not a %s%s", record->line,
                    excerpt_of(record->cells[column]).text, column + 1,
                    layout->dated[column] ? "date or a time" : "number",
                    below_header ? "" : "; if this line is the header, pass --header on");
    }
    return LINEAL_OK;
}

/* Names of groups each stand over several columns, and so leave cells empty or repeat. */
static bool names_groups(const Layout *layout, const Record *upper, const Record *lower) {
    bool spans = false;
    for (size_t column = 1; column < layout->sample.width; column++) {
        if (!*record_cell(lower, column) || cell_is_dash(lower->cells[column]))
            return false;
        spans = spans || !*record_cell(upper, column) ||
                (!strcmp(upper->cells[column], upper->cells[column - 1]) &&
                 strcmp(lower->cells[column], lower->cells[column - 1]) != 0);
    }
    return spans;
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
        !count_kind(layout, upper, CELL_NUMBER, true) &&
        !names_groups(layout, upper, &records[above]))
        return above - 1;
    return could_be_header(layout, &records[above]) ? above : first_row;
}

/* Below comments alone, the last one may name the columns, as NumPy and gnuplot have it. Between
 * spaces, its '#' may be a cell of its own. Returns `otherwise` if it does not. */
static size_t find_commented_header(const Layout *layout, size_t first_row, size_t otherwise) {
    const Sample *sample = &layout->sample;
    if (!first_row)
        return otherwise;
    for (size_t i = 0; i < first_row; i++)
        if (!layout_is_comment(layout, &sample->records[i]))
            return otherwise;
    const Record *last = &sample->records[first_row - 1];
    const bool lone_hash = sample->delimiter == DELIMITER_SPACE && !last->cells[0][1];
    for (size_t cell = 0; cell < last->count; cell++)
        if (cell_kind(name_without_hash(last->cells[cell])) == CELL_NUMBER)
            return otherwise;
    return last->count == sample->width + lone_hash && sample->width > 1 ? first_row - 1
                                                                         : otherwise;
}

const char *name_without_hash(const char *name) {
    const char *rest = name + (*name == '#' ? 1 + strspn(name + 1, " ") : 0);
    return *rest && *rest != '#' && strncasecmp(rest, "of ", 3) != 0 ? rest : name;
}

static void remove_hash(Record *header, const Sample *sample) {
    if (header->count > sample->width && !strcmp(header->cells[0], "#")) {
        free(header->cells[0]);
        memmove(header->cells, header->cells + 1, --header->count * sizeof *header->cells);
        return;
    }
    for (size_t cell = 1; cell < header->count; cell++)
        if (*header->cells[cell] == '#')
            return;
    const char *name = name_without_hash(header->cells[0]);
    memmove(header->cells[0], name, strlen(name) + 1);
}

/* `first` is the index of the first row. `header` may be NULL. */
static void start_rows(Layout *layout, const Record *header, size_t first) {
    const Sample *sample = &layout->sample;
    if (header && first < sample->count && header + 1 == &sample->records[first] &&
        is_line_of_dashes(header + 1))
        first++;
    layout->header = header;
    layout->last_line_above = first ? sample->records[first - 1].line : 0;
    layout->first_line = first < sample->count ? sample->records[first].line : SIZE_MAX;
    layout->lines_skipped = first - (header != NULL);
}

static lineal_status find_rows(Layout *layout, int64_t header_setting, lineal_error *error) {
    const Sample *sample = &layout->sample;
    size_t first = layout->has_numbers ? first_row_of_numbers(layout)
                                       : first_row_of_texts(layout, header_setting);
    if (first == sample->count)
        return FAIL(error, LINEAL_BAD_DATA, "%zu: there is no row of values in the table",
                    first ? sample->records[first - 1].line : 1);
    size_t header = find_header(layout, first);
    if (header == first || layout_is_comment(layout, &sample->records[header]))
        header = find_commented_header(layout, first, header);
    if (header == first && header_setting == ON)
        first++;
    else if (header_setting == OFF && layout->has_numbers)
        first = header;
    start_rows(layout, header < first && header_setting != OFF ? &sample->records[header] : NULL,
               first);

    const Record *above = first ? &sample->records[first - 1] : NULL;
    if (!layout->header && header_setting == AUTO && above && above->count > 1 &&
        !layout_is_comment(layout, above) && 2 * above->count > sample->width)
        return FAIL(error, LINEAL_BAD_DATA,
                    "%zu: the header has %zu columns, and the rows have %zu; mend it, or pass "
                    "--header off",
                    above->line, above->count, sample->width);
    return check_preamble(layout, first, header_setting == ON, error);
}

static bool find_decimal_mark(Layout *layout) {
    const Sample *sample = &layout->sample;
    Marks *marks = &layout->marks;
    *marks = (Marks){calloc(sample->width, sizeof *marks->columns),
                     sample->delimiter == DELIMITER_SEMICOLON};
    if (!marks->columns)
        return false;
    for (const Record *record = sample->records; record < sample->records + sample->count; record++)
        for (size_t column = 0; record->line >= layout->first_line && column < sample->width;
             column++)
            if (layout->numeric[column])
                marks_add(marks, record, column);
    layout->decimal_mark = marks_likeliest(marks);
    return true;
}

/* The mark can change only while no number has been read by it. */
void layout_follow_marks(Layout *layout, const Record *record) {
    const Sample *sample = &layout->sample;
    Marks *marks = &layout->marks;
    if (!marks->columns || marks_are_settled(marks) ||
        record->line <= sample->records[sample->count - 1].line)
        return;
    const bool unused = !marks->ambiguous_points && !marks->ambiguous_commas;
    for (size_t column = 0; column < sample->width; column++)
        if (layout->numeric[column])
            marks_add(marks, record, column);
    if (unused)
        layout->decimal_mark = marks_likeliest(marks);
}

lineal_status layout_check_marks(const Layout *layout, size_t column, lineal_error *error) {
    return layout->marks.columns && column < layout->sample.width
               ? marks_check(&layout->marks, column, error)
               : LINEAL_OK;
}

/* Names that are known beat any guess, as when they are numbers. */
static lineal_status find_expected_rows(Layout *layout, int64_t header_setting,
                                        lineal_error *error) {
    const Record *header = layout->expected.header;
    if (header_setting == AUTO && layout->expected.starts_with_row && !layout->has_numbers)
        header_setting = OFF;
    lineal_status status = find_rows(layout, header_setting, error);
    if (!header || (!status && layout->header == header))
        return status;
    start_rows(layout, header, (size_t)(header - layout->sample.records) + 1);
    return LINEAL_OK;
}

lineal_status layout_detect(Layout *layout, const lineal_settings *settings, lineal_error *error) {
    Sample *sample = &layout->sample;
    layout->dated = calloc(sample->width, sizeof *layout->dated);
    layout->numeric = calloc(sample->width, sizeof *layout->numeric);
    if (!layout->dated || !layout->numeric)
        return OUT_OF_MEMORY(error);
    if (settings->dates != DATES_OFF)
        find_dated_columns(layout, settings);
    find_numeric_columns(layout, settings);
    TRY(find_expected_rows(layout, settings->header, error));
    if (layout->header)
        remove_hash(&sample->records[layout->header - sample->records], sample);
    layout->decimal_mark = settings->decimal == DECIMAL_COMMA ? ',' : '.';
    return settings->decimal != AUTO || find_decimal_mark(layout) ? LINEAL_OK
                                                                  : OUT_OF_MEMORY(error);
}

void layout_clear(Layout *layout) {
    sample_clear(&layout->sample);
    free(layout->expected.free_form);
    free(layout->marks.columns);
    free(layout->dated);
    free(layout->numeric);
}

/* Sorting the records below a file's header into rows of data, totals and lines to skip. */
#include "data/body.h"

#include "base/error.h"
#include "base/input.h"
#include "base/text.h"

bool body_begin(Body *body) {
    body->totals.layout = body->layout;
    return totals_begin(&body->totals);
}

void body_clear(Body *body) {
    totals_clear(&body->totals);
    record_clear(&body->first.record);
    record_clear(&body->latest.record);
}

static void take_in_hand(Body *body, const Record *record) {
    totals_read(&body->totals, record, body->rows->builder->decimal_mark);
}

/* Adds the row in hand. A row of totals is still a row to predict. */
static lineal_status add_row(Body *body, bool is_total, lineal_error *error) {
    const Record *record = body->totals.record;
    if (is_total && (!body->total_rows++ || record->line < body->first_total_line))
        body->first_total_line = record->line;
    if (is_total && !body->rows->builder->all_rows)
        return LINEAL_OK;
    const lineal_status status =
        rows_add(body->rows, &(Row){record, body->totals.numbers, is_total}, error);
    return WITHIN(status, error, "%zu: ", record->line);
}

static void keep_worded_row(Body *body) {
    body->totals.word_is_data = true;
    body->worded_rows++;
}

/* The first row may add up the whole table, so it waits on until that is `complete`. */
static lineal_status settle(Body *body, WaitingRow *waiting, bool complete, lineal_error *error) {
    if (!waiting->record.cells)
        return LINEAL_OK;
    Builder *builder = body->rows->builder;
    const size_t rows = builder->table->rows;
    take_in_hand(body, &waiting->record);
    const bool is_total = totals_sum_rows_below(
        &body->totals, waiting == &body->first ? SINCE_FIRST_ROW : SINCE_WORD);
    if (!is_total && !complete && !waiting->place && !body->first.record.cells) {
        body->first = *waiting;
        *waiting = (WaitingRow){0};
        return LINEAL_OK;
    }
    if (!is_total)
        keep_worded_row(body);
    if (!is_total && complete && (!waiting->place || waiting->place == rows)) {
        body->kept_word = excerpt_of(body->totals.word);
        body->kept_line = waiting->record.line;
    }
    const lineal_status status = add_row(body, is_total, error);
    if (!status && builder->table->rows > rows)
        builder_move_last_row(builder, waiting->place);
    record_clear(&waiting->record);
    return status;
}

static bool repeats_header(const Layout *layout, const Record *record) {
    const Record *header = layout->header;
    if (!header || header->count != record->count)
        return false;
    for (size_t column = 0; column < record->count; column++)
        if (strcmp(skip_byte_order_mark(record->cells[column]), header->cells[column]) != 0)
            return false;
    return true;
}

static lineal_status sort_row(Body *body, const Record *record, lineal_error *error) {
    Totals *totals = &body->totals;
    const Builder *builder = body->rows->builder;
    take_in_hand(body, record);
    if (totals->misplaced_text && repeats_header(body->layout, record)) {
        body->headers++;
        return LINEAL_OK;
    }
    if (totals->word) {
        TRY(settle(body, &body->latest, false, error));
        take_in_hand(body, record);
    }
    const bool is_total = totals_sum_rows_above(totals);
    if (is_total || !totals->word)
        return add_row(body, is_total, error);
    if (totals->word_is_data) {
        keep_worded_row(body);
        return add_row(body, false, error);
    }
    body->latest.place = builder->table->rows;
    return record_copy(&body->latest.record, record) ? LINEAL_OK : OUT_OF_MEMORY(error);
}

/* Every row gets a prediction, one without any value too. In a file of one column such a row is a
 * blank line, and counts if a further row follows. */
static lineal_status add_row_to_predict(Body *body, const Record *record, lineal_error *error) {
    if (!record->written) {
        body->blank_lines += body->layout->sample.width == 1;
        return LINEAL_OK;
    }
    for (; body->blank_lines; body->blank_lines--)
        TRY(sort_row(body, &(Record){.line = record->line}, error));
    return sort_row(body, record, error);
}

lineal_status body_add(const Record *record, void *context, lineal_error *error) {
    Body *body = context;
    Layout *layout = body->layout;
    Builder *builder = body->rows->builder;
    if (!record->count)
        return builder->all_rows && record->line > layout->last_line_above
                   ? add_row_to_predict(body, record, error)
                   : LINEAL_OK;
    if (record->line < layout->first_line || record_is_fence(record))
        return LINEAL_OK;
    if (layout_is_comment(layout, record)) {
        body->comments++;
        return LINEAL_OK;
    }
    if (!record_fits(&layout->sample, record))
        return FAIL(error, LINEAL_BAD_DATA,
                    "%zu: the row has %zu column%s, and the others have %zu", record->line,
                    record->count, plural(record->count), layout->sample.width);
    layout_follow_marks(layout, record);
    builder->decimal_mark = layout->decimal_mark;
    return (builder->all_rows ? add_row_to_predict : sort_row)(body, record, error);
}

lineal_status body_end(Body *body, lineal_error *error) {
    TRY(settle(body, &body->latest, true, error));
    TRY(settle(body, &body->first, true, error));
    const Roles *roles = body->rows->builder->roles;
    for (const Role *role = roles->list; role <= roles->list + roles->inputs; role++)
        if (role->column != NO_COLUMN && role->holds == HOLDS_NUMBERS)
            TRY(layout_check_marks(body->layout, role->column, error));
    return roles->weighing ? layout_check_marks(body->layout, roles->weights, error) : LINEAL_OK;
}

Phrase body_notes(const Body *body) {
    Phrase notes = {""};
    const bool all_rows = body->rows->builder->all_rows;
    if (body->total_rows && !all_rows)
        phrase_add(&notes, "Left out %zu row%s of totals, %son line %zu.\n", body->total_rows,
                   plural(body->total_rows), body->total_rows > 1 ? "the first " : "",
                   body->first_total_line);
    if (body->worded_rows == 1 && body->kept_line && !all_rows)
        phrase_add(&notes,
                   "Warning: the row '%s' on line %zu is kept as data, since its numbers are not "
                   "the totals of the others.\n",
                   body->kept_word.text, body->kept_line);
    if (body->comments)
        phrase_add(&notes, "Skipped %zu comment%s among the rows.\n", body->comments,
                   plural(body->comments));
    if (body->headers)
        phrase_add(&notes, "Skipped %zu repeat%s of the header.\n", body->headers,
                   plural(body->headers));
    return notes;
}

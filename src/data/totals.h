/* Telling rows of totals from rows of data, by their numbers. A word such as Total only lowers the
 * evidence that it takes, since it may as well be the name of a firm. */
#pragma once

#include "data/layout.h"

/* Where the rows start that a total may add up. */
typedef enum {
    SINCE_SUBTOTAL,
    SINCE_TOTAL_OF_SUBTOTALS,
    SINCE_TOP,
    SINCE_FIRST_ROW, /* below it, if it has a word for totals */
    SINCE_WORD,      /* below the last row that has one */
    STRETCHES
} Stretch;

typedef struct ColumnTotals ColumnTotals;

/* Start from zero, with the first field set. */
typedef struct {
    const Layout *layout;
    ColumnTotals *columns;
    size_t rows;       /* counted */
    size_t ended;      /* stretches, from the first, that start again at the next row of data */
    bool word_is_data; /* a row with a word for totals has proved to be none; the caller sets it */

    /* Of the row in hand. */
    const Record *record;
    double *numbers;                     /* by column; NaN for anything else */
    const char *word;                    /* the cell that has a word for totals, or NULL */
    bool misplaced_text, misplaced_word; /* where a number or a date belongs */
} Totals;

/* False without memory. Call totals_clear in either case. */
bool totals_begin(Totals *totals);
void totals_clear(Totals *totals);

/* Takes a row in hand. The calls below are about that row. */
void totals_read(Totals *totals, const Record *record, char decimal_mark);

/* Whether it sums or averages rows above it. If not, it is counted as data. */
bool totals_sum_rows_above(Totals *totals);

/* Whether a row that was counted as data sums the stretch that it starts, after all. */
bool totals_sum_rows_below(Totals *totals, Stretch stretch);

/* Telling rows of totals from rows of data, by their numbers. */
#include "data/totals.h"

#include "base/common.h"
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

/* However few digits a total is written with, it is within this share of the sum. One that has the
 * digits to come closer does not do so by chance. */
static const double widest_tolerance = 0.01;

/* With fewer terms, a row of data may be the sum of those above it, as in 1, 2, 3, 4, 10. */
enum { TERMS_WITH_LABEL = 3, TERMS_WITHOUT_LABEL = 5 };

typedef struct {
    double sum;
    size_t count, terms; /* the terms are not 0 */
} Tally;

struct ColumnTotals {
    Tally all;
    Tally before[STRETCHES]; /* what `all` was where each starts */
    double largest;          /* magnitude since the last total */
};

/* How the row in hand compares with the sums over a stretch. The counts are of columns. */
typedef struct {
    size_t sums, exact_sums, averages, others; /* `others` include the averages */
    size_t terms;                              /* the most in any of the sums */
    bool precise_sum, precise_average;
    double excess; /* the most that a sum exceeds its column's largest term by, as a factor */
} Match;

bool totals_begin(Totals *totals) {
    const size_t width = totals->layout->sample.width;
    totals->columns = calloc(width, sizeof *totals->columns);
    totals->numbers = calloc(width, sizeof *totals->numbers);
    return totals->columns && totals->numbers;
}

void totals_clear(Totals *totals) {
    free(totals->columns);
    free(totals->numbers);
}

void totals_read(Totals *totals, const Record *record, char decimal_mark) {
    const Layout *layout = totals->layout;
    totals->record = record;
    totals->word = NULL;
    totals->misplaced_text = totals->misplaced_word = false;
    for (size_t column = 0; column < layout->sample.width; column++) {
        const char *cell = record_cell(record, column);
        double *number = &totals->numbers[column];
        if (layout->numeric[column] && !layout->dated[column] &&
            cell_read(cell, decimal_mark, number) == CELL_NUMBER && isfinite((float)*number))
            continue;
        *number = NAN;
        const bool worded = cell_names_totals(cell);
        /* Dates are slow to read, so a cell among them with a digit passes for one. */
        const bool misplaced = layout->numeric[column] &&
                               (worded || !layout->dated[column] || !strpbrk(cell, "0123456789")) &&
                               layout_kind(layout, record, column) == CELL_TEXT;
        totals->word = worded ? cell : totals->word;
        totals->misplaced_text |= misplaced;
        totals->misplaced_word |= misplaced && worded;
    }
}

/* The value of the last digit that a number is written with. */
static double last_place(const char *cell, double number) {
    double digits = 0;
    for (; *cell && tolower((unsigned char)*cell) != 'e'; cell++)
        if (isdigit((unsigned char)*cell))
            digits = 10 * digits + (*cell - '0');
    return digits > 0 ? fabs(number) / digits : 0;
}

/* The sum has its own rounding, which shows in a total that is written with all its digits. */
static bool is_near(double number, double expected, double rounding) {
    return fabs(number - expected) <=
           fmin(rounding, widest_tolerance * fabs(expected)) + 1e-12 * fabs(expected);
}

static void compare_column(const Totals *totals, size_t column, Stretch stretch, Match *match) {
    const ColumnTotals *seen = &totals->columns[column];
    const Tally *before = &seen->before[stretch];
    const size_t count = seen->all.count - before->count, terms = seen->all.terms - before->terms;
    const double number = totals->numbers[column], sum = terms ? seen->all.sum - before->sum : 0;
    if (isnan(number) || (number == 0 && sum == 0))
        return;
    /* The terms may have been rounded too, each on its own. */
    const double rounding = last_place(totals->record->cells[column], number) / 2,
                 all_rounding = rounding * (1 + sqrt((double)terms));
    if (is_near(number, sum, all_rounding)) {
        match->sums++;
        match->exact_sums += is_near(number, sum, rounding);
        match->terms = MAX(match->terms, terms);
        match->precise_sum |= terms > 1 && all_rounding <= widest_tolerance * fabs(sum);
        match->excess = fmax(match->excess, fabs(sum) / seen->largest);
        return;
    }
    match->others++;
    if (count > 1 && is_near(number, sum / (double)count, 2 * rounding)) {
        match->averages++;
        match->precise_average |= rounding <= widest_tolerance * fabs(number);
    }
}

static bool has_label(const Totals *totals) {
    for (size_t column = 0; column < totals->layout->sample.width; column++)
        if (isnan(totals->numbers[column]))
            return true;
    return false;
}

/* Some of its columns may hold prices, shares or a year, which nobody adds up. */
static bool word_is_borne_out(const Totals *totals, const Match *match) {
    if (match->excess > 2 && match->terms >= TERMS_WITH_LABEL)
        return true;
    if (totals->word_is_data)
        return match->precise_sum && match->sums > match->others;
    return match->precise_sum || (match->sums && !match->others) ||
           (match->precise_average && match->averages == match->others);
}

/* A series that doubles from row to row is always near the sum of what came before. So a total must
 * be more than twice the largest term, or else exact. */
static bool numbers_suffice(const Totals *totals, const Match *match) {
    if (match->sums <= match->others)
        return false;
    if (totals->misplaced_text)
        return match->terms > 1;
    const bool labelled = has_label(totals);
    if (match->excess > 2)
        return match->terms >= (labelled ? TERMS_WITH_LABEL : TERMS_WITHOUT_LABEL);
    return match->excess > 1 && match->terms >= TERMS_WITHOUT_LABEL && !match->others &&
           match->exact_sums == match->sums && (labelled || match->sums > 1);
}

static bool sums_stretch(const Totals *totals, Stretch stretch) {
    Match match = {0};
    for (size_t column = 0; column < totals->layout->sample.width; column++)
        compare_column(totals, column, stretch, &match);
    return (totals->word && word_is_borne_out(totals, &match)) || numbers_suffice(totals, &match);
}

/* Spares most rows the comparison. */
static bool stands_out(const Totals *totals) {
    bool found = totals->word || totals->misplaced_text;
    for (size_t column = 0; !found && column < totals->layout->sample.width; column++)
        found = fabs(totals->numbers[column]) > totals->columns[column].largest;
    return found;
}

static void count_as_data(Totals *totals) {
    for (size_t column = 0; column < totals->layout->sample.width; column++) {
        ColumnTotals *seen = &totals->columns[column];
        const double number = totals->numbers[column];
        for (size_t stretch = 0; stretch < totals->ended; stretch++) {
            seen->before[stretch] = seen->all;
            seen->largest = 0;
        }
        if (!isnan(number))
            seen->all = (Tally){seen->all.sum + number, seen->all.count + 1,
                                seen->all.terms + (number != 0)};
        if ((!totals->word || totals->word_is_data) && fabs(number) > seen->largest)
            seen->largest = fabs(number);
        if (totals->word)
            seen->before[SINCE_WORD] = seen->all;
        if (totals->word && !totals->rows)
            seen->before[SINCE_FIRST_ROW] = seen->all;
    }
    totals->ended = 0;
    totals->rows++;
}

bool totals_sum_rows_above(Totals *totals) {
    Stretch stretch = stands_out(totals) ? 0 : STRETCHES;
    while (stretch < STRETCHES && !sums_stretch(totals, stretch))
        stretch++;
    if (stretch == STRETCHES && !totals->misplaced_word) {
        count_as_data(totals);
        return false;
    }
    const bool of_subtotals = stretch > SINCE_SUBTOTAL && stretch <= SINCE_TOP;
    totals->ended = MAX(totals->ended, of_subtotals ? 2U : 1U);
    return true;
}

bool totals_sum_rows_below(Totals *totals, Stretch stretch) {
    if (!sums_stretch(totals, stretch))
        return false;
    for (size_t column = 0; column < totals->layout->sample.width; column++) {
        ColumnTotals *seen = &totals->columns[column];
        const double number = totals->numbers[column];
        if (!isnan(number))
            seen->all = (Tally){seen->all.sum - number, seen->all.count - 1,
                                seen->all.terms - (number != 0)};
        if (stretch == SINCE_FIRST_ROW)
            seen->before[SINCE_FIRST_ROW] = seen->before[SINCE_TOP];
        seen->before[SINCE_SUBTOTAL] = seen->before[SINCE_TOTAL_OF_SUBTOTALS] =
            seen->before[SINCE_WORD] = seen->all;
        seen->largest = 0;
    }
    return true;
}

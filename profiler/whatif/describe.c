/* What the survey tells of each row, once all are chosen. */
#include "rows.h"

/* A wait counts as one for a time if so much of it is. */
static const double least_timed_share = 0.1;

static void describe_wait(const Chains *chains, Row *row) {
    double longest = 0, seconds[WORK] = {0};
    EACH_ITEM (chain, chains->all) {
        const Link *link = innermost(chains, chain, false);
        if (chain->activity == WORK || !link || link->label != row->label)
            continue;
        seconds[chain->activity] += chain->seconds;
        if (chain->seconds > longest) {
            longest = chain->seconds;
            row->call = chain->call;
            row->busiest_line = link->line;
        }
    }
    row->is_load = 2 * seconds[LOAD_WAIT] > row->within;
    row->timed = seconds[TIMED_WAIT] + seconds[LOAD_WAIT] > least_timed_share * row->within;
}

/* -1 if the label has no row of work. */
static int work_row_of(const Rows *rows, size_t label) {
    for (int index = 0; index < rows->count; index++)
        if (rows->all[index].label == label && rows->all[index].kind != WAIT_ROW)
            return index;
    return -1;
}

static const Link *link_of(const Chains *chains, const Chain *chain, const Row *row,
                           bool self_only) {
    EACH_LINK (link, chains, chain)
        if (chain->activity == WORK && link->label == row->label && (link->self || !self_only))
            return link;
    return NULL;
}

/* Time in the kernel counts as its callers', since it is they that can be changed. */
static bool delegates(const Rows *rows, int index, bool self_only) {
    const Chains *chains = &rows->chains;
    double innermost_in[MOST_ROWS] = {0};
    EACH_ITEM (chain, chains->all) {
        if (!link_of(chains, chain, &rows->all[index], self_only))
            continue;
        int found = -1;
        EACH_LINK (link, chains, chain)
            if (found < 0 && link->label != KERNEL_LABEL && (link->self || !self_only))
                found = work_row_of(rows, link->label);
        innermost_in[found < 0 ? index : found] += chain->seconds;
    }
    for (int other = 0; other < rows->count; other++)
        if (innermost_in[other] > innermost_in[index])
            return true;
    return false;
}

static int busiest_line(const Rows *rows, const Row *row) {
    enum { NEAR_LINES = 512 };
    const int start = row_label(rows, row)->line;
    double seconds[NEAR_LINES] = {0};
    int busiest = 0;
    EACH_ITEM (chain, rows->chains.all) {
        const Link *link = link_of(&rows->chains, chain, row, false);
        if (link && link->line >= start && link->line < start + NEAR_LINES &&
            (seconds[link->line - start] += chain->seconds) > seconds[busiest])
            busiest = link->line - start;
    }
    return start + busiest;
}

void rows_describe(Rows *rows, bool self_only) {
    for (int index = 0; index < rows->count; index++) {
        Row *row = &rows->all[index];
        if (row->kind == WAIT_ROW) {
            describe_wait(&rows->chains, row);
        } else {
            row->delegates = delegates(rows, index, self_only);
            row->busiest_line = busiest_line(rows, row);
        }
    }
}

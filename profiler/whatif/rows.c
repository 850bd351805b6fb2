/* Choosing what to study, from where the survey found the time. */
#include "rows.h"

#include <math.h>
#include <string.h>

/* Less than this share of the wall clock's time could not save a point. */
static const double least_share = 0.02;
/* That time counts for at most so many times the work, since a busy machine lengthens it. */
static const double most_idle = 2;
/* A wait that keeps a pace limits the program however short it is. */
static const double least_wait_share = 0.003;
/* A function that has the first share of its time in common with another is the same row. One with
 * the second of all the time, and hardly any of its own, is the whole program. */
static const double same_share = 0.97, whole_share = 0.9, least_own_share = 0.1;
/* What the time in a function's callees counts for when rows are ranked, and that of a library. */
static const double callee_weight = 0.25, library_weight = 0.25;
enum { MOST_CANDIDATES = 64 };

/* A label's seconds. Its own are those in which it is the innermost that is eligible. */
typedef struct {
    size_t label;
    double within, self, own, eligible, waited, rank;
    bool foreign;
} Tally;

bool names_rows(const WhatifRequest *request) {
    return *request->functions || *request->lines;
}

bool is_named(const WhatifRequest *request, const char *name) {
    for (const char *const *wanted = request->functions; *wanted; wanted++)
        if (!strcmp(*wanted, name))
            return true;
    return false;
}

/* A function that is named stands for the waits of those that it calls. */
static void give_waits_to_named(Chains *chains, const WhatifRequest *request) {
    EACH_ITEM (chain, chains->all) {
        const Link *named = NULL;
        EACH_LINK (link, chains, chain)
            if (!named && chain->activity != WORK &&
                is_named(request, label_of(chains, link)->name))
                named = link;
        EACH_LINK (link, chains, chain)
            link->eligible = named ? link == named : link->eligible;
    }
}

static void add_up(Rows *rows, Tally *tallies) {
    const Chains *chains = &rows->chains;
    EACH_ITEM (chain, chains->all) {
        const Link *function = innermost(chains, chain, false),
                   *line = innermost(chains, chain, true);
        if (chain->activity != WORK) {
            if (function)
                tallies[function->label].waited += chain->seconds;
            continue;
        }
        rows->work += chain->seconds;
        EACH_LINK (link, chains, chain) {
            Tally *tally = &tallies[link->label];
            const bool kernel = link->label == KERNEL_LABEL;
            tally->foreign = link->owner != OWN_CODE;
            tally->within += chain->seconds;
            tally->self += link->self * chain->seconds;
            tally->eligible += (link->eligible || kernel) * chain->seconds;
            tally->own += (link == function || link == line || kernel) * chain->seconds;
        }
    }
}

static int by_rank(const void *a, const void *b) {
    const Tally *left = a, *right = b;
    return left->rank != right->rank ? ORDER(right->rank, left->rank)
                                     : ORDER(left->label, right->label);
}

static Row *add_row(Rows *rows, RowKind kind, const Tally *tally) {
    Row *row = &rows->all[rows->count++];
    *row = (Row){kind, tally->label, .within = tally->within, .self = tally->self};
    row->name = row_label(rows, row)->name;
    return row;
}

static void add_work_row(Rows *rows, const Tally *tally) {
    for (const Row *row = rows->all; row < rows->all + rows->count; row++)
        if (row->label == tally->label)
            return;
    add_row(rows, rows->chains.labels.labels.items[tally->label].is_line ? LINE_ROW : FUNCTION_ROW,
            tally);
}

/* The seconds that each of some labels spends in each other. */
static void find_nesting(const Chains *chains, const Tally *top, size_t count,
                         double in[][MOST_CANDIDATES]) {
    EACH_ITEM (chain, chains->all) {
        size_t inner[MOST_CANDIDATES], inner_count = 0;
        EACH_LINK (link, chains, chain)
            for (size_t index = 0; chain->activity == WORK && index < count; index++)
                if (top[index].label == link->label) {
                    for (size_t other = 0; other < inner_count; other++)
                        in[index][inner[other]] += chain->seconds;
                    inner[inner_count++] = index;
                }
    }
}

/* Of two that are the same row, the inner one stays, unless only the outer has a name. */
static bool is_redundant(const Rows *rows, const Tally *top, size_t count, size_t index,
                         double in[][MOST_CANDIDATES]) {
    const Label *labels = rows->chains.labels.labels.items;
    const Tally *own = &top[index];
    for (size_t other = 0; other < count; other++) {
        const bool unnamed = labels[own->label].unnamed,
                   other_unnamed = labels[top[other].label].unnamed;
        const double common = unnamed == other_unnamed ? in[index][other]
                              : unnamed                ? in[index][other] + in[other][index]
                                                       : 0;
        if (top[other].label != KERNEL_LABEL && own->label != KERNEL_LABEL &&
            common >= same_share * own->within && common >= same_share * top[other].within &&
            top[other].eligible >= same_share * top[other].within)
            return true;
    }
    return own->within >= whole_share * rows->work && own->own < least_own_share * own->within;
}

/* The seconds by which a label earns a row. A library's count for less than the program's own. */
static double worth_of(const Tally *tally, const WhatifRequest *request, double callees) {
    return request->self_only ? tally->self
                              : (tally->own + callees * (tally->eligible - tally->own)) *
                                    (tally->foreign ? library_weight : 1);
}

static void take_busiest(Rows *rows, Tally *tallies, const WhatifRequest *request, double seconds) {
    const size_t count = rows->chains.labels.labels.count;
    for (Tally *tally = tallies; tally < tallies + count; tally++) {
        const bool is_line = rows->chains.labels.labels.items[tally->label].is_line;
        tally->rank = is_line == request->by_lines
                          ? worth_of(tally, request, is_line ? 0 : callee_weight)
                          : 0;
    }
    qsort(tallies, count, sizeof *tallies, by_rank);
    size_t top = 0;
    while (top < count && top < MOST_CANDIDATES && tallies[top].rank > 0)
        top++;
    double in[MOST_CANDIDATES][MOST_CANDIDATES] = {0};
    find_nesting(&rows->chains, tallies, top, in);
    for (size_t index = 0; index < top && rows->count < WHATIF_MOST_NAMED; index++)
        if ((worth_of(&tallies[index], request, 1) >= least_share * seconds || !rows->count) &&
            (request->self_only || request->by_lines ||
             !is_redundant(rows, tallies, top, index, in)))
            add_work_row(rows, &tallies[index]);
    if (top && !rows->count)
        add_work_row(rows, tallies);
}

static bool take_named(Rows *rows, const Tally *tallies, Process *process, const char *flag,
                       const char *given) {
    const bool is_line = !strcmp(flag, "line");
    const size_t label = label_named(&rows->chains.labels, is_line ? basename(given) : given);
    const Tally *tally = label == SIZE_MAX ? &(Tally){0} : &tallies[label];
    if ((process->request->self_only ? tally->self : tally->within) > 0)
        add_work_row(rows, tally);
    else if (!(tally->waited > 0))
        return process_fail(process,
                            "--%s %s: no sample fell in %s. %s debug information: build with -g",
                            flag, given, is_line ? "that line" : "a function of that name",
                            is_line ? "It takes FILE:NUMBER, and needs" : "An inlined one needs");
    return true;
}

static void take_waits(Rows *rows, Tally *tallies, const WhatifRequest *request, double seconds) {
    const size_t count = rows->chains.labels.labels.count;
    for (size_t index = 0; index < count; index++) {
        Tally *tally = &tallies[index];
        const bool named = is_named(request, rows->chains.labels.labels.items[tally->label].name);
        tally->rank = named && tally->waited > 0 ? seconds + tally->waited : tally->waited;
    }
    qsort(tallies, count, sizeof *tallies, by_rank);
    for (const Tally *tally = tallies; tally < tallies + count && rows->count < MOST_ROWS &&
                                       tally->rank >= least_wait_share * seconds;
         tally++)
        add_row(rows, WAIT_ROW, &(Tally){tally->label, tally->waited});
}

static bool take_rows(Rows *rows, Tally *tallies, Process *process, double seconds) {
    const WhatifRequest *request = process->request;
    for (size_t label = 0; label < rows->chains.labels.labels.count; label++)
        tallies[label].label = label;
    give_waits_to_named(&rows->chains, request);
    add_up(rows, tallies);
    for (const char *const *name = request->functions; *name; name++)
        if (!take_named(rows, tallies, process, "function", *name))
            return false;
    for (const char *const *name = request->lines; *name; name++)
        if (!take_named(rows, tallies, process, "line", *name))
            return false;
    const int named = rows->count;
    if (!names_rows(request) || request->by_lines)
        take_busiest(rows, tallies, request, fmin(seconds, most_idle * rows->work));
    if (request->by_lines && rows->count == named && !names_rows(request))
        return process_fail(
            process,
            "--lines: %s has no debug information where its time goes. Build it with -g, "
            "or install its debug symbols",
            program_name(process));
    take_waits(rows, tallies, request, seconds);
    return true;
}

bool rows_choose(Rows *rows, Process *process, bool in_progress, double seconds) {
    process->shared->recording = false;
    Tally *tallies = chains_read(&rows->chains, process->shared, in_progress)
                         ? calloc(rows->chains.labels.labels.count, sizeof *tallies)
                         : NULL;
    if (!tallies)
        return process_fail(process, "out of memory");
    const bool taken = take_rows(rows, tallies, process, seconds);
    free(tallies);
    rows_describe(rows, process->request->self_only);
    return taken &&
           (ranges_publish(rows, process->shared) ||
            process_fail(process,
                         "the rows lie in too many pieces of code; name some with --function"));
}

/* Which row limits the program, in words. */
#include "whatif.h"

#include <math.h>

/* In shares of the whole: the least saving that limits, and the least that a wait with no curve
 * must have of the time to be the limit. */
static const double least_saving = 0.02, least_idle_share = 0.05;

/* What halving each phase would save, of the time or of a latency. */
typedef struct {
    const Whatif *whatif;
    causal_estimate savings[CAUSAL_MAX_PHASES];
} Contest;

static bool is_wait(const Whatif *whatif, int phase) {
    return row_of(whatif, phase)->kind == WAIT_ROW;
}

typedef enum { WORK_ROWS = 1, WAIT_ROWS = 2, ALL_ROWS = 3 } Among;

/* -1 if there is none but `but`. */
static int best_of(const Contest *contest, Among among, int but) {
    int best = -1;
    for (int phase = 0; phase < contest->whatif->phase_count; phase++)
        if (phase != but && !row_of(contest->whatif, phase)->delegates &&
            !isnan(contest->savings[phase].value) &&
            among & (is_wait(contest->whatif, phase) ? WAIT_ROWS : WORK_ROWS) &&
            (best < 0 || contest->savings[phase].value > contest->savings[best].value))
            best = phase;
    return best;
}

/* Whether the difference is beyond its own interval. */
static bool beats(const Contest *contest, int phase, int other) {
    if (phase < 0 || other < 0)
        return phase >= 0;
    const causal_estimate a = contest->savings[phase], b = contest->savings[other];
    return a.value - b.value > hypot(a.value - a.low, b.high - b.value);
}

/* The clear best of its kind, unless the best of the other kind clearly beats it. */
static int limit_of(const Contest *contest, Among among) {
    const int best = best_of(contest, among, -1);
    bool clear = best >= 0 && contest->savings[best].low > least_saving &&
                 !beats(contest, best_of(contest, ALL_ROWS ^ among, -1), best);
    for (int phase = 0; clear && phase < contest->whatif->phase_count; phase++)
        if (phase != best && !row_of(contest->whatif, phase)->delegates &&
            !isnan(contest->savings[phase].value) &&
            is_wait(contest->whatif, phase) == (among == WAIT_ROWS))
            clear = beats(contest, best, phase);
    return clear ? best : -1;
}

static void print_saving(FILE *stream, causal_estimate saving) {
    fprintf(stream, "%ld%% (%ld to %ld%%)", lround(100 * saving.value), lround(100 * saving.low),
            lround(100 * saving.high));
}

static void print_row(FILE *stream, const Row *row, bool starts_sentence) {
    if (row->kind == WAIT_ROW)
        fprintf(stream, "%che %s in %s", starts_sentence ? 'T' : 't',
                row->is_pace || row->is_load ? "pace that is kept" : "wait", row->name);
    else
        fputs(row->name, stream);
}

static void print_halving(FILE *stream, const Contest *contest, const char *lead, int phase) {
    fputs(lead, stream);
    print_row(stream, row_of(contest->whatif, phase), false);
    fputs(" would save ", stream);
    print_saving(stream, contest->savings[phase]);
}

static void print_limit(FILE *stream, const Contest *contest, int phase, bool is_first) {
    const Row *row = row_of(contest->whatif, phase);
    print_row(stream, row, true);
    fprintf(stream,
            " limits this program%s: if %s half as long, the whole would take less time by ",
            is_first ? "" : " about as much", row->is_pace ? "its waits were" : "it took");
    print_saving(stream, contest->savings[phase]);
    fputs(". ", stream);
}

/* What an ordinary profiler would point to, where that misleads. */
static void print_busiest(FILE *stream, const Contest *contest, int limit) {
    const Whatif *whatif = contest->whatif;
    const bool self_only = whatif->process.request->self_only;
    int busiest = -1;
    for (int phase = 0; phase < whatif->phase_count; phase++)
        if (!is_wait(whatif, phase) && !row_of(whatif, phase)->delegates &&
            (busiest < 0 || cpu_share_of(whatif, whatif->row_of[phase], self_only) >
                                cpu_share_of(whatif, whatif->row_of[busiest], self_only)))
            busiest = phase;
    if (busiest < 0 || busiest == limit || !beats(contest, limit, busiest))
        return;
    fprintf(stream, "%s has the most CPU time, but halving it would save only ",
            row_of(whatif, busiest)->name);
    print_saving(stream, contest->savings[busiest]);
    fputs(". ", stream);
}

typedef struct {
    const Row *work, *wait;
} Limits;

/* A wait that limits the program wherever no work does: that for its input, its load or its pace.
 */
static const Row *source_of(const Whatif *whatif) {
    for (int index = 0; index < whatif->rows.count; index++) {
        const Row *row = &whatif->rows.all[index];
        if (index == whatif->source_row || row->is_pace ||
            (row->is_load &&
             waited_in(whatif, &whatif->all, index) > least_idle_share * whatif->all.seconds))
            return row;
    }
    return NULL;
}

static void print_source(FILE *stream, const Whatif *whatif, const Row *source) {
    if (source->is_load)
        fprintf(stream,
                "The pace of requests, which is kept in %s, limits how much this program does. ",
                source->name);
    else if (source->is_pace)
        fprintf(stream,
                "The pace that is kept in %s limits this program: faster work only lengthens that "
                "wait. ",
                source->name);
    else if (whatif->bounded)
        fprintf(stream,
                "The pace of what %s waits for, outside the program, limits it: slower work only "
                "shortened that wait. ",
                source->name);
    else
        fprintf(stream,
                "Standard input, which %s waits for, limits this program: it comes more slowly "
                "than it is used. ",
                source->name);
}

static Limits judge_time(FILE *stream, const Whatif *whatif) {
    Contest contest = {whatif};
    for (int phase = 0; phase < whatif->phase_count; phase++)
        contest.savings[phase] = causal_study_saving(whatif->study, phase, HALF_SPEED);
    const int work = limit_of(&contest, WORK_ROWS), wait = limit_of(&contest, WAIT_ROWS),
              best = best_of(&contest, ALL_ROWS, -1), second = best_of(&contest, ALL_ROWS, best),
              first = work < 0 || wait == best ? wait : work, other = first == work ? wait : work;
    const Row *source = source_of(whatif);
    if (first >= 0) {
        print_limit(stream, &contest, first, true);
        if (other >= 0)
            print_limit(stream, &contest, other, false);
        print_busiest(stream, &contest, first);
    } else if (source && (best < 0 || contest.savings[best].low < least_saving)) {
        print_source(stream, whatif, source);
        return (Limits){NULL, source};
    } else {
        fprintf(stream, "No one %s or wait clearly limits this program",
                whatif->process.request->by_lines ? "line" : "function");
        if (best >= 0)
            print_halving(stream, &contest, ". Halving ", best);
        if (second >= 0)
            print_halving(stream, &contest, ", and halving ", second);
        fputs(". ", stream);
    }
    return (Limits){work < 0 ? NULL : row_of(whatif, work), wait < 0 ? NULL : row_of(whatif, wait)};
}

/* Returns the function or line that clearly does most for the median, or NULL. */
static const Row *judge_latency(FILE *stream, const Whatif *whatif, int point) {
    Contest contests[PERCENTILES] = {{whatif}, {whatif}};
    for (int percentile = 0; percentile < PERCENTILES; percentile++)
        for (int phase = 0; phase < whatif->phase_count; phase++) {
            causal_estimate curve[CAUSAL_SPEEDUPS];
            contests[percentile].savings[phase] =
                latency_curve(&whatif->latencies, point, phase, percentile, curve)
                    ? curve[HALF_SPEED]
                    : (causal_estimate){NAN};
        }
    const int best = best_of(contests, ALL_ROWS, -1), work = limit_of(contests, WORK_ROWS);
    if (best < 0)
        return NULL;
    const bool clear = best == work || best == limit_of(contests, WAIT_ROWS);
    fprintf(stream,
            clear ? "The latency of %s depends most on "
                  : "No one row clearly sets the latency of %s. The best is ",
            whatif->process.shared->points[point].name);
    print_row(stream, row_of(whatif, best), false);
    fputs(": halving that would cut the median by ", stream);
    print_saving(stream, contests[MEDIAN].savings[best]);
    fputs(" and the 99th percentile by ", stream);
    print_saving(stream, contests[TAIL].savings[best]);
    fputs(". ", stream);
    return work < 0 ? NULL : row_of(whatif, work);
}

static Limits judge(FILE *stream, const Whatif *whatif, const Check *check) {
    if (!check->passed) {
        fprintf(stream, "No verdict. %s ", check->reason);
        return (Limits){0};
    }
    if (whatif->phase_count && !has_enough_pairs(whatif->study)) {
        fputs("There were too few pairs to tell what limits this program. ", stream);
        return (Limits){0};
    }
    if (names_rows(whatif->process.request))
        fputs("Only what was named has been studied. ", stream);
    Limits limits = judge_time(stream, whatif);
    if (whatif->bounded && has_latencies(whatif->process.shared))
        fputs("For curves of latency, start the clients under whatif too. ", stream);
    for (int point = 0; point < MOST_POINTS; point++) {
        const Row *row = judge_latency(stream, whatif, point);
        limits.work = limits.work ? limits.work : row;
    }
    return limits;
}

static const char *name_if(const Row *row, RowKind kind) {
    return row && row->kind == kind ? row->name : NULL;
}

json_t *json_of_conclusion(const Whatif *whatif, const Check *check) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    const Limits limits = judge(stream, whatif, check);
    const bool written = !fclose(stream);
    if (written)
        make_printable(text);
    json_t *conclusion =
        written ? json_pack("{ss? ss? ss? ss#}", "limiting_function",
                            name_if(limits.work, FUNCTION_ROW), "limiting_line",
                            name_if(limits.work, LINE_ROW), "limiting_wait",
                            name_if(limits.wait, WAIT_ROW), "verdict", text, (int)size - 1)
                : NULL;
    free(text);
    return conclusion;
}

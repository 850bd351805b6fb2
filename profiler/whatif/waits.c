/* Finding by experiment what each wait is for.
 *
 * When all work is slowed alike, a wait for the program's own threads lengthens with it. One that
 * does not is for the outside, and is owed the difference. When only the waits are slowed, one that
 * then grows is keeping a pace. */
#include "whatif.h"

#include <math.h>

/* Shares of the wall clock's time: the least wait that is worth judging, and the least for which
 * standard input counts as slow. */
static const double least_share = 0.015, slow_input_share = 0.1;
/* A wait for the outside keeps at least this much of its length when the program is slowed, and the
 * program takes at least this much of the time that it should. Otherwise the outside has a pace. */
static const double least_kept = 0.5, least_stretch = 0.85;
static const double least_growth = 1.1;
/* A pace takes up between these shares of the CPU time that faster work frees. On a busy machine
 * that is several times as long by the clock; more still is noise. */
static const double least_absorbed = 0.25, most_absorbed = 8;

bool is_real_wait(const Whatif *whatif, int row) {
    return whatif->rows.all[row].timed || whatif->process.shared->owed & set_of(row) ||
           row == whatif->source_row;
}

/* Of the real time that a row waits for each unit. */
static double growth_of(const Usage *plain, const Usage *slowed, int row) {
    return slowed->waited[row][UNTIMED_WAIT] / slowed->units /
           (plain->waited[row][UNTIMED_WAIT] / plain->units);
}

/* A disk may answer more slowly while the delays keep the CPUs busy. It is then owed that much
 * less, as far as there is room. Returns whether any wait is. */
static bool allow_for_growth(Whatif *whatif, const Usage *plain, const Usage *slowed) {
    Shared *shared = whatif->process.shared;
    bool any = false;
    for (int row = 0; row < whatif->rows.count; row++)
        if (shared->owed & set_of(row) && growth_of(plain, slowed, row) > least_growth) {
            shared->grown[row] = fmin(growth_of(plain, slowed, row), whatif->slowed.room) - 1;
            any = true;
        }
    return any;
}

static RowSet untimed_rows(const Whatif *whatif, const Usage *plain) {
    RowSet rows = 0;
    for (int row = 0; row < whatif->rows.count; row++)
        rows |= plain->waited[row][UNTIMED_WAIT] > least_share * plain->seconds ? set_of(row) : 0;
    return rows;
}

/* A wait for a thread lengthens by less if the machine has become faster. */
static RowSet not_lengthened(RowSet rows, const Usage *plain, const Usage *slowed) {
    const double time_for_work = work_of(slowed) / slowed->units / (work_of(plain) / plain->units),
                 lengthened = slowed->factor * fmin(fmax(time_for_work, 0.65), 1);
    for (int row = 0; row < MOST_ROWS; row++)
        if (rows & set_of(row) && growth_of(plain, slowed, row) > (1 + lengthened) / 2)
            rows &= ~set_of(row);
    return rows;
}

/* The study itself slows a standard input that comes through a pipe. */
static bool has_slow_input(const Whatif *whatif) {
    return !whatif->units &&
           (double)whatif->process.input.waited / SECOND > slow_input_share * whatif->first.seconds;
}

static int longest_untimed(RowSet rows, const Usage *plain) {
    int longest = -1;
    for (int row = 0; row < MOST_ROWS; row++)
        if (rows & set_of(row) && (longest < 0 || plain->waited[row][UNTIMED_WAIT] >
                                                      plain->waited[longest][UNTIMED_WAIT]))
            longest = row;
    return longest;
}

/* The outside keeps a pace of its own if the longest wait for it shrinks in a slowed program. */
static bool is_bounded(const Whatif *whatif, const Usage *plain, const Usage *slowed) {
    const int longest = longest_untimed(whatif->process.shared->owed, plain);
    return longest >= 0 && growth_of(plain, slowed, longest) < least_kept &&
           slowed->seconds / slowed->units <
               least_stretch * slowed->factor * plain->seconds / plain->units;
}

/* Beside a plain trial that a stall has lengthened, no wait seems to grow. So another is timed, and
 * the shorter of the two stands. */
static bool confirm_plain(Whatif *whatif, Usage *plain) {
    Usage fresh;
    if (!time_plain(whatif, &fresh))
        return false;
    if (fresh.seconds / fresh.units < plain->seconds / plain->units)
        *plain = fresh;
    return true;
}

/* Leaves only those rows owed that have not lengthened in two slowed trials. A wait for a thread
 * that itself waits for the outside lengthens only in the second. */
static bool confirm_owed(Whatif *whatif, RowSet tried, Usage *plain, Usage *baseline) {
    Shared *shared = whatif->process.shared;
    if (!confirm_plain(whatif, plain))
        return false;
    shared->owed = tried = not_lengthened(tried, plain, baseline);
    if (!time_trial(whatif, 0, speedup_at(HALF_SPEED), baseline))
        return false;
    shared->owed = not_lengthened(tried, plain, baseline);
    return shared->owed == tried || time_trial(whatif, 0, speedup_at(HALF_SPEED), baseline);
}

/* A lone thread has nothing but the outside to wait for. */
static bool find_outside(Whatif *whatif, Usage *plain, Usage *baseline) {
    Shared *shared = whatif->process.shared;
    const RowSet rows = untimed_rows(whatif, plain);
    const bool alone = shared->slot_count == 1 && !has_slow_input(whatif);
    shared->owed = alone ? rows : 0;
    if (!time_trial(whatif, 0, speedup_at(HALF_SPEED), baseline))
        return false;
    const RowSet suspects = alone ? 0 : not_lengthened(rows, plain, baseline);
    if (suspects && !confirm_owed(whatif, suspects, plain, baseline))
        return false;
    if (alone && is_bounded(whatif, plain, baseline) &&
        !(confirm_plain(whatif, plain) && time_trial(whatif, 0, speedup_at(HALF_SPEED), baseline)))
        return false;
    if (allow_for_growth(whatif, plain, baseline) &&
        !time_trial(whatif, 0, speedup_at(HALF_SPEED), baseline))
        return false;
    whatif->bounded = is_bounded(whatif, plain, baseline);
    whatif->source_row = whatif->bounded          ? longest_untimed(shared->owed, plain)
                         : has_slow_input(whatif) ? longest_untimed(rows & ~shared->owed, plain)
                                                  : -1;
    return whatif->bounded || keep_baseline(whatif, baseline);
}

static bool find_paces(Whatif *whatif, const Usage *baseline) {
    Usage faster;
    if (!time_trial(whatif, ALL_WORK, speedup_at(HALF_SPEED), &faster))
        return false;
    const double freed = speedup_at(HALF_SPEED) *
                         fmin(work_of(baseline), baseline->seconds / baseline->factor),
                 saved = baseline->seconds - faster.seconds * baseline->units / faster.units;
    for (int index = 0; index < whatif->rows.count; index++) {
        Row *row = &whatif->rows.all[index];
        const double calls = fmax(baseline->waits[index][TIMED_WAIT],
                                  faster.waits[index][TIMED_WAIT] * baseline->units / faster.units),
                     grown = faster.waited[index][TIMED_WAIT] / faster.waits[index][TIMED_WAIT] *
                                 calls -
                             baseline->waited[index][TIMED_WAIT];
        row->is_pace = row->timed && grown > least_absorbed * freed &&
                       grown < most_absorbed * freed &&
                       grown > least_share * baseline->waited[index][TIMED_WAIT];
        row->is_load |= row->is_pace && has_latencies(whatif->process.shared);
    }
    whatif->sensitivity = fmin(fmax(saved / baseline->seconds / speedup_at(HALF_SPEED), 0), 1);
    return true;
}

bool classify_waits(Whatif *whatif, Usage *baseline) {
    if (!whatif->plains.count)
        return false;
    Usage plain = *whatif->plains.items;
    if (!find_outside(whatif, &plain, baseline))
        return false;
    bool any = false, timed = false;
    for (int row = 0; row < whatif->rows.count; row++) {
        any |= is_real_wait(whatif, row);
        timed |= whatif->rows.all[row].timed && !whatif->rows.all[row].is_load;
    }
    if (!any)
        service_clear_breakpoints(&whatif->process.service);
    return !timed || whatif->bounded || find_paces(whatif, baseline);
}

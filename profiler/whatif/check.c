/* Whether a study may be believed. Above all, a program whose every part is slowed by a factor must
 * take longer by that factor. */
#include "whatif.h"

#include <math.h>
#include <stdarg.h>

/* Shares by which the time may miss that, and at most by noise. */
static const double tolerated_miss = 0.06, most_noise = 0.08;
/* The factor by which the work may differ from that without delays, as the machine's speed does. */
static const double tolerated_work = 1.45;
static const double tolerated_bound = 0.03;
static const double tolerated_unsampled = 0.15, least_unsampled_seconds = 0.002;
/* For a change in the work that a row does for each unit. */
static const double tolerated_backlog = 0.06, least_backlog_share = 0.05;
/* Threads that meet after fewer samples than this are delayed too unevenly. It takes more if
 * the delays change how often they meet, as they do under contention. */
static const double least_samples_between_meetings = 3, least_samples_if_moved = 8,
                    coarse_period = 0.01;

__attribute__((format(printf, 2, 3))) static void fail(Check *check, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (check->passed)
        vsnprintf(check->reason, sizeof check->reason, format, arguments);
    va_end(arguments);
    check->passed = false;
}

typedef double Measure(const Usage *usage);

static double time_for_a_unit(const Usage *usage) {
    return usage->seconds / usage->factor / usage->units;
}

static double work_for_a_unit(const Usage *usage) {
    return work_of(usage) / usage->units;
}

/* Without delays, the samples' cost is all that `busy` has beside the work. */
static double time_for_work(const Usage *usage) {
    return usage->seconds / usage->factor /
           (usage->factor > 1 ? work_of(usage) : usage->busy - usage->worked[SPINNING]);
}

/* The median of a measure, and the square of its relative error. */
static Observation typical(const Usages *trials, Measure *measure) {
    enum { MOST_TRIALS = 512 };
    double values[MOST_TRIALS];
    const size_t count = trials->count < MOST_TRIALS ? trials->count : MOST_TRIALS;
    for (size_t index = 0; index < count; index++)
        values[index] = measure(&trials->items[index * trials->count / count]);
    const double lower = lower_median(values, count), median = (lower + values[count / 2]) / 2,
                 spread = (values[count * 3 / 4] - values[(count - 1) / 4]) / median;
    return (Observation){median, spread * spread / (double)count};
}

/* Of the baselines to the trials without delays. */
static Observation ratio_of(const Whatif *whatif, Measure *measure) {
    const Observation slowed = typical(&whatif->baselines, measure),
                      plain = typical(&whatif->plains, measure);
    return (Observation){slowed.value / plain.value, slowed.variance + plain.variance};
}

/* The machine's speed wanders. A program's time follows it fully, not at all or partly, so the
 * check takes whichever of those comes nearest. */
Check check_stretch(const Whatif *whatif) {
    Check check = {true, NAN};
    if (!whatif->baselines.count) {
        fail(&check, "Too short: there was no time for a run with delays. Raise --time-limit.");
        return check;
    }
    const Observation unit = ratio_of(whatif, time_for_a_unit),
                      work = ratio_of(whatif, work_for_a_unit),
                      following = ratio_of(whatif, time_for_work);
    const bool works = work_of(&whatif->all) > whatif->all.seconds / 10;
    const Observation nearest =
        works && fabs(following.value - 1) < fabs(unit.value - 1) ? following : unit;
    check.stretch = works && (following.value - 1) * (unit.value - 1) < 0 ? 1 : nearest.value;
    const double margin = tolerated_miss + fmin(2 * sqrt(nearest.variance), most_noise);
    if (check.stretch < 1 - margin)
        fail(&check,
             "Not stretched: slowed as a whole, the program took %.0f%% less time than it should. "
             "Some of "
             "its time goes where delays do not reach, such as to a clock that it reads without "
             "the C "
             "library, or to work of others that goes on beside its own.",
             100 * (1 - check.stretch));
    if (check.stretch > 1 + margin)
        fail(&check,
             "Overstretched: slowed as a whole, the program took %.0f%% more time than it should. "
             "Its "
             "threads may meet too often, or the machine became busy.",
             100 * (check.stretch - 1));
    if (works && fabs(log(work.value)) > log(tolerated_work) + 2 * sqrt(work.variance))
        fail(
            &check,
            "Other work: slowed as a whole, the program did %.2g times its usual work. It may work "
            "until a clock that it reads without the C library says stop, or its threads may "
            "contend.",
            work.value);
    return check;
}

static void check_sampling(const Whatif *whatif, Check *check) {
    const Process *process = &whatif->process;
    const double used = process_cpu(process),
                 missed = used - (double)process->shared->totals.busy / SECOND;
    if (process->service.signals_pile_up || process->shared->sandboxed ||
        (missed > tolerated_unsampled * used &&
         missed > least_unsampled_seconds * (double)process->runs))
        fail(check,
             "Not sampled: %.0f%% of the CPU time went to ending processes, to a statically linked "
             "child, or to threads that the C library did not start for the program. That work "
             "could "
             "not be delayed.",
             100 * missed / used);
}

static double meetings_for_a_unit(const Whatif *whatif, const Usages *trials) {
    Usage sum = {0};
    EACH_ITEM (trial, *trials)
        usage_add(&sum, trial, 1);
    return meetings_in(whatif, &sum) / sum.units;
}

static void check_meetings(const Whatif *whatif, Check *check) {
    const Process *process = &whatif->process;
    const double between = work_of(&whatif->all) / meetings_in(whatif, &whatif->all),
                 period = process->service.refusal ? coarse_period
                                                   : (double)whatif->slowed.period / SECOND;
    const bool moved =
        fabs(log(meetings_for_a_unit(whatif, &whatif->baselines) /
                 meetings_for_a_unit(whatif, &whatif->plains))) > log(tolerated_work);
    if (process->shared->slot_count > 1 && work_of(&whatif->all) > whatif->all.seconds / 10 &&
        between < (moved ? least_samples_if_moved : least_samples_between_meetings) * period)
        fail(
            check,
            "Brief work: a thread waits for another after %.0f us of work on average, as in a lock "
            "convoy, and a sample is possible only every %.0f us here. Delays cannot imitate a "
            "speedup at that scale; libcausal's hooks can.",
            1e6 * between, 1e6 * period);
}

/* A queue that is still filling or draining during a trial lets the stages work at different rates.
 */
Check check_backlog(const Whatif *whatif) {
    Check check = {true, NAN};
    for (int phase = 0; whatif->units && phase < whatif->phase_count; phase++)
        for (int row = 0; row < whatif->rows.count; row++) {
            const Usage *before = &whatif->spared[phase][0], *after = &whatif->spared[phase][1];
            const double ratio = after->within[row] / after->units /
                                 (before->within[row] / before->units),
                         noise =
                             sqrt((double)whatif->slowed.period / SECOND / before->within[row]) +
                             1 / before->units;
            if (fabs(ratio - 1) > tolerated_backlog + 2 * noise &&
                before->within[row] > least_backlog_share * work_of(before))
                fail(&check,
                     "Unsteady: in the experiments on %.80s, %.80s did %.2f times its usual work "
                     "for each "
                     "unit. A long queue may not have settled; trials lengthen with --time-limit.",
                     row_of(whatif, phase)->name, whatif->rows.all[row].name, ratio);
        }
    return check;
}

/* A bound says nothing of which row saves how much, unless it is next to nothing. */
static Check check_bound(const Whatif *whatif) {
    Check check = {true, NAN};
    if (whatif->phase_count &&
        !(causal_study_saving(whatif->study, 0, HALF_SPEED).value < tolerated_bound))
        fail(&check,
             "Paced from outside: slowed as a whole, the program waited less in %.200s, so what it "
             "waits for "
             "there keeps a pace of its own. Start that under whatif too, as in sh -c 'source | "
             "program'.",
             whatif->rows.all[whatif->source_row].name);
    return check;
}

/* The particular causes come first, since they also upset the stretch. */
Check check_study(const Whatif *whatif) {
    const Check stretch = whatif->bounded ? check_bound(whatif) : check_stretch(whatif);
    Check check = {true, stretch.stretch};
    check_sampling(whatif, &check);
    check_meetings(whatif, &check);
    const Check backlog = check_backlog(whatif);
    if (!backlog.passed)
        fail(&check, "%s", backlog.reason);
    if (!stretch.passed)
        fail(&check, "%s", stretch.reason);
    return check;
}

/* Comparing two runs, benchmarks or commands, and the timings in a run's JSON that this needs. */
#include "report/compare.h"

#include "base/common.h"
#include "base/error.h"
#include "report/terminal.h"
#include <math.h>
#include <string.h>

/* Two processes can differ by this much from the luck of their memory layout, which repeats within
 * one do not show. Commands start afresh in every round, so most of that luck is in their interval.
 */
static const double least_run_change = 0.02, least_command_change = 0.01;
static const double notable_crowding = 0.05;

json_t *json_of_timings(const Timings *timings) {
    double totals[MOST_TIMED_REPEATS];
    json_t *repeats = json_array();
    for (size_t repeat = 0; repeat < timings->repeats; repeat++) {
        json_t *slices = json_array();
        for (size_t slice = 0; slice < timings->slices; slice++)
            json_array_append_new(slices,
                                  json_series(timings->seconds[repeat][slice], SLICE_VALUES));
        json_array_append_new(repeats, slices);
        totals[repeat] = timings_total(timings, repeat, 0);
    }
    json_t *samples = json_series(totals, timings->repeats);
    return json_pack("{sf so so}", "seconds", median_of(totals, timings->repeats).value, "samples",
                     samples, "slices", repeats);
}

lineal_status timings_from_json(Timings *timings, const json_t *run, lineal_error *error) {
    const json_t *repeats = json_object_get(run, "slices");
    *timings = (Timings){json_array_size(repeats), json_array_size(json_array_get(repeats, 0))};
    if (!timings->repeats || !timings->slices || timings->slices > MOST_SLICES)
        return FAIL(error, LINEAL_BAD_DATA,
                    "it is not the output of 'lineal run --json' or 'lineal bench --json'");
    timings->seconds = calloc(timings->repeats, sizeof *timings->seconds);
    if (!timings->seconds)
        return OUT_OF_MEMORY(error);
    for (size_t repeat = 0; repeat < timings->repeats; repeat++)
        for (size_t i = 0; i < timings->slices * SLICE_VALUES; i++) {
            const json_t *value =
                json_array_get(json_array_get(json_array_get(repeats, repeat), i / SLICE_VALUES),
                               i % SLICE_VALUES);
            if (!json_is_number(value) && (value || i % SLICE_VALUES < FIRST_PART_MEASURE))
                return FAIL(error, LINEAL_BAD_DATA,
                            "a time is missing from repeat %zu of its \"slices\"", repeat + 1);
            timings->seconds[repeat][i / SLICE_VALUES][i % SLICE_VALUES] =
                value ? json_number_value(value) : NAN;
        }
    return LINEAL_OK;
}

static void note_difference(json_t *differences, const char *what, json_t *before, json_t *after) {
    if (!json_equal(before, after) && (before || after))
        json_array_append_new(
            differences, json_pack("{ss sO? sO?}", "what", what, "before", before, "after", after));
}

/* A field that an earlier release did not record is no difference, and nor is the date. */
static bool differs_in(const char *key, const json_t *before, const json_t *after) {
    const json_t *values[] = {json_object_get(before, key), json_object_get(after, key)};
    return strcmp(key, "date") != 0 && values[0] && values[1] && !json_equal(values[0], values[1]);
}

static json_t *list_differences(json_t *const runs[2]) {
    json_t *differences = json_array(), *value;
    const char *key;
    note_difference(differences, "digest", json_object_get(runs[0], "digest"),
                    json_object_get(runs[1], "digest"));
    note_difference(differences, "release", json_object_get(runs[0], "release"),
                    json_object_get(runs[1], "release"));
    json_object_foreach(json_object_get(runs[0], "settings"), key, value) {
        note_difference(differences, key, value,
                        json_object_get(json_object_get(runs[1], "settings"), key));
    }
    json_t *machines[] = {json_object_get(runs[0], "machine"), json_object_get(runs[1], "machine")};
    bool differ = !json_same_machine(machines[0], machines[1]);
    json_object_foreach(machines[0], key, value) {
        differ = differ || differs_in(key, machines[0], machines[1]);
    }
    if (differ)
        note_difference(differences, "machine", machines[0], machines[1]);
    return differences;
}

static double moved(const Timings timings[2], size_t measure, double direction) {
    return direction * (timings_quiet(&timings[1], measure) - timings_quiet(&timings[0], measure));
}

/* The account that moved furthest in the direction of the total, and its part that did most of
 * that.
 */
static Phrase mostly_in(const Timings timings[2], double direction) {
    size_t most = 1;
    for (size_t measure = 2; measure < MEASURE_COUNT; measure++)
        most =
            moved(timings, measure, direction) > moved(timings, most, direction) ? measure : most;
    for (int part = PHASE_COUNT; part < PHASE_AND_PART_COUNT; part++)
        if (measure_of(phase_parents[part]) == most &&
            moved(timings, measure_of(part), direction) > moved(timings, most, direction) / 2)
            return PHRASE("%s, and there in %s", measure_name(most), phase_names[part]);
    return PHRASE("%s", measure_name(most));
}

static json_t *json_of_change(double before, double after, lineal_estimate ratio) {
    return json_with_estimate(
        json_pack("{so so}", "before", json_finite(before), "after", json_finite(after)), "ratio",
        ratio);
}

static json_t *json_of_ratio(const Timings timings[2], size_t measure, bool same_machine) {
    return json_of_change(fmax(timings_quiet(&timings[0], measure), 0),
                          fmax(timings_quiet(&timings[1], measure), 0),
                          timings_ratio(&timings[0], &timings[1], measure, same_machine));
}

/* Empty unless both runs timed their parts. */
static json_t *json_of_part_ratios(const Timings timings[2], bool same_machine) {
    json_t *parts = json_object();
    for (int part = PHASE_COUNT; part < PHASE_AND_PART_COUNT; part++) {
        if (isnan(timings_total(&timings[0], 0, measure_of(part)) +
                  timings_total(&timings[1], 0, measure_of(part))))
            continue;
        json_t *ratio = json_of_ratio(timings, measure_of(part), same_machine);
        json_object_set_new(ratio, "phase", json_string(phase_names[phase_parents[part]]));
        json_object_set_new(parts, phase_names[part], ratio);
    }
    return parts;
}

static const char *change_of(lineal_estimate ratio, double least_change) {
    return ratio.low > 1 + least_change    ? "slower"
           : ratio.high < 1 - least_change ? "faster"
                                           : NULL;
}

/* `place` follows the size of a change, and `remedy` says how to get an interval. */
static Phrase verdict_on(lineal_estimate ratio, const char *change, const char *subject,
                         const char *place, const char *remedy) {
    const double low = 100 * (ratio.low - 1), high = 100 * (ratio.high - 1);
    if (change)
        return PHRASE("The second %s is %s: its time changes by %+.1f%% (%+.1f to %+.1f%%)%s.",
                      subject, change, 100 * (ratio.value - 1), low, high, place);
    return isnan(low) ? PHRASE("The data cannot tell: %s.", remedy)
                      : PHRASE("No change found: any is between %+.1f and %+.1f%%.", low, high);
}

json_t *json_of_comparison(json_t *const runs[2], const Timings timings[2]) {
    bool same_machine =
        json_same_machine(json_object_get(runs[0], "machine"), json_object_get(runs[1], "machine"));
    json_t *ratios = json_object();
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++)
        json_object_set_new(ratios, measure_name(measure),
                            json_of_ratio(timings, measure, same_machine));
    lineal_estimate total = timings_ratio(&timings[0], &timings[1], 0, same_machine);
    const char *change = change_of(total, least_run_change);
    Phrase verdict =
        verdict_on(total, change, "run",
                   PHRASE(", mostly in %s", mostly_in(timings, total.value - 1).text).text,
                   "time each run several times, with --repeats");
    double crowding = same_machine ? timings_crowding(&timings[0], &timings[1]) : 1;
    if (!isnan(total.low) && fabs(log(crowding)) > notable_crowding)
        phrase_add(&verdict,
                   " The machine was busier throughout the %s run, which widens the interval; time "
                   "it again.",
                   crowding > 1 ? "second" : "first");
    return json_pack("{so so ss? ss so}", "ratios", ratios, "parts",
                     json_of_part_ratios(timings, same_machine), "change", change, "verdict",
                     verdict.text, "differences", list_differences(runs));
}

json_t *json_of_suite_comparison(json_t *const suites[2]) {
    const double before = json_number_at(suites[0], "score"),
                 after = json_number_at(suites[1], "score");
    Phrase verdict = {""};
    if (isfinite(after / before))
        phrase_add(&verdict, "The second scores %.1f, which is %.3f times the first's %.1f.", after,
                   after / before, before);
    if (json_is_true(json_object_get(suites[0], "partial")) ||
        json_is_true(json_object_get(suites[1], "partial")))
        phrase_add(&verdict, "%sA benchmark was interrupted, so its figures are partial.",
                   *verdict.text ? " " : "");
    json_t *differences = list_differences(suites);
    note_difference(differences, "command", json_object_get(suites[0], "command"),
                    json_object_get(suites[1], "command"));
    return json_pack("{so ss so}", "score_ratio", json_finite(after / before), "verdict",
                     verdict.text, "differences", differences);
}

static lineal_estimate median_seconds(const CommandTimes *times, size_t command) {
    double sorted[MOST_ROUNDS];
    return median_of(memcpy(sorted, times->seconds[command], sizeof sorted), times->rounds);
}

json_t *json_of_command_comparison(const CommandTimes *times, size_t command) {
    const lineal_estimate ratio = commands_ratio(times, command);
    const char *change = change_of(ratio, least_command_change);
    const Phrase verdict = verdict_on(ratio, change, "command", "",
                                      "it takes six rounds, so raise --time-limit or --repeats");
    json_t *total =
        json_of_change(median_seconds(times, 0).value, median_seconds(times, command).value, ratio);
    return json_pack("{s{so} si ss? ss s[]}", "ratios", "total", total, "rounds",
                     (int)times->rounds, "change", change, "verdict", verdict.text, "differences");
}

static void add_point(json_t *points, double x, lineal_estimate y, const char *name) {
    json_array_append_new(
        points, json_with_estimate(json_pack("{sf ss*}", "x", x, "name", name), "value", y));
}

static json_t *figure_of_seconds(const char *title, const char *x, const char *y, json_t *points) {
    return json_pack("{ss ss ss s{so}}", "title", title, "x", x, "y", y, "series", "seconds",
                     points);
}

json_t *figures_of_command(const CommandTimes *times, size_t command) {
    json_t *whole = json_array(), *rounds = json_array();
    add_point(whole, 0, median_seconds(times, command), "total");
    for (size_t round = 0; round < times->rounds; round++)
        add_point(rounds, (double)round + 1,
                  (lineal_estimate){times->seconds[command][round], NAN, NAN}, NULL);
    return json_pack("[oo]", figure_of_seconds("Time", "", "the median of the rounds", whole),
                     figure_of_seconds("Time in each round", "round", "wall time", rounds));
}

json_t *figures_of_run(const Timings *timings) {
    json_t *phases = json_array(), *course = json_array();
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++)
        add_point(phases, (double)measure,
                  (lineal_estimate){fmax(timings_quiet(timings, measure), 0), NAN, NAN},
                  measure_name(measure));
    const size_t repeats = MIN(timings->repeats, MOST_TIMED_REPEATS);
    double sums[MOST_TIMED_REPEATS] = {0}, sorted[MOST_TIMED_REPEATS];
    add_point(course, 0, (lineal_estimate){0}, NULL);
    for (size_t slice = 0; slice < timings->slices; slice++) {
        for (size_t repeat = 0; repeat < repeats; repeat++)
            sorted[repeat] = sums[repeat] += timings->seconds[repeat][slice][0];
        add_point(course, 100 * (double)(slice + 1) / (double)timings->slices,
                  median_of(sorted, repeats), NULL);
    }
    return json_pack(
        "[oo]",
        figure_of_seconds("Time by phase", "phase",
                          "from the quietest repeat of each slice; phases are summed over workers",
                          phases),
        figure_of_seconds("Time as the run goes", "percent of the generations",
                          "the median of the repeats", course));
}

static void print_ratio(FILE *stream, const char *name, const json_t *row) {
    fprintf(stream, "%-10s%10s%10s", name, phrase_seconds(json_number_at(row, "before")).text,
            phrase_seconds(json_number_at(row, "after")).text);
    if (!isnan(json_number_at(row, "ratio")))
        fprintf(stream, "%8.3f", json_number_at(row, "ratio"));
    if (!isnan(json_number_at(row, "low")))
        fprintf(stream, "  %.3f to %.3f", json_number_at(row, "low"), json_number_at(row, "high"));
    fputc('\n', stream);
}

static void print_ratios(FILE *stream, const json_t *comparison) {
    fprintf(stream, "%-10s%10s%10s%8s  %s\n", "", "before", "after", "ratio", "95% interval");
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++) {
        const json_t *row =
            json_object_get(json_object_get(comparison, "ratios"), measure_name(measure));
        if (row)
            print_ratio(stream, measure_name(measure), row);
        for (int part = PHASE_COUNT; part < PHASE_AND_PART_COUNT; part++) {
            row = json_object_get(json_object_get(comparison, "parts"), phase_names[part]);
            if (measure_of(phase_parents[part]) == measure &&
                json_number_at(row, "before") + json_number_at(row, "after") > 0)
                print_ratio(stream, phrase_phase(part).text, row);
        }
    }
    fputc('\n', stream);
}

static void print_difference(FILE *stream, const char *what, json_t *before, json_t *after) {
    char *texts[] = {json_dumps(before, JSON_ENCODE_ANY), json_dumps(after, JSON_ENCODE_ANY)};
    fputs(strcmp(what, "digest") ? "Differs: " : "Warning: the runs did different work; ", stream);
    print_line(
        stream,
        PHRASE("%s %s -> %s", what, texts[0] ? texts[0] : "", texts[1] ? texts[1] : "").text);
    free(texts[0]);
    free(texts[1]);
}

void print_comparison(FILE *stream, const json_t *comparison) {
    if (json_object_get(comparison, "ratios"))
        print_ratios(stream, comparison);
    size_t index;
    const json_t *difference;
    json_array_foreach(json_object_get(comparison, "differences"), index, difference) {
        json_t *before = json_object_get(difference, "before"),
               *after = json_object_get(difference, "after"), *value;
        const char *what = json_text_at(difference, "what"), *key;
        if (!json_is_object(before) || !json_is_object(after))
            print_difference(stream, what, before, after);
        json_object_foreach(before, key, value) {
            if (differs_in(key, before, after))
                print_difference(stream, PHRASE("%s %s", what, key).text, value,
                                 json_object_get(after, key));
        }
    }
    if (*json_text_at(comparison, "verdict"))
        print_paragraph(stream, "", json_text_at(comparison, "verdict"));
}

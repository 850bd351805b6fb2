/* Timings in a run's JSON, and the comparison of two such runs. */
#include "report/compare.h"

#include "base/error.h"
#include "report/terminal.h"
#include <math.h>
#include <string.h>

/* Two processes can differ by this much from the luck of their memory layout, which repeats within
 * one do not show. */
static const double least_change = 0.02;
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
        return FAIL(error, LINEAL_BAD_DATA, "it is not the output of 'lineal run --json'");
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
    if (!json_same_machine(machines[0], machines[1]))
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

static json_t *json_of_ratio(const Timings timings[2], size_t measure, bool same_machine) {
    lineal_estimate ratio = timings_ratio(&timings[0], &timings[1], measure, same_machine);
    return json_pack("{sf sf so so so}", "before", fmax(timings_quiet(&timings[0], measure), 0),
                     "after", fmax(timings_quiet(&timings[1], measure), 0), "ratio",
                     json_finite(ratio.value), "low", json_finite(ratio.low), "high",
                     json_finite(ratio.high));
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

json_t *json_of_comparison(json_t *const runs[2], const Timings timings[2]) {
    bool same_machine =
        json_same_machine(json_object_get(runs[0], "machine"), json_object_get(runs[1], "machine"));
    json_t *ratios = json_object();
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++)
        json_object_set_new(ratios, measure_name(measure),
                            json_of_ratio(timings, measure, same_machine));
    lineal_estimate total = timings_ratio(&timings[0], &timings[1], 0, same_machine);
    const char *change = total.low > 1 + least_change    ? "slower"
                         : total.high < 1 - least_change ? "faster"
                                                         : NULL;
    Phrase verdict = {""};
    if (change)
        phrase_add(
            &verdict,
            "The second run is %s: its time changes by %+.1f%% (%+.1f to %+.1f%%), mostly in %s.",
            change, 100 * (total.value - 1), 100 * (total.low - 1), 100 * (total.high - 1),
            mostly_in(timings, total.value - 1).text);
    else if (!isnan(total.low))
        phrase_add(&verdict, "No change found: any is between %+.1f and %+.1f%%.",
                   100 * (total.low - 1), 100 * (total.high - 1));
    else
        phrase_add(&verdict, "The data cannot tell: time each run several times, with --repeats.");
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

static void print_value(FILE *stream, const json_t *value) {
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    print_text(stream, text ? text : "");
    free(text);
}

static double field(const json_t *object, const char *name) {
    const json_t *value = json_object_get(object, name);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void print_ratio(FILE *stream, const char *name, const json_t *row) {
    fprintf(stream, "%-10s%10s%10s", name, phrase_seconds(field(row, "before")).text,
            phrase_seconds(field(row, "after")).text);
    if (!isnan(field(row, "ratio")))
        fprintf(stream, "%8.3f", field(row, "ratio"));
    if (!isnan(field(row, "low")))
        fprintf(stream, "  %.3f to %.3f", field(row, "low"), field(row, "high"));
    fputc('\n', stream);
}

void print_comparison(FILE *stream, const json_t *comparison) {
    fprintf(stream, "%-10s%10s%10s%8s  %s\n", "", "before", "after", "ratio", "95% interval");
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++) {
        print_ratio(stream, measure_name(measure),
                    json_object_get(json_object_get(comparison, "ratios"), measure_name(measure)));
        for (int part = PHASE_COUNT; part < PHASE_AND_PART_COUNT; part++) {
            const json_t *row =
                json_object_get(json_object_get(comparison, "parts"), phase_names[part]);
            if (measure_of(phase_parents[part]) == measure &&
                field(row, "before") + field(row, "after") > 0)
                print_ratio(stream, phrase_phase(part).text, row);
        }
    }
    fputc('\n', stream);
    size_t index;
    const json_t *difference;
    json_array_foreach(json_object_get(comparison, "differences"), index, difference) {
        const char *what = json_string_value(json_object_get(difference, "what"));
        fputs(strcmp(what, "digest") ? "Differs: " : "Warning: the runs did different work; ",
              stream);
        print_text(stream, what);
        fputc(' ', stream);
        print_value(stream, json_object_get(difference, "before"));
        fputs(" -> ", stream);
        print_value(stream, json_object_get(difference, "after"));
        fputc('\n', stream);
    }
    print_paragraph(stream, "", json_string_value(json_object_get(comparison, "verdict")));
}

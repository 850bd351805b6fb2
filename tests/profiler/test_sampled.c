/* What a study of a sampled program concludes, from timings that are made up. */
#include "checks.h"

#include "../../profiler/whatif/whatif.h"

enum { TARGET, OTHER, WAIT, ROWS, TRIALS = 6 };

static const char *const names[ROWS] = {"target", "other", "pause"};
static Whatif *whatif;

/* Samples cost nothing, so a halving slows by 2. */
static int set_up(__attribute__((unused)) void **state) {
    static Shared shared;
    static const char *const none[] = {NULL};
    static const WhatifRequest request = {.functions = none, .lines = none};
    whatif = calloc(1, sizeof *whatif);
    whatif->process.shared = &shared;
    whatif->process.request = &request;
    whatif->slowed = (SlowedPeriod){1000, 1};
    whatif->sensitivity = NAN;
    whatif->source_row = -1;
    whatif->phase_count = whatif->rows.count = ROWS;
    for (int row = 0; row < ROWS; row++)
        whatif->rows.all[whatif->row_of[row] = row] =
            (Row){row == WAIT ? WAIT_ROW : FUNCTION_ROW, .name = names[row]};
    whatif->study = causal_study_create(causal_create(names, ROWS, 1), NULL, NULL);
    whatif->study->sampled = true;
    return 0;
}

static int tear_down(__attribute__((unused)) void **state) {
    causal_profiler *profiler = whatif->study->profiler;
    causal_study_destroy(whatif->study);
    causal_destroy(profiler);
    free(whatif->pairs.items);
    free(whatif->plains.items);
    free(whatif->baselines.items);
    free(whatif->latencies.trials.items);
    free(whatif);
    return 0;
}

static Usage trial(double factor, double seconds, double target, double other, double busy) {
    return (Usage){1,
                   seconds,
                   factor,
                   .worked = {target, other},
                   .within = {target, other},
                   .busy = busy,
                   .waited[WAIT][TIMED_WAIT] = fmax(seconds - busy, 0) / factor};
}

static double saving_of(int row, Usage baseline, Usage experiment) {
    take_shares(whatif, &baseline);
    assert_true(take_pair(whatif, (Point){row, HALF_SPEED}, (Usage[]){baseline, experiment}));
    const double *before, *after;
    const size_t last = causal_study_samples(whatif->study, row, HALF_SPEED, &before, &after) - 1;
    return 1 - after[last] / before[last];
}

TEST(a_serial_function_saves_half_of_its_share_at_any_speed_of_the_machine) {
    assert_near(saving_of(TARGET, trial(2, 20, 4, 6, 20), trial(2, 16, 4, 6, 16)), 0.2, 1e-9);
    assert_near(saving_of(TARGET, trial(2, 20, 4, 6, 20), trial(2, 17.6, 4.4, 6.6, 17.6)), 0.2,
                1e-9);
}

TEST(a_loop_that_waits_is_not_mistaken_for_a_faster_machine) {
    assert_near(saving_of(TARGET, trial(2, 20, 10, 10, 40), trial(2, 10, 10, 5, 20)), 0.5, 1e-9);
}

TEST(the_time_of_a_paced_program_is_not_corrected_for_speed) {
    whatif->sensitivity = 0;
    assert_near(saving_of(TARGET, trial(2, 30, 4, 6, 20), trial(2, 30, 4.4, 6.6, 17.6)), 0, 1e-9);
}

/* `other` runs beside `target`, and is a tenth slower whenever it is spared. */
TEST(the_speed_of_work_that_nothing_waits_for_hardly_counts) {
    const Usage baseline = trial(2, 20, 9, 10, 38);
    for (int pair = 0; pair < TRIALS; pair++) {
        saving_of(TARGET, baseline, trial(2, 11, 9, 10, 29));
        assert_true(saving_of(OTHER, baseline, trial(2, 20, 9, 11, 29)) > 0.08);
    }
    retake_pairs(whatif);
    assert_between(causal_study_saving(whatif->study, OTHER, HALF_SPEED).value, 0, 0.04);
}

static const char *cause_with(Usage plain, Usage baseline) {
    static Check check;
    whatif->plains.count = whatif->baselines.count = 0;
    for (int index = 0; index < TRIALS; index++)
        assert_true(keep_baseline(whatif, &plain) && keep_baseline(whatif, &baseline));
    check = check_stretch(whatif);
    check.reason[strcspn(check.reason, ":")] = 0;
    return check.passed ? "none" : check.reason;
}

TEST(a_uniform_slowdown_must_lengthen_the_time_by_its_factor) {
    const Usage plain = trial(1, 20, 4, 6, 10);
    assert_string_equal(cause_with(plain, trial(2, 40, 4, 6, 20)), "none");
    assert_string_equal(cause_with(plain, trial(2, 44, 4.8, 7.2, 24)), "none");
    assert_string_equal(cause_with(plain, trial(2, 36, 4, 6, 20)), "Not stretched");
    assert_string_equal(cause_with(plain, trial(2, 44, 4, 6, 20)), "Overstretched");
    assert_string_equal(cause_with(trial(1, 10, 4, 6, 10), trial(2, 10, 2, 3, 10)), "Other work");
}

/* The rows have a third of the time each, and halving them saves these shares. */
static void assert_limits(const double savings[ROWS], const char *function, const char *wait) {
    for (int pair = 0; pair < ROWS * TRIALS; pair++)
        saving_of(pair % ROWS, trial(2, 60, 10, 10, 40),
                  trial(2, 60 * (1 - savings[pair % ROWS]), 10, 10, 40));
    study_fit(whatif->study);
    json_t *found = json_of_conclusion(whatif, &(Check){true});
    const char *limits[] = {json_string_value(json_object_get(found, "limiting_function")),
                            json_string_value(json_object_get(found, "limiting_wait"))};
    assert_string_equal(limits[0] ? limits[0] : "", function);
    assert_string_equal(limits[1] ? limits[1] : "", wait);
    json_decref(found);
}

TEST(a_wait_that_saves_most_is_the_limit) {
    assert_limits((double[]){0.08, 0, 0.16}, "", "pause");
}

TEST(a_function_and_a_wait_that_save_alike_are_both_named) {
    assert_limits((double[]){0.16, 0, 0.16}, "target", "pause");
}

TEST(two_functions_that_save_alike_leave_no_limit) {
    assert_limits((double[]){0.16, 0.16, 0}, "", "");
}

TEST(the_verdict_passes_over_a_caller_of_other_rows) {
    whatif->rows.all[TARGET].delegates = true;
    assert_limits((double[]){0.16, 0.1, 0}, "other", "");
}

static void take_latencies(Point experiment, double scale) {
    enum { COUNT = 1000 };
    Shared *shared = whatif->process.shared;
    shared->points->key = 1;
    for (int index = 1; index <= COUNT; index++)
        shared->latencies[whatif->latencies.end++] =
            (uint64_t)(1000 * (index > 900 ? index : scale * index));
    latencies_take(&whatif->latencies, shared, COUNT, experiment);
}

TEST(each_percentile_of_a_latency_has_its_own_curve_and_a_stall_does_not_decide) {
    for (int index = 0; index < 40; index++) {
        take_latencies((Point){-1, HALF_SPEED}, index ? 1 : 50);
        take_latencies((Point){TARGET, HALF_SPEED}, 0.4);
    }
    causal_estimate curve[CAUSAL_SPEEDUPS];
    assert_near(latency_usual(&whatif->latencies, 0, MEDIAN), 500e-6, 5e-6);
    assert_true(latency_curve(&whatif->latencies, 0, TARGET, MEDIAN, curve));
    assert_near(curve[HALF_SPEED].value, 0.6, 0.01);
    assert_true(latency_curve(&whatif->latencies, 0, TARGET, TAIL, curve));
    assert_near(curve[HALF_SPEED].value, 0, 0.01);
    assert_false(latency_curve(&whatif->latencies, 0, OTHER, TAIL, curve));
}

#define FRESH(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

RUN_TESTS(FRESH(a_serial_function_saves_half_of_its_share_at_any_speed_of_the_machine),
          FRESH(a_loop_that_waits_is_not_mistaken_for_a_faster_machine),
          FRESH(the_time_of_a_paced_program_is_not_corrected_for_speed),
          FRESH(the_speed_of_work_that_nothing_waits_for_hardly_counts),
          FRESH(a_uniform_slowdown_must_lengthen_the_time_by_its_factor),
          FRESH(a_wait_that_saves_most_is_the_limit),
          FRESH(a_function_and_a_wait_that_save_alike_are_both_named),
          FRESH(two_functions_that_save_alike_leave_no_limit),
          FRESH(the_verdict_passes_over_a_caller_of_other_rows),
          FRESH(each_percentile_of_a_latency_has_its_own_curve_and_a_stall_does_not_decide))

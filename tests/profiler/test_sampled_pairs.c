/* What a pair of a sampled program is taken to have saved, from timings that are made up. */
#include "checks.h"

#include "../../profiler/whatif/whatif.h"

enum { TARGET, OTHER, FUNCTIONS };

/* `slowed` is the baseline. Halving is tried, and samples cost nothing. */
static double saving_of(Usage plain, Usage slowed, Usage spared) {
    static Shared shared = {.tick_slowdown = 1};
    static const char *const names[FUNCTIONS] = {"target", "other"};
    causal_profiler *profiler = causal_create(names, FUNCTIONS, 1);
    Whatif whatif = {.process.shared = &shared,
                     .periods.slowed = 1000,
                     .functions = {FUNCTIONS, .places = {TARGET, OTHER}},
                     .study = causal_study_create(profiler, NULL, NULL)};
    take_plain(&whatif, &plain);
    assert_true(take_pair(&whatif, (Point){TARGET, HALF_SPEED}, (Usage[]){slowed, spared}));
    const double *before, *after;
    assert_int_equal(causal_study_samples(whatif.study, TARGET, HALF_SPEED, &before, &after), 1);
    const double saving = 1 - *after / *before;
    causal_study_destroy(whatif.study);
    causal_destroy(profiler);
    return saving;
}

static const Usage serial = {1, 10, {4, 6}, 10}, slowed_serial = {1, 20, {4, 6}, 20};

TEST(a_serial_function_saves_half_of_its_share) {
    assert_near(saving_of(serial, slowed_serial, (Usage){1, 16, {4, 6}, 16}), 0.2, 1e-9);
}

TEST(a_change_in_the_speed_of_the_machine_is_taken_out) {
    assert_near(saving_of(serial, slowed_serial, (Usage){1, 17.6, {4.4, 6.6}, 17.6}), 0.2, 1e-9);
}

TEST(a_loop_that_waits_is_not_mistaken_for_a_faster_machine) {
    const Usage plain = {1, 10, {10, 10}, 20}, slowed = {1, 20, {10, 10}, 40};
    assert_near(saving_of(plain, slowed, (Usage){1, 10, {10, 5}, 20}), 0.5, 1e-9);
}

TEST(a_wait_that_delays_miss_counts_at_its_own_length) {
    const Usage plain = {1, 20, {4, 6}, 10}, slowed = {1, 30, {4, 6}, 20};
    assert_near(saving_of(plain, slowed, (Usage){1, 26, {4, 6}, 16}), 0.1, 1e-9);
}

RUN_TESTS(CASE(a_serial_function_saves_half_of_its_share),
          CASE(a_change_in_the_speed_of_the_machine_is_taken_out),
          CASE(a_loop_that_waits_is_not_mistaken_for_a_faster_machine),
          CASE(a_wait_that_delays_miss_counts_at_its_own_length))

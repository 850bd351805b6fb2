/* The chunk controller, on simulated machines. */
#include "support.h"

typedef double Machine(Configuration config, double length);

typedef struct {
    Controller controller;
    double seconds,
        steady_seconds; /* adapting, and had the configuration stayed as it was chosen */
    int switches;
    bool conditions, functions;
} Outcome;

static void simulate(Outcome *outcome, Machine *machine, uint64_t rows, double length,
                     int generations) {
    Controller *controller = &outcome->controller;
    Random random = {(uint64_t)length};
    for (int generation = 0; generation < generations; generation++) {
        double noise = 1 + 0.02 * random_unit(&random) + (random_below(&random, 50) ? 0 : 1);
        const Timing timing = {machine(controller->running, length) * noise,
                               length,
                               length,
                               rows,
                               (uint32_t)ldexp(512, controller->running.tile_shift),
                               outcome->conditions,
                               outcome->functions};
        outcome->seconds += timing.seconds;
        outcome->steady_seconds += machine(controller->chosen, length) * noise;
        outcome->switches += controller_observe(controller, &timing);
    }
}

static Outcome free_on(uint32_t threads) {
    Configuration start = {.backend = BACKEND_VECTOR, .threads = threads};
    return (Outcome){{true, true, true, true, BACKEND_VECTOR, threads, start, start}};
}

/* Best with a tile of 128 for long programs, and of 512 for short ones. */
static double cache_bound(Configuration config, double length) {
    return 1e-4 * length * (1 + 0.15 * abs(config.tile_shift - (length > 50 ? -2 : 0))) /
           config.threads;
}

TEST(it_stays_put_at_little_cost_and_follows_the_programs) {
    Outcome outcome = free_on(2);
    simulate(&outcome, cache_bound, 10000, 20, 5000);
    assert_int_equal(outcome.switches, 0);
    assert_true(outcome.controller.trials > 0);
    assert_between(outcome.seconds / outcome.steady_seconds, 1, 1.007);
    simulate(&outcome, cache_bound, 10000, 100, 300);
    assert_int_equal(outcome.controller.chosen.tile_shift, -2);
    assert_non_null(strstr(outcome.controller.reason, "a smaller tile"));
}

/* Each thread adds 4 us of synchronisation. */
static double barrier_bound(Configuration config, double length) {
    return 1e-6 * length / config.threads + 4e-6 * config.threads;
}

TEST(threads_are_shed_for_tiny_generations_and_taken_back_as_they_grow) {
    Outcome outcome = free_on(8);
    simulate(&outcome, barrier_bound, 64, 2, 100000);
    assert_int_equal(outcome.controller.chosen.threads, 1);
    simulate(&outcome, barrier_bound, 64, 2000, 1000);
    assert_int_equal(outcome.controller.chosen.threads, 8);
}

static double padding_bound(Configuration config, double length) {
    return 1e-4 * length * (config.backend == BACKEND_SCALAR ? 1 : 3);
}

TEST(the_scalar_back_end_is_tried_on_few_rows_and_given_settings_never_move) {
    Outcome few = free_on(1), many = free_on(1), fixed = free_on(1);
    fixed.controller.free_backend = fixed.controller.free_tile = false;
    simulate(&few, padding_bound, 2, 10, 500);
    simulate(&many, padding_bound, 100, 10, 500);
    simulate(&fixed, padding_bound, 2, 10, 500);
    assert_int_equal(few.controller.chosen.backend, BACKEND_SCALAR);
    assert_int_equal(many.controller.chosen.backend, BACKEND_VECTOR);
    assert_int_equal(fixed.controller.trials, 0);
}

/* Compiling and speculating both pay for long programs alone. */
static double compile_bound(Configuration config, double length) {
    double gain = length > 50 ? 0.7 : 1.2;
    return 1e-4 * length * (config.backend == BACKEND_NATIVE ? gain : 1) *
           (config.speculating ? gain : 1);
}

TEST(native_code_and_speculation_are_used_while_they_pay) {
    Outcome outcome = free_on(1);
    outcome.controller.fastest_backend = BACKEND_NATIVE;
    outcome.conditions = true;
    simulate(&outcome, compile_bound, 10000, 100, 300);
    assert_int_equal(outcome.controller.chosen.backend, BACKEND_NATIVE);
    assert_true(outcome.controller.chosen.speculating);
    simulate(&outcome, compile_bound, 10000, 20, 1000);
    assert_int_equal(outcome.controller.chosen.backend, BACKEND_VECTOR);
    assert_false(outcome.controller.chosen.speculating);
}

TEST(on_many_rows_the_interpreter_is_tried_only_for_functions) {
    for (int functions = 0; functions < 2; functions++) {
        Outcome outcome = free_on(1);
        Controller *controller = &outcome.controller;
        controller->fastest_backend = BACKEND_NATIVE;
        controller->chosen.backend = controller->running.backend = BACKEND_NATIVE;
        outcome.functions = functions;
        simulate(&outcome, compile_bound, 1000000, 20, 300);
        assert_int_equal(controller->chosen.backend, functions ? BACKEND_VECTOR : BACKEND_NATIVE);
    }
}

RUN_TESTS(CASE(on_many_rows_the_interpreter_is_tried_only_for_functions),
          CASE(native_code_and_speculation_are_used_while_they_pay),
          CASE(it_stays_put_at_little_cost_and_follows_the_programs),
          CASE(threads_are_shed_for_tiny_generations_and_taken_back_as_they_grow),
          CASE(the_scalar_back_end_is_tried_on_few_rows_and_given_settings_never_move))

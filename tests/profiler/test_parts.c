/* Parts and pieces, on simulated threads. This file replaces the profiler's clock with one for each
 * of them, so that nothing here depends on real time. */
#include "checks.h"

enum { SCORE, CHOOSE, RUN, FIT, SOLVE, PHASES, THREADS = 4 };
static const char *const names[PHASES] = {"score", "choose", "run", "fit", "solve"};
static const int parents[PHASES] = {CAUSAL_OTHER, CAUSAL_OTHER, SCORE, SCORE, FIT};

static uint64_t clocks[THREADS], tick; /* each reading takes a tick, so that a spin ends */
static int current;                    /* the thread that is being played */

uint64_t causal_now(void) {
    return clocks[current] += tick;
}

static causal_profiler *start(uint64_t nanoseconds_a_reading) {
    memset(clocks, 0, sizeof clocks);
    current = 0;
    tick = nanoseconds_a_reading;
    causal_profiler *profiler = causal_create_nested(names, parents, PHASES, THREADS);
    profiler->cpus = THREADS;
    return profiler;
}

static void work(causal_thread *thread, int phase, double seconds) {
    causal_phase(thread, phase);
    clocks[current] += (uint64_t)(seconds * 1e9);
}

TEST(parents_must_come_before_their_parts) {
    assert_null(causal_create_nested(names, (int[]){CAUSAL_OTHER, 1}, 2, 1));
    assert_null(causal_create_nested(names, (int[]){1, CAUSAL_OTHER}, 2, 1));
    assert_null(causal_create_nested(names, (int[]){CAUSAL_WAIT}, 1, 1));
}

/* 1 ms in score itself, then 2 in choose, 3 in run, 4 in fit itself and 5 in solve. */
static causal_trial trial_of(causal_profiler *profiler, int phase, double speedup) {
    causal_begin(profiler, phase, speedup);
    causal_thread *thread = causal_join(profiler, 0);
    causal_progress(thread);
    for (int each = 0; each < PHASES; each++)
        work(thread, each, 1e-3 * (each + 1));
    causal_progress(thread);
    causal_leave(thread);
    causal_trial trial;
    causal_end(profiler, &trial);
    return trial;
}

TEST(a_parent_holds_the_time_of_its_parts_and_its_speedup_covers_them) {
    causal_profiler *profiler = start(100);
    const double milliseconds[PHASES] = {13, 2, 3, 9, 5};
    causal_trial baseline = trial_of(profiler, 0, 0);
    for (int phase = 0; phase < PHASES; phase++)
        assert_near(1e3 * causal_seconds(profiler, 0, phase), milliseconds[phase], 0.01);
    for (int phase = 0; phase < PHASES; phase++) {
        causal_trial experiment = trial_of(profiler, phase, 0.5);
        assert_near(1e3 * experiment.worked[phase], milliseconds[phase], 0.01);
        assert_near(1e3 * experiment.seconds, 30 - milliseconds[phase], 0.01);
        assert_near(1e3 * causal_predict_seconds(profiler, &baseline, &experiment),
                    15 - milliseconds[phase] / 2, 0.01);
    }
    causal_destroy(profiler);
}

TEST(sampled_parts_are_mostly_skipped_yet_get_their_time) {
    enum { STRETCHES = 16000 };
    causal_profiler *profiler = start(0);
    causal_thread *thread = causal_join(profiler, 0);
    int timed = 0;
    for (int i = 0; i < STRETCHES; i++) {
        causal_thread *sampled = causal_sample(thread, SCORE);
        timed += sampled != NULL;
        causal_part(sampled, RUN);
        clocks[0] += i % 16 ? 1000 : 17000; /* in step with a fixed stride */
        causal_part(sampled, SOLVE);
        clocks[0] += 3000;
    }
    work(thread, RUN, 0.008);
    causal_leave(thread);
    assert_between(timed, STRETCHES / 20.0, STRETCHES / 13.0);
    assert_near(causal_seconds(profiler, 0, SCORE), 0.088, 1e-7);
    assert_near(causal_seconds(profiler, 0, RUN), 0.040, 0.004);
    assert_near(causal_seconds(profiler, 0, FIT) + causal_seconds(profiler, 0, RUN), 0.088, 1e-7);

    causal_begin(profiler, 0, 0);
    thread = causal_join(profiler, 0);
    for (int i = 0; i < 100; i++)
        assert_ptr_equal(causal_sample(thread, SCORE), thread);
    causal_destroy(profiler);
}

/* Returns the microseconds from the release until the thread has served its delays. */
static double wake_after(causal_thread *thread, uint64_t slept, uint64_t latency) {
    uint64_t released_at = causal_wait(thread) + slept;
    clocks[0] = released_at + latency;
    causal_resume(thread, released_at);
    causal_settle(thread);
    return (double)(clocks[0] - released_at) * 1e-3;
}

TEST(an_experiment_stretches_the_latency_of_the_sleep_as_it_would_be_without_delays) {
    causal_profiler *profiler = start(10);
    causal_thread *thread = causal_join(profiler, 0);
    causal_begin(profiler, RUN, 0);
    for (int i = 0; i < 50; i++) {
        wake_after(thread, 100000, 10000);
        wake_after(thread, 400000, 30000);
    }
    causal_begin(profiler, RUN, 0.75);
    assert_near(wake_after(thread, 400000, 30000), 4 * 10, 1);
    assert_near(wake_after(thread, 1600000, 50000), 4 * 30, 1);
    causal_destroy(profiler);
}

/* A unit: all threads score tasks from a common pool, meet, and wait while one chooses. */
typedef struct {
    causal_profiler *profiler;
    double seconds[PHASES]; /* of each phase itself, on the wall clock, in a whole unit */
    uint64_t extra_amount;  /* that turn 1 advances by */
    uint64_t seed;
} Program;

enum { TASKS = 200 };

static void play_earliest(void) {
    for (int index = 0; index < THREADS; index++)
        current = clocks[index] < clocks[current] ? index : current;
}

static void score(const Program *program, causal_thread **threads) {
    Random random = {program->seed};
    for (int task = 0; task < TASKS; task++) {
        play_earliest();
        causal_advance(threads[current], 1);
        for (int phase = RUN; phase < PHASES; phase++)
            work(threads[current], phase,
                 program->seconds[phase] * THREADS / TASKS * (0.5 + random_unit(&random)));
        causal_phase(threads[current], SCORE);
    }
}

static bool play_unit(void *context, int turn) {
    Program *program = context;
    program->seed += !turn;
    causal_thread *threads[THREADS];
    uint64_t now = clocks[0];
    for (current = THREADS; current--;) {
        clocks[current] = now;
        threads[current] = causal_join(program->profiler, current);
    }
    causal_progress(threads[current = 0]);
    score(program, threads);
    for (current = 0; current < THREADS; current++) {
        causal_leave(threads[current]);
        now = now > clocks[current] ? now : clocks[current];
    }
    clocks[current = 0] = now;
    causal_thread *thread = causal_join(program->profiler, 0);
    causal_advance(thread, 1);
    work(thread, CHOOSE, program->seconds[CHOOSE]);
    causal_advance(thread, 1 + turn * program->extra_amount);
    causal_progress(thread);
    causal_leave(thread);
    return true;
}

/* The mean time of units with the phase and its parts really twice as fast; -1 for none. */
static double unit_seconds(Program program, int faster) {
    enum { UNITS = 50 };
    for (int phase = 0; phase < PHASES; phase++)
        program.seconds[phase] *= set_holds(family_of(program.profiler, faster), phase) ? 0.5 : 1;
    uint64_t before = clocks[0];
    for (int unit = 0; unit < UNITS; unit++)
        play_unit(&program, 0);
    return (double)(clocks[0] - before) * 1e-9 / UNITS;
}

static void study_units_of(double length) {
    Program program = {start((uint64_t)(length * 2000) + 1),
                       {[CHOOSE] = 0.3 * length,
                        [RUN] = 0.15 * length,
                        [FIT] = 0.1 * length,
                        [SOLVE] = 0.45 * length}};
    causal_study *study = causal_study_create(program.profiler, play_unit, &program);
    assert_true(causal_study_run_until_clear(study, 7));
    assert_true(study->seconds < 10);
    assert_int_equal(causal_study_limit(study), SCORE);
    assert_int_equal(causal_study_limiting_part(study), SOLVE);
    assert_false(causal_study_doubt(study, 0, &(causal_doubt){0}));
    double whole = unit_seconds(program, -1);
    for (int phase = 0; phase < PHASES; phase++)
        assert_near(causal_study_saving(study, phase, HALF_SPEED).value,
                    1 - unit_seconds(program, phase) / whole, 0.015);
    assert_near(causal_study_naive(study, CHOOSE, HALF_SPEED), 0.05, 0.005); /* of 0.15 */
    causal_study_destroy(study);
    causal_destroy(program.profiler);
}

TEST(short_units_and_units_of_a_second_get_their_verdict_in_ten_seconds) {
    study_units_of(0.002);
    study_units_of(1);
}

TEST(no_part_limits_a_phase_that_spends_more_time_outside_it) {
    Program program = {start(100), {[RUN] = 2e-4, [FIT] = 1e-3, [SOLVE] = 3e-4}};
    causal_study *study = causal_study_create(program.profiler, play_unit, &program);
    assert_true(causal_study_run_until_clear(study, 10));
    assert_int_equal(causal_study_limiting_part(study), FIT);
    causal_study_destroy(study);
    causal_destroy(program.profiler);
}

TEST(turns_that_advance_differently_are_not_paired_in_pieces) {
    Program program = {start(1000), {[CHOOSE] = 0.01, [RUN] = 0.1}, TASKS};
    causal_study *study = causal_study_create(program.profiler, play_unit, &program);
    assert_true(causal_study_run(study, 1));
    assert_int_equal(study->pairs, study->baselines - 1);
    char warning[256];
    assert_true(causal_study_warning(study, 1, warning, sizeof warning));
    assert_non_null(strstr(warning, "Turns differ"));
    causal_study_destroy(study);
    causal_destroy(program.profiler);
}

RUN_TESTS(CASE(parents_must_come_before_their_parts),
          CASE(a_parent_holds_the_time_of_its_parts_and_its_speedup_covers_them),
          CASE(sampled_parts_are_mostly_skipped_yet_get_their_time),
          CASE(an_experiment_stretches_the_latency_of_the_sleep_as_it_would_be_without_delays),
          CASE(short_units_and_units_of_a_second_get_their_verdict_in_ten_seconds),
          CASE(no_part_limits_a_phase_that_spends_more_time_outside_it),
          CASE(turns_that_advance_differently_are_not_paired_in_pieces))

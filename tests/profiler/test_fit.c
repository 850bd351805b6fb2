/* The fit, the sampling and the stopping, on simulated pairs whose true curves are known. */
#include "checks.h"

enum { STRAIGHT, KINKED, KINKED_AT_HALF, BENT, JUMPING, HIDDEN, TINY, PHASES, THREADS = 4 };
static const char *const names[PHASES] = {"straight", "kinked", "kinked at half", "bent", "jumping",
                                          "hidden",   "tiny"};
static const double shares[PHASES] = {0.2, 0.15, 0.15, 0.15, 0.15, 0.199, 0.001};

static double truth(int phase, double speedup) {
    const double savings[PHASES] = {0.6 * speedup,
                                    0.5 * fmin(speedup, 0.27),
                                    0.4 * fmin(speedup, 0.5),
                                    0.4 * speedup * (1 - speedup / 2),
                                    0.1 * speedup - (speedup > 0.65 ? 0.1 : 0),
                                    0,
                                    0.003 * speedup};
    return savings[phase];
}

typedef struct {
    causal_profiler *profiler;
    causal_study *study;
    Random random;
    double noise;
} Simulation;

static bool unused_work(void *context, int turn) {
    return context && turn;
}

static Simulation simulation(uint64_t seed, double noise) {
    causal_profiler *profiler = causal_create(names, PHASES, THREADS);
    causal_study *study = causal_study_create(profiler, unused_work, NULL);
    profiler->cpus = THREADS;
    memcpy(study->random, &seed, sizeof study->random);
    return (Simulation){profiler, study, {seed}, noise};
}

static void finish(Simulation *run) {
    causal_study_destroy(run->study);
    causal_destroy(run->profiler);
}

/* Roughly normal, and one time in 40 a stall. */
static double disturbance(Simulation *run) {
    double sum = random_unit(&run->random) + random_unit(&run->random) + random_unit(&run->random);
    return (1 + run->noise * 2 * (sum - 1.5)) * (random_below(&run->random, 40) ? 1 : 2.5);
}

static void simulate_pair(Simulation *run) {
    causal_study *study = run->study;
    double length = 1e-3 * (1 + random_unit(&run->random));
    causal_trial baseline = {.units = 1, .seconds = length * disturbance(run)};
    for (int phase = 0; phase < PHASES; phase++)
        baseline.worked[phase] =
            3 * length * shares[phase] * (0.95 + 0.1 * random_unit(&run->random));
    add_baseline(study, &baseline, NULL, 0);
    if (!study->fitted_pairs)
        study_fit(study);
    Point point = plan_next(study, ALL_PHASES, CAUSAL_SPEEDUPS - 1);
    causal_trial experiment = baseline;
    experiment.phase = point.phase;
    experiment.speedup = speedup_at(point.step);
    experiment.seconds = length * (1 - truth(point.phase, experiment.speedup)) /
                         (1 - experiment.speedup) * disturbance(run);
    assert_true(add_pair(study, point, &baseline, &experiment, 1));
    study->seconds += baseline.seconds + experiment.seconds;
    study_refresh(study);
}

static void simulate_until_clear(Simulation *run) {
    while (!causal_study_clear(run->study))
        simulate_pair(run);
}

static bool covers(const causal_study *study, int phase, int step) {
    causal_estimate saving = causal_study_saving(study, phase, step);
    return saving.low <= truth(phase, speedup_at(step)) &&
           truth(phase, speedup_at(step)) <= saving.high;
}

TEST(intervals_cover_every_shape_after_adaptive_sampling_and_stopping) {
    enum { STUDIES = 60 };
    int covered[PHASES][CAUSAL_SPEEDUPS] = {{0}}, at_half = 0, everywhere = 0;
    for (int seed = 0; seed < STUDIES; seed++) {
        Simulation run = simulation(seed, seed % 2 ? 0.015 : 0.04);
        simulate_until_clear(&run);
        assert_int_equal(causal_study_limit(run.study), STRAIGHT);
        for (int phase = 0; phase < PHASES; phase++)
            for (int step = 1; step < CAUSAL_SPEEDUPS; step++) {
                causal_estimate saving = causal_study_saving(run.study, phase, step);
                assert_true(saving.high - saving.value <= (step == HALF_SPEED ? 0.02 : 0.04));
                covered[phase][step] += covers(run.study, phase, step);
            }
        finish(&run);
    }
    for (int phase = 0; phase < TINY; phase++) {
        at_half += covered[phase][HALF_SPEED];
        for (int step = 1; step < CAUSAL_SPEEDUPS; step++) {
            assert_in_range(covered[phase][step], STUDIES * 7 / 10,
                            STUDIES); /* least beside a jump */
            everywhere += covered[phase][step];
        }
    }
    assert_between(at_half / (double)(TINY * STUDIES), 0.92, 0.99);
    assert_between(everywhere / (double)(TINY * STUDIES * (CAUSAL_SPEEDUPS - 1)), 0.92, 0.99);
}

TEST(a_study_cut_short_has_every_point_with_a_wide_and_honest_interval) {
    enum { STUDIES = 12 };
    for (int pairs = 1; pairs <= 64; pairs *= 4) {
        int covered = 0;
        for (int seed = 0; seed < STUDIES; seed++) {
            Simulation run = simulation(seed, 0.03);
            for (int pair = 0; pair < pairs; pair++)
                simulate_pair(&run);
            study_fit(run.study);
            assert_false(causal_study_clear(run.study));
            int limit = causal_study_limit(run.study);
            assert_true(limit == STRAIGHT || limit == -1);
            for (int phase = 0; phase < PHASES; phase++)
                for (int step = 1; step < CAUSAL_SPEEDUPS; step++)
                    covered += covers(run.study, phase, step);
            finish(&run);
        }
        assert_true(covered > 0.9 * STUDIES * PHASES * (CAUSAL_SPEEDUPS - 1));
    }
}

/* As when one generation in many is long, and something stalls its experiment. */
TEST(a_long_pair_among_short_ones_counts_as_a_lone_pair) {
    const Point point = {TINY, 2};
    const double lengths[] = {0.1, 0.001, 0.001}, stalls[] = {1.06, 1, 1};
    Simulation run = simulation(1, 0.005);
    simulate_until_clear(&run);
    assert_int_equal(causal_study_saving(run.study, point.phase, point.step).pairs, 0);
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        const double speedup = speedup_at(point.step);
        const causal_trial baseline = {.units = 1, .seconds = lengths[i]};
        const causal_trial experiment = {.units = 1,
                                         .phase = point.phase,
                                         .speedup = speedup,
                                         .seconds = stalls[i] * lengths[i] / (1 - speedup)};
        assert_true(add_pair(run.study, point, &baseline, &experiment, 1));
    }
    study_fit(run.study);
    assert_true(covers(run.study, point.phase, point.step));
    finish(&run);
}

TEST(a_tiny_phase_gets_few_pairs_and_a_tiny_interval) {
    Simulation run = simulation(1, 0.04);
    simulate_until_clear(&run);
    size_t pairs = 0;
    for (int step = 1; step < CAUSAL_SPEEDUPS; step++)
        pairs += causal_study_saving(run.study, TINY, step).pairs;
    assert_true(pairs < run.study->pairs / 40);
    causal_estimate saving = causal_study_saving(run.study, TINY, HALF_SPEED);
    assert_true(covers(run.study, TINY, HALF_SPEED) && saving.high < 0.01);
    assert_near(causal_study_naive(run.study, HIDDEN, HALF_SPEED), 0.1, 0.002);
    finish(&run);
}

TEST(the_time_that_a_study_says_it_needs_is_enough_and_not_far_more) {
    enum { STUDIES = 10 };
    for (int pairs = 30; pairs <= 180; pairs *= 6) {
        int enough = 0;
        double excess = 0;
        for (int seed = 0; seed < STUDIES; seed++) {
            Simulation run = simulation(seed, 0.04);
            for (int pair = 0; pair < pairs; pair++)
                simulate_pair(&run);
            study_fit(run.study);
            double needs = causal_study_needs(run.study);
            simulate_until_clear(&run);
            enough += run.study->seconds <= needs;
            excess += log(needs / run.study->seconds) / STUDIES;
            assert_true(causal_study_needs(run.study) == run.study->seconds);
            finish(&run);
        }
        assert_in_range(enough, STUDIES * 8 / 10, STUDIES);
        assert_true(exp(excess) < (pairs < 100 ? 8 : 3));
    }
}

TEST(every_point_of_the_coz_file_has_the_five_units_that_its_viewer_wants) {
    Simulation run = simulation(1, 0.01);
    simulate_pair(&run);
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    causal_study_write_coz(run.study, stream);
    fclose(stream);
    int points = 0;
    for (const char *at = text; (at = strstr(at, "delta=")); at++, points++)
        assert_true(strtol(at + strlen("delta="), NULL, 10) >= 5);
    assert_int_equal(points, PHASES * CAUSAL_SPEEDUPS);
    free(text);
    finish(&run);
}

RUN_TESTS(CASE(intervals_cover_every_shape_after_adaptive_sampling_and_stopping),
          CASE(a_study_cut_short_has_every_point_with_a_wide_and_honest_interval),
          CASE(a_long_pair_among_short_ones_counts_as_a_lone_pair),
          CASE(a_tiny_phase_gets_few_pairs_and_a_tiny_interval),
          CASE(the_time_that_a_study_says_it_needs_is_enough_and_not_far_more),
          CASE(every_point_of_the_coz_file_has_the_five_units_that_its_viewer_wants))

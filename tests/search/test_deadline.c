/* Deadlines and interrupts, under a monotonic clock that the tests can move. */
#include "support.h"

#include <sys/syscall.h>
#include <unistd.h>

static _Atomic uint64_t added_nanoseconds;
static _Atomic int64_t readings_left; /* until `watched` is interrupted */
static lineal_run *_Atomic watched;

int clock_gettime(clockid_t clock, struct timespec *now) {
    if (!--readings_left)
        lineal_run_interrupt(watched);
    const int failure = (int)syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_MONOTONIC) {
        const uint64_t nanoseconds = now->tv_nsec + added_nanoseconds;
        now->tv_sec += (time_t)(nanoseconds / 1000000000);
        now->tv_nsec = (long)(nanoseconds % 1000000000);
    }
    return failure;
}

/* A run with a time limit reads the clock wherever it can stop. Each call is interrupted a few
 * readings later than the last, until a generation gets through. */
static void assert_interrupts_change_nothing(lineal_table *table, const char *workload) {
    lineal_run *whole = finished_run(table, settings_of("%s threads 1", workload));
    for (int threads = 1; threads <= 2; threads++) {
        lineal_run *run;
        assert_ok(lineal_run_create(
            table, settings_of("%s threads %d time-limit 100000", workload, threads), &run,
            &test_error));
        watched = run;
        const lineal_progress *progress = lineal_run_progress(run);
        int interrupts = 0;
        for (int64_t readings = 1; !progress->finished; readings += threads) {
            const int64_t generation = progress->generation;
            readings_left = readings;
            interrupts += lineal_run_advance(run, 0, 0) == LINEAL_INTERRUPTED;
            readings_left = 0;
            readings = progress->generation > generation ? 0 : readings;
        }
        assert_true(interrupts > 20);
        assert_string_equal(lineal_run_digest(run), lineal_run_digest(whole));
        const lineal_work *work = lineal_run_work(run);
        assert_int_equal(work->nominal, lineal_run_work(whole)->nominal);
        lineal_run_destroy(run);
    }
    lineal_run_destroy(whole);
    lineal_table_destroy(table);
}

TEST(a_run_goes_on_alike_after_tournaments_and_migrations_were_cut_short) {
    assert_interrupts_change_nothing(
        generated_table(50, 3),
        "readout off population 6 generations 3 tournament 44000 islands 2 migration 2 migrants 2");
}

TEST(a_run_goes_on_alike_after_fits_and_refinements_were_cut_short) {
    assert_interrupts_change_nothing(generated_table(100, 3),
                                     "population 16 generations 4 refinement 0.3");
}

TEST(a_run_goes_on_alike_after_long_programs_were_cut_short) {
    assert_interrupts_change_nothing(generated_table(200, 3),
                                     "readout off population 4 generations 1 length 50000 ops "
                                     "add,sub,min,max skip-introns off backend scalar cache 2");
}

TEST(long_programs_score_alike_in_pieces_and_whole) {
    lineal_table *table = generated_table(4200, 3);
    lineal_programs *programs = programs_of("r[2] = f1 * f2\nr[1] = r[2] + f3");
    const size_t length = 20000, offsets[] = {0, length};
    lineal_instruction *code = calloc(length, sizeof *code);
    for (size_t i = 0; i < length; i++)
        code[i] = programs->instructions[i + 1 == length];
    const char *const speeds[] = {"skip-introns on", "skip-introns off backend scalar",
                                  "skip-introns off backend vector tile 4096 cache off",
                                  "skip-introns off tile 192 speculate on"};
    double losses[COUNT_OF(speeds)];
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        lineal_evaluator *evaluator = evaluator_for(table, speeds[i]);
        assert_ok(lineal_evaluate(evaluator, code, offsets, 1, NULL, &losses[i], NULL, NULL,
                                  &test_error));
        assert_true(isfinite(losses[i]) && losses[i] == losses[0]);
        lineal_evaluator_destroy(evaluator);
    }
    free(code);
    lineal_programs_destroy(programs);
    lineal_table_destroy(table);
}

static void slow_copy(float *results, const float *a, const float *b, size_t count, void *cost) {
    (void)b;
    memmove(results, a, count * sizeof *a);
    added_nanoseconds += count * *(const uint64_t *)cost;
}

/* Half of a program's instructions move the clock, by two seconds or more over all rows. Real time
 * comes on top, and so can only make the run stop after less of that. */
TEST(the_time_limit_holds_inside_a_program) {
    lineal_table *table = generated_table(4096, 3);
    const struct {
        const char *speed;
        uint64_t nanoseconds;
    } cases[] = {{"backend scalar", 100}, {"backend vector tile 4096", 10}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lineal_settings settings =
            *settings_of("readout off population 2 length 100000 ops add skip-introns off cache "
                         "off threads 1 time-limit 0.1 %s",
                         cases[i].speed);
        assert_ok(lineal_settings_add_operator(&settings, "slow", 1, slow_copy,
                                               (void *)&cases[i].nanoseconds, NULL, &test_error));
        const uint64_t before = added_nanoseconds, start = monotonic_now();
        lineal_run *run = finished_run(table, &settings);
        const double added = (double)(added_nanoseconds - before) * 1e-9;
        assert_between(added, 0, 1);
        assert_true(lineal_run_progress(run)->seconds >= added);
        assert_true(seconds_since(start) >= 0.6); /* the limit, and generation 0's grace */
        assert_int_equal(front_of(run)->count, 1);
        lineal_run_destroy(run);
    }
    lineal_table_destroy(table);
}

static void slow_loss(double *losses, const float *const *outputs, size_t width,
                      const float *targets, size_t count, void *context) {
    (void)outputs, (void)width, (void)targets, (void)context;
    memset(losses, 0, count * sizeof *losses);
    added_nanoseconds += 1000000000;
}

/* Scoring its ten programs uses up the limit. Their tournaments would not fill the grace. */
TEST(no_parents_are_selected_after_the_limit) {
    lineal_table *table = generated_table(8, 2);
    lineal_settings settings = *settings_of(
        "population 10 tournament 1000000 elitism 0 crossover 1 memo off threads 1 time-limit 9.9");
    lineal_settings_set_loss(&settings, slow_loss, NULL);
    lineal_run *run = finished_run(table, &settings);
    assert_true(lineal_run_progress(run)->generation <= 0);
    assert_int_equal(run->plans[9].breeding, BY_COPY); /* as it was made */
    lineal_run_destroy(run);
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(a_run_goes_on_alike_after_tournaments_and_migrations_were_cut_short),
          CASE(a_run_goes_on_alike_after_fits_and_refinements_were_cut_short),
          CASE(a_run_goes_on_alike_after_long_programs_were_cut_short),
          CASE(long_programs_score_alike_in_pieces_and_whole),
          CASE(the_time_limit_holds_inside_a_program),
          CASE(no_parents_are_selected_after_the_limit))

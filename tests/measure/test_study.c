/* Profiling and tuning through the public calls. bench/profiler.c measures their accuracy. */
#include "support.h"

#define SMALL "population 40 length 10 generations 6 readout off threads 1"

static lineal_table *table;

static lineal_study *study_of(const char *settings) {
    lineal_study *study;
    table = generated_table(128, 3);
    assert_ok(lineal_study_create(table, settings_of("%s", settings), NULL, &study, &test_error));
    return study;
}

static void close_study(lineal_study *study) {
    lineal_study_destroy(study);
    lineal_table_destroy(table);
}

/* Counts down, so that a test ends after a number of chunks and not of seconds. */
static bool count_down(void *calls, double seconds) {
    assert_true(seconds >= 0);
    return --*(int *)calls > 0;
}

TEST(a_profile_measures_the_run_and_outlasts_an_interrupt) {
    lineal_study *study = study_of(SMALL);
    const lineal_profile *profile;
    for (int round = 0; round < 2; round++) {
        int calls = 40;
        lineal_study_watch(study, count_down, &calls);
        assert_int_equal(lineal_study_profile(study, 1e6, NULL, &profile, NULL),
                         LINEAL_INTERRUPTED);
        assert_int_equal(calls, 0);
    }
    lineal_run *run = finished_run(table, settings_of(SMALL));
    assert_string_equal(profile->digest, lineal_run_digest(run));
    assert_int_equal(profile->last_generation, 6);
    assert_int_equal(profile->phase_count, PHASE_AND_PART_COUNT);
    assert_string_equal(profile->phases[1]->name, "copy");
    assert_between(profile->phases[0]->cpu_share + profile->phases[1]->cpu_share, 1e-9, 1);
    assert_int_equal(profile->verification_count, 0);
    lineal_study_watch(study, NULL, NULL);
    assert_ok(lineal_study_verify(study, 0.1, &test_error));
    assert_in_range(profile->verifications[1]->redundancy, 1, 9);
    lineal_run_destroy(run);
    close_study(study);
}

TEST(tuning_keeps_what_was_given_and_changes_no_result) {
    lineal_study *study = study_of(SMALL " tile 64");
    const lineal_tuning *tuning;
    assert_ok(lineal_study_tune(study, 0.3, &tuning, &test_error));
    assert_int_equal(tuning->rows, 1);
    assert_true(tuning->trial_count > tuning->columns);
    for (size_t i = 0; i < tuning->trial_count; i++) {
        assert_int_equal(tuning->trials[i]->threads, i < tuning->columns);
        assert_string_not_equal(tuning->trials[i]->name, "tile");
    }
    assert_int_equal(tuning->settings->tile, 64);
    lineal_run *tuned = finished_run(table, tuning->settings),
               *plain = finished_run(table, settings_of(SMALL));
    assert_ok(replicas_agree(tuned, plain, &test_error));
    lineal_run_destroy(tuned);
    lineal_run_destroy(plain);
    close_study(study);
}

TEST(bad_arguments_are_refused) {
    lineal_study *study = study_of(SMALL), *other;
    const lineal_profile *profile;
    const lineal_tuning *tuning;
    const double times[] = {0, -1, NAN, INFINITY, 1e300};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        assert_refused(lineal_study_profile(study, times[i], NULL, &profile, &test_error),
                       LINEAL_BAD_SETTING, "seconds");
        assert_refused(lineal_study_tune(study, times[i], &tuning, &test_error), LINEAL_BAD_SETTING,
                       "seconds");
        assert_refused(lineal_study_verify(study, times[i], &test_error), LINEAL_BAD_SETTING,
                       "seconds");
        assert_true(!profile && !tuning);
    }
    assert_refused(lineal_study_advise(study, 1, &test_error), LINEAL_BAD_SETTING, "no profile");
    assert_refused(lineal_study_advise(NULL, 1, &test_error), LINEAL_BAD_SETTING, "NULL");
    assert_refused(lineal_study_verify(study, 1, &test_error), LINEAL_BAD_SETTING, "no profile");
    assert_refused(lineal_study_profile(NULL, 1, NULL, &profile, &test_error), LINEAL_BAD_SETTING,
                   "NULL");
    assert_refused(lineal_study_tune(study, 1, NULL, &test_error), LINEAL_BAD_SETTING, "NULL");
    assert_refused(lineal_study_create(NULL, NULL, NULL, &other, &test_error), LINEAL_BAD_SETTING,
                   "table");
    assert_null(other);
    assert_int_equal(lineal_study_create(table, NULL, NULL, NULL, NULL), LINEAL_BAD_SETTING);
    lineal_study_watch(NULL, NULL, NULL);
    lineal_study_destroy(NULL);
    close_study(study);
}

TEST(replicas_that_reach_different_populations_fail) {
    table = generated_table(128, 3);
    static Replicas replicas;
    for (int own_result = 0; own_result < 2; own_result++) {
        replicas = (Replicas){table, settings_of(SMALL), 2, .count = 1};
        replicas_add(&replicas, "seed 2")->own_result = own_result;
        assert_int_equal(replicas_repeat(&replicas, NULL), own_result ? LINEAL_OK : LINEAL_SYSTEM);
    }
    assert_int_equal(replicas.passes, 2);
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(a_profile_measures_the_run_and_outlasts_an_interrupt),
          CASE(tuning_keeps_what_was_given_and_changes_no_result), CASE(bad_arguments_are_refused),
          CASE(replicas_that_reach_different_populations_fail))

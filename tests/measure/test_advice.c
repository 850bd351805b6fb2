/* Which changes are tried for which limit, and the saving over a run that drifts. */
#include "support.h"

#include "measure/study.h"

#define SMALL "population 12 generations 11 threads 1 "

static bool count_down(void *calls, double seconds) {
    (void)seconds;
    return --*(int *)calls > 0;
}

/* The flags that are tried if `limit` limits the run, with a * for those that change its result.
 * The verdict is set and the chunks are counted, so nothing here depends on a timing. */
static Phrase tried_for(int limit, size_t rows, const char *settings) {
    lineal_table *table = generated_table(rows, 3);
    lineal_study *study;
    const lineal_profile *profile;
    assert_ok(
        lineal_study_create(table, settings_of(SMALL "%s", settings), NULL, &study, &test_error));
    assert_ok(lineal_study_profile(study, 1e-6, NULL, &profile, &test_error));
    memset(study->phases, 0, sizeof study->phases);
    study->profile.limiting_part = &study->phases[limit];
    study->usual_threads = 1;
    int calls = 40;
    lineal_study_watch(study, count_down, &calls);
    const lineal_status status = lineal_study_advise(study, 1e6, NULL);
    assert_true(!status || status == LINEAL_INTERRUPTED);

    Phrase tried = {""};
    for (size_t i = 0; i < MOST_ADVICE; i++)
        for (size_t place = 0; place < profile->advice_count; place++) {
            const lineal_advice *advice = profile->advice[place];
            assert_true(advice->changes_result || advice->loss_ratio == 1);
            if (advice == &study->advice[i])
                phrase_add(&tried, "%s %s%s; ", advice->name, advice->value,
                           advice->changes_result ? "*" : "");
        }
    lineal_study_destroy(study);
    lineal_table_destroy(table);
    return tried;
}

TEST(only_changes_that_bear_on_the_limit_are_tried) {
    assert_string_equal(tried_for(PART_READOUT, 100, "readout 6 tile 64").text,
                        "readout 3*; readout 4*; ");
    assert_string_equal(tried_for(PART_READOUT, 3000, "readout 2 memo off").text,
                        "memo on; readout 1*; sample 1400*; ");
    assert_string_equal(tried_for(PART_REFINE, 100, "readout 1").text, "refinement 0*; ");
    assert_string_equal(
        tried_for(PART_EXECUTE, 100, "readout off ops add,sin tile 64 length 20").text,
        "tile auto; length 10*; ops add*; ");
    assert_string_equal(
        tried_for(PART_EXECUTE, 100, "preset thesis backend scalar tile 64 length 1").text,
        "backend auto; ");
    assert_string_equal(tried_for(PHASE_SELECT, 100, "tournament 8 elitism 0").text,
                        "tournament 4*; ");
}

TEST(advice_that_keeps_the_result_ranks_above_any_that_changes_it) {
    static lineal_study study = {
        .advice = {{"large", .changes_result = true, .saving = {0.5, 0.4, 0.6}},
                   {"unclear", .saving = {0.6, -0.1, 1}},
                   {"small", .saving = {0.05, 0.04, 0.06}},
                   {"untimed", .saving = {NAN, NAN, NAN}},
                   {"larger", .changes_result = true, .saving = {0.7, 0.6, 0.8}}}};
    advice_rank(&study, 5);
    Phrase names = {""};
    for (size_t i = 0; i < study.profile.advice_count; i++)
        phrase_add(&names, "%s ", study.advice_list[i]->name);
    assert_string_equal(names.text, "small larger large unclear ");
}

/* The walks find this law at once, and the run stops. Without them it goes on to its limit. */
TEST(a_change_that_loses_an_early_stop_is_timed_over_whole_runs) {
    enum { ROWS = 60 };
    double values[3][ROWS];
    Random random = {1};
    for (size_t row = 0; row < ROWS; row++) {
        values[0][row] = 1 + 4 * random_unit(&random);
        values[1][row] = 1 + 4 * random_unit(&random);
        values[2][row] = pow(values[0][row], 0.37);
    }
    const lineal_column columns[] = {
        {.numbers = values[0]}, {.numbers = values[1]}, {.numbers = values[2]}};
    lineal_table *table;
    lineal_study *study;
    assert_ok(lineal_table_from_columns(columns, 3, ROWS, 0, NULL, &table, &test_error));
    assert_ok(lineal_study_create(
        table, settings_of("population 12 generations 20 stop-at 1e-12 threads 1"), NULL, &study,
        &test_error));
    lineal_advice advice = {"formulas", "0", true};
    assert_ok(score_held_out(study, (lineal_advice *[]){&advice}, 1, 1e6, &test_error));
    assert_int_equal(advice.held_out.change.samples, MOST_GROUPS);
    assert_int_equal(advice.held_out.generation, -1);
    assert_between(advice.held_out.before, 1 - 1e-8, 1);
    assert_true(advice.held_out.after < advice.held_out.before);
    assert_int_equal(advice.saving.samples, MOST_GROUPS);
    lineal_study_destroy(study);
    lineal_table_destroy(table);
}

TEST(a_change_that_does_not_fit_the_other_settings_is_left_out) {
    lineal_table *table = generated_table(100, 3);
    static Replicas replicas;
    replicas = (Replicas){table, settings_of(SMALL "readout 2 registers 4"), .count = 1};
    replicas_add(&replicas, "readout 8")->optional = true;
    assert_true(replicas_next_chunk(&replicas) && replicas.at[1].dropped);
    assert_ok(replicas_close(&replicas, &test_error));
    lineal_table_destroy(table);
}

/* The saving grows from 0 to 50% while generations get four times as long, and one pair stalls. */
TEST(a_drifting_saving_is_that_of_the_sums_and_its_forecast_covers_the_truth) {
    enum { PAIRS = 240 };
    double before[PAIRS], after[PAIRS], units[PAIRS], total = 0, saved = 0;
    for (int i = 0; i < PAIRS; i++) {
        units[i] = 1;
        total += before[i] = 1 + 3.0 * i / PAIRS;
        after[i] = before[i] * (1 - 0.5 * i / PAIRS);
        saved += before[i] - after[i];
    }
    after[100] *= 50;
    assert_between(drifting_saving(before, after, units, PAIRS, 0).value - saved / total, -0.005,
                   0.005);
    const lineal_estimate forecast =
        drifting_saving(before, after, units, PAIRS * 3 / 4, PAIRS / 4.0);
    assert_between(saved / total, forecast.low, forecast.high);
    assert_true(forecast.high - forecast.low < 0.2);
    assert_true(isnan(drifting_saving(before, after, units, 2, 0).value));
}

RUN_TESTS(CASE(only_changes_that_bear_on_the_limit_are_tried),
          CASE(advice_that_keeps_the_result_ranks_above_any_that_changes_it),
          CASE(a_change_that_loses_an_early_stop_is_timed_over_whole_runs),
          CASE(a_change_that_does_not_fit_the_other_settings_is_left_out),
          CASE(a_drifting_saving_is_that_of_the_sums_and_its_forecast_covers_the_truth))

/* The caller's own operators and loss, row weights, and two engines in one process. */
#include "support.h"

#include <pthread.h>

static void hinge(float *results, const float *a, const float *b, size_t count, void *knee) {
    for (size_t i = 0; i < count; i++)
        results[i] = !b && a[i] > *(float *)knee ? a[i] : 0;
}

static void distance(float *results, const float *a, const float *b, size_t count, void *context) {
    (void)context;
    for (size_t i = 0; i < count; i++)
        results[i] = sqrtf(a[i] * a[i] + 4 * b[i] * b[i]);
}

static void quartic(double *losses, const float *const *outputs, size_t width, const float *targets,
                    size_t count, void *context) {
    (void)context, (void)width;
    for (size_t i = 0; i < count; i++) {
        double error = (double)outputs[0][i] - targets[i];
        losses[i] = error * error * error * error;
    }
}

static lineal_settings extended(const char *pairs, const char *more) {
    static float knee = 0.25F;
    lineal_settings settings = *settings_of("%s %s", pairs, more);
    assert_ok(lineal_settings_add_operator(&settings, "hinge", 1, hinge, &knee, NULL, &test_error));
    assert_ok(
        lineal_settings_add_operator(&settings, "distance", 2, distance, NULL, NULL, &test_error));
    return settings;
}

static const char *const speeds[] = {"backend scalar",
                                     "backend vector isa baseline tile 64 cache 2",
                                     "backend vector tile 2048 threads 3", "backend native",
                                     "backend native speculate on cache off"};

static bool runs_here(const char *speed) {
    return !strstr(speed, "native") || widest_isa() > ISA_BASELINE;
}

TEST(every_back_end_calls_own_operators_and_losses) {
    enum { ROWS = 2500 };
    lineal_table *table = generated_table(ROWS, 2);
    double expected = 0;
    for (size_t row = 0; row < ROWS; row++) {
        float a = table->columns[0][row], b = table->columns[1][row], bent = a > 0.25F ? a : 0;
        float output = (b < 0 ? sqrtf(9 + 4 * bent * bent) : 0) + b;
        expected += pow((double)output - table->columns[2][row], 4) / ROWS;
    }
    for (size_t i = 0; i < COUNT_OF(speeds) && runs_here(speeds[i]); i++) {
        lineal_settings settings = extended(speeds[i], "");
        lineal_settings_set_loss(&settings, quartic, NULL);
        lineal_programs *program;
        lineal_evaluator *evaluator;
        double loss;
        assert_ok(lineal_programs_parse(
            "r[2] = hinge(f1)\nif f2 < 0\nr[1] = distance(3, r[2])\nr[1] = r[1] + f2", 2, &settings,
            &program, &test_error));
        assert_ok(lineal_evaluator_create(table, &settings, &evaluator, &test_error));
        assert_ok(lineal_evaluate(evaluator, program->instructions, program->offsets, 1, NULL,
                                  &loss, NULL, NULL, &test_error));
        assert_between(loss / expected, 1 - 1e-12, 1 + 1e-12);
        lineal_evaluator_destroy(evaluator);
        evaluator = evaluator_for(table, "");
        assert_refused(lineal_evaluate(evaluator, program->instructions, program->offsets, 1, NULL,
                                       &loss, NULL, NULL, &test_error),
                       LINEAL_BAD_DATA, "unknown operator");
        lineal_evaluator_destroy(evaluator);
        lineal_programs_destroy(program);
    }
    lineal_table_destroy(table);
}

static void assert_one_digest(const lineal_table *table, const char *workload) {
    lineal_settings settings = extended(workload, *speeds);
    lineal_run *reference = finished_run(table, &settings);
    for (size_t i = 1; i < COUNT_OF(speeds) && runs_here(speeds[i]); i++) {
        settings = extended(workload, speeds[i]);
        lineal_run *run = finished_run(table, &settings);
        assert_ok(replicas_agree(reference, run, &test_error));
        lineal_run_destroy(run);
    }
    lineal_run_destroy(reference);
}

TEST(runs_with_own_operators_and_weights_have_one_digest) {
    lineal_table *table = generated_table(150, 2);
    float weights[150];
    for (size_t row = 0; row < 150; row++)
        weights[row] = 0.3F + (float)(row % 7);
    assert_ok(lineal_table_set_weights(table, weights, &test_error));
    assert_one_digest(table, "population 40 generations 5 ops add,mul,if readout off length 20");
    assert_one_digest(table, "population 40 generations 5 ops add,mul,if");
    weights[9] = 0;
    assert_refused(lineal_table_set_weights(table, weights, &test_error), LINEAL_BAD_DATA,
                   "weights[9]");
    lineal_table_destroy(table);
}

TEST(a_model_keeps_own_operators_by_name) {
    lineal_table *table = generated_table(200, 2);
    distance(table->columns[2], table->columns[0], table->columns[1], 200, NULL);
    const lineal_settings settings = extended("generations 10 ops add", "");
    lineal_run *run = finished_run(table, &settings);
    lineal_model *model, *stored;
    char *formula, *file;
    lineal_score score;
    assert_ok(lineal_run_model(run, LINEAL_CHOSEN, &model, &test_error));
    assert_ok(lineal_model_export(model, "text", &formula, &test_error));
    assert_string_equal(formula, "y = distance(f1, f2)\n");
    assert_ok(lineal_model_export(model, "json", &file, &test_error));
    assert_refused(lineal_model_parse(file, NULL, &stored, &test_error), LINEAL_BAD_DATA,
                   "unknown operator 'distance'");
    assert_ok(lineal_model_parse(file, &settings, &stored, &test_error));
    assert_ok(lineal_model_predict(stored, table, NULL, NULL, &score, &test_error));
    assert_true(score.loss == 0);
    free(formula);
    free(file);
    lineal_model_destroy(stored);
    lineal_model_destroy(model);
    lineal_run_destroy(run);
    lineal_table_destroy(table);
}

TEST(bad_extensions_are_refused) {
    lineal_settings settings = extended("loss own", "");
    lineal_table *table = generated_table(5, 1);
    lineal_run *run;
    assert_refused(lineal_run_create(table, &settings, &run, &test_error), LINEAL_BAD_SETTING,
                   "its own function");
    assert_refused(
        lineal_settings_add_operator(&settings, "sin", 1, hinge, NULL, NULL, &test_error),
        LINEAL_BAD_SETTING, "already");
    assert_refused(
        lineal_settings_add_operator(&settings, "a(b", 1, hinge, NULL, NULL, &test_error),
        LINEAL_BAD_SETTING, "letters");
    assert_refused(
        lineal_settings_add_operator(&settings, "three", 3, hinge, NULL, NULL, &test_error),
        LINEAL_BAD_SETTING, "1 or 2");
    lineal_table_destroy(table);
}

static void *advance(void *run) {
    lineal_run_advance(run, 0, 0);
    return NULL;
}

TEST(two_runs_at_once_do_not_disturb_each_other) {
    lineal_table *table = generated_table(100, 3);
    lineal_run *runs[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(lineal_run_create(
            table, settings_of("population 50 generations 20 threads 2 seed %d", i), &runs[i],
            &test_error));
        pthread_create(&threads[i], NULL, advance, runs[i]);
    }
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        lineal_run *alone =
            finished_run(table, settings_of("population 50 generations 20 seed %d", i));
        assert_ok(replicas_agree(alone, runs[i], &test_error));
        lineal_run_destroy(alone);
        lineal_run_destroy(runs[i]);
    }
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(every_back_end_calls_own_operators_and_losses),
          CASE(runs_with_own_operators_and_weights_have_one_digest),
          CASE(a_model_keeps_own_operators_by_name), CASE(bad_extensions_are_refused),
          CASE(two_runs_at_once_do_not_disturb_each_other))

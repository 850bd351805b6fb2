/* Speed settings never change results. */
#include "support.h"

#define EVERY_OPERATOR                                                                             \
    "ops add,sub,mul,div,aq,min,max,abs,neg,square,sqrt,exp,log,sin,cos,tanh,pow,if,asin,atan "
#define REFERENCE "backend scalar threads 1 cache off memo off skip-introns off"

static const char *const speeds[] = {
    "threads 1",
    "threads 2",
    "threads 3",
    "threads 8",
    "threads 256",
    "threads 256 cache 3",
    "threads 2 pin off placement compact tile 64",
    "isa baseline cache off",
    "isa avx2 cache 2",
    "isa avx512 cache 5 skip-introns off",
    "threads 3 cache 100 memo off",
    "threads 2 cache 4 cache-memory 24K",
    "threads 2 cache-memory 24K",
    "cache 4 cache-memory 0",
    "skip-introns off",
    "backend native isa avx2 speculate on threads 3",
    "backend native isa avx512 cache 3",
    "backend native isa avx512 speculate on tile 64",
    "backend vector speculate on cache off tile 128",
    "backend scalar threads 3",
    "backend scalar cache 6 skip-introns off memo off",
};

static void assert_accounts_balance(const lineal_work *work, const lineal_settings *settings) {
    assert_int_equal(work->nominal, work->executed + work->saved_by_introns + work->saved_by_memo +
                                        work->saved_by_traces + work->saved_by_sharing +
                                        work->saved_by_speculation);
    assert_true(work->arena_bytes + work->memo_bytes <= (uint64_t)settings->cache_memory);
}

static char *model_text(lineal_run *run) {
    lineal_model *model;
    char *text;
    assert_ok(lineal_run_model(run, LINEAL_CHOSEN, &model, &test_error));
    assert_ok(lineal_model_export(model, "json", &text, &test_error));
    lineal_model_destroy(model);
    return text;
}

static void assert_one_digest(lineal_table *table, const char *workload) {
    lineal_run *reference = finished_run(table, settings_of("%s " REFERENCE, workload));
    const lineal_work *work = lineal_run_work(reference);
    const uint64_t padding = lineal_run_settings(reference)->readout ? work->saved_by_introns : 0;
    assert_int_equal(work->executed + padding, work->nominal);
    char *expected = model_text(reference);
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        const lineal_settings *settings = settings_of("%s %s", workload, speeds[i]);
        if (settings->isa > widest_isa())
            continue;
        lineal_run *run = finished_run(table, settings);
        if (replicas_agree(reference, run, NULL))
            fail_msg("'%s' changes the digest", speeds[i]);
        char *found = model_text(run);
        assert_string_equal(found, expected);
        free(found);
        assert_accounts_balance(lineal_run_work(run), lineal_run_settings(run));
        lineal_run_destroy(run);
    }
    free(expected);
    lineal_run_destroy(reference);
    lineal_table_destroy(table);
}

TEST(regression_has_one_digest) {
    assert_one_digest(generated_table(600, 4), EVERY_OPERATOR
                      "readout off population 120 generations 12 length 4:40 registers 3");
}

/* On enough rows for shortcuts, and for `auto` to write native code. */
TEST(functions_have_one_digest) {
    assert_one_digest(generated_table(SEGMENT_ROWS + 70, 3),
                      "readout off ops add,mul,div,exp,log,sin,cos,tanh,asin,atan,pow "
                      "population 24 length 12 generations 4");
}

TEST(classification_on_awkward_values_has_one_digest) {
    assert_one_digest(awkward_table(130, 4, 3, 20, &(Random){5}),
                      EVERY_OPERATOR "readout off population 300 generations 8 length 30");
}

TEST(searches_with_a_readout_have_one_digest) {
    assert_one_digest(generated_table(300, 4),
                      EVERY_OPERATOR "population 40 generations 8 refinement 0.3");
    assert_one_digest(awkward_table(130, 4, 3, 50, &(Random){6}),
                      EVERY_OPERATOR "population 30 generations 5 loss balanced");
    lineal_table *weighted = generated_table(6000, 2);
    static float weights[6000];
    for (size_t row = 0; row < COUNT_OF(weights); row++)
        weights[row] = (float)(1 + row % 5);
    assert_ok(lineal_table_set_weights(weighted, weights, &test_error));
    assert_one_digest(weighted, "population 2 generations 3 readout 3 ops add,mul,if");
}

/* Walks, and the choice of a model, have kernels of their own. */
TEST(a_search_for_a_law_has_one_digest) {
    enum { ROWS = 100 };
    float values[ROWS][2], targets[ROWS];
    Random random = {9};
    for (size_t row = 0; row < ROWS; row++) {
        const float a = values[row][0] = 3 * (float)random_unit(&random),
                    b = values[row][1] = 1 + (float)random_unit(&random);
        targets[row] = expf(-a * a / b) * (1 + 0.01F * (float)random_unit(&random));
    }
    lineal_table *table;
    assert_ok(lineal_table_create(*values, targets, ROWS, 2, 0, &table, &test_error));
    assert_one_digest(table, "population 20 generations 9 formulas 0.3 loss relative");
}

TEST(robust_losses_have_one_digest) {
    assert_one_digest(generated_table(150, 3), "population 20 generations 3 loss huber");
    assert_one_digest(generated_table(150, 3),
                      "readout off population 30 generations 3 loss huber");
    assert_one_digest(generated_table(150, 3),
                      "readout off population 30 generations 3 loss relative");
}

TEST(weighted_and_log_losses_have_one_digest) {
    assert_one_digest(awkward_table(130, 4, 3, 50, &(Random){7}),
                      "readout off population 30 generations 3 loss balanced");
    assert_one_digest(awkward_table(130, 4, 3, 50, &(Random){8}),
                      "readout off population 30 generations 3 loss log");
}

TEST(lexicase_has_one_digest) {
    assert_one_digest(generated_table(90, 3), "selection lexicase population 70 generations 4 "
                                              "length 12 down-sample 40 islands 2 migration 2");
    assert_one_digest(awkward_table(50, 3, 3, 20, &(Random){5}),
                      "selection lexicase population 30 generations 3 length 12");
    lineal_table *table = generated_table(333, 6);
    for (size_t column = 0; column <= table->features; column++)
        for (size_t row = 0; row < table->rows; row++)
            table->columns[column][row] = table->columns[column][row] > 0.2F;
    assert_one_digest(table, "loss hamming population 40 generations 4 length 20 down-sample 50");
}

TEST(fewer_programs_than_threads_have_one_digest) {
    assert_one_digest(generated_table(3 * SEGMENT_ROWS + 5, 2),
                      "preset thesis population 2 generations 10 length 20");
    assert_one_digest(generated_table(17, 2), "population 1 generations 5 loss absolute");
}

TEST(the_digest_follows_the_workload) {
    lineal_table *table = generated_table(50, 2);
    const char *const workloads[] = {"seed 2", "generations 4", "tournament 2", "loss absolute"};
    lineal_run *base = finished_run(table, settings_of("population 50 generations 3"));
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        lineal_run *run =
            finished_run(table, settings_of("population 50 generations 3 %s", workloads[i]));
        assert_string_not_equal(lineal_run_digest(run), lineal_run_digest(base));
        lineal_run_destroy(run);
    }
    lineal_run_destroy(base);
    lineal_table_destroy(table);
}

static void assert_pauses_change_nothing(const char *selection) {
    lineal_table *table = generated_table(300, 3);
    const lineal_settings *settings =
        settings_of("population 80 generations 9 threads 3 cache 3 selection %s", selection);
    lineal_run *whole = finished_run(table, settings), *cut;
    assert_ok(lineal_run_create(table, settings, &cut, &test_error));
    for (int64_t generation = -1; generation < 9; generation += 2) {
        lineal_run_interrupt(cut);
        assert_int_equal(lineal_run_advance(cut, 0, 0), LINEAL_INTERRUPTED);
        assert_int_equal(lineal_run_progress(cut)->generation, generation);
        assert_int_equal(lineal_run_advance(cut, 2, 0), LINEAL_OK);
    }
    assert_ok(replicas_agree(whole, cut, &test_error));
    assert_int_equal(lineal_run_work(cut)->nominal, lineal_run_work(whole)->nominal);
    lineal_run_destroy(whole);
    lineal_run_destroy(cut);
    lineal_table_destroy(table);
}

TEST(pauses_and_interrupts_change_nothing) {
    assert_pauses_change_nothing("tournament");
    assert_pauses_change_nothing("lexicase");
}

RUN_TESTS(CASE(regression_has_one_digest), CASE(functions_have_one_digest),
          CASE(classification_on_awkward_values_has_one_digest),
          CASE(searches_with_a_readout_have_one_digest), CASE(a_search_for_a_law_has_one_digest),
          CASE(robust_losses_have_one_digest), CASE(weighted_and_log_losses_have_one_digest),
          CASE(lexicase_has_one_digest), CASE(fewer_programs_than_threads_have_one_digest),
          CASE(the_digest_follows_the_workload), CASE(pauses_and_interrupts_change_nothing))

/* Speculation leaves out work, rolls back when it was wrong, and never changes a result. */
#include "support.h"

enum { ROWS = 2 * SEGMENT_ROWS, TILE = 512 };

/* f1 is the row's number, and f2 its last digit. */
static lineal_table *counting_table(void) {
    static float values[ROWS][2], targets[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        values[row][0] = (float)row;
        values[row][1] = targets[row] = (float)(row % 10);
    }
    lineal_table *table;
    assert_ok(lineal_table_create(values[0], targets, ROWS, 2, 0, &table, &test_error));
    return table;
}

static lineal_work speculate_on(const char *text, const char *backend) {
    static float outputs[2][8 * ROWS];
    double losses[2][8] = {0};
    lineal_table *table = counting_table();
    lineal_programs *programs = programs_of(text);
    lineal_work work;
    for (int i = 0; i < 2; i++) {
        char settings[128];
        snprintf(settings, sizeof settings, "threads 1 cache off tile %d speculate on backend %s",
                 TILE, i ? backend : "scalar");
        lineal_evaluator *evaluator = evaluator_for(table, settings);
        assert_ok(lineal_evaluate(evaluator, programs->instructions, programs->offsets,
                                  programs->count, NULL, losses[i], outputs[i], NULL, &test_error));
        work = *lineal_evaluator_work(evaluator);
        lineal_evaluator_destroy(evaluator);
    }
    assert_memory_equal(losses[0], losses[1], sizeof losses[0]);
    assert_memory_equal(outputs[0], outputs[1], programs->count * ROWS * sizeof(float));
    assert_int_equal(work.nominal, work.executed + work.saved_by_speculation);
    lineal_programs_destroy(programs);
    lineal_table_destroy(table);
    return work;
}

#define COSTLY "r[2] = f1 * f2\nr[2] = sin(r[2])\nr[2] = r[2] + 1\n"
#define UNDER(condition) "r[1] = f2 + 1\n" COSTLY condition "\nr[1] = r[2]\n\n"

static const char *const backends[] = {"vector", "auto"};

TEST(work_for_a_guard_that_always_fails_or_passes_is_left_out) {
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        lineal_work work = speculate_on(UNDER("if f1 < 0"), backends[i]);
        assert_int_equal(work.saved_by_speculation, 4 * ROWS);
        assert_int_equal(work.speculated_tiles, ROWS / TILE);
        assert_int_equal(work.speculation_misses, 0);
        work = speculate_on(COSTLY "r[1] = r[2]\nif f1 > -1\nif f2 < 10\nr[1] = f2", backends[i]);
        assert_int_equal(work.saved_by_speculation, 4 * ROWS);
        assert_int_equal(work.speculation_misses, 0);
        assert_int_equal(speculate_on(UNDER("if f2 < 5"), backends[i]).speculated_tiles, 0);
    }
}

TEST(one_odd_row_rolls_back_one_tile_of_one_program) {
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        lineal_work work = speculate_on(UNDER("if f1 < -1") UNDER("if f1 < -2")
                                            UNDER("if f1 > 5000\nif f1 < 5002"),
                                        backends[i]);
        assert_int_equal(work.speculation_misses, 1);
        assert_int_equal(work.rolled_back, 7 * TILE);
        assert_int_equal(work.speculated_tiles, 3 * ROWS / TILE);
    }
}

TEST(a_program_that_keeps_missing_stops_speculating) {
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        lineal_work work = speculate_on(UNDER("if f1 > 1000") UNDER("if f1 < 0"), backends[i]);
        assert_int_equal(work.speculation_misses, 1);
        assert_int_equal(work.speculated_tiles, 2 + ROWS / TILE);
    }
}

/* The sampled rows are all alike, so each guard looks constant, and the other rows differ. */
TEST(misses_in_every_generation_leave_the_digest) {
    lineal_table *table = generated_table(SEGMENT_ROWS + 100, 3);
    for (size_t feature = 0; feature < 3; feature++)
        for (size_t row = 0; row < 256; row++)
            table->columns[feature][row] = 0.5F;
    const char *workload = "readout off ops add,mul,sin,if population 60 generations 12 length 40 "
                           "registers 3 tournament 1";
    lineal_run *reference = finished_run(table, settings_of("%s backend scalar", workload)), *run;
    for (size_t i = 0; i < 2 * COUNT_OF(backends); i++) {
        assert_ok(lineal_run_create(table,
                                    settings_of("%s speculate on memo off backend %s cache %s",
                                                workload, backends[i / 2], i % 2 ? "auto" : "off"),
                                    &run, &test_error));
        force_sharing(run_engine(run));
        for (uint64_t misses = 0; !run->progress.finished;) {
            assert_ok(lineal_run_advance(run, 1, 0));
            assert_true(lineal_run_work(run)->speculation_misses > misses);
            misses = lineal_run_work(run)->speculation_misses;
        }
        assert_ok(replicas_agree(reference, run, &test_error));
        lineal_run_destroy(run);
    }
    lineal_run_destroy(reference);
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(work_for_a_guard_that_always_fails_or_passes_is_left_out),
          CASE(one_odd_row_rolls_back_one_tile_of_one_program),
          CASE(a_program_that_keeps_missing_stops_speculating),
          CASE(misses_in_every_generation_leave_the_digest))

/* The public evaluator: what callers can change, and what it refuses. */
#include "support.h"

static const char *const caches[] = {"cache 2", "cache auto", "backend scalar cache 2"};

/* r[1] = 2 * f1 + the initial r[2], and r[3] = f1. */
static const char *const program_text = "r[3] = f1\nr[1] = r[3] + r[2]\nr[1] = r[1] + r[3]";

static lineal_table *table_of(float a, float b, float c) {
    lineal_table *table;
    assert_ok(
        lineal_table_create((float[]){a, b, c}, (float[]){0, 0, 0}, 3, 1, 0, &table, &test_error));
    return table;
}

/* Submits the program as its own offspring, so that anything stale would be used. */
static double loss_now(lineal_evaluator *evaluator) {
    lineal_programs *program = programs_of(program_text);
    double loss;
    assert_ok(lineal_evaluate(evaluator, program->instructions, program->offsets, 1, (int32_t[]){0},
                              &loss, NULL, NULL, &test_error));
    lineal_programs_destroy(program);
    return loss;
}

TEST(every_change_of_scoring_drops_what_was_kept) {
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        lineal_table *table = table_of(1, 1, 4), *other = table_of(-2, -2, -2);
        lineal_evaluator *evaluator = evaluator_for(table, caches[i]);
        assert_true(loss_now(evaluator) == 24 && loss_now(evaluator) == 24);
        assert_int_equal(lineal_evaluator_work(evaluator)->memo_hits, 1);
        assert_ok(lineal_evaluator_set_loss(evaluator, "absolute", &test_error));
        assert_true(loss_now(evaluator) == 4);
        assert_ok(lineal_evaluator_set_rows(evaluator, (size_t[]){2, 0, 2}, 3, &test_error));
        assert_true(loss_now(evaluator) == 6);
        assert_ok(
            lineal_evaluator_set_initial_registers(evaluator, (float[]){0, 10}, 2, &test_error));
        assert_true(loss_now(evaluator) == 16);
        assert_ok(
            lineal_evaluator_set_output_registers(evaluator, (uint32_t[]){2}, 1, &test_error));
        assert_true(loss_now(evaluator) == 3);
        assert_ok(lineal_evaluator_set_table(evaluator, other, &test_error));
        assert_true(loss_now(evaluator) == 6);
        lineal_evaluator_destroy(evaluator);
        lineal_table_destroy(table);
        lineal_table_destroy(other);
    }
}

TEST(outputs_and_errors_follow_the_subset_even_after_a_memo_hit) {
    lineal_table *table = table_of(1, 2, 3);
    lineal_evaluator *evaluator = evaluator_for(table, "");
    assert_ok(lineal_evaluator_set_rows(evaluator, (size_t[]){2, 0}, 2, &test_error));
    lineal_programs *programs = programs_of("r[1] = f1 + 1\n\nr[1] = 7");
    float outputs[4], errors[4];
    for (int wanted = 0; wanted < 2; wanted++)
        assert_ok(lineal_evaluate(evaluator, programs->instructions, programs->offsets, 2, NULL,
                                  NULL, wanted ? outputs : NULL, wanted ? errors : NULL,
                                  &test_error));
    assert_memory_equal(outputs, ((float[]){4, 2, 7, 7}), sizeof outputs);
    assert_memory_equal(errors, ((float[]){16, 4, 49, 49}), sizeof errors);
    lineal_programs_destroy(programs);
    lineal_evaluator_destroy(evaluator);
    lineal_table_destroy(table);
}

TEST(bad_input_is_named_and_leaves_the_evaluator_whole) {
    lineal_table *table = table_of(1, 1, 4);
    lineal_evaluator *evaluator = evaluator_for(table, "registers 3 cache 2 threads 2");
    assert_true(loss_now(evaluator) == 24);
    const struct {
        lineal_instruction instruction;
        const char *cause;
    } cases[] = {{{.op = OP_SAVE}, "program 2, instruction 1: unknown operator"},
                 {{.destination = 3}, "r[4] is past"},
                 {{.kinds = {0, 7}}, "unknown operand kind"},
                 {{.kinds = {LINEAL_FEATURE}, .operands = {{1}}}, "f2 does not exist"},
                 {{.kinds = {LINEAL_CONSTANT}, .operands = {{.constant = NAN}}}, "finite"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(lineal_evaluate(evaluator, &cases[i].instruction, (size_t[]){0, 0, 1}, 2,
                                       NULL, NULL, NULL, NULL, &test_error),
                       LINEAL_BAD_DATA, cases[i].cause);
    assert_refused(
        lineal_evaluate(evaluator, NULL, (size_t[]){1, 0}, 1, NULL, NULL, NULL, NULL, &test_error),
        LINEAL_BAD_DATA, "offsets[1]");
    assert_refused(lineal_evaluator_set_rows(evaluator, (size_t[]){3}, 1, &test_error),
                   LINEAL_BAD_SETTING, "3 rows");
    assert_refused(lineal_evaluator_set_loss(evaluator, "error", &test_error), LINEAL_BAD_SETTING,
                   "numbers");
    assert_refused(
        lineal_evaluator_set_output_registers(evaluator, (uint32_t[]){3}, 1, &test_error),
        LINEAL_BAD_SETTING, "4 registers");
    assert_true(loss_now(evaluator) == 24);
    lineal_evaluator_destroy(evaluator);
    lineal_table_destroy(table);
}

TEST(wrong_parents_and_changing_sizes_change_no_loss) {
    Random random = {9};
    lineal_table *table = generated_table(70, 3);
    lineal_evaluator *cached = evaluator_for(table, "cache 3 threads 2");
    lineal_evaluator *plain = evaluator_for(table, "backend scalar cache off memo off threads 1");
    for (uint32_t round = 1; round < 30; round++) {
        size_t count = random_between(&random, 1, 2 * round);
        lineal_programs *programs = random_programs(count, 3 * round, 1 + round / 4, 3, &random);
        int32_t parents[60];
        double got[60], expected[60];
        for (size_t p = 0; p < count; p++)
            parents[p] = (int32_t)random_below(&random, 80) - 10;
        assert_ok(lineal_evaluate(cached, programs->instructions, programs->offsets, count, parents,
                                  got, NULL, NULL, &test_error));
        assert_ok(lineal_evaluate(plain, programs->instructions, programs->offsets, count, NULL,
                                  expected, NULL, NULL, &test_error));
        assert_memory_equal(got, expected, count * sizeof *got);
        lineal_programs_destroy(programs);
    }
    lineal_evaluator_destroy(cached);
    lineal_evaluator_destroy(plain);
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(every_change_of_scoring_drops_what_was_kept),
          CASE(outputs_and_errors_follow_the_subset_even_after_a_memo_hit),
          CASE(bad_input_is_named_and_leaves_the_evaluator_whole),
          CASE(wrong_parents_and_changing_sizes_change_no_loss))

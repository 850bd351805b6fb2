/* Trees as programs, and fitting their constants. */
#include "support.h"

#include "base/median.h"

static lineal_programs *programs_of_trees(const char *text) {
    lineal_node *nodes = calloc(strlen(text) + 1, sizeof *nodes);
    lineal_programs *programs;
    size_t count;
    assert_ok(lineal_trees_parse(text, NULL, nodes, &count, &test_error));
    assert_ok(lineal_trees_convert(nodes, count, 1, &programs, NULL, &test_error));
    free(nodes);
    return programs;
}

TEST(trees_compute_what_they_say) {
    lineal_table *table;
    assert_ok(lineal_table_create((float[]){2, 5}, NULL, 1, 2, 0, &table, &test_error));
    lineal_evaluator *evaluator = evaluator_for(table, "threads 1");
    lineal_programs *programs =
        programs_of_trees("f2\n-1.5\nsub(mul(ARG0, X1), sub(1, add(f1, f1)))\n"
                          "add(neg(f1), if_then_else(lt(f2, 3), f1, square(f2)))\r\nnear_div(f1, "
                          "0.0001)\nmux(True, 0, 1)");
    float outputs[6];
    assert_int_equal(programs->count, COUNT_OF(outputs));
    assert_ok(lineal_evaluate(evaluator, programs->instructions, programs->offsets, programs->count,
                              NULL, NULL, outputs, NULL, &test_error));
    assert_memory_equal(outputs, ((float[]){5, -1.5F, 13, 23, 1, 0}), sizeof outputs);
    lineal_programs_destroy(programs);
    lineal_evaluator_destroy(evaluator);
    lineal_table_destroy(table);
}

TEST(python_s_names_mean_python_s_functions) {
    const struct {
        const char *tree;
        float value;
    } cases[] = {{"pow(-2, 3)", -8},
                 {"pow(-2, -2)", 0.25F},
                 {"pow(-1, 16777215)", -1},
                 {"pow(-1, 3e30)", 1},
                 {"pow(-4, 0.5)", NAN},
                 {"pow(-4, 1e-9)", NAN},
                 {"pow(0, -1)", INFINITY},
                 {"pow(0, 0)", 1},
                 {"sqrt(4)", 2},
                 {"sqrt(-4)", NAN},
                 {"log(0)", -INFINITY},
                 {"log(-1)", NAN},
                 {"asin(2)", NAN},
                 {"max(1, sqrt(-1))", 1},
                 {"min(sqrt(-1), 1)", NAN},
                 {"maximum(sqrt(-1), 1)", NAN},
                 {"minimum(log(0), 1)", -INFINITY},
                 {"lineal_pow(-2, 3)", 8},
                 {"lineal_sqrt(-4)", 2},
                 {"protectedDiv(3, 0)", 1}};
    lineal_table *table = generated_table(1, 1);
    lineal_evaluator *evaluator = evaluator_for(table, "threads 1");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lineal_programs *programs = programs_of_trees(cases[i].tree);
        float output;
        assert_ok(lineal_evaluate(evaluator, programs->instructions, programs->offsets, 1, NULL,
                                  NULL, &output, NULL, &test_error));
        if (isnan(cases[i].value) ? !isnan(output) : output != cases[i].value)
            fail_msg("%s is %g", cases[i].tree, output);
        lineal_programs_destroy(programs);
    }
    lineal_evaluator_destroy(evaluator);
    lineal_table_destroy(table);
}

TEST(equal_subtrees_run_once_wherever_they_stand) {
    lineal_table *table = generated_table(64, 2);
    lineal_evaluator *evaluator = evaluator_for(table, "threads 1 backend vector");
    force_sharing(evaluator->engine);
    lineal_programs *programs =
        programs_of_trees("sin(mul(f1, f2))\nadd(cos(f1), sin(mul(f1, f2)))");
    assert_ok(lineal_evaluate(evaluator, programs->instructions, programs->offsets, 2, NULL, NULL,
                              NULL, NULL, &test_error));
    assert_int_equal(lineal_evaluator_work(evaluator)->saved_by_sharing, 2 * 64);
    lineal_programs_destroy(programs);
    lineal_evaluator_destroy(evaluator);
    lineal_table_destroy(table);
}

TEST(malformed_trees_are_refused) {
    const char *const cases[][2] = {{"f1\nadd(f1)", "program 2: expected ','"},
                                    {"add(f1, f2", "expected ')'"},
                                    {"sin", "expected '('"},
                                    {"f1 f2", "expected the end at 'f2'"},
                                    {"f0", "'f0' is no function"},
                                    {"safeDiv(f1, f2)", "'safeDiv' is no function"},
                                    {"lineal_if(f1, f2)", "'lineal_if' is no function"},
                                    {"if(f1, f2)", "'if' is no function"},
                                    {"f1\n\nf2", "program 2: '' is no"}};
    lineal_node nodes[32];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(lineal_trees_parse(cases[i][0], NULL, nodes, &(size_t){0}, &test_error),
                       LINEAL_BAD_DATA, cases[i][1]);
    lineal_programs *programs;
    const lineal_node lacking[] = {
        {LINEAL_NODE_FUNCTION, {LINEAL_ADD}}, {LINEAL_NODE_FEATURE}, {LINEAL_NODE_END}};
    assert_refused(lineal_trees_convert(lacking, 3, 1, &programs, NULL, &test_error),
                   LINEAL_BAD_DATA, "lacks operands");
    static lineal_node deep[1000];
    for (size_t i = 0; i < COUNT_OF(deep); i++)
        deep[i] = i % 3 == 2
                      ? lacking[1]
                      : (lineal_node){LINEAL_NODE_FUNCTION, {i % 3 ? LINEAL_SIN : LINEAL_ADD}};
    deep[999] = lacking[2];
    assert_refused(lineal_trees_convert(deep, 1000, 1, &programs, NULL, &test_error),
                   LINEAL_BAD_DATA, "so deep");
}

TEST(constants_are_fitted_alike_under_any_speed_setting) {
    lineal_table *table = generated_table(2500, 1);
    for (size_t row = 0; row < table->rows; row++)
        table->columns[1][row] = 3 * sinf(2.5F * table->columns[0][row] + 0.5F) - 7;
    lineal_programs *programs = programs_of_trees("sin(add(mul(2, f1), 0))\n4\nexp(mul(f1, 1e30))"),
                    *fitted[2];
    double losses[3];
    for (int turn = 0; turn < 2; turn++) {
        lineal_evaluator *evaluator =
            evaluator_for(table, turn ? "threads 3" : "backend scalar threads 1");
        assert_ok(lineal_evaluator_fit(evaluator, programs->instructions, programs->offsets, 3,
                                       NULL, 20, true, &fitted[turn], &test_error));
        assert_ok(lineal_evaluate(evaluator, fitted[turn]->instructions, fitted[turn]->offsets, 3,
                                  NULL, losses, NULL, NULL, &test_error));
        lineal_evaluator_destroy(evaluator);
    }
    assert_memory_equal(fitted[0]->instructions, fitted[1]->instructions,
                        fitted[0]->offsets[3] * sizeof(lineal_instruction));
    assert_between(losses[0], 0, 1e-9);
    assert_between(fitted[0]->instructions->operands[0].constant, 2.4999, 2.5001);
    assert_between(losses[1], 3, 6);
    assert_true(isinf(losses[2]));
    lineal_programs_destroy(fitted[0]);
    lineal_programs_destroy(fitted[1]);
    lineal_programs_destroy(programs);
    lineal_table_destroy(table);
}

static int ascending(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static float median_by_sorting(float *values, uint32_t count) {
    qsort(values, count, sizeof *values, ascending);
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

TEST(the_median_deviation_is_that_of_sorting) {
    Random random = {3};
    float values[40], spare[80];
    for (int round = 0; round < 5000; round++) {
        const uint32_t count = random_between(&random, 1, 40),
                       kinds = random_between(&random, 1, 60);
        for (uint32_t i = 0; i < count; i++)
            values[i] = (float)random_below(&random, kinds);
        const float found = median_deviation(values, count, spare),
                    median = median_by_sorting(values, count);
        for (uint32_t i = 0; i < count; i++)
            values[i] = fabsf(values[i] - median);
        assert_true(found == median_by_sorting(values, count));
    }
    assert_true(median_deviation((float[]){1, INFINITY}, 2, spare) == 0);
}

RUN_TESTS(CASE(trees_compute_what_they_say), CASE(python_s_names_mean_python_s_functions),
          CASE(equal_subtrees_run_once_wherever_they_stand), CASE(malformed_trees_are_refused),
          CASE(constants_are_fitted_alike_under_any_speed_setting),
          CASE(the_median_deviation_is_that_of_sorting))

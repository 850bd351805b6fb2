/* What the scalar reference computes, against values worked out by other means. */
#include "support.h"

static float output_of(const char *text, float f1, float f2) {
    lineal_table *table;
    assert_ok(lineal_table_create((float[]){f1, f2}, (float[]){0}, 1, 2, 0, &table, &test_error));
    lineal_evaluator *evaluator = evaluator_for(table, "backend scalar threads 1 skip-introns off");
    lineal_programs *program = programs_of(text);
    float output;
    assert_ok(lineal_evaluate(evaluator, program->instructions, program->offsets, 1, NULL, NULL,
                              &output, NULL, &test_error));
    lineal_programs_destroy(program);
    lineal_evaluator_destroy(evaluator);
    lineal_table_destroy(table);
    return output;
}

TEST(operators_have_their_usual_values) {
    const double a = -1.5, b = 0.75;
    const struct {
        const char *text;
        double expected;
    } cases[] = {{"f1 + f2", a + b},
                 {"f1 - f2", a - b},
                 {"f1 * f2", a * b},
                 {"f1 / f2", a / b},
                 {"aq(f1, f2)", -1.2},
                 {"min(f1, f2)", a},
                 {"max(f1, f2)", b},
                 {"abs(f1)", -a},
                 {"neg(f2)", -b},
                 {"square(f1)", 2.25},
                 {"sqrt(f1)", sqrt(-a)},
                 {"exp(f1)", exp(a)},
                 {"log(f1)", log(-a)},
                 {"sin(f1)", sin(a)},
                 {"cos(f1)", cos(a)},
                 {"tanh(f1)", tanh(a)},
                 {"f2", b},
                 {"pow(f1, f2)", pow(-a, b)}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[64];
        snprintf(text, sizeof text, "r[1] = %s", cases[i].text);
        assert_between(output_of(text, (float)a, (float)b) / cases[i].expected, 1 - 5e-7, 1 + 5e-7);
    }
}

TEST(protection_applies_at_zero_and_nowhere_else) {
    assert_true(output_of("r[1] = f1 / f2", 7, -0.0F) == 1);
    assert_true(output_of("r[1] = f1 / f2", 1, 0x1p-100F) == 0x1p100F);
    assert_true(output_of("r[1] = f1 / f2", 7, 1e-40F) == 1); /* a denormal is zero */
    assert_true(output_of("r[1] = log(f1)", 0, 0) == 0);
    assert_true(output_of("r[1] = pow(f1, f2)", 0, -2) == 1);
    assert_true(output_of("r[1] = pow(f1, f2)", 0, 2) == 0);
    assert_true(output_of("r[1] = f1 * f2", 1e-20F, 1e-20F) == 0);
    assert_true(isinf(output_of("r[1] = exp(f1)", 100, 0)));
}

TEST(a_comparison_with_nan_is_false) {
#define WITH_NAN "r[2] = f1 - f1\n"
    assert_true(output_of(WITH_NAN "r[1] = min(r[2], f2)", INFINITY, 3) == 3);
    assert_true(isnan(output_of(WITH_NAN "r[1] = min(f2, r[2])", INFINITY, 3)));
    assert_true(output_of(WITH_NAN "r[1] = max(r[2], f2)", INFINITY, 3) == 3);
    assert_true(output_of(WITH_NAN "if r[2] < f2\nr[1] = 1\nif r[2] > f2\nr[1] = 2", INFINITY, 3) ==
                0);
}

TEST(consecutive_conditions_mean_and) {
    const char *text = "if f1 > 0\nif f2 > 0\nr[1] = 1\nr[1] = r[1] + 10\nif f1 < f2";
    assert_true(output_of(text, 1, 1) == 11);
    assert_true(output_of(text, 1, -1) == 10);
    assert_true(output_of(text, -1, 1) == 10);
    assert_true(output_of(text, -1, -1) == 10);
}

TEST(the_largest_output_wins_first_on_a_tie_and_never_nan) {
    assert_int_equal(lineal_winning_class((float[]){1, 3, 3}, 3, 1), 1);
    assert_int_equal(lineal_winning_class((float[]){NAN, -INFINITY, NAN}, 3, 1), 1);
    assert_int_equal(lineal_winning_class((float[]){NAN, NAN, NAN}, 3, 1), 0);
}

RUN_TESTS(CASE(operators_have_their_usual_values),
          CASE(protection_applies_at_zero_and_nowhere_else), CASE(a_comparison_with_nan_is_false),
          CASE(consecutive_conditions_mean_and),
          CASE(the_largest_output_wins_first_on_a_tie_and_never_nan))

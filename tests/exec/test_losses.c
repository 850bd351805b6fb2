/* Losses against a plain sum in higher precision. */
#include "support.h"

static double loss_of(const lineal_table *table, const char *settings, const char *text) {
    lineal_evaluator *evaluator = evaluator_for(table, settings);
    lineal_programs *program = programs_of(text);
    double loss;
    assert_ok(lineal_evaluate(evaluator, program->instructions, program->offsets, 1, NULL, &loss,
                              NULL, NULL, &test_error));
    lineal_programs_destroy(program);
    lineal_evaluator_destroy(evaluator);
    return loss;
}

TEST(ten_million_rows_match_a_float64_reference) {
    lineal_table *table = generated_table(10000000, 2);
    long double squared = 0, absolute = 0;
    for (size_t row = 0; row < table->rows; row++) {
        double output = (double)table->columns[0][row] * table->columns[1][row] + 3;
        squared += (output - table->columns[2][row]) * (output - table->columns[2][row]);
        absolute += fabs(output - table->columns[2][row]);
    }
    const char *text = "r[2] = f1 * f2\nr[1] = r[2] + 3";
    double loss = loss_of(table, "threads 2", text);
    assert_between(loss / (double)(squared / table->rows), 1 - 1e-9, 1 + 1e-9);
    assert_true(loss == loss_of(table, "threads 1 backend scalar", text));
    assert_between(loss_of(table, "loss absolute", text) / (double)(absolute / table->rows),
                   1 - 1e-9, 1 + 1e-9);
    lineal_table_destroy(table);
}

TEST(huge_and_tiny_errors_keep_their_size) {
    lineal_table *table;
    assert_ok(lineal_table_create((float[]){0x1p100F}, (float[]){0}, 1, 1, 0, &table, &test_error));
    assert_true(loss_of(table, "", "r[1] = f1") == 0x1p200);
    assert_true(loss_of(table, "", "r[1] = 1 / f1") == 0x1p-200);
    assert_true(loss_of(table, "", "r[1] = f1 * f1") == INFINITY);
    assert_true(loss_of(table, "", "r[1] = f1 * f1\nr[1] = r[1] - r[1]") == INFINITY);
    lineal_table_destroy(table);
}

TEST(the_error_rate_counts_wrong_rows) {
    lineal_table *table;
    assert_ok(lineal_table_create((float[]){-1, 1, 1, 5}, (float[]){0, 1, 0, 2}, 4, 1, 3, &table,
                                  &test_error));
    assert_true(loss_of(table, "", "r[2] = f1") == 0.5);
    assert_true(loss_of(table, "", "r[2] = f1\nr[3] = f1 * f1\nr[3] = r[3] - 2") == 0.25);
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(ten_million_rows_match_a_float64_reference),
          CASE(huge_and_tiny_errors_keep_their_size), CASE(the_error_rate_counts_wrong_rows))

/* Tables from a caller's columns and arrays. */
#include "tables.h"

#include <float.h>

static const double numbers[] = {1, NAN, 5}, times[] = {86400, 3 * 86400, NAN},
                    targets[] = {7, 8, 9};
static const char *const texts[] = {" red ", NULL, "blue"};
static const char *const dates[] = {"2024-01-03", "2024-01-01", "2024-01-03"};

static const lineal_column columns[] = {{"1", LINEAL_NUMBERS, numbers},
                                        {"", LINEAL_TIMES, times},
                                        {"1", LINEAL_TEXTS, .texts = texts},
                                        {"when", LINEAL_TEXTS, .texts = dates},
                                        {"y", LINEAL_NUMBERS, targets}};

TEST(typed_columns_give_the_features_that_a_file_gives) {
    const float expected[] = {1, 0, 0, 2, 1, 7, 3, 2, 0, 0, 0, 8, 5, 1, 1, 2, 0, 9};
    lineal_table *table, *file = table_of("1,,1,when,y\n1,1970-01-02,red,2024-01-03,7\n"
                                          ",1970-01-04,,2024-01-01,8\n5,,blue,2024-01-03,9\n",
                                          "header on", NULL);
    assert_ok(lineal_table_from_columns(columns, 5, 3, 0, NULL, &table, &test_error));
    assert_string_equal(lineal_table_notes(table), lineal_table_notes(file));
    assert_string_equal(lineal_table_feature_name(table, 1), "column 2");
    assert_values(table, 3, 5, expected);
    assert_values(file, 3, 5, expected);
}

TEST(bad_columns_name_their_cause) {
    const struct {
        lineal_column feature;
        size_t classes;
        const char *cause;
    } cases[] = {{{"x", LINEAL_NUMBERS, (const double[]){1, 1e39, 1}}, 0, "row 2: column 1 (x): "},
                 {{"x", LINEAL_TIMES, (const double[]){1, 1, 1e18}}, 0, "outside the years"},
                 {{"x", LINEAL_TEXTS, .texts = (const char *[]){"\xe9", "", ""}}, 0, "not UTF-8"},
                 {{"x", LINEAL_NUMBERS, numbers}, 9, "targets[2] is not a class number"}};
    lineal_table *table;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(lineal_table_from_columns((lineal_column[]){cases[i].feature, columns[4]}, 2,
                                                 3, cases[i].classes, NULL, &table, &test_error),
                       LINEAL_BAD_DATA, cases[i].cause);
    assert_refused(lineal_table_from_columns((lineal_column[]){{"x", LINEAL_TEXTS}, columns[4]}, 2,
                                             3, 0, NULL, &table, &test_error),
                   LINEAL_BAD_SETTING, "columns[0]");
}

TEST(a_table_without_rows_or_targets_cannot_be_trained_on) {
    lineal_table *table, *unlabelled;
    assert_ok(lineal_table_from_columns(columns, 5, 3, 0, NULL, &table, &test_error));
    assert_ok(table_from_columns(columns, 4, 3, 0, NULL, table, &unlabelled, &test_error));
    lineal_table *empty = table_new_like(table, table->features);
    assert_ok(table_check_trainable(table, &test_error));
    assert_refused(table_check_trainable(unlabelled, &test_error), LINEAL_BAD_DATA, "no target");
    assert_refused(table_check_trainable(empty, &test_error), LINEAL_BAD_DATA, "no rows");
    assert_refused(table_check_trainable(NULL, &test_error), LINEAL_BAD_SETTING, "NULL");
    lineal_table_destroy(table);
    lineal_table_destroy(unlabelled);
    lineal_table_destroy(empty);
}

TEST(any_positive_weight_is_taken) {
    lineal_table *table = generated_table(2, 1);
    assert_ok(lineal_table_set_weights(table, (float[]){1, 1e-44F}, &test_error));
    assert_true(table_weight(table, 1) == FLT_MIN);
    assert_refused(lineal_table_set_weights(table, (float[]){1, 0}, &test_error), LINEAL_BAD_DATA,
                   "weights[1]");
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(typed_columns_give_the_features_that_a_file_gives),
          CASE(bad_columns_name_their_cause),
          CASE(a_table_without_rows_or_targets_cannot_be_trained_on),
          CASE(any_positive_weight_is_taken))

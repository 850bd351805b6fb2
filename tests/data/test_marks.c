/* Decimal marks, and the same signs between thousands. */
#include "tables.h"

#include "base/phrase.h"

static void assert_last_target(const char *text, const char *settings, float expected) {
    lineal_table *table = table_of(text, settings, NULL);
    assert_between(table_targets(table)[table->rows - 1], expected, expected);
    lineal_table_destroy(table);
}

TEST(a_mark_that_may_group_thousands_is_asked_about) {
    const char *const cases[][3] = {
        {"m2;rent\n81;972\n84;1.008\n", ":3: the point in '1.008'", "decimal comma"},
        {"m2\trent\n81\t972\n84\t1.008\n", ":3: the point in '1.008'", "decimal comma"},
        {"m2,rent\n81,972\n84,1.008\n", ":3: the point in '1.008'", "decimal comma"},
        {"m2;rent\n90;1.080\n84;1.008\n", ":2: the point in '1.080'", "decimal comma"},
        {"m2|rent\n1|120\n2|731.440\n3|250.301\n4|315.117\n84|1.008 €\n", "'731.440'",
         "decimal comma"},
        {"m2;rent\n81;972\n84;1,008\n", ":3: the comma in '1,008'", "decimal point"},
        {"m2,rent\n81,972\n84,\"1,008\"\n", ":3: the comma in '1,008'", "decimal point"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_unreadable(cases[i][0], "", NULL, cases[i][1]);
        assert_non_null(strstr(test_error.message, PHRASE("--%s for thousands", cases[i][2]).text));
        assert_last_target(cases[i][0], cases[i][2], 1008);
    }
}

TEST(other_numbers_settle_it) {
    assert_last_target("m2;rent\n81,5;972\n84;1.008\n", "", 1008);
    assert_last_target("m2;rent\n81;1.000.000\n84;1.008\n", "", 1008);
    assert_last_target("m2;rent\n81.5;972\n84;1.008\n", "", 1.008F);
    assert_last_target("x;y\n1;2.500e3\n2;1.008\n", "", 1.008F);
    assert_last_target("m2;cost;rent\n81;972;5\n84;1.008;7\n", "ignore cost", 7);
}

TEST(three_decimals_stay_decimals) {
    assert_last_target("x,y\n1.100,2.250\n3.125,1.008\n", "", 1.008F);
    assert_last_target("x\ty\n1\t1\n2\t1.414\n4\t2\n22\t4.690\n", "", 4.69F);
    assert_last_target("x;y\n0;0\n1;1\n2;1,414\n", "", 1.414F);
}

TEST(rows_past_the_first_thousand_count_too) {
    char text[20000] = "x;y\n";
    size_t used = strlen(text);
    for (int row = 0; row < 1100; row++)
        used += snprintf(text + used, sizeof text - used, "%d;%d\n", row % 7, 100 + row % 900);
    snprintf(text + used, sizeof text - used, "1;1.008\n");
    assert_unreadable(text, "", NULL, ":1102: the point in '1.008'");
    snprintf(text + used, sizeof text - used, "1;1,008\n");
    assert_unreadable(text, "", NULL, ":1102: the comma in '1,008'");
    snprintf(text + used, sizeof text - used, "1;2,5\n1;1.008\n");
    assert_last_target(text, "", 1008);
    snprintf(text + used, sizeof text - used, "1;1.008\n1;2.5\n");
    assert_last_target(text, "", 2.5F);
}

RUN_TESTS(CASE(a_mark_that_may_group_thousands_is_asked_about), CASE(other_numbers_settle_it),
          CASE(three_decimals_stay_decimals), CASE(rows_past_the_first_thousand_count_too))

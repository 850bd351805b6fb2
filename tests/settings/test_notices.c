/* The library's calls for settings that cannot apply. cli/test_notices.py goes through each. */
#include "support.h"

#include "settings/notices.h"

TEST(an_evaluator_names_each_search_setting_and_no_table_setting) {
    lineal_table *table = generated_table(8, 2);
    lineal_evaluator *evaluator = evaluator_for(table, "readout 1 seed 3 header on threads 1");
    const lineal_settings *given = settings_of("readout 1 seed 3 header on threads 1");
    char text[LINEAL_NOTICES_SIZE], short_text[12];
    const int length = lineal_evaluator_notices(evaluator, given, text, sizeof text);
    assert_int_equal(length, strlen(text));
    assert_ptr_equal(strstr(text, "--readout 1 has no effect: it is for a search"), text);
    assert_ptr_equal(strstr(text, "\n--seed 3 has no effect"), strchr(text, '\n'));
    assert_null(strstr(text, "header"));

    assert_int_equal(lineal_evaluator_notices(evaluator, given, NULL, 0), length);
    assert_int_equal(lineal_evaluator_notices(evaluator, given, short_text, 12), length);
    assert_string_equal(short_text, "--readout 1");
    assert_int_equal(lineal_evaluator_notices(evaluator, NULL, text, sizeof text), 0);
    assert_string_equal(text, "");
    lineal_evaluator_destroy(evaluator);
    lineal_table_destroy(table);
}

TEST(asking_before_the_first_generation_changes_no_result) {
    lineal_table *table = generated_table(20, 2);
    const lineal_settings *given = settings_of("validation 0.1 population 20 generations 3");
    lineal_run *asked, *unasked = finished_run(table, given);
    assert_ok(lineal_run_create(table, given, &asked, &test_error));
    assert_true(lineal_run_notices(asked, given, NULL, 0) > 0);
    assert_ok(lineal_run_advance(asked, 0, 0));
    assert_string_equal(lineal_run_digest(asked), lineal_run_digest(unasked));
    assert_int_equal(front_of(asked)->count, front_of(unasked)->count);
    lineal_run_destroy(asked);
    lineal_run_destroy(unasked);
    lineal_table_destroy(table);
}

TEST(the_stated_size_holds_a_notice_for_every_setting) {
    lineal_settings all = settings_or_defaults(NULL);
    all.given = UINT64_MAX;
    memset(all.ignore, 'x', sizeof all.ignore - 1);
    for (Purpose purpose = FOR_RUN; purpose <= FOR_GENERATED_TABLE; purpose++)
        assert_between(settings_notices(&(Circumstances){purpose, &all, &all}, NULL, 0), 1,
                       LINEAL_NOTICES_SIZE / 2.0);
}

RUN_TESTS(CASE(an_evaluator_names_each_search_setting_and_no_table_setting),
          CASE(asking_before_the_first_generation_changes_no_result),
          CASE(the_stated_size_holds_a_notice_for_every_setting))

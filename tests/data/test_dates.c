/* Dates and times as numbers. */
#include "tables.h"

/* 5 March 2024, as `date -u +%s` gives it. */
static const double day = 1709596800;

TEST(each_form_gives_its_seconds) {
    const struct {
        const char *text;
        double seconds;
    } cases[] = {{"2024-03-05", day},
                 {"2024/3/5", day},
                 {"5 Mar 2024", day},
                 {"05-MAR-24", day},
                 {"March 5, 2024", day},
                 {"Tue, 05 Mar 2024 01:00:00 GMT", day + 3600},
                 {"2024-03", day - 4 * 86400},
                 {"2024-03-05T01:02:03.25Z", day + 3723.25},
                 {"2024-03-05 01:00+05:30", day - 16200},
                 {"2024-03-05 01:00:00 -0100", day + 7200},
                 {"20240305T010203", day + 3723},
                 {"2024-03-05 12:30 AM", day + 1800},
                 {"2024-03-05 1:00:00 pm", day + 46800},
                 {"2024-03-04 24:00", day},
                 {"05Mar2024", day},
                 {"1969-12-31", -86400},
                 {"9:30", 34200},
                 {"100:00:01", 360001},
                 {"2 days 01:00:00", 176400},
                 {"-1 days +23:00:00", -3600}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const TimeCell cell = time_read(cases[i].text);
        if (cell.seconds[0] != cases[i].seconds || cell.seconds[1] != cases[i].seconds)
            fail_msg("%s gives %f", cases[i].text, cell.seconds[0]);
    }
    const char *const others[] = {"2023-02-29",
                                  "2024-13-01",
                                  "1.2.10",
                                  "555-01-2345",
                                  "12:61",
                                  "2024-03-05x",
                                  "13/13/2024",
                                  "1:100",
                                  "23-01-15",
                                  "2024-001",
                                  "2024-01-10 99:00",
                                  "2024-01-10T24:01",
                                  "2024-01-10T2500",
                                  "2024-01-10 09:00+01:75",
                                  "30:00+01:00",
                                  "2 days 30:00:00"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (time_read(others[i]).kind)
            fail_msg("%s is taken for a date", others[i]);
}

static void assert_scale(const lineal_table *table, const char *scale) {
    assert_string_equal(time_scale_text(&table->info[0].time).text, scale);
}

TEST(the_unit_suits_the_span_and_the_origin_is_its_start) {
    const struct {
        const char *text, *scale;
        float first, second;
    } cases[] = {
        {"t,y\n2024-03-01,1\n2024-02-28,2\n", "days since 2024-02-28", 2, 0},
        {"2024-01-01 12:00,1\n2024-03-01 06:00,2\n", "days since 2024-01-01", 0.5F, 60.25F},
        {"t;y\n2024-01-01 12:30;1\n2024-01-02 06:00;2\n", "hours since 2024-01-01", 12.5F, 30},
        {"t,y\n2024-01-01T09:00:01.5,1\n2024-01-01T09:01,2\n", "seconds since 2024-01-01T09:00:01",
         0.5F, 59},
        {"t,y\n08:15,1\n17:30,2\n", "hours since 00:00", 8.25F, 17.5F}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lineal_table *table = table_of(cases[i].text, "", NULL);
        assert_scale(table, cases[i].scale);
        assert_noted(table, cases[i].scale);
        assert_values(table, 2, 1, (float[]){cases[i].first, 1, cases[i].second, 2});
    }
}

TEST(the_column_or_the_flag_settles_whether_the_day_comes_first) {
    const char *open = "t,y\n01/01/2024,1\n01/02/2024,2\n";
    assert_unreadable(open, "", NULL, ":3: column 1 (t): '01/02/2024' is ambiguous");
    assert_unreadable(open, "", NULL, "--dates day-first");
    assert_values(table_of(open, "dates day-first", NULL), 2, 1, (float[]){0, 1, 31, 2});
    assert_values(table_of(open, "dates month-first", NULL), 2, 1, (float[]){0, 1, 1, 2});
    assert_values(table_of(open, "dates off", NULL), 2, 2, (float[]){1, 0, 1, 0, 1, 2});
    assert_values(table_of("1.2.2024,1\n13.2.2024,2\n", "", NULL), 2, 1, (float[]){0, 1, 12, 2});
    assert_values(table_of("1/2/24,1\n1/13/24,2\n", "", NULL), 2, 1, (float[]){0, 1, 11, 2});
    assert_unreadable("t,y\n13/01/2024,1\n01/14/2024,2\n", "", NULL,
                      ":3: column 1 (t): '01/14/2024' is not day-first");
}

TEST(a_date_past_the_first_thousand_rows_settles_the_order) {
    enum { ROWS = 3000 };
    char *text = malloc((size_t)ROWS * 40);
    for (size_t row = 0, used = 0; row < ROWS; row++)
        used += sprintf(text + used, "01/%02zu/2024,%s,0.5\n", 1 + row / 200,
                        row < 2000 ? "" : "2020-05-06");
    lineal_table *table = table_of(text, "", NULL);
    assert_true(table->columns[0][200] == 1 && table->columns[0][ROWS - 1] == 14);
    assert_true(table->info[1].time.kind == TIME_DATE && table->info[1].missing == 2000);
    lineal_table_destroy(table);
    free(text);
}

TEST(another_table_keeps_the_unit_the_origin_and_the_order) {
    lineal_table *train = table_of("t,y\n10/01/2024,1\n,2\n20/01/2024,3\n", "", NULL);
    assert_values(table_of("t,y\n01/02/2024,1\n2024-01-09 12:00,2\nNA,3\n", "", train), 3, 1,
                  (float[]){22, 1, -0.5F, 2, 5, 3});
    assert_unreadable("t,y\n01/20/2024,1\n", "", train, "as the training table was; see --dates");
    assert_values(table_of("t,y\n01/20/2024,1\n", "dates month-first", train), 1, 1,
                  (float[]){10, 1});
    assert_unreadable("t,y\n45300,1\n", "", train, "'45300' is not a date");
    assert_unreadable("t,y\n10:30,1\n", "", train, "a time among dates");
    lineal_table_destroy(train);
}

TEST(text_among_dates_is_refused_and_what_only_resembles_dates_stays_text) {
    const char *typo = "t,y\n2023-02-27,1\n2023-02-28,2\n2023-02-29,3\n";
    assert_unreadable(typo, "", NULL, ":4: column 1 (t): '2023-02-29' is not a date");
    const char *const texts[][2] = {
        {typo, "categorical t"},
        {"t,y\n2010-11,1\n2011-12,2\n2012-13,3\n", ""},
        {"t,y\n2023-02-27,1\n2023-02-28,2\n2023-03-01,3\n", "dates off"}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_values(table_of(texts[i][0], texts[i][1], NULL), 3, 3,
                      (float[]){1, 0, 0, 1, 0, 1, 0, 2, 0, 0, 1, 3});
}

TEST(a_target_of_dates_is_a_number_unless_classes_are_asked_for) {
    const char *text = "x,y\n1,2024-01-01\n2,2024-01-08\n3,\n";
    assert_values(table_of(text, "", NULL), 2, 1, (float[]){1, 0, 2, 7});
    assert_values(table_of(text, "task classify", NULL), 2, 1, (float[]){1, 0, 2, 1});
}

RUN_TESTS(CASE(each_form_gives_its_seconds),
          CASE(the_unit_suits_the_span_and_the_origin_is_its_start),
          CASE(the_column_or_the_flag_settles_whether_the_day_comes_first),
          CASE(a_date_past_the_first_thousand_rows_settles_the_order),
          CASE(another_table_keeps_the_unit_the_origin_and_the_order),
          CASE(text_among_dates_is_refused_and_what_only_resembles_dates_stays_text),
          CASE(a_target_of_dates_is_a_number_unless_classes_are_asked_for))

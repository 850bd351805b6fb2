/* The ticks of charts. */
#include "support.h"

#include "report/chart.h"

static Phrase labels(AxisScale scale, double least, double most) {
    const Axis axis = axis_over(scale, least, most, 0, 9);
    assert_between(axis_position(&axis, least), -1e-6, 1 + 1e-6);
    assert_between(axis_position(&axis, most), -1e-6, 1 + 1e-6);
    Phrase all = {""};
    for (size_t tick = 0; tick < axis.count; tick++)
        phrase_add(&all, "%s%s", tick ? " " : "", axis_label(&axis, tick).text);
    return all;
}

TEST(ticks_are_round_on_every_scale) {
    assert_string_equal(labels(SCALE_LOG, 23, 180).text, "20 50 100 200");
    assert_string_equal(labels(SCALE_LOG, 0.03, 70).text, "0.01 0.1 1 10 100");
    assert_string_equal(labels(SCALE_LOG, 1e-14, 3).text,
                        "1e-14 1e-12 1e-10 1e-08 1e-06 0.0001 0.01 1 100");
    assert_string_equal(labels(SCALE_LOG, 31, 58).text, "30 35 40 45 50 55 60");
    assert_string_equal(labels(SCALE_BYTES, 16384, 65536).text, "16.0 KiB 32.0 KiB 64.0 KiB");
    assert_string_equal(labels(SCALE_PLAIN, -0.1, 0.3).text,
                        "-0.1 -0.05 0 0.05 0.1 0.15 0.2 0.25 0.3");
}

TEST(any_range_has_two_ticks_or_more) {
    const double ranges[][2] = {{7, 7}, {1e-200, 1e200}, {1e30, 1e30}, {1, 1 + 1e-15}, {5, 25.1}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        for (AxisScale scale = SCALE_PLAIN; scale <= SCALE_LOG; scale++)
            assert_non_null(strchr(labels(scale, ranges[i][0], ranges[i][1]).text, ' '));
}

TEST(a_chart_without_a_point_is_left_out) {
    static Chart chart = {"x", "y"};
    char *text;
    size_t size;
    FILE *page = open_memstream(&text, &size);
    series_add(chart_series(&chart, LINE, "none"), (ChartPoint){1, NAN, NAN, NAN});
    chart_write(page, &chart);
    fclose(page);
    assert_string_equal(text, "");
    free(text);
}

RUN_TESTS(CASE(ticks_are_round_on_every_scale), CASE(any_range_has_two_ticks_or_more),
          CASE(a_chart_without_a_point_is_left_out))

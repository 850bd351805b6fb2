/* A column of dates or times while it is read. */
#include "data/times.h"

#include "base/common.h"
#include "base/error.h"
#include <math.h>
#include <stdlib.h>

/* A span of at least this many seconds is counted in days, and a shorter one in hours. */
static const double span_for_days = 30.0 * DAY_SECONDS;
static const double span_for_hours = HOUR_SECONDS;

static const char *const order_names[] = {"day-first", "month-first"};

void times_begin(Times *times, int64_t order, const TimeScale *like) {
    const bool given = order == DATES_DAY_FIRST || order == DATES_MONTH_FIRST;
    const int64_t known = given ? order : like ? like->order : AUTO;
    times->kind = like ? like->kind : TIME_NONE;
    times->ruled_by = given           ? "--dates says"
                      : known != AUTO ? "the training table was; see --dates"
                                      : "the dates above it are";
    if (known != AUTO)
        times->ruled_out[!known] = true;
}

void times_clear(Times *times) {
    free(times->seconds);
}

bool times_reserve(Times *times, size_t rows) {
    double(*grown)[2] = reallocarray(times->seconds, rows, sizeof *grown);
    times->seconds = grown ? grown : times->seconds;
    return grown;
}

lineal_status times_add(Times *times, size_t row, TimeCell cell, const char *text, size_t line,
                        lineal_error *error) {
    for (int order = 0; order < 2; order++)
        times->seconds[row][order] = cell.kind ? cell.seconds[order] : NAN;
    if (!cell.kind)
        return LINEAL_OK;
    if (times->kind && cell.kind != times->kind)
        return FAIL(error, LINEAL_BAD_DATA, "'%s' is %s", excerpt_of(text).text,
                    cell.kind == TIME_DATE ? "a date among times" : "a time among dates");
    times->kind = cell.kind;
    if (cell.seconds[0] == cell.seconds[1])
        return LINEAL_OK;
    for (int order = 0; order < 2; order++) {
        if (isnan(cell.seconds[order]) && times->ruled_out[!order])
            return FAIL(error, LINEAL_BAD_DATA, "'%s' is not %s, as %s", excerpt_of(text).text,
                        order_names[order], times->ruled_by);
        times->ruled_out[order] |= isnan(cell.seconds[order]) != 0;
    }
    if (!times->ordered) {
        times->doubtful = excerpt_of(text);
        times->doubtful_line = line;
    }
    times->ordered = true;
    return LINEAL_OK;
}

lineal_status times_settle(const Times *times, int *order, lineal_error *error) {
    *order = times->ruled_out[DATES_DAY_FIRST] ? DATES_MONTH_FIRST : DATES_DAY_FIRST;
    if (times->ordered && !times->ruled_out[!*order])
        return FAIL(error, LINEAL_BAD_DATA,
                    "'%s' is ambiguous: the day or the month may come first, and no date in the "
                    "column shows which; pass --dates day-first or --dates month-first",
                    times->doubtful.text);
    return LINEAL_OK;
}

TimeScale times_choose_scale(const Times *times, size_t rows, int order) {
    double least = INFINITY, most = -INFINITY;
    bool whole_days = true;
    for (size_t row = 0; row < rows; row++) {
        const double seconds = times->seconds[row][order];
        least = fmin(least, seconds);
        most = fmax(most, seconds);
        whole_days = whole_days && (isnan(seconds) || fmod(seconds, DAY_SECONDS) == 0);
    }
    const double unit = whole_days || most - least >= span_for_days ? DAY_SECONDS
                        : most - least >= span_for_hours            ? HOUR_SECONDS
                                                                    : 1;
    /* From midnight, so that a daily cycle starts where the day does. */
    const double step = unit == 1 ? 1 : DAY_SECONDS;
    return (TimeScale){times->kind, times->ruled_out[!order] ? order : AUTO, unit,
                       times->kind == TIME_DATE ? floor(least / step) * step : 0};
}

/* Dates and times to and from text. */
#include "data/date.h"

#include "base/common.h"
#include "data/cell.h"
#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* strptime takes any digits for a year, and 01/02/03 is not in the year 1. */
enum { FIRST_YEAR = 1000, TM_YEAR_BASE = 1900 };

enum { SHORTEST_CELL = 4, LONGEST_CELL = 64 };

/* A column is judged by this many cells, or by fewer if other text is that far ahead. */
enum { MOST_VOTES = 1000, DECISIVE_LEAD = 20 };

#define EITHER_ORDER(mark, year, certain, length)                                                  \
    {"%d" mark "%m" mark year, DATES_DAY_FIRST, certain, length}, {                                \
        "%m" mark "%d" mark year, DATES_MONTH_FIRST, certain, length                               \
    }

/* The first that fits wins. The Python export reads dates by the same list. */
static const DateForm forms[] = {
    {"%Y-%m-%d", AUTO, true},         {"%Y/%m/%d", AUTO, true},
    {"%Y.%m.%d", AUTO, true},         EITHER_ORDER("/", "%Y", true, 0),
    EITHER_ORDER(".", "%Y", true, 0), EITHER_ORDER("-", "%Y", true, 0),
    EITHER_ORDER("/", "%y", true, 0), EITHER_ORDER(".", "%y", false, 8),
    {"%Y%m%d", AUTO, false, 8},       {"%d %b %Y", AUTO, true},
    {"%d-%b-%Y", AUTO, true},         {"%d-%b-%y", AUTO, true},
    {"%a, %d %b %Y", AUTO, true},     {"%b %d, %Y", AUTO, true},
    {"%a, %b %d, %Y", AUTO, true},    {"%b %d %Y", AUTO, true},
    {"%b %Y", AUTO, false},           {"%Y-%m", AUTO, false, 7},
    {"%m/%Y", AUTO, false, 7},
};

const DateForm *date_form_at(size_t index) {
    return index < COUNT_OF(forms) ? &forms[index] : NULL;
}

static bool skip(const char **at, const char *word) {
    const bool found = !strncasecmp(*at, word, strlen(word));
    *at += found ? strlen(word) : 0;
    return found;
}

/* Takes from `least` to `most` digits. Returns -1, and takes none, if there are fewer. */
static int take_digits(const char **at, int least, int most) {
    int value = 0, count = 0;
    for (; count < most && isdigit((unsigned char)(*at)[count]); count++)
        value = 10 * value + (*at)[count] - '0';
    *at += count < least ? 0 : count;
    return count < least ? -1 : value;
}

static double take_fraction(const char **at) {
    double digits = 0, scale = 1;
    if (**at != '.' && **at != ',')
        return 0;
    for (++*at; isdigit((unsigned char)**at); ++*at) {
        digits = 10 * digits + (**at - '0');
        scale *= 10;
    }
    return digits / scale;
}

/* Seconds ahead of UTC. */
static double take_zone(const char **at) {
    skip(at, " ");
    if (!skip(at, "Z") && !skip(at, "UTC"))
        skip(at, "GMT");
    const int sign = skip(at, "+") ? 1 : skip(at, "-") ? -1 : 0;
    if (!sign)
        return 0;
    const int hours = take_digits(at, 2, 2);
    const int minutes = skip(at, ":") || isdigit((unsigned char)**at) ? take_digits(at, 2, 2) : 0;
    return hours < 0 || hours > 14 || minutes < 0 || minutes > 59
               ? NAN
               : sign * (60.0 * hours + minutes) * 60;
}

/* The whole of the text as seconds, or NaN. After ISO 8601's T, the colons are optional. Only a
 * duration, which has no zone, goes past 24:00. */
static double read_clock(const char *at, bool after_t, bool may_be_duration) {
    int hours = take_digits(&at, 1, may_be_duration ? 4 : 2);
    const bool colons = skip(&at, ":");
    const int minutes =
        after_t && !colons && !isdigit((unsigned char)*at) ? 0 : take_digits(&at, 2, 2);
    const bool has_seconds = colons ? skip(&at, ":") : isdigit((unsigned char)*at);
    const int seconds = has_seconds ? take_digits(&at, 2, 2) : 0;
    const double fraction = has_seconds ? take_fraction(&at) : 0;
    if (hours < 0 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 60 ||
        !(colons || after_t))
        return NAN;
    const bool past_midnight = hours > 24 || (hours == 24 && (minutes || seconds || fraction > 0));
    if (past_midnight && (*at || !may_be_duration))
        return NAN;
    if (!skip(&at, " "))
        skip(&at, "\u202f");
    const bool afternoon = skip(&at, "PM");
    if (afternoon || skip(&at, "AM"))
        hours = hours > 12 ? -1 : hours % 12 + 12 * afternoon;
    const double zone = take_zone(&at);
    return *at || hours < 0 ? NAN : (60.0 * hours + minutes) * 60 + seconds - zone + fraction;
}

/* What follows a date. */
static double read_time_of_day(const char *at) {
    if (!*at)
        return 0;
    const bool after_t = skip(&at, "T");
    return after_t || skip(&at, " ") || skip(&at, ", ") ? read_clock(at, after_t, false) : NAN;
}

/* A clock, which pandas and Python put after the whole days of a duration. */
static double read_duration(const char *cell) {
    const char *at = cell;
    const int sign = skip(&at, "-") ? -1 : 1, days = take_digits(&at, 1, 6);
    if (days < 0 || !skip(&at, " day"))
        return read_clock(cell, false, true);
    skip(&at, "s");
    at += strspn(at, ", +");
    return (double)sign * days * DAY_SECONDS + (*at ? read_clock(at, false, false) : 0);
}

static double read_date(const char *cell, const DateForm *form, locale_t locale) {
    struct tm date = {.tm_mday = 1};
    const char *rest = strptime_l(cell, form->format, &date, locale);
    if (!rest || date.tm_year + TM_YEAR_BASE < FIRST_YEAR ||
        (form->length && (size_t)(rest - cell) != form->length))
        return NAN;
    const int day = date.tm_mday;
    const double midnight = (double)timegm(&date);
    return date.tm_mday == day ? midnight + read_time_of_day(rest) : NAN; /* as for 30 February */
}

TimeCell time_read(const char *cell) {
    TimeCell time = {TIME_NONE, {NAN, NAN}};
    const size_t length = strnlen(cell, LONGEST_CELL);
    if (length < SHORTEST_CELL || length == LONGEST_CELL || !strpbrk(cell, "0123456789"))
        return time;
    const double duration = read_duration(cell);
    if (!isnan(duration))
        return (TimeCell){TIME_CLOCK, {duration, duration}};
    locale_t locale = newlocale(LC_ALL_MASK, "C", (locale_t)0); /* which takes no memory */
    for (const DateForm *form = forms; form < forms + COUNT_OF(forms); form++) {
        if (time.kind && form->order != DATES_MONTH_FIRST)
            break;
        const double seconds = read_date(cell, form, locale);
        if (isnan(seconds))
            continue;
        time.kind = TIME_DATE;
        time.certain = form->certain;
        for (int order = 0; order < 2; order++)
            if (form->order == AUTO || form->order == order)
                time.seconds[order] = seconds;
    }
    freelocale(locale);
    return time;
}

double time_scaled(const TimeScale *scale, double seconds) {
    return rint((seconds - scale->origin) * 1e6) / 1e6 / scale->unit;
}

const char *time_unit_name(double unit) {
    return unit == DAY_SECONDS ? "days" : unit == HOUR_SECONDS ? "hours" : "seconds";
}

TimeText time_origin_text(const TimeScale *scale) {
    TimeText origin = {"00:00"};
    struct tm date;
    if (scale->kind == TIME_DATE && gmtime_r(&(time_t){(time_t)scale->origin}, &date))
        strftime(origin.text, sizeof origin.text,
                 fmod(scale->origin, DAY_SECONDS) != 0 ? "%Y-%m-%dT%H:%M:%S" : "%Y-%m-%d", &date);
    return origin;
}

TimeText time_scale_text(const TimeScale *scale) {
    TimeText phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s since %.40s", time_unit_name(scale->unit),
             time_origin_text(scale).text);
    return phrase;
}

void date_votes_add(DateVotes *votes, const char *cell, bool in_a_row) {
    const CellKind kind = cell_kind(cell);
    const TimeCell time = kind == CELL_TEXT ? time_read(cell) : (TimeCell){TIME_NONE};
    votes->dates += time.kind != TIME_NONE;
    votes->certain += time.certain;
    votes->others += !time.kind && kind != CELL_MISSING && (in_a_row || votes->dates);
}

bool date_votes_open(const DateVotes *votes) {
    return votes->dates + votes->others < MOST_VOTES &&
           votes->others < votes->dates + DECISIVE_LEAD;
}

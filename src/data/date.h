/* Dates and times to and from text. One without a time zone is taken to be in UTC. */
#pragma once

#include "settings/settings.h"

enum { HOUR_SECONDS = 3600, DAY_SECONDS = 86400 };

typedef enum {
    TIME_NONE,
    TIME_DATE, /* with or without a time of day; seconds count from 1970 */
    TIME_CLOCK /* a time of day alone, or a duration; seconds count from 0:00 */
} TimeKind;

typedef struct {
    TimeKind kind;
    double
        seconds[2]; /* by DATES_DAY_FIRST and DATES_MONTH_FIRST; NaN where it cannot be read so */
    bool certain;   /* it could be nothing else, whereas 2010-11 may be a season */
} TimeCell;

TimeCell time_read(const char *cell);

/* A way to write the date, without its time of day. */
typedef struct {
    const char *format; /* of strptime */
    int64_t order;      /* AUTO if it holds for both */
    bool certain;
    size_t length; /* of the text, where strptime alone would take too much; otherwise 0 */
} DateForm;

/* NULL past the last. */
const DateForm *date_form_at(size_t index);

/* How a column's dates or times became numbers: as (seconds - origin) / unit. */
typedef struct {
    TimeKind kind;
    int64_t order;       /* DATES_DAY_FIRST or DATES_MONTH_FIRST; AUTO if no cell depended on it */
    double unit, origin; /* whole seconds */
} TimeScale;

/* To the microsecond, so that it does not matter how `seconds` was rounded on its way. */
double time_scaled(const TimeScale *scale, double seconds);

typedef struct {
    char text[64];
} TimeText;

/* "days", "hours" or "seconds". */
const char *time_unit_name(double unit);

/* In ISO 8601, as "2023-01-01" or "2023-01-01T09:30:00"; for a clock "00:00". */
TimeText time_origin_text(const TimeScale *scale);

/* As "days since 2023-01-01". */
TimeText time_scale_text(const TimeScale *scale);

/* Whether a column holds dates or times, judged from its first cells. Start from zero. */
typedef struct {
    size_t dates, certain, others;
} DateVotes;

/* Other text counts against the column if it stands `in_a_row`, or else below a date. */
void date_votes_add(DateVotes *votes, const char *cell, bool in_a_row);

/* Whether further cells are worth reading. */
bool date_votes_open(const DateVotes *votes);

/* Only dates that could be nothing else outvote other text. */
static inline bool date_votes_won(const DateVotes *votes) {
    return votes->dates && (!votes->others || votes->certain > votes->others);
}

/* A column of dates or times while it is read. Only its last cell may show whether the day comes
 * first, so both readings are kept until then. */
#pragma once

#include "data/date.h"
#include "data/unicode.h"

/* Start from zero. */
typedef struct {
    double (*seconds)[2]; /* by row, then as in TimeCell; NaN for a missing one */
    TimeKind kind;
    bool ruled_out[2];    /* by order */
    const char *ruled_by; /* for messages */
    Excerpt doubtful;     /* the first cell that the two orders read differently */
    size_t doubtful_line;
    bool ordered; /* some cell depends on the order */
} Times;

/* `order` is the --dates setting, and `like` the scale to follow, or NULL. */
void times_begin(Times *times, int64_t order, const TimeScale *like);
void times_clear(Times *times);

/* False without memory. */
bool times_reserve(Times *times, size_t rows);

/* `text` and `line` are for messages. A missing value is a TimeCell of TIME_NONE. */
lineal_status times_add(Times *times, size_t row, TimeCell cell, const char *text, size_t line,
                        lineal_error *error);

/* Gives the order to read the rows in, or fails if the column leaves that open. */
lineal_status times_settle(const Times *times, int *order, lineal_error *error);

/* A unit that suits the span of the rows, and an origin at their start. */
TimeScale times_choose_scale(const Times *times, size_t rows, int order);

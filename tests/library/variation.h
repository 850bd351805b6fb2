/* Calls a function again and again, each time with one argument wrong, in a process of its own.
 *
 * A line such as
 *     STATUS(lineal_table_generate, COUNT(8), COUNT(2), NEEDED(&new_table));
 * gives arguments that work, and says of each what else to try and what must come of it. No call
 * may crash or hang. An argument without a wrapper is left as it is. */
#pragma once

#include <lineal/lineal.h>
#include <math.h>

typedef enum { MAY_PASS, MUST_FAIL } Outcome;

/* Whether the argument is to be wrong in this way now. */
bool try_now(const char *argument, const char *value, Outcome outcome);
#define VARY(good, bad, outcome, otherwise) (try_now(#good, #bad, outcome) ? (bad) : (otherwise))

#define HUGE_SIZE ((size_t)1 << 62) /* 0 once cut to 32 bits, or multiplied by 4 */
#define TOO_LARGE(n, outcome) VARY(n, SIZE_MAX, outcome, VARY(n, HUGE_SIZE, outcome, (size_t)(n)))
#define EXTREME(n, outcome) VARY(n, INT32_MAX, outcome, VARY(n, INT32_MIN, outcome, n))

/* Pointers. */
#define NEEDED(p) VARY(p, NULL, MUST_FAIL, p)
#define OPTIONAL(p) VARY(p, NULL, MAY_PASS, p)

/* Sizes: one from 1, one from 0, and one that may be anything. */
#define COUNT(n) VARY(n, 0, MUST_FAIL, TOO_LARGE(n, MUST_FAIL))
#define INDEX(n) VARY(n, 0, MAY_PASS, TOO_LARGE(n, MUST_FAIL))
#define ANY_SIZE(n) VARY(n, 0, MAY_PASS, TOO_LARGE(n, MAY_PASS))

/* The same for numbers of 32 bits. */
#define INT_COUNT(n) VARY(n, 0, MUST_FAIL, VARY(n, -1, MUST_FAIL, EXTREME(n, MUST_FAIL)))
#define INT_INDEX(n) VARY(n, 0, MAY_PASS, VARY(n, -1, MAY_PASS, EXTREME(n, MUST_FAIL)))

#define NOT_FINITE(x, outcome) VARY(x, NAN, outcome, VARY(x, INFINITY, outcome, x))
#define REAL(x, outcome)                                                                           \
    VARY(x, 0, outcome, VARY(x, -1, outcome, VARY(x, 1e300, outcome, NOT_FINITE(x, outcome))))

/* The two arguments of a function that writes as snprintf does. */
extern char text_room[LINEAL_NOTICES_SIZE];
#define TEXT OPTIONAL(text_room), VARY(size, 0, MAY_PASS, sizeof text_room)

bool is_called_now(const char *function);
void note_failure(bool failed);
/* Whether to repeat the call without a lineal_error. */
bool note_status(lineal_status status);
extern lineal_error *call_error;

/* A function that returns a status and takes a lineal_error last, which is left out here. */
#define STATUS(function, ...)                                                                      \
    for (bool going = is_called_now(#function); going;)                                            \
    going = note_status(function(__VA_ARGS__, call_error))

/* `failed` tells from `result` whether the call was refused. */
#define VALUE(function, failed, ...)                                                               \
    if (is_called_now(#function)) {                                                                \
        __auto_type result = function(__VA_ARGS__);                                                \
        note_failure(failed);                                                                      \
    }

/* One that has no way to refuse. */
#define VOID(function, ...)                                                                        \
    if (is_called_now(#function))                                                                  \
    function(__VA_ARGS__)

/* `calls` is made of such lines. Prints each call that went wrong, and returns their number. */
size_t vary_arguments(void (*calls)(void));

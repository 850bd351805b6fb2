/* Filling in a lineal_error. */
#pragma once

#include <lineal/status.h>

void error_describe(lineal_error *error, lineal_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts context, such as a file and a line, before the message of a failure. */
void error_prefix(lineal_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Returns the status of a call that fails. Only for a function that has nothing to release. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const lineal_status failure = (call);                                                      \
        if (failure)                                                                               \
            return failure;                                                                        \
    } while (0)

/* Evaluates to the variable `status`, and if that is a failure puts context before its message. */
#define WITHIN(status, error, ...)                                                                 \
    ((status) ? (error_prefix(error, __VA_ARGS__), (status)) : LINEAL_OK)

/* TRY, likewise. */
#define TRY_WITHIN(call, error, ...)                                                               \
    do {                                                                                           \
        const lineal_status outcome = (call);                                                      \
        TRY(WITHIN(outcome, error, __VA_ARGS__));                                                  \
    } while (0)

/* Evaluates to the variable `status`. If that is a failure, it destroys *made and leaves NULL. */
#define KEEP_OR_DESTROY(status, made, destroy)                                                     \
    ((status) ? (destroy(*(made)), *(made) = NULL, (status)) : LINEAL_OK)

/* Evaluates to `status`, visibly so for the compiler's analysis of the caller. */
#define FAIL(error, status, ...) (error_describe(error, status, __VA_ARGS__), (status))
#define OUT_OF_MEMORY(error) FAIL(error, LINEAL_NO_MEMORY, "out of memory")

/* For a public function: returns a failure that names it and the argument, if that is NULL. */
#define REQUIRE(pointer, error)                                                                    \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return FAIL(error, LINEAL_BAD_SETTING, "%s: `%s` is NULL", __func__, #pointer);        \
    } while (0)

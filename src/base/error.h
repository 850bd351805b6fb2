/* Filling in a lineal_error. */
#pragma once

#include <lineal/status.h>

void error_describe(lineal_error *error, lineal_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts context, such as a file and a line, before the message of a failure. */
void error_prefix(lineal_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Evaluates to `status`, visibly so for the compiler's analysis of the caller. */
#define FAIL(error, status, ...) (error_describe(error, status, __VA_ARGS__), (status))
#define OUT_OF_MEMORY(error) FAIL(error, LINEAL_NO_MEMORY, "out of memory")

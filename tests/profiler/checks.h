/* For the profiler's tests that look inside it, where Lineal's own types would clash with its. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../../profiler/study.h"
#include "base/random.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define CASE cmocka_unit_test
#define RUN_TESTS(...)                                                                             \
    int main(void) {                                                                               \
        return cmocka_run_group_tests(((const struct CMUnitTest[]){__VA_ARGS__}), NULL, NULL);     \
    }

/* Unlike cmocka's comparison of floats, these fail on NaN. */
#define assert_between(value, low, high) assert_true((value) >= (low) && (value) <= (high))
#define assert_near(value, wanted, margin) assert_true(fabs((value) - (wanted)) <= (margin))

/* What the tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "eval/evaluator.h"
#include "measure/replica.h"
#include "model/model.h"
#include "search/run.h"
#include <lineal/lineal.h>
#include <math.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define CASE cmocka_unit_test
#define RUN_TESTS(...)                                                                             \
    int main(int argc, char **argv) {                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return (argc > 1 && !choose_test(tests, COUNT_OF(tests), argv[1])) ||                      \
               cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }

/* Leaves out all tests but this one, if there is such a one. */
bool choose_test(const struct CMUnitTest *tests, size_t count, const char *name);

extern lineal_error test_error;

void assert_ok(lineal_status status);
/* The call failed in this way, and its message holds `cause`. */
void assert_refused(lineal_status status, lineal_status expected, const char *cause);
void assert_between(double value, double low, double high);

/* From "name value name value ...". The result lasts until the next call. */
const lineal_settings *settings_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

lineal_programs *programs_of(const char *text);
lineal_table *generated_table(size_t rows, size_t features);
lineal_evaluator *evaluator_for(const lineal_table *table, const char *settings);
lineal_run *finished_run(const lineal_table *table, const lineal_settings *settings);
/* The result lasts through one more call. */
const lineal_front *front_of(lineal_run *run);

/* A model of the table's columns. It clears the equation. */
lineal_model *model_with(const lineal_table *table, Equation *equation);

/* Under cache auto, makes a vector engine share whatever its cost model would choose. */
void force_sharing(Engine *engine);

/* One value in `rarity` is an infinity, NaN, zero, denormal or extreme. */
float awkward_value(Random *random, uint32_t rarity);
lineal_table *awkward_table(size_t rows, size_t features, size_t classes, uint32_t rarity,
                            Random *random);

/* Random programs of 0 to `longest` instructions over every operator, with awkward constants. */
lineal_programs *random_programs(size_t count, uint32_t longest, uint32_t registers,
                                 uint32_t features, Random *random);

/* Offspring of `programs`, made by inserting, deleting and replacing, and their parents. */
lineal_programs *random_offspring(const lineal_programs *programs, uint32_t registers,
                                  uint32_t features, int32_t *parents, Random *random);

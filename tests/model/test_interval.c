/* Intervals hold whatever the reference computes, and a proof of regularity is never wrong. */
#include "support.h"

#include "base/float_mode.h"
#include "exec/scalar/kernels.h"
#include "model/domain.h"

static Interval random_interval(Random *random) {
    const double scale = pow(10, 6 * random_unit(random) - 3);
    const float a = (float)(scale * (2 * random_unit(random) - 1)),
                b = a + (float)(scale * random_unit(random) * random_unit(random));
    return (Interval){a, b};
}

static float point_in(Interval interval, Random *random) {
    const double share = fmin(fmax(1.2 * random_unit(random) - 0.1, 0), 1);
    return fminf((float)(interval.least + share * ((double)interval.most - interval.least)),
                 interval.most);
}

#define KERNEL(op, name, ...) [op] = scalar_##name,
static float (*const kernels[BUILT_IN_OPERATORS])(float, float) = {ASSIGNMENT_OPERATORS(KERNEL)};

TEST(every_operator_stays_within_its_interval) {
    Random random = {1};
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    for (unsigned op = 0; op < BUILT_IN_OPERATORS; op++) {
        int bounded = 0;
        for (int trial = 0; !is_condition(op) && trial < 20000; trial++) {
            const Interval a = random_interval(&random), b = random_interval(&random),
                           bounds = interval_apply(op, a, b);
            const float x = point_in(a, &random), y = point_in(b, &random),
                        value = kernels[op](x, y), slack = 1e-6F * fabsf(value);
            bounded += isfinite(bounds.least) && isfinite(bounds.most);
            if (value + slack < bounds.least || value - slack > bounds.most)
                fail_msg("%s(%g, %g) is %g, outside [%g, %g]", operator_table[op].name, x, y, value,
                         bounds.least, bounds.most);
        }
        assert_true(is_condition(op) || bounded > 2000);
    }
    float_mode_swap(mode);
}

/* The generated features lie between -1 and 1. */
static bool is_within(const char *text, Interval limits) {
    lineal_table *table = generated_table(500, 2);
    lineal_programs *programs = programs_of(text);
    Interval scratch[16];
    const bool within = domain_is_within(
        &(Domain){{programs->instructions, programs->offsets[1]}, table, scratch}, limits);
    lineal_programs_destroy(programs);
    lineal_table_destroy(table);
    return within;
}

TEST(poles_guards_and_overflows_are_found) {
    assert_true(is_within("r[1] = f1 + 1.5\nr[1] = f2 / r[1]", (Interval){-2.1F, 2.1F}));
    assert_false(is_within("r[1] = f1 + 1.5\nr[1] = f2 / r[1]", (Interval){-1.5F, 2.1F}));
    assert_false(is_within("r[1] = f1 + 0.5\nr[1] = f2 / r[1]", EVERY_NUMBER));
    assert_false(is_within("r[1] = log(f1)\nr[1] = tanh(r[1])", EVERY_NUMBER));
    assert_false(is_within("r[1] = f1 * 100\nr[1] = exp(r[1])", EVERY_NUMBER));
    assert_false(is_within("r[1] = f1 * 2\nr[1] = asin(r[1])", EVERY_NUMBER));
}

RUN_TESTS(CASE(every_operator_stays_within_its_interval),
          CASE(poles_guards_and_overflows_are_found))

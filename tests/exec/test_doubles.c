/* The operators in double precision: their accuracy, and one result on every instruction set. */
#include "support.h"

#include "exec/doubles.h"

enum { ROWS = 1024 };

static _Alignas(64) double a[ROWS], b[ROWS], found[ROWS + DOUBLE_GRAIN], expected[ROWS];

static const Doubles *doubles_of(int64_t isa) {
    return doubles_for(&(lineal_settings){.backend = BACKEND_VECTOR, .isa = isa});
}

static void run(int64_t isa, unsigned op, DoubleKind b_kind, size_t rows, double *to) {
    const DoubleOperand left = {a, DOUBLE_COLUMN}, right = {b, b_kind};
    const DoubleStep step = {op, {to, DOUBLE_BLOCK}, {left, right, right, left}};
    doubles_of(isa)->run(&step, 1, 0, rows, NULL);
}

static void assert_same(double x, double y) {
    assert_true(isnan(x) ? isnan(y) : x == y && !signbit(x) == !signbit(y));
}

TEST(instruction_sets_agree_on_any_number_of_grains) {
    Random random = {1};
    for (size_t turn = 0; turn < (size_t)24 * BUILT_IN_OPERATORS; turn++) {
        const unsigned op = turn / 24;
        const size_t rows = (turn % 12 + 1) * DOUBLE_GRAIN;
        const DoubleKind kind = turn % 24 < 12 ? DOUBLE_BLOCK : DOUBLE_CONSTANT;
        for (size_t row = 0; row < rows; row++) {
            a[row] = awkward_value(&random, 8) * (row % 3 ? 1 : exp(40 * random_unit(&random)));
            b[row] = kind == DOUBLE_CONSTANT && row ? b[0] : awkward_value(&random, 8);
        }
        run(ISA_BASELINE, op, DOUBLE_BLOCK, rows, expected);
        for (int64_t isa = ISA_BASELINE; isa <= widest_isa(); isa++) {
            found[rows] = 7;
            run(isa, op, kind, rows, found);
            for (size_t row = 0; row < rows; row++)
                assert_same(found[row], expected[row]);
            assert_true(found[rows] == 7);
        }
    }
}

static void assert_within(double ulps, size_t row, long double exact) {
    if (!(fabsl(found[row] - exact) <= ldexpl(ulps, ilogbl(exact) - 52)))
        fail_msg("%.17g is not %.17Lg, of %.17g and %.17g", found[row], exact, a[row], b[row]);
}

TEST(functions_are_close_to_long_double) {
    static const struct {
        unsigned op;
        long double (*exact)(long double);
        double least, most, ulps;
    } cases[] = {{LINEAL_EXP, expl, -708, 709.7, 1.1},   {LINEAL_EXP, expl, -2, 2, 1.1},
                 {LINEAL_LOG, logl, 0, 4, 1.3},          {LINEAL_LOG, logl, 0, 1e308, 1.3},
                 {LINEAL_SIN, sinl, -9, 9, 3.5},         {LINEAL_SIN, sinl, -2e12, 2e12, 3.5},
                 {LINEAL_COS, cosl, -9, 9, 3.5},         {LINEAL_COS, cosl, -2e12, 2e12, 3.5},
                 {LINEAL_SIN, sinl, -8e307, 8e307, 3.5}, {LINEAL_COS, cosl, 0, 1e100, 3.5},
                 {LINEAL_TANH, tanhl, -1, 1, 3.5},       {LINEAL_TANH, tanhl, -30, 30, 3.5},
                 {LINEAL_ASIN, asinl, -1, 1, 3.5},       {LINEAL_ATAN, atanl, -9, 9, 3.5}};
    Random random = {2};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t row = 0; row < ROWS; row++)
            a[row] = cases[i].least + (cases[i].most - cases[i].least) * random_unit(&random);
        run(widest_isa(), cases[i].op, DOUBLE_BLOCK, ROWS, found);
        for (size_t row = 0; row < ROWS; row++)
            assert_within(cases[i].ulps, row, cases[i].exact(a[row]));
    }
    for (size_t row = 0; row < ROWS; row++) {
        a[row] = exp(8 * random_unit(&random) - 4);
        b[row] = 40 * random_unit(&random) - 20;
    }
    run(widest_isa(), LINEAL_POW, DOUBLE_BLOCK, ROWS, found);
    for (size_t row = 0; row < ROWS; row++)
        assert_within(1, row, powl(a[row], b[row]));
}

TEST(the_double_nearest_to_a_zero_of_the_cosine_keeps_its_digits) {
    const double nearest = ldexp(6381956970095103, 797);
    assert_between(double_operate(LINEAL_COS, nearest, 0) / cos(nearest), 1 - 5e-16, 1 + 5e-16);
}

TEST(exact_values_and_guards_are_those_of_floats) {
    static const struct {
        unsigned op;
        double a, b, value;
    } cases[] = {{LINEAL_EXP, 0, 0, 1},
                 {LINEAL_EXP, 710, 0, INFINITY},
                 {LINEAL_EXP, -INFINITY, 0, 0},
                 {LINEAL_LOG, -1, 0, 0},
                 {LINEAL_LOG, 0, 0, 0},
                 {LINEAL_LOG, -INFINITY, 0, INFINITY},
                 {LINEAL_SIN, M_PI_2, 0, 1},
                 {LINEAL_COS, 0, 0, 1},
                 {LINEAL_COS, M_PI, 0, -1},
                 {LINEAL_SIN, INFINITY, 0, NAN},
                 {LINEAL_TANH, -1e300, 0, -1},
                 {LINEAL_ASIN, 2, 0, M_PI_2},
                 {LINEAL_ATAN, INFINITY, 0, M_PI_2},
                 {LINEAL_POW, -10, 22, 1e22},
                 {LINEAL_POW, 3, 33, 5559060566555523},
                 {LINEAL_POW, 2, -1022, 0x1p-1022},
                 {LINEAL_POW, 2, 1024, INFINITY},
                 {LINEAL_POW, 16, 0.25, 2},
                 {LINEAL_POW, 0, -2.5, 1},
                 {LINEAL_POW, 0, 2.5, 0},
                 {LINEAL_POW, NAN, 0, 1},
                 {LINEAL_POW, 1, NAN, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_same(double_operate(cases[i].op, cases[i].a, cases[i].b), cases[i].value);
}

RUN_TESTS(CASE(instruction_sets_agree_on_any_number_of_grains),
          CASE(functions_are_close_to_long_double),
          CASE(the_double_nearest_to_a_zero_of_the_cosine_keeps_its_digits),
          CASE(exact_values_and_guards_are_those_of_floats))

/* The functions: their accuracy, their exact values, and one result on every path. LINEAL_SPACING=1
 * compares the paths on every float, which takes about an hour. */
#include "support.h"

#include "exec/scalar/scalar.h"
#include "operators/shortcuts.h"

enum { ROWS = 1 << 14, SAMPLE = 40000 };

static const char *const paths[] = {"backend vector isa baseline", "backend vector isa avx2",
                                    "backend native isa avx2", "backend vector isa avx512",
                                    "backend native isa avx512"};

static void outputs_by(const lineal_table *table, const char *path, const lineal_programs *programs,
                       float *outputs) {
    lineal_evaluator *evaluator = evaluator_for(table, PHRASE("threads 1 %s", path).text);
    assert_ok(lineal_evaluate(evaluator, programs->instructions, programs->offsets, programs->count,
                              NULL, NULL, outputs, NULL, &test_error));
    lineal_evaluator_destroy(evaluator);
}

static void assert_paths_agree(const lineal_table *table, const char *text) {
    static float expected[8 * ROWS], found[8 * ROWS];
    lineal_programs *programs = programs_of(text);
    outputs_by(table, "backend scalar", programs, expected);
    for (int64_t path = 0; path <= 2 * widest_isa(); path++) {
        outputs_by(table, paths[path], programs, found);
        if (memcmp((char *)found, (char *)expected,
                   programs->count * table->rows * sizeof *found) != 0)
            fail_msg("'%s' differs from %a on: %s", paths[path], table->columns[0][0], text);
    }
    lineal_programs_destroy(programs);
}

TEST(floats_of_every_size_agree) {
    const char *wanted = getenv("LINEAL_SPACING");
    const uint64_t spacing = wanted ? strtoul(wanted, NULL, 10) : 32771;
    lineal_table *table = generated_table(ROWS, 2);
    for (uint64_t bits = 0; bits <= UINT32_MAX;) {
        for (size_t row = 0; row < ROWS; row++, bits += spacing)
            table->columns[0][row] = flush_denormal((lineal_operand){(uint32_t)bits}.constant);
        assert_paths_agree(table, "r[1] = exp(f1)\n\nr[1] = log(f1)\n\nr[1] = sin(f1)\n\n"
                                  "r[1] = cos(f1)\n\nr[1] = tanh(f1)\n\nr[1] = asin(f1)\n\n"
                                  "r[1] = atan(f1)\n\nr[1] = pow(f1, f2)");
    }
    lineal_table_destroy(table);
}

/* Evenly, and by powers of two towards zero, with both ends and both zeros where those belong. */
static void fill_between(float *column, float least, float most) {
    const float edges[] = {least, most, 0, -0.0F, NAN, (float)M_PI_2, -(float)M_PI_2};
    for (size_t row = 0; row < ROWS; row++) {
        const float even = least + (MIN(most, 1e30F) - least) * (float)row / ROWS;
        const float value = row < COUNT_OF(edges) ? edges[row]
                            : row % 2             ? even
                                                  : ldexpf(even, -(int)(row % 61));
        column[row] = value < least ? least : value > most ? most : flush_denormal(value);
    }
}

static void assert_shortcut_agrees(lineal_table *table, unsigned op, float least, float most) {
    const char *name = operator_table[op].name;
    const bool binary = operator_table[op].operands == 2;
    fill_between(table->columns[0], least, most);
    assert_paths_agree(table, PHRASE("r[2] = tanh(f2)\nr[1] = %s(%sf1)\nr[1] = r[1] * r[2]", name,
                                     binary ? "f2, " : "")
                                  .text);
}

#define CHECK_RANGE(kernel, op, least, most)                                                       \
    assert_shortcut_agrees(table, op, least, most);                                                \
    assert_shortcut_agrees(table, op, (least)-0.1F * fabsf((float)(least)) - 0.1F, 1.1F * (most));
#define CHECK_POWER(kernel, exponent) assert_paths_agree(table, "r[1] = pow(f1, " #exponent ")");

TEST(shortcuts_agree_up_to_their_limits_and_past_them) {
    lineal_table *table = generated_table(ROWS, 2);
    RANGE_SHORTCUTS(CHECK_RANGE)
    SIMPLE_POWERS(CHECK_POWER)
    lineal_table_destroy(table);
}

/* Features with modest bounds, so that many steps of a program take shortcuts. */
TEST(random_programs_on_bounded_features_agree) {
    enum { FEW_ROWS = 1024 + 7, PROGRAMS = 100 };
    static float expected[PROGRAMS * FEW_ROWS], found[PROGRAMS * FEW_ROWS];
    static const uint8_t ops[] = {LINEAL_SIN, LINEAL_COS, LINEAL_TANH, LINEAL_EXP};
    Random random = {1};
    lineal_table *table = generated_table(FEW_ROWS, 3);
    for (int round = 0; round < 8; round++) {
        for (size_t feature = 0; feature < 3; feature++) {
            const double width = exp(6 * random_unit(&random) - 2), shift = random_unit(&random);
            for (size_t row = 0; row < FEW_ROWS; row++)
                table->columns[feature][row] =
                    (float)(width * (random_unit(&random) + 2 * shift - 1));
        }
        lineal_programs *programs = random_programs(PROGRAMS, 24, 2, 3, &random);
        for (size_t i = 0; i < programs->offsets[PROGRAMS]; i += 3)
            programs->instructions[i].op = ops[random_below(&random, COUNT_OF(ops))];
        outputs_by(table, "backend scalar", programs, expected);
        for (int64_t path = 0; path <= 2 * widest_isa(); path++) {
            outputs_by(table, paths[path], programs, found);
            assert_memory_equal(found, expected, sizeof found);
        }
        lineal_programs_destroy(programs);
    }
    lineal_table_destroy(table);
}

static float value_of(unsigned op, float a, float b) {
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    const float value = scalar_operate(NULL, op, a, b);
    float_mode_swap(mode);
    return value;
}

static double guarded(unsigned op, double a, double b) {
    switch (op) {
    case LINEAL_EXP:
        return exp(a);
    case LINEAL_LOG:
        return a == 0 ? 0 : log(fabs(a));
    case LINEAL_SIN:
        return sin(a);
    case LINEAL_COS:
        return cos(a);
    case LINEAL_TANH:
        return tanh(a);
    case LINEAL_ASIN:
        return asin(a > 1 ? 1 : a < -1 ? -1 : a);
    case LINEAL_ATAN:
        return atan(a);
    default:
        assert_int_equal(op, LINEAL_POW);
        return a == 0 && b < 0 ? 1 : pow(fabs(a), b);
    }
}

static void assert_accurate(unsigned op, float a, float b) {
    const double found = value_of(op, a, b), exact = guarded(op, a, b);
    const bool flushed =
        found == 0 && fabs(exact) < (op == LINEAL_EXP ? 1.7e-38 : 1.0001 * FLT_MIN);
    if (!flushed && !(isnan(exact) ? isnan(found) : found == (float)exact) &&
        !(isfinite(exact) &&
          fabs(found - exact) <= ldexp(3.5, ilogb(MAX(fabs(exact), FLT_MIN)) - 23)))
        fail_msg("%s(%.9g, %.9g) is %.9g, not %.9g", operator_table[op].name, a, b, found, exact);
}

static const float edges[] = {0,
                              FLT_MIN,
                              1e-20F,
                              2e-7F,
                              0.5F,
                              0.70710677F,
                              1,
                              1.4142135F,
                              2,
                              3,
                              1.57079637F,
                              3.14159274F,
                              4.71238899F,
                              9.42477798F,
                              10,
                              86.98F,
                              87.3F,
                              88.722832F,
                              88.722839F,
                              252.898209F,
                              0x1p20F,
                              0x1p23F,
                              1e9F,
                              2.06825839e27F,
                              0x1.47d0fep34F,
                              FLT_MAX,
                              INFINITY,
                              NAN};

TEST(functions_are_within_three_and_a_half_ulp) {
    Random random = {1};
    for (unsigned op = 0; op < BUILT_IN_OPERATORS; op++) {
        if (!operator_has(op, OPERATOR_FUNCTION))
            continue;
        for (size_t i = 0; i < 6 * COUNT_OF(edges); i++) {
            const float edge = i % 2 ? -edges[i / 6] : edges[i / 6];
            const float a = i % 6 < 2 ? edge : nextafterf(edge, i % 6 < 4 ? 0 : 2 * edge);
            for (size_t k = 0; k < (op == LINEAL_POW ? 2 * COUNT_OF(edges) : 1); k++)
                assert_accurate(op, flush_denormal(a), k % 2 ? -edges[k / 2] : edges[k / 2]);
        }
        for (int i = 0; i < SAMPLE; i++) {
            const float any = (lineal_operand){(uint32_t)random_bits(&random)}.constant;
            const float a = i % 2        ? (float)(8 * random_unit(&random) - 4)
                            : isnan(any) ? NAN
                                         : flush_denormal(any);
            assert_accurate(op, a,
                            (float)((170 * random_unit(&random) - 85) / log(fabs((double)a))));
        }
    }
}

TEST(exact_values_are_exact) {
    assert_true(value_of(LINEAL_EXP, 0, 0) == 1 && value_of(LINEAL_COS, 0, 0) == 1);
    assert_true(value_of(LINEAL_LOG, 1, 0) == 0 && value_of(LINEAL_LOG, -1, 0) == 0);
    assert_true(value_of(LINEAL_SIN, (float)M_PI_2, 0) == 1);
    assert_true(value_of(LINEAL_COS, (float)M_PI, 0) == -1);
    assert_true(value_of(LINEAL_TANH, 10, 0) == 1 && value_of(LINEAL_TANH, -INFINITY, 0) == -1);
    assert_true(value_of(LINEAL_ASIN, 1, 0) == (float)M_PI_2);
    for (unsigned op = 0; op < BUILT_IN_OPERATORS; op++)
        if (operator_has(op, OPERATOR_ODD) && operator_has(op, OPERATOR_FUNCTION)) {
            assert_true(value_of(op, 1e-20F, 0) == 1e-20F && value_of(op, 0, 0) == 0);
            assert_true(signbit(value_of(op, -0.0F, 0)));
        }
}

TEST(a_power_that_a_float_can_hold_is_exact) {
    for (int base = 2; base <= 4096; base++)
        for (int whole = 1; pow(base, whole) <= 0x1p24; whole++) {
            const float power = (float)pow(base, whole);
            assert_true(value_of(LINEAL_POW, (float)base, (float)whole) == power);
            assert_true(value_of(LINEAL_POW, (float)(base * base), (float)whole / 2) == power);
            assert_true(value_of(LINEAL_POW, (float)base / 32, (float)whole) ==
                        ldexpf(power, -5 * whole));
        }
    for (int whole = -126; whole < 128; whole++)
        assert_true(value_of(LINEAL_POW, 2, (float)whole) == ldexpf(1, whole));
    Random random = {1};
    for (int i = 0; i < SAMPLE; i++) {
        const float a = (float)exp(80 * random_unit(&random) - 40);
        assert_true(value_of(LINEAL_POW, -a, 1) == a && value_of(LINEAL_POW, -a, 2) == a * a);
    }
}

/* An angle is reduced before anything else, so these are all the results that come near 1. */
TEST(the_sine_never_passes_one) {
    for (uint32_t bits = 0x3fc80000; bits < 0x3fca0000; bits++)
        assert_true(value_of(LINEAL_SIN, (lineal_operand){bits}.constant, 0) <= 1);
}

RUN_TESTS(CASE(floats_of_every_size_agree), CASE(shortcuts_agree_up_to_their_limits_and_past_them),
          CASE(random_programs_on_bounded_features_agree),
          CASE(functions_are_within_three_and_a_half_ulp), CASE(exact_values_are_exact),
          CASE(a_power_that_a_float_can_hold_is_exact), CASE(the_sine_never_passes_one))

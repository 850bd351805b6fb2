/* The elementary functions: functions [speed|doubles|pow|floats [NAME]]
 *
 * `floats` tries all 2^32 inputs of each against double precision, which `doubles` checks against
 * the C library's long double. */
#include "harness.h"

#include "base/float_mode.h"
#include "exec/doubles.h"
#include "exec/ir/plan.h"
#include "exec/probe.h"
#ifdef __x86_64__
#include "exec/jit/stencil.h"
#endif

enum { ROWS = SEGMENT_ROWS, LENGTH = 16, TURNS = 200 };

static _Alignas(64) float inputs[2 * ROWS], outputs[ROWS];
static _Alignas(64) double wide[3][ROWS];
static const Columns columns = {inputs, ROWS, 2, ROWS};
static const Scoring scoring = {.loss = LOSS_NONE, .registers = 1, .width = 1};
static Region region;
static const char *only; /* NULL, or the one function that `floats` tries */

static const struct {
    unsigned op;
    long double (*exact)(long double);
    double usual, widest; /* of the samples in double precision */
} functions[] = {{LINEAL_EXP, expl, 4, 708},    {LINEAL_LOG, logl, 4, 1e300},
                 {LINEAL_SIN, sinl, 8, 1e300},  {LINEAL_COS, cosl, 8, 1e300},
                 {LINEAL_TANH, tanhl, 2, 30},   {LINEAL_ASIN, asinl, 1, 1},
                 {LINEAL_ATAN, atanl, 4, 1e300}};

/* NULL where it cannot run. */
static const Backend *backend_of(int kind) {
    return backend_table[kind].by_isa[widest_isa()];
}

static lineal_instruction instruction_of(unsigned op) {
    const int b = operator_table[op].operands == 2 ? LINEAL_FEATURE : LINEAL_CONSTANT;
    return (lineal_instruction){op, 0, {LINEAL_FEATURE, b}, {{0}, {b == LINEAL_FEATURE}}};
}

static void run_doubles(unsigned op, size_t rows) {
    const DoubleStep step = {
        op, {wide[2], DOUBLE_BLOCK}, {{wide[0], DOUBLE_BLOCK}, {wide[1], DOUBLE_BLOCK}}};
    doubles_for(NULL)->run(&step, 1, 0, rows, NULL);
}

/* An addition that waits for the one before takes a cycle. */
static double nanoseconds_per_cycle(void) {
    enum { ADDITIONS = 1 << 16 };
    const uint64_t start = monotonic_now();
    uint64_t sum = 0, step = start;
#pragma GCC unroll 16
    for (int i = 0; i < ADDITIONS; i++) {
        sum += step;
        __asm__ volatile("" : "+r"(sum), "+r"(step));
    }
    return (double)(monotonic_now() - start) / ADDITIONS;
}

/* In nanoseconds for each value. */
static double time_backend(const Backend *backend, void *workspace, unsigned op,
                           const FloatRange *bounds) {
    lineal_instruction code[LENGTH];
    for (size_t i = 0; i < LENGTH; i++)
        code[i] = instruction_of(op);
    Columns bounded = columns;
    bounded.bounds = bounds;
    Tally tally = {0};
    const Batch batch = {&scoring, &bounded, &(Job){code, LENGTH}, &tally, 1, 1024};
    backend->compile(workspace, &batch);
    const uint64_t start = monotonic_now();
    backend->run(workspace, &batch, 0, ROWS);
    return (double)(monotonic_now() - start) / (ROWS * LENGTH);
}

static void print_cycles(const char *name, unsigned op, unsigned kind, const FloatRange *bounds) {
    const double lanes = 4 << widest_isa();
    double cycle = INFINITY, addition = INFINITY, doubles = INFINITY, operations = NAN;
    double times[BACKEND_COUNT] = {NAN, NAN, NAN};
    void *workspaces[BACKEND_COUNT] = {0};
    for (int k = BACKEND_VECTOR; k < BACKEND_COUNT && backend_of(k); k++)
        workspaces[k] = backend_of(k)->open((BatchLimits){1, LENGTH, 1, 1}, &region, ANY_NODE);
    for (int turn = 0; turn < TURNS; turn++) {
        cycle = fmin(cycle, nanoseconds_per_cycle());
        for (int k = BACKEND_VECTOR; k < BACKEND_COUNT && workspaces[k]; k++)
            times[k] = fmin(times[k], time_backend(backend_of(k), workspaces[k], op, bounds));
        uint64_t start = monotonic_now();
        const double added = backend_of(BACKEND_VECTOR)->add_in_registers();
        addition = fmin(addition, (double)(monotonic_now() - start) / added);
        start = monotonic_now();
        for (int i = 0; i < LENGTH; i++)
            run_doubles(op, 128);
        doubles = fmin(doubles, (double)(monotonic_now() - start) / (128 * LENGTH));
    }
#ifdef __x86_64__
    operations = step_code()->stencils[0][kind].operations;
#else
    (void)kind;
#endif
    printf("%-14s%13.0f%8.1f%8.1f%8.1f", name, operations, operations * addition * lanes / cycle,
           times[BACKEND_VECTOR] * lanes / cycle, times[BACKEND_NATIVE] * lanes / cycle);
    printf(bounds ? "\n" : "%8.1f\n", doubles * lanes / 2 / cycle);
    region_release(&region);
}

#define SHORTCUT_CYCLES(kernel, op, least, most)                                                   \
    if (operator_has(op, OPERATOR_FUNCTION))                                                       \
        print_cycles(#kernel, op, STEP_##kernel, (FloatRange[]){{least, most}, {least, most}});

static void speed(void) {
    Random random = {1};
    for (size_t row = 0; row < (size_t)2 * ROWS; row++)
        wide[row / ROWS][row % ROWS] = inputs[row] = (float)(0.1 + 1.4 * random_unit(&random));
    puts("Cycles for each vector, at best. The limit is the time of as many vector additions as "
         "the\n"
         "kernel has instructions. Double precision runs on 128 rows, with half as many lanes.\n"
         "               instructions   limit  vector  native  double");
    for (unsigned op = 0; op < BUILT_IN_OPERATORS; op++)
        if (operator_has(op, OPERATOR_FUNCTION))
            print_cycles(operator_table[op].name, op, op, NULL);
    RANGE_SHORTCUTS(SHORTCUT_CYCLES)
}

typedef struct {
    double ulps, a, b;
} Worst;

static void print_worst(const char *name, Worst worst, bool two) {
    printf(two ? "  %-34s%5.2f ulp at %.17g, %.17g\n" : "  %-6s%5.2f ulp at %.17g\n", name,
           worst.ulps, worst.a, worst.b);
    fflush(stdout);
}

static void note_double(Worst *worst, size_t row, long double exact) {
    const double ulps = (double)ldexpl(fabsl(wide[2][row] - exact), 52 - ilogbl(exact));
    if (!(ulps <= worst->ulps))
        *worst = (Worst){isnan(ulps) ? INFINITY : ulps, wide[0][row], wide[1][row]};
}

/* Bases of every size, near 1 most of all, and exponents that make |log a^b| up to `most`. */
static void draw_power(Random *random, size_t row, double widest, double most) {
    const double spread = row % 3 == 0 ? 0.35 : row % 3 == 1 ? 3 : widest;
    const double logarithm = (2 * random_unit(random) - 1) * spread;
    wide[0][row] = exp(logarithm);
    wide[1][row] = (2 * random_unit(random) - 1) * most / logarithm;
}

static void doubles(void) {
    puts("Double precision against long double, on 2^20 inputs each");
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        Worst worst = {0};
        for (int turn = 0; turn < (1 << 20) / ROWS; turn++) {
            for (size_t row = 0; row < ROWS; row++) {
                const double unit = 2 * random_unit(&random) - 1, widest = functions[i].widest;
                const double a = turn % 4        ? unit * functions[i].usual
                                 : widest < 1000 ? unit * widest
                                                 : pow(widest, unit);
                wide[0][row] = functions[i].op == LINEAL_LOG ? fabs(a) : a;
            }
            run_doubles(functions[i].op, ROWS);
            for (size_t row = 0; row < ROWS; row++)
                note_double(&worst, row, functions[i].exact(wide[0][row]));
        }
        print_worst(operator_table[functions[i].op].name, worst, false);
    }
    for (int most = 7; most <= 700; most *= 10) {
        Worst worst = {0};
        for (int turn = 0; turn < (1 << 20) / ROWS; turn++) {
            for (size_t row = 0; row < ROWS; row++)
                draw_power(&random, row, 700, most);
            run_doubles(LINEAL_POW, ROWS);
            for (size_t row = 0; row < ROWS; row++)
                note_double(&worst, row, powl(wide[0][row], wide[1][row]));
        }
        print_worst(PHRASE("pow, with results within e^%d", most).text, worst, true);
    }
}

/* Infinity stands for 2^128, and a result that is flushed for anything up to `flushed`. */
static double float_ulps(float found, double exact, double flushed) {
    if (isnan(found) || isnan(exact))
        return isnan(found) && isnan(exact) ? 0 : INFINITY;
    if (found == 0 && fabs(exact) <= flushed)
        return 0;
    const double near = isinf(found) ? copysign(0x1p128, found) : found;
    exact = MAX(MIN(exact, 0x1p128), -0x1p128);
    uint64_t bits;
    memcpy(&bits, &exact, sizeof bits);
    bits &= 0x7ff0000000000000;
    double binade;
    memcpy(&binade, &bits, sizeof bits);
    return fabs(near - exact) * 0x1p23 / MAX(binade, FLT_MIN);
}

/* Compares on what `inputs` holds. Returns the greatest magnitude of a result. */
static float compare_floats(const Probe *probe, unsigned op, Worst *worst) {
    const lineal_instruction instruction = instruction_of(op);
    for (size_t row = 0; row < (size_t)operator_table[op].operands * ROWS; row++)
        wide[row / ROWS][row % ROWS] = inputs[row];
    probe_score(probe, &scoring, &columns, (Job){&instruction, 1}, outputs, NULL);
    run_doubles(op, ROWS);
    const double flushed = op == LINEAL_EXP ? 1.7e-38 : FLT_MIN * (1 + 0x1p-21);
    float greatest = 0;
    for (size_t row = 0; row < ROWS; row++) {
        const double ulps = float_ulps(outputs[row], wide[2][row], flushed);
        if (ulps > worst->ulps)
            *worst = (Worst){ulps, wide[0][row], wide[1][row]};
        greatest = MAX(fabsf(outputs[row]), greatest);
    }
    return greatest;
}

static void powers(void) {
    puts("float32 against double, on 2^27 pairs");
    const Probe probe = probe_open(backend_of(BACKEND_VECTOR), 1, 1, &region, ANY_NODE);
    Random random = {1};
    Worst worst = {0};
    for (int turn = 0; turn < (1 << 27) / ROWS; turn++) {
        for (size_t row = 0; row < ROWS; row++) {
            draw_power(&random, row, 88, 90);
            inputs[row] = (float)wide[0][row];
            inputs[ROWS + row] = (float)wide[1][row];
        }
        compare_floats(&probe, LINEAL_POW, &worst);
    }
    print_worst("pow", worst, true);
    region_release(&region);
}

static void floats(void) {
    puts("float32 against double, on all 2^32 inputs");
    const Probe probe = probe_open(backend_of(BACKEND_VECTOR), 1, 1, &region, ANY_NODE);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        Worst worst = {0};
        float greatest = 0;
        if (only && strcmp(only, operator_table[functions[i].op].name) != 0)
            continue;
        for (uint64_t first = 0; first <= UINT32_MAX; first += ROWS) {
            for (uint32_t row = 0; row < ROWS; row++)
                inputs[row] = flush_denormal((lineal_operand){(uint32_t)first + row}.constant);
            greatest = fmaxf(greatest, compare_floats(&probe, functions[i].op, &worst));
        }
        print_worst(operator_table[functions[i].op].name, worst, false);
        printf("        and at most %.9g in magnitude\n", greatest);
    }
    region_release(&region);
}

int main(int argc, char **argv) {
    const Part parts[] = {
        {"speed", speed}, {"doubles", doubles}, {"pow", powers}, {"floats", floats}};
    only = argc > 2 ? argv[2] : NULL;
    float_mode_swap(PROGRAM_FLOAT_MODE);
    return run_parts(parts, COUNT_OF(parts), argc, argv);
}

/* The vector interpreter, compiled once for each instruction set. PRIMITIVES names a header with:
 *
 *   Vector, Wide, Mask     floats, half as many doubles, and the result of a comparison
 *   splat, root, widen     a constant in all lanes, the square root, floats loaded as a Wide
 *   less, equal            false for a NaN
 *   either, but_not, pick  a | b, a & ~b, and mask ? a : b
 *   MATH(name, accuracy, ...)   a function of SLEEF's cinz_ family
 *   WIDE_MATH(name, accuracy, ...)   the same, of a Wide
 *   wide_root              the square root of a Wide
 *   FOR_ISA(name)          the name with this instruction set's suffix
 */
#include PRIMITIVES

#include "exec/ir/plan.h"

enum { LANES = sizeof(Vector) / sizeof(float), UNROLL = 4 };

typedef uint32_t Bits __attribute__((vector_size(sizeof(Vector))));

ALWAYS_INLINE Vector magnitude(Vector a) {
    return (Vector)((Bits)a & 0x7fffffffU);
}

#include "operators/kernels.h"

#include "exec/vector/losses.h"

/* Computes `result` from x and y for vector i + k of the tile. A group's loads all come before its
 * stores, which the compiler may not arrange itself because `to` can be `a` or `b`. */
#define LOOP(form, group, result)                                                                  \
    for (size_t i = 0; i < vectors; i += (group)) {                                                \
        Vector results[group];                                                                     \
        _Pragma("GCC unroll 4") for (size_t k = 0; k < (group); k++) {                             \
            Vector x = (form)&CONSTANT_A ? splat(place_constant(a_place)) : a[i + k];              \
            Vector y = (form)&CONSTANT_B ? splat(place_constant(b_place)) : b[i + k];              \
            results[k] = (result);                                                                 \
        }                                                                                          \
        _Pragma("GCC unroll 4") for (size_t k = 0; k < (group); k++) to[i + k] = results[k];       \
    }

#define FORM_CASE(op, form, group, result)                                                         \
    case (op)*FORMS + (form):                                                                      \
        LOOP(form, group, result)                                                                  \
        break;

/* The unused operand of a unary operator is a constant. */
#define CASES_1(op, group, result)                                                                 \
    FORM_CASE(op, CONSTANT_B, group, result) FORM_CASE(op, CONSTANT_A | CONSTANT_B, group, result)
#define CASES_2(op, group, result)                                                                 \
    CASES_1(op, group, result)                                                                     \
    FORM_CASE(op, 0, group, result) FORM_CASE(op, CONSTANT_A, group, result)
#define OPERATOR_CASES(op, name, operands, symbol, traits, ...)                                    \
    CASES_##operands(op, (traits)&OPERATOR_LIGHT ? UNROLL : 1, kernel_##name(x, y))

#define BIT_KERNEL(op, result)                                                                     \
    ALWAYS_INLINE Vector kernel_##op(Bits x, Bits y) {                                             \
        return (Vector)(result);                                                                   \
    }
BIT_OPERATORS(BIT_KERNEL)
#define BIT_CASES(op, result) CASES_2(op, UNROLL, kernel_##op((Bits)x, (Bits)y))

#define SELECTED                                                                                   \
    pick(equal(((const Vector *)place_address(step->condition, first))[i + k], splat(0)), y, x)

ALWAYS_INLINE void expect(const Vector *values, float expected, size_t vectors, Alarm *alarm) {
    Bits different = *(Bits *)alarm->lanes;
    for (size_t i = 0; i < vectors; i++)
        different |= (Bits)values[i] ^ (Bits)splat(expected);
    *(Bits *)alarm->lanes = different;
}

/* Apart from the loop over numeric steps, whose dispatch they would deepen. */
__attribute__((noinline)) static void run_rare_step(const Batch *batch, const Step *step,
                                                    size_t first, size_t rows) {
    const size_t vectors = roundup(howmany(rows, LANES), UNROLL);
    const Place a_place = step->a, b_place = step->b;
    const Vector *a = (const Vector *)place_address(a_place, first);
    const Vector *b = (const Vector *)place_address(b_place, first);
    Vector *to = (Vector *)place_address(step->to, first);
    switch (step->code) {
        BIT_OPERATORS(BIT_CASES)
    default:
        plan_call_own(batch, step, first, rows);
    }
}

static void run_tile(const Plan *plan, const Batch *batch, size_t first, size_t rows) {
    const size_t vectors = roundup(howmany(rows, LANES), UNROLL);
    uint32_t next_code = plan->steps->code;
    for (const Step *step = plan->steps, *end = step + plan->count; step < end; step++) {
        const uint32_t code = next_code;
        next_code = step[1].code; /* early, so that a mispredicted dispatch resolves at once */
        const Place a_place = step->a, b_place = step->b;
        const Vector *a = (const Vector *)place_address(a_place, first);
        const Vector *b = (const Vector *)place_address(b_place, first);
        Vector *to = (Vector *)place_address(step->to, first);
        switch (code) {
            OPERATORS(OPERATOR_CASES)
            FORM_CASE(STEP_SELECT, 0, UNROLL, SELECTED)
            FORM_CASE(STEP_SELECT, CONSTANT_B, UNROLL, SELECTED)
        case STEP_EXPECT *FORMS + CONSTANT_B:
            assert(batch->alarms);
            expect(a, place_constant(b_place), vectors, &batch->alarms[step->job]);
            break;
        case STEP_CALL *FORMS:
            ((Fragment *)a_place)((float *)to, (const float *)b, (const float *)step->condition,
                                  rows * sizeof(float), &batch->tallies[step->job],
                                  batch->alarms ? &batch->alarms[step->job] : NULL);
            break;
        case STEP_FINISH *FORMS:
            finish_tile(plan, batch, step->job, first, rows, rows_tallied(a_place, rows));
            break;
        default:
            run_rare_step(batch, step, first, rows);
        }
    }
}

static void run(void *plan, const Batch *batch, size_t first, size_t rows) {
    assert(first % ROW_GRAIN == 0 && first % SEGMENT_ROWS + rows <= SEGMENT_ROWS);
    for (size_t done = 0; done < rows; done += batch->tile)
        run_tile(plan, batch, first + done, MIN(batch->tile, rows - done));
}

/* Enough independent sums to hide the latency of every adder. */
static double add_in_registers(void) {
    enum { SUMS = 12, ROUNDS = 20000 };
    volatile float unknown = 1;
    Vector sums[SUMS], step = splat(unknown);
    for (int i = 0; i < SUMS; i++)
        sums[i] = splat(unknown);
    for (int round = 0; round < ROUNDS; round++)
#pragma GCC unroll 12
        for (int i = 0; i < SUMS; i++)
            sums[i] += step;
    volatile Vector kept;
    for (int i = 0; i < SUMS; i++)
        kept = sums[i];
    (void)kept;
    return (double)SUMS * ROUNDS * LANES;
}

const Backend FOR_ISA(vector) = {
    .open = plan_open, .compile = plan_compile, .run = run, .add_in_registers = add_in_registers};

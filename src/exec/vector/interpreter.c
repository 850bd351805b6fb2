/* The vector interpreter, compiled once for each instruction set. PRIMITIVES names a header with:
 *
 *   Vector, Wide, Mask     floats, half as many doubles, and the result of a comparison
 *   Bits, any_set          a Vector as integers, and whether any bit of such a vector is 1
 *   splat, widen           a constant in all lanes, and floats loaded as a Wide
 *   less, equal            false for a NaN
 *   either, but_not, pick  a | b, a & ~b, and mask ? a : b
 *   root, multiply_add     the square root, and a b + c rounded once, of a Vector or a Wide
 *   minimum, maximum       a < b ? a : b, and a > b ? a : b, likewise
 *   FOR_ISA(name)          the name with this instruction set's suffix
 */
#include PRIMITIVES

#define VALUE_VECTORS 4
#include "operators/values.h"

#include "exec/ir/plan.h"
#include "operators/kernels.h"

enum { LANES = sizeof(Vector) / sizeof(float) };

#include "exec/vector/losses.h"

#define LOAD(vectors) EACH((vectors)[k])
#define CONSTANT(place) EACH(splat(place_constant(place)))
#define STORE(vectors, value) (void)EACH((vectors)[k] = (value).at[k])

/* Computes `result` from x and y for the tile's vectors from i, if the step is `light`. */
#define FORM_CASE(op, form, light, result)                                                         \
    case (op)*FORMS + (form):                                                                      \
        done = (light);                                                                            \
        for (size_t i = 0; (light) && i < vectors; i += VALUE_VECTORS) {                           \
            const Value x = (form)&CONSTANT_A ? CONSTANT(a_place) : LOAD(a + i);                   \
            const Value y = (form)&CONSTANT_B ? CONSTANT(b_place) : LOAD(b + i);                   \
            const Value value = (result);                                                          \
            STORE(to + i, value);                                                                  \
        }                                                                                          \
        break;

/* The unused operand of a unary operator is a constant. */
#define CASES_1(op, ...)                                                                           \
    FORM_CASE(op, CONSTANT_B, __VA_ARGS__) FORM_CASE(op, CONSTANT_A | CONSTANT_B, __VA_ARGS__)
#define CASES_2(op, ...)                                                                           \
    CASES_1(op, __VA_ARGS__) FORM_CASE(op, 0, __VA_ARGS__) FORM_CASE(op, CONSTANT_A, __VA_ARGS__)
#define OPERATOR_CASES(op, name, operands, symbol, traits, ...)                                    \
    CASES_##operands(op, (traits)&OPERATOR_LIGHT, kernel_##name(x, y))
#define BIT_CASES(op, name) CASES_2(op, true, kernel_##name(x, y))

#define SELECTED if_zero(LOAD((const Vector *)place_address(step->condition, first) + i), y, x)

/* An operand of a kernel that has one loop for all forms. */
typedef struct {
    const Vector *at;
    size_t stride; /* 0 for a constant */
} Cursor;

ALWAYS_INLINE Cursor cursor_of(Place place, size_t first, Vector spare[VALUE_VECTORS]) {
    if (!(place & PLACE_CONSTANT))
        return (Cursor){(const Vector *)place_address(place, first), VALUE_VECTORS};
    const Value constant = CONSTANT(place);
    STORE(spare, constant);
    return (Cursor){spare, 0};
}

typedef void Loop(Vector *to, const Vector *end, Cursor a, Cursor b);

#define LOOP(op, kernel)                                                                           \
    static void loop_##op(Vector *to, const Vector *end, Cursor a, Cursor b) {                     \
        for (; to < end; to += VALUE_VECTORS, a.at += a.stride, b.at += b.stride) {                \
            const Value value = kernel(LOAD(a.at), LOAD(b.at));                                    \
            STORE(to, value);                                                                      \
        }                                                                                          \
    }
#define OPERATOR_LOOP(op, name, ...) LOOP(op, kernel_##name)
#define SHORTCUT_LOOP(name, ...) LOOP(name, kernel_##name)
OPERATORS(OPERATOR_LOOP)
SHORTCUTS(SHORTCUT_LOOP)

#define OPERATOR_ENTRY(op, name, operands, symbol, traits, ...)                                    \
    [op] = (traits)&OPERATOR_LIGHT ? NULL : loop_##op,
#define SHORTCUT_ENTRY(name, ...) [STEP_##name] = loop_##name,
static Loop *const loops[STEP_COUNT] = {OPERATORS(OPERATOR_ENTRY) SHORTCUTS(SHORTCUT_ENTRY)};

ALWAYS_INLINE void expect(const Vector *values, float expected, size_t vectors, Alarm *alarm) {
    Bits different = *(Bits *)alarm->lanes;
    for (size_t i = 0; i < vectors; i++)
        different |= (Bits)values[i] ^ (Bits)splat(expected);
    *(Bits *)alarm->lanes = different;
}

/* Apart from the loop over light steps, whose dispatch they would deepen. */
__attribute__((noinline)) static void run_other_step(const Batch *batch, const Step *step,
                                                     size_t first, size_t rows) {
    const size_t vectors = roundup(howmany(rows, LANES), VALUE_VECTORS);
    const Place a_place = step->a, b_place = step->b;
    const Vector *a = (const Vector *)place_address(a_place, first);
    const Vector *b = (const Vector *)place_address(b_place, first);
    Vector *to = (Vector *)place_address(step->to, first), spares[2][VALUE_VECTORS];
    Loop *loop = loops[step->code / FORMS];
    if (loop) {
        loop(to, to + vectors, cursor_of(a_place, first, spares[0]),
             cursor_of(b_place, first, spares[1]));
        return;
    }
    bool done = false;
    switch (step->code) { BIT_OPERATORS(BIT_CASES) }
    if (!done)
        plan_call_own(batch, step, first, rows);
}

static void run_tile(const Plan *plan, const Batch *batch, size_t first, size_t rows) {
    const size_t vectors = roundup(howmany(rows, LANES), VALUE_VECTORS);
    uint32_t next_code = plan->steps->code;
    for (const Step *step = plan->steps, *end = step + plan->count; step < end; step++) {
        const uint32_t code = next_code;
        next_code = step[1].code; /* early, so that a mispredicted dispatch resolves at once */
        const Place a_place = step->a, b_place = step->b;
        const Vector *a = (const Vector *)place_address(a_place, first);
        const Vector *b = (const Vector *)place_address(b_place, first);
        Vector *to = (Vector *)place_address(step->to, first);
        bool done = true;
        switch (code) {
            OPERATORS(OPERATOR_CASES)
            FORM_CASE(STEP_SELECT, 0, true, SELECTED)
            FORM_CASE(STEP_SELECT, CONSTANT_B, true, SELECTED)
        case STEP_EXPECT *FORMS + CONSTANT_B:
            assert(batch->alarms);
            expect(a, place_constant(b_place), vectors, &batch->alarms[step->job]);
            break;
        case STEP_CALL *FORMS:
            ((Fragment *)a_place)((float *)to, (const float *)b, (float *)step->condition,
                                  rows * sizeof(float), &batch->tallies[step->job],
                                  batch->alarms ? &batch->alarms[step->job] : NULL);
            break;
        case STEP_FINISH *FORMS:
            finish_tile(plan, batch, step->job, first, rows, rows_tallied(a_place, rows));
            break;
        default:
            done = false;
        }
        if (!done)
            run_other_step(batch, step, first, rows);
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

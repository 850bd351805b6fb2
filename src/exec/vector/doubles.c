/* The operators in double precision, compiled once for each instruction set. */
#include PRIMITIVES

#include "exec/doubles.h"

typedef uint64_t WideBits __attribute__((vector_size(sizeof(Wide))));

#undef splat
#undef less
#undef equal
#undef pick
#define Vector Wide
#define Bits WideBits
#define splat(value) ((value) - (Wide){0})
#define less(a, b) ((Bits)((a) < (b)))
#define equal(a, b) ((Bits)((a) == (b)))
#define pick(mask, a, b) ((Wide)(((mask) & (Bits)(a)) | (~(mask) & (Bits)(b))))
#define IN_DOUBLE 1
#define VALUE_VECTORS 4
#include "operators/values.h"

#include "operators/kernels.h"

enum { WIDTH = sizeof(Wide) / sizeof(double), PARTS = DOUBLE_GRAIN / WIDTH, TOGETHER = 4 };

/* An operand as it is read. The mask keeps an index within a constant's one grain. */
typedef struct {
    const Wide *at;
    size_t mask;
} Cursor;

ALWAYS_INLINE Cursor cursor_of(DoubleOperand operand, size_t first) {
    return (Cursor){(const Wide *)(operand.values + (operand.kind == DOUBLE_COLUMN ? first : 0)),
                    operand.kind == DOUBLE_CONSTANT ? PARTS - 1 : SIZE_MAX};
}

/* A pass takes `pass` vectors from i, and all but the first grain of them may be past the end. The
 * first is then computed again in their place. */
#define PLACE(pass) ((size_t)k < PARTS || ((size_t)k < (pass) && i + k < vectors) ? k : 0)
#define LOAD(cursor, pass)                                                                         \
    EACH((size_t)k < PARTS ? (cursor).at[(i & (cursor).mask) + k]                                  \
                           : (cursor).at[(i + PLACE(pass)) & (cursor).mask])
#define LOOP(pass, result)                                                                         \
    for (size_t i = 0; i < vectors; i += (pass)) {                                                 \
        const Value value = (result);                                                              \
        (void)EACH(to[i + PLACE(pass)] = value.at[k]);                                             \
    }                                                                                              \
    break;
#define PASS(traits) ((traits)&OPERATOR_FUNCTION ? VALUE_VECTORS : PARTS)
#define ASSIGN(op, name, operands, symbol, traits, ...)                                            \
    case op:                                                                                       \
        LOOP(PASS(traits), kernel_##name(LOAD(a, PASS(traits)), LOAD(b, PASS(traits))))
#define CHOOSE(op, name, ...)                                                                      \
    case op:                                                                                       \
        c = cursor_of(step->operands[2], first);                                                   \
        d = cursor_of(step->operands[3], first);                                                   \
        LOOP(PARTS, if_zero(kernel_##name(LOAD(a, PARTS), LOAD(b, PARTS)), LOAD(d, PARTS),         \
                            LOAD(c, PARTS)))

static void run(const DoubleStep *steps, size_t count, size_t first, size_t rows,
                const Extensions *own) {
    for (const DoubleStep *step = steps; step < steps + count; step++) {
        const size_t length = step->to.kind == DOUBLE_CONSTANT ? DOUBLE_GRAIN : rows;
        Cursor a = cursor_of(step->operands[0], first), b = cursor_of(step->operands[1], first), c,
               d;
        Wide *to = (Wide *)step->to.values;
        const size_t vectors = length / WIDTH;
        switch (step->op) {
            ASSIGNMENT_OPERATORS(ASSIGN)
            CONDITION_OPERATORS(CHOOSE)
        default:
            double_call_own(own, step->op, step->to.values, (const double *)a.at,
                            a.mask == SIZE_MAX, (const double *)b.at, b.mask == SIZE_MAX, length);
        }
    }
}

/* The sums of several columns are in flight together. */
ALWAYS_INLINE void some_dots(const double *a, const double *const *columns, size_t count,
                             size_t rows, double *totals) {
    Wide sums[TOGETHER][PARTS] = {0};
    for (size_t row = 0; row < rows; row += DOUBLE_GRAIN)
        for (size_t i = 0; i < count; i++)
            for (size_t part = 0; part < PARTS; part++)
                sums[i][part] +=
                    ((const Wide *)(a + row))[part] * ((const Wide *)(columns[i] + row))[part];
    for (size_t i = 0; i < count; i++) {
        double lanes[DOUBLE_GRAIN];
        memcpy(lanes, sums[i], sizeof lanes);
        totals[i] += ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
                     ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
    }
}

static void dots(const double *a, const double *const *columns, size_t count, size_t rows,
                 double *sums) {
    size_t i = 0;
    for (; i + TOGETHER <= count; i += TOGETHER)
        some_dots(a, columns + i, TOGETHER, rows, sums + i);
    for (; i < count; i++)
        some_dots(a, columns + i, 1, rows, sums + i);
}

#define OPERATE(op, name, ...)                                                                     \
    case op:                                                                                       \
        return kernel_##name(number(a), number(b)).at[0][0];

static double operate(unsigned op, double a, double b) {
    switch (op) {
        OPERATORS(OPERATE)
    default:
        return NAN;
    }
}

const Doubles FOR_ISA(doubles) = {run, dots, operate};

/* The operators in double precision, compiled once for each instruction set. */
#include PRIMITIVES

#include "exec/doubles.h"
#include "base/common.h"

typedef int64_t WideMask __attribute__((vector_size(sizeof(Wide))));

#undef splat
#undef less
#undef equal
#undef pick
#undef root
#undef MATH
#define Vector Wide
#define splat(value) ((value) - (Wide){0})
#define less(a, b) ((WideMask)((a) < (b)))
#define equal(a, b) ((WideMask)((a) == (b)))
#define pick(mask, a, b) ((Wide)(((mask) & (WideMask)(a)) | (~(mask) & (WideMask)(b))))
#define magnitude(a) ((Wide)((WideMask)(a)&INT64_MAX))
#define root wide_root
#define MATH WIDE_MATH

#include "operators/kernels.h"

enum { WIDTH = sizeof(Wide) / sizeof(double), PARTS = DOUBLE_GRAIN / WIDTH, TOGETHER = 4 };

/* An operand as it is read: `step` vectors on for each grain. */
typedef struct {
    const Wide *at;
    size_t step;
} Cursor;

ALWAYS_INLINE Cursor cursor_of(DoubleOperand operand, size_t first) {
    return (Cursor){(const Wide *)(operand.values + (operand.kind == DOUBLE_COLUMN ? first : 0)),
                    operand.kind == DOUBLE_CONSTANT ? 0 : PARTS};
}

#define LOOP(result, advance)                                                                      \
    for (; to < end; to += PARTS, a.at += a.step, b.at += b.step, (advance))                       \
        _Pragma("GCC unroll 2") for (size_t part = 0; part < PARTS; part++) to[part] = (result);   \
    break;
#define ASSIGN(op, name, ...)                                                                      \
    case op:                                                                                       \
        LOOP(kernel_##name(a.at[part], b.at[part]), (void)0)
#define CHOOSE(op, name, ...)                                                                      \
    case op:                                                                                       \
        c = cursor_of(step->operands[2], first);                                                   \
        d = cursor_of(step->operands[3], first);                                                   \
        LOOP(pick(equal(kernel_##name(a.at[part], b.at[part]), splat(0)), d.at[part], c.at[part]), \
             (c.at += c.step, d.at += d.step))

static void run(const DoubleStep *steps, size_t count, size_t first, size_t rows,
                const Extensions *own) {
    for (const DoubleStep *step = steps; step < steps + count; step++) {
        const size_t length = step->to.kind == DOUBLE_CONSTANT ? DOUBLE_GRAIN : rows;
        Cursor a = cursor_of(step->operands[0], first), b = cursor_of(step->operands[1], first), c,
               d;
        Wide *to = (Wide *)step->to.values, *end = to + length / WIDTH;
        switch (step->op) {
            ASSIGNMENT_OPERATORS(ASSIGN)
            CONDITION_OPERATORS(CHOOSE)
        default:
            double_call_own(own, step->op, step->to.values, (const double *)a.at, a.step > 0,
                            (const double *)b.at, b.step > 0, length);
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
        return kernel_##name(splat(a), splat(b))[0];

static double operate(unsigned op, double a, double b) {
    switch (op) {
        OPERATORS(OPERATE)
    default:
        return NAN;
    }
}

const Doubles FOR_ISA(doubles) = {run, dots, operate};

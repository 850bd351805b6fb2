/* The Algebra, compiled once for each instruction set and once for plain floats. PRIMITIVES is as
 * in exec/vector/interpreter.c.
 *
 * The one order of summation: row r adds to lane r % 64, and the lanes are then folded in halves.
 */
#ifndef PRIMITIVES
#define PRIMITIVES "exec/scalar/primitives.h"
#endif
#include PRIMITIVES

#include "fit/algebra.h"
#include "exec/results.h"

/* NOLINTNEXTLINE(bugprone-sizeof-expression): the scalar Vector is one float */
enum { WIDTH = sizeof(Vector) / sizeof(float), PARTS = ROW_GRAIN / WIDTH };

#define EACH_PART _Pragma("GCC unroll 16") for (size_t part = 0; part < PARTS; part++)
#define AT(column, row) (*(Vector *)((column) + (row)))

ALWAYS_INLINE float fold(Vector *sums) {
#pragma GCC unroll 6
    for (size_t half = PARTS / 2; half; half /= 2)
#pragma GCC unroll 8
        for (size_t part = 0; part < half; part++)
            sums[part] += sums[part + half];
    typedef float Quad __attribute__((vector_size(4 * sizeof(float))));
    Quad quads[howmany(WIDTH, 4)] = {0};
    memcpy(quads, sums, sizeof *sums);
#pragma GCC unroll 2
    for (size_t half = WIDTH / 8; half; half /= 2)
#pragma GCC unroll 2
        for (size_t quad = 0; quad < half; quad++)
            quads[quad] += quads[quad + half];
    return WIDTH == 1 ? quads[0][0] : (quads[0][0] + quads[0][2]) + (quads[0][1] + quads[0][3]);
}

/* Sets `result` to the sum of `summand`, an expression in `at`. */
#define SUM(result, rows, summand)                                                                 \
    do {                                                                                           \
        Vector sums[PARTS];                                                                        \
        EACH_PART sums[part] = splat(0);                                                           \
        for (size_t row = 0; row < (rows); row += ROW_GRAIN)                                       \
            EACH_PART {                                                                            \
                const size_t at = row + part * WIDTH;                                              \
                sums[part] += (summand);                                                           \
            }                                                                                      \
        (result) = fold(sums);                                                                     \
    } while (0)

ALWAYS_INLINE Vector weighed(Vector value, Vector root_weight) {
    return pick(equal(root_weight, splat(0)), splat(0), value * root_weight);
}

ALWAYS_INLINE Vector centre_at(float *to, const float *values, const float *roots, float mean,
                               size_t at) {
    Vector centred = AT(to, at) = weighed(AT(values, at) - splat(mean), AT(roots, at));
    return centred * centred;
}

static Moments centre(float *to, const float *values, const float *roots, float total,
                      size_t rows) {
    Moments moments;
    SUM(moments.mean, rows, weighed(AT(values, at), AT(roots, at)) * AT(roots, at));
    moments.mean /= total;
    SUM(moments.squares, rows, centre_at(to, values, roots, moments.mean, at));
    return moments;
}

static Moments centre_class(float *to, const float *targets, float label, const float *roots,
                            float total, size_t rows) {
    for (size_t at = 0; at < rows; at += WIDTH)
        AT(to, at) = pick(equal(AT(targets, at), splat(label)), splat(1), splat(0));
    return centre(to, to, roots, total, rows);
}

static void dots(float *results, const float *x, Block block) {
    const float *column = block.values;
    for (uint32_t k = 0; k < block.count; k++, column += block.stride)
        SUM(results[k], block.rows, AT(x, at) * AT(column, at));
}

static float absolute_dot(const float *x, const float *y, size_t rows) {
    float result;
    SUM(result, rows, pick(less(AT(x, at), splat(0)), -AT(x, at), AT(x, at)) * AT(y, at));
    return result;
}

static void combine(float *to, const float *from, Block block, const float *factors) {
    for (size_t row = 0; row < block.rows; row += ROW_GRAIN) {
        Vector sums[PARTS];
        EACH_PART sums[part] = from ? AT(from, row + part * WIDTH) : splat(0);
        const float *column = block.values + row;
        for (uint32_t k = 0; k < block.count; k++, column += block.stride)
            EACH_PART sums[part] += splat(factors[k]) * AT(column, part * WIDTH);
        EACH_PART AT(to, row + part * WIDTH) = sums[part];
    }
}

static void freedom(float *to, Block basis, const float *inverse_squares, const float *roots,
                    float total) {
    for (size_t row = 0; row < basis.rows; row += ROW_GRAIN) {
        Vector left[PARTS];
        EACH_PART left[part] = splat(1) - AT(roots, row + part * WIDTH) *
                                              AT(roots, row + part * WIDTH) * splat(1 / total);
        const float *column = basis.values + row;
        for (uint32_t k = 0; k < basis.count; k++, column += basis.stride)
            EACH_PART left[part] -=
                AT(column, part * WIDTH) * AT(column, part * WIDTH) * splat(inverse_squares[k]);
        EACH_PART AT(to, row + part * WIDTH) = left[part];
    }
}

static void leave_out(float *residuals, float *targets, const float *freedoms, size_t rows) {
    for (size_t at = 0; at < rows; at += WIDTH) {
        Vector residual = pick(less(splat(1e-3F), AT(freedoms, at)),
                               AT(residuals, at) / AT(freedoms, at), AT(targets, at));
        AT(residuals, at) = residual;
        AT(targets, at) -= residual;
    }
}

ALWAYS_INLINE Vector squared_odds(Vector freedom_left) {
    Vector odds =
        splat(1) / pick(less(splat(0.1F), freedom_left), freedom_left, splat(0.1F)) - splat(1);
    return odds * odds;
}

static float fragility(const float *freedoms, size_t rows) {
    float result;
    SUM(result, rows, squared_odds(AT(freedoms, at)));
    return result;
}

static void judge(float *to, Block scores, const float *biases, const float *targets,
                  const float *roots, LossMix mix) {
    for (size_t at = 0; at < scores.rows; at += WIDTH) {
        const Vector inverse_root =
            weighed(splat(1) / (AT(roots, at) * AT(roots, at)), AT(roots, at));
        Vector best = splat(-INFINITY), own = splat(-INFINITY), winner = splat(0), sum = splat(0);
        float *column = scores.values;
        for (uint32_t k = 0; k < scores.count; k++, column += scores.stride) {
            Vector score = AT(column, at) = AT(column, at) * inverse_root + splat(biases[k]);
            own = pick(equal(AT(targets, at), splat((float)k)), score, own);
            winner = pick(less(best, score), splat((float)k), winner);
            best = pick(less(best, score), score, best);
        }
        column = scores.values;
        for (uint32_t k = 0; k < scores.count; k++, column += scores.stride)
            sum += AT(column, at) = MATH(exp, u10)(AT(column, at) - best);
        const Vector inverse_sum = splat(1) / sum;
        column = scores.values;
        for (uint32_t k = 0; k < scores.count; k++, column += scores.stride)
            AT(column, at) =
                weighed(AT(column, at) * inverse_sum -
                            pick(equal(AT(targets, at), splat((float)k)), splat(1), splat(0)),
                        AT(roots, at));
        Vector surprise = MATH(log, u35)(sum) + (best - own);
        surprise = pick(less(splat(MOST_LOG_LOSS), surprise), splat(MOST_LOG_LOSS), surprise);
        Vector wrong = pick(equal(winner, AT(targets, at)), splat(0), splat(mix.error));
        AT(to, at) = weighed(splat(mix.log) * surprise + wrong, AT(roots, at));
    }
}

const Algebra FOR_ISA(algebra) = {centre,  centre_class, dots,      absolute_dot, combine,
                                  freedom, leave_out,    fragility, judge};

/* The Algebra, for one instruction set.
 *
 * The one order of summation: row r adds to lane r % 64, or in `products` to lane r % 16, and the
 * lanes are then folded in halves. Sums over columns go in order. No kernel's bits therefore depend
 * on how it is blocked.
 */
#include "fit/per_isa.h"

#include "exec/results.h"

#define VALUE_VECTORS 1
#include "operators/values.h"

#include "operators/functions.h"

/* NOLINTNEXTLINE(bugprone-sizeof-expression): the scalar Vector is one float */
enum { WIDTH = sizeof(Vector) / sizeof(float), PARTS = ROW_GRAIN / WIDTH };

#define EACH_PART _Pragma("GCC unroll 16") for (size_t part = 0; part < PARTS; part++)
#define AT(column, row) (*(Vector *)((column) + (row)))

/* A block of sums fills half of the vector registers: 16 of AVX-512's 32, and otherwise 8. */
enum { PRODUCT_LANES = 16, BLOCK_HEIGHT = 4, BLOCK_WIDTH = WIDTH == 16 ? 4 : 2 };

#define UNROLLED(index, count)                                                                     \
    _Pragma("GCC unroll 16") for (size_t index = 0; index < (count); index++)

ALWAYS_INLINE float fold(Vector *sums, size_t parts) {
#pragma GCC unroll 6
    for (size_t half = parts / 2; half; half /= 2)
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
        (result) = fold(sums, PARTS);                                                              \
    } while (0)

ALWAYS_INLINE Vector weighed(Vector value, Vector root_weight) {
    return pick(equal(root_weight, splat(0)), splat(0), value * root_weight);
}

ALWAYS_INLINE Vector centre_at(float *to, const float *values, const float *roots, float mean,
                               size_t at, Vector *peak) {
    const Vector centred = AT(to, at) = weighed(AT(values, at) - splat(mean), AT(roots, at));
    const Vector square = centred * centred;
    *peak = pick(less(*peak, square), square, *peak);
    return square;
}

static Moments centre(float *to, const float *values, const float *roots, float total,
                      size_t rows) {
    Moments moments = {0};
    Vector peaks[2] = {splat(0), splat(0)};
    SUM(moments.mean, rows, weighed(AT(values, at), AT(roots, at)) * AT(roots, at));
    moments.mean /= total;
    SUM(moments.squares, rows, centre_at(to, values, roots, moments.mean, at, &peaks[part % 2]));
    float lanes[WIDTH];
    *peaks = pick(less(peaks[0], peaks[1]), peaks[1], peaks[0]);
    memcpy(lanes, peaks, sizeof lanes);
    UNROLLED(lane, WIDTH) moments.peak = MAX(moments.peak, lanes[lane]);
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

ALWAYS_INLINE Vector magnitude(Vector value) {
    return pick(less(value, splat(0)), -value, value);
}

static float absolute_dot(const float *x, const float *y, size_t rows) {
    float result;
    SUM(result, rows, magnitude(AT(x, at)) * AT(y, at));
    return result;
}

ALWAYS_INLINE Vector huber_loss(Vector error, Vector threshold) {
    const Vector bounded = pick(less(error, threshold), error, threshold);
    return bounded * (error + error - bounded);
}

static float huber(const float *errors, const float *roots, float threshold, size_t rows) {
    float result;
    SUM(result, rows, huber_loss(magnitude(AT(errors, at)), splat(threshold) * AT(roots, at)));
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

/* Narrow vectors take the lanes one part after another. A block past the end of `b` repeats its
 * last column. */
ALWAYS_INLINE void product_block(double *sums, const float *const *a, size_t height, ColumnList b,
                                 uint32_t from, size_t width, size_t rows) {
    Vector lanes[BLOCK_HEIGHT][BLOCK_HEIGHT][PRODUCT_LANES / WIDTH];
    const float *left[BLOCK_HEIGHT], *right[BLOCK_HEIGHT];
    UNROLLED(i, height) left[i] = a[i] + b.first;
    UNROLLED(j, width) right[j] = b.columns[MIN(from + j, b.count - 1)] + b.first;
    for (size_t part = 0; part < PRODUCT_LANES / WIDTH; part++) {
        Vector block[BLOCK_HEIGHT][BLOCK_HEIGHT];
        UNROLLED(i, height) UNROLLED(j, width) block[i][j] = splat(0);
        for (size_t at = part * WIDTH; at < rows; at += PRODUCT_LANES)
            UNROLLED(i, height)
        UNROLLED(j, width) block[i][j] += AT(left[i], at) * AT(right[j], at);
        UNROLLED(i, height) UNROLLED(j, width) lanes[i][j][part] = block[i][j];
    }
    UNROLLED(j, width)
    if (from + j < b.count)
        UNROLLED(i, height)
    sums[i * b.count + from + j] += fold(lanes[i][j], PRODUCT_LANES / WIDTH);
}

static void products(double *sums, ColumnList a, ColumnList b, size_t rows) {
    assert(a.first == b.first && rows <= CHUNK_ROWS);
    uint32_t i = 0;
    for (; i + BLOCK_HEIGHT <= a.count; i += BLOCK_HEIGHT)
        for (uint32_t j = 0; j < b.count; j += BLOCK_WIDTH)
            product_block(sums + i * b.count, a.columns + i, BLOCK_HEIGHT, b, j, BLOCK_WIDTH, rows);
    for (; i < a.count; i++)
        for (uint32_t j = 0; j < b.count; j += BLOCK_HEIGHT)
            product_block(sums + i * b.count, a.columns + i, 1, b, j, BLOCK_HEIGHT, rows);
}

/* `outputs` sums over the first `count` columns, on BLOCK_WIDTH vectors from row `at`. */
ALWAYS_INLINE void multiply_block(Vector sums[][BLOCK_WIDTH], size_t outputs, ColumnList from,
                                  uint32_t count, const float *factors, size_t at) {
    UNROLLED(o, outputs) UNROLLED(v, BLOCK_WIDTH) sums[o][v] = splat(0);
    for (uint32_t k = 0; k < count; k++, factors += OUTPUT_GROUP) {
        const float *column = from.columns[k] + from.first + at;
        UNROLLED(o, outputs)
        UNROLLED(v, BLOCK_WIDTH) sums[o][v] += splat(factors[o]) * AT(column, v * WIDTH);
    }
}

ALWAYS_INLINE void multiply_group(Block to, uint32_t first, size_t outputs, ColumnList from,
                                  const float *factors, size_t at) {
    Vector sums[OUTPUT_GROUP][BLOCK_WIDTH];
    multiply_block(sums, outputs, from, from.count, factors + factor_index(first, 0, from.count),
                   at);
    UNROLLED(o, outputs)
    UNROLLED(v, BLOCK_WIDTH) AT(to.values + (first + o) * to.stride, at + v * WIDTH) = sums[o][v];
}

static void multiply(Block to, ColumnList from, const float *factors) {
    for (size_t at = 0; at < to.rows; at += BLOCK_WIDTH * WIDTH) {
        uint32_t output = 0;
        for (; output + OUTPUT_GROUP <= to.count; output += OUTPUT_GROUP)
            multiply_group(to, output, OUTPUT_GROUP, from, factors, at);
        for (; output < to.count; output++)
            multiply_group(to, output, 1, from, factors, at);
    }
}

/* The basis is never stored: each group of it is squared and taken off as soon as it is made. */
static void freedom(float *to, ColumnList from, const float *factors, const float *roots,
                    float total, size_t rows) {
    for (size_t at = 0; at < rows; at += BLOCK_WIDTH * WIDTH) {
        Vector left[BLOCK_WIDTH], basis[OUTPUT_GROUP][BLOCK_WIDTH];
        UNROLLED(v, BLOCK_WIDTH)
        left[v] =
            splat(1) - AT(roots, at + v * WIDTH) * AT(roots, at + v * WIDTH) * splat(1 / total);
        for (uint32_t first = 0; first < from.count; first += OUTPUT_GROUP) {
            multiply_block(basis, OUTPUT_GROUP, from, MIN(first + OUTPUT_GROUP, from.count),
                           factors + factor_index(first, 0, from.count), at);
            UNROLLED(o, OUTPUT_GROUP) UNROLLED(v, BLOCK_WIDTH) left[v] -= basis[o][v] * basis[o][v];
        }
        UNROLLED(v, BLOCK_WIDTH) AT(to, at + v * WIDTH) = left[v];
    }
}

static void leave_out(float *residuals, float *fitted, const float *targets, const float *freedoms,
                      size_t rows) {
    for (size_t at = 0; at < rows; at += WIDTH) {
        const Vector residual =
            pick(less(splat(1e-3F), AT(freedoms, at)),
                 (AT(targets, at) - AT(fitted, at)) / AT(freedoms, at), AT(targets, at));
        AT(residuals, at) = residual;
        AT(fitted, at) = AT(targets, at) - residual;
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
            sum += AT(column, at) = exponential((Value){{AT(column, at) - best}}).at[0];
        const Vector inverse_sum = splat(1) / sum;
        column = scores.values;
        for (uint32_t k = 0; k < scores.count; k++, column += scores.stride)
            AT(column, at) =
                weighed(AT(column, at) * inverse_sum -
                            pick(equal(AT(targets, at), splat((float)k)), splat(1), splat(0)),
                        AT(roots, at));
        Vector surprise = protected_logarithm((Value){{sum}}).at[0] + (best - own);
        surprise = pick(less(splat(MOST_LOG_LOSS), surprise), splat(MOST_LOG_LOSS), surprise);
        Vector wrong = pick(equal(winner, AT(targets, at)), splat(0), splat(mix.error));
        AT(to, at) = weighed(splat(mix.log) * surprise + wrong, AT(roots, at));
    }
}

const Algebra FOR_ISA(algebra) = {
    centre,   centre_class, dots,      absolute_dot, huber, combine,         products,
    multiply, freedom,      leave_out, fragility,    judge, FOR_ISA(factor), FOR_ISA(screen)};

/* An expression's values on a block of rows, and its derivatives by reverse accumulation, for one
 * instruction set. Row r adds to lane r % 8 of every sum, so all give the same bits. */
#include "fit/per_isa.h"

#include "fit/solver_state.h"

/* Stands in for 0, so that a product can be divided by any of its factors. */
static const double tiny = 1e-100;

/* Exponents up to this, in halves, take products and a root instead of a logarithm. */
enum { MOST_MULTIPLIED = 6 };

/* NOLINTNEXTLINE(bugprone-sizeof-expression): the scalar Wide is one double */
enum { WIDTH = sizeof(Wide) / sizeof(double) };

/* No row depends on another. Clang finds that out at run time. */
#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif
#define EACH_ROW INDEPENDENT for (size_t row = 0; row < (rows & -SAMPLE_GRAIN); row++)

#define MAP(name, accuracy, to, from)                                                              \
    for (size_t row = 0; row < rows; row += WIDTH) {                                               \
        Wide wide;                                                                                 \
        memcpy(&wide, (from) + row, sizeof wide);                                                  \
        wide = WIDE_MATH(name, accuracy, wide);                                                    \
        memcpy((to) + row, &wide, sizeof wide);                                                    \
    }

static void take_logs(double *logs, const double *values, size_t rows) {
    EACH_ROW logs[row] = fabs(values[row]) + tiny;
    MAP(log, u35, logs, logs)
}

static bool needs_log(const Item *factor) {
    return factor->free || !is_whole(2 * factor->number) || fabs(factor->number) > MOST_MULTIPLIED;
}

static void evaluate_sum(Solver *solver, ItemId sum, size_t first, size_t rows);

static void evaluate_pair(Solver *solver, ItemId factor, size_t first, size_t rows) {
    const Item *items = solver->expression->items;
    const ItemId left = items[factor].child, right = items[left].next;
    evaluate_sum(solver, left, first, rows);
    evaluate_sum(solver, right, first, rows);
    const double *a = solver->operands[left], *b = solver->operands[right];
    double *to = solver->values[factor];
    if (items[factor].op == LINEAL_AQ)
        EACH_ROW to[row] = a[row] / sqrt(1 + b[row] * b[row]);
    else if (items[factor].op == LINEAL_MIN)
        EACH_ROW to[row] = a[row] < b[row] ? a[row] : b[row];
    else
        EACH_ROW to[row] = a[row] > b[row] ? a[row] : b[row];
}

static void evaluate_call(Solver *solver, ItemId factor, size_t first, size_t rows) {
    const double *a = solver->operands[factor];
    double *to = solver->values[factor];
    evaluate_sum(solver, factor, first, rows);
    switch (solver->expression->items[factor].op) {
    case LINEAL_EXP:
        MAP(exp, u10, to, a)
        break;
    case LINEAL_LOG:
        take_logs(to, a, rows);
        break;
    case LINEAL_SIN:
        MAP(sin, u35, to, a)
        break;
    case LINEAL_COS:
        MAP(cos, u35, to, a)
        break;
    case LINEAL_TANH:
        MAP(tanh, u35, to, a)
        break;
    case LINEAL_ASIN:
        EACH_ROW to[row] = a[row] > 1 ? 1 : a[row] < -1 ? -1 : a[row];
        MAP(asin, u35, to, to)
        break;
    case LINEAL_ABS:
        EACH_ROW to[row] = fabs(a[row]);
        break;
    default:
        EACH_ROW to[row] = a[row];
    }
}

static const double *evaluate_base(Solver *solver, ItemId factor, size_t first, size_t rows) {
    const Item *item = &solver->expression->items[factor];
    if (item->op == ITEM_FEATURE)
        return solver->sources[factor]->values + first;
    (expression_arity(item->op) == 1 ? evaluate_call : evaluate_pair)(solver, factor, first, rows);
    double *base = solver->values[factor];
    EACH_ROW base[row] += tiny;
    if (needs_log(item))
        take_logs(solver->logs[factor], base, rows);
    return base;
}

static void multiply_by_power(double *to, const double *base, double exponent, size_t rows) {
    const bool whole = is_whole(exponent);
    if (!whole)
        EACH_ROW to[row] *= sqrt(fabs(base[row]));
    for (int times = (int)floor(exponent); times > 0; times--)
        EACH_ROW to[row] *= whole ? base[row] : fabs(base[row]);
    for (int times = (int)floor(exponent); times < 0; times++)
        EACH_ROW to[row] /= whole ? base[row] : fabs(base[row]);
}

static void evaluate_term(Solver *solver, ItemId term, size_t first, size_t rows) {
    double *to = solver->values[term], *sum = solver->logs[term];
    bool has_logs = false;
    EACH_ROW to[row] = 1;
    EACH_ROW sum[row] = 0;
    EACH_CHILD (factor, solver->expression, term) {
        const Item *item = &solver->expression->items[factor];
        const double *base = evaluate_base(solver, factor, first, rows), exponent = item->number;
        if (!needs_log(item)) {
            multiply_by_power(to, base, exponent, rows);
            continue;
        }
        const SampleColumn *source = solver->sources[factor];
        const double *logs = source ? source->logs + first : solver->logs[factor],
                     mean = source ? source->mean_log : 0;
        EACH_ROW sum[row] += exponent * (logs[row] + mean);
        if (!item->free && is_odd(exponent))
            EACH_ROW to[row] = base[row] < 0 ? -to[row] : to[row];
        has_logs = true;
    }
    if (!has_logs)
        return;
    MAP(exp, u10, sum, sum)
    EACH_ROW to[row] *= sum[row];
}

static void evaluate_sum(Solver *solver, ItemId sum, size_t first, size_t rows) {
    double *to = solver->operands[sum];
    EACH_ROW to[row] = 0;
    EACH_CHILD (term, solver->expression, sum) {
        const double coefficient = solver->expression->items[term].number,
                     *values = solver->values[term];
        evaluate_term(solver, term, first, rows);
        EACH_ROW to[row] += coefficient * values[row];
    }
}

static void evaluate(Solver *solver, ItemId id, size_t first, size_t rows) {
    const Item *item = &solver->expression->items[id];
    const bool is_term = item->op == ITEM_TERM;
    (is_term ? evaluate_term : evaluate_sum)(solver, id, first, rows);
    const double *from = is_term ? solver->values[id] : solver->operands[id],
                 coefficient = is_term ? item->number : 1;
    EACH_ROW solver->result[row] = coefficient * from[row];
}

/* Here and below, `slopes` are those of the weighted result by the value in hand. */
static void derive_sum(Solver *solver, ItemId sum, const double *slopes, size_t first, size_t rows);

static void derive_pair(Solver *solver, ItemId factor, double *slopes, size_t first, size_t rows) {
    const Item *items = solver->expression->items;
    const ItemId left = items[factor].child, right = items[left].next;
    const double *a = solver->operands[left], *b = solver->operands[right];
    double *others = solver->operands[factor];
    const bool least = items[factor].op == LINEAL_MIN;
    if (items[factor].op == LINEAL_AQ) {
        EACH_ROW slopes[row] /= sqrt(1 + b[row] * b[row]);
        EACH_ROW others[row] = -slopes[row] * a[row] * b[row] / (1 + b[row] * b[row]);
    } else {
        EACH_ROW others[row] = (a[row] < b[row]) == least ? 0 : slopes[row];
        EACH_ROW slopes[row] -= others[row];
    }
    derive_sum(solver, left, slopes, first, rows);
    derive_sum(solver, right, others, first, rows);
}

static void derive_call(Solver *solver, ItemId factor, double *slopes, size_t first, size_t rows) {
    double *a = solver->operands[factor];
    const double *value = solver->values[factor];
    switch (solver->expression->items[factor].op) {
    case LINEAL_EXP:
        EACH_ROW slopes[row] *= value[row];
        break;
    case LINEAL_LOG:
        EACH_ROW slopes[row] /= a[row] + tiny;
        break;
    case LINEAL_SIN:
        MAP(cos, u35, a, a)
        EACH_ROW slopes[row] *= a[row];
        break;
    case LINEAL_COS:
        MAP(sin, u35, a, a)
        EACH_ROW slopes[row] *= -a[row];
        break;
    case LINEAL_TANH:
        EACH_ROW slopes[row] *= 1 - value[row] * value[row];
        break;
    case LINEAL_ASIN:
        EACH_ROW a[row] = 1 - a[row] * a[row];
        EACH_ROW slopes[row] = a[row] > 0 ? slopes[row] / sqrt(a[row]) : 0;
        break;
    case LINEAL_ABS:
        EACH_ROW slopes[row] = a[row] < 0 ? -slopes[row] : slopes[row];
        break;
    default:
        break;
    }
    derive_sum(solver, factor, slopes, first, rows);
}

static void derive_factor(Solver *solver, ItemId factor, const double *by_log, size_t first,
                          size_t rows) {
    const Item *item = &solver->expression->items[factor];
    const SampleColumn *source = solver->sources[factor];
    if (item->free) {
        const uint32_t place = solver->places[factor];
        const double *logs = source ? source->logs + first : solver->logs[factor],
                     shift = source ? source->mean_log - solver->unknowns[place].centre : 0;
        double *column = solver->columns[place];
        EACH_ROW column[row] = by_log[row] * (logs[row] + shift);
    }
    if (source)
        return;
    double *slopes = solver->logs[factor];
    const double *base = solver->values[factor], exponent = item->number;
    EACH_ROW slopes[row] = by_log[row] * exponent / base[row];
    (expression_arity(item->op) == 1 ? derive_call : derive_pair)(solver, factor, slopes, first,
                                                                  rows);
}

static void derive_sum(Solver *solver, ItemId sum, const double *slopes, size_t first,
                       size_t rows) {
    EACH_CHILD (term, solver->expression, sum) {
        const Item *item = &solver->expression->items[term];
        const double *values = solver->values[term], coefficient = item->number;
        double *by_log = solver->logs[term];
        double *column = item->free ? solver->columns[solver->places[term]] : by_log;
        EACH_ROW column[row] = slopes[row] * values[row];
        EACH_ROW by_log[row] = column[row] * coefficient;
        EACH_CHILD (factor, solver->expression, term)
            derive_factor(solver, factor, by_log, first, rows);
    }
}

enum { PARTS = SAMPLE_GRAIN / WIDTH, TOGETHER = 4 };

/* The inner products of `a` with so many columns, whose sums are in flight together. */
ALWAYS_INLINE void dots(const double *a, const RowBlock *columns, size_t count, size_t rows,
                        double *totals) {
    Wide sums[TOGETHER][PARTS] = {0};
    for (size_t row = 0; row < rows; row += SAMPLE_GRAIN)
        for (size_t i = 0; i < count; i++)
            for (size_t part = 0; part < PARTS; part++)
                sums[i][part] +=
                    ((const Wide *)(a + row))[part] * ((const Wide *)(columns[i] + row))[part];
    for (size_t i = 0; i < count; i++) {
        double lanes[SAMPLE_GRAIN];
        memcpy(lanes, sums[i], sizeof lanes);
        totals[i] += ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
                     ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
    }
}

static void products(const RowBlock *columns, uint32_t count, size_t rows, Matrix sums) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t j = 0;
        for (; j + TOGETHER <= i + 1; j += TOGETHER)
            dots(columns[i], columns + j, TOGETHER, rows, &sums[i][j]);
        for (; j <= i; j++)
            dots(columns[i], columns + j, 1, rows, &sums[i][j]);
    }
}

static double errors(Solver *solver, size_t first, size_t rows, bool derive) {
    const ItemId root = solver->expression->root;
    const double *targets = solver->sample->targets + first, *roots = solver->sample->roots + first,
                 *values = solver->operands[root];
    double *column = solver->columns[solver->count], squares = 0;
    evaluate_sum(solver, root, first, rows);
    EACH_ROW column[row] = (targets[row] - values[row]) * roots[row];
    dots(column, (const RowBlock *)solver->columns + solver->count, 1, rows, &squares);
    if (derive)
        derive_sum(solver, root, roots, first, rows);
    return squares;
}

const Derivatives FOR_ISA(derivatives) = {evaluate, errors, products, take_logs};

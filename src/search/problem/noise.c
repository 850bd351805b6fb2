/* What a smooth fit shows of a table's noise: whether it is in proportion to the target, and which
 * rows are outliers. */
#include "search/problem/problem.h"

#include "base/number.h"
#include "exec/scalar/math.h"
#include "search/tunables.h"
#include <float.h>

enum { MOST_TRIED_ROWS = 1024, SHAPES = 3, REWEIGHTINGS = 12, SORTED_ERRORS = 255 };

/* Errors beyond so many times their median count less. For normal ones that is Huber's 1.345
 * standard deviations, at which the fit is 95% as efficient as least squares. */
static const double huber_medians = 2;

/* The rows come in a random order, so the first ones give the median. */
static void reweigh(int64_t loss, const Sample *sample, const double *given, double *errors,
                    double *roots) {
    double sorted[SORTED_ERRORS], sum = 0;
    size_t count = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        sum += errors[row] = fabs(errors[row] - sample->targets[row]);
        if (count < SORTED_ERRORS && given[row] > 0)
            sorted[count++] = errors[row];
    }
    qsort(sorted, count, sizeof *sorted, number_compare);
    const double least = fmax(sum / (double)sample->rows * 1e-3 + 1e-100,
                              loss == LOSS_HUBER ? huber_medians * sorted[count / 2] : 0);
    for (size_t row = 0; row < sample->rows; row++)
        roots[row] = given[row] * sqrt(least / fmax(errors[row], least));
}

double fit_under_loss(const Tools *tools, Sample *sample, LinearModel model, int64_t loss) {
    Expression *expression = &tools->fitter->expression;
    const double *given = sample->roots;
    double freedom = linear_fit(tools->fitter, sample, model, tools->weights);
    for (int round = 0; (loss == LOSS_ABSOLUTE || loss == LOSS_HUBER) && round < REWEIGHTINGS;
         round++) {
        const uint32_t mark = expression->count;
        fitter_values(tools->fitter, sample, linear_formula(expression, model, tools->weights),
                      tools->values);
        expression_truncate(expression, mark);
        reweigh(loss, sample, given, tools->values, tools->roots);
        *sample = sample_part(sample, 0, sample->rows, tools->roots);
        freedom = linear_fit(tools->fitter, sample, model, tools->weights);
    }
    return freedom;
}

/* An additive model of the first features: each one, its logarithm and the square of that, or with
 * both signs its first three powers. */
static LinearModel smooth_model(const Problem *problem, const Tools *tools, NodeId *terms) {
    Expression *expression = tools_begin(tools, &problem->centred);
    const size_t features = MIN(problem->scaled->features, (MOST_PARAMETERS - 1) / SHAPES);
    for (size_t feature = 0; feature < features; feature++) {
        const Interval range = problem->centred.ranges[feature];
        NodeId *shapes = terms + SHAPES * feature;
        shapes[0] = expression_times(expression, 1 / fmax(fmax(range.most, -range.least), 1e-100),
                                     expression_leaf(expression, NODE_FEATURE, feature));
        shapes[1] =
            expression_apply(expression, range.least > 0 ? LINEAL_LOG : LINEAL_SQUARE, *shapes, 0);
        shapes[2] = expression_apply(expression, LINEAL_MUL, shapes[1], shapes[range.least > 0]);
    }
    return (LinearModel){terms, SHAPES * features, true};
}

void discount_outliers(const Problem *problem, const Tools *tools) {
    NodeId terms[MOST_PARAMETERS];
    Sample sample = problem->centred.sample;
    fit_under_loss(tools, &sample, smooth_model(problem, tools, terms), LOSS_HUBER);
    for (size_t i = 0; i < sample.rows; i++)
        if (problem->places[i] != SIZE_MAX)
            problem->scaled->weights[problem->places[i]] =
                fmaxf((float)(sample.roots[i] * sample.roots[i]), FLT_MIN);
}

/* Of the logarithms of the targets' magnitudes over the largest, on the first rows. */
typedef struct {
    _Alignas(64) double logs[MOST_TRIED_ROWS];
    double errors[MOST_TRIED_ROWS]; /* as a new row would have them */
    size_t rows;                    /* 0 unless the target spans decades */
} LogFit;

static void fit_logs(const Problem *problem, const Tools *tools, const lineal_table *table,
                     LogFit *fit) {
    const ColumnInfo *target = &table->info[table->features];
    const double largest = fmax(target->most, -target->least),
                 smallest = target->least > 0 ? target->least : -target->most;
    fit->rows = 0;
    if (table->classes || table->weights || smallest <= largest / widest_relative_span ||
        smallest >= small_target_share * largest)
        return;
    Sample sample = sample_part(&problem->centred.sample, 0, MOST_TRIED_ROWS, NULL);
    for (size_t row = 0; row < sample.rows; row++) {
        fit->logs[row] = precise_log(fabs(sample.targets[row] / largest));
        tools->roots[row] = sample.roots[row] > 0;
    }
    sample = sample_part(&sample, 0, fit->rows = sample.rows, tools->roots);
    sample.targets = fit->logs;
    NodeId terms[MOST_PARAMETERS];
    const LinearModel model = smooth_model(problem, tools, terms);
    const double left =
        1 - linear_fit(tools->fitter, &sample, model, tools->weights) / sample.total;
    fitter_values(tools->fitter, &sample,
                  linear_formula(&tools->fitter->expression, model, tools->weights), fit->errors);
    for (size_t row = 0; row < sample.rows; row++)
        fit->errors[row] = (fit->errors[row] - fit->logs[row]) / left;
}

/* Noise of one size on all rows would show at the small end. */
bool has_proportional_noise(const Problem *problem, const Tools *tools, const lineal_table *table) {
    if (table->features > MOST_WALK_FEATURES)
        return false;
    LogFit fit;
    fit_logs(problem, tools, table, &fit);
    double squares[2] = {0}, counts[2] = {0};
    for (size_t row = 0; row < fit.rows; row++) {
        const bool small = fit.logs[row] < precise_log(small_target_share);
        squares[small] += tools->roots[row] * fit.errors[row] * fit.errors[row];
        counts[small] += tools->roots[row];
    }
    const double most = most_proportional_noise * most_proportional_noise;
    return counts[1] >= least_small_rows * (counts[0] + counts[1]) &&
           squares[0] < most * counts[0] && squares[1] < most * counts[1];
}

/* A sign test on the rows that only one of the two misses by half. Where noise has made a target
 * small, both miss it. */
SmallTargets check_small_targets(const Problem *problem, const Tools *tools,
                                 const lineal_table *table, NodeId root) {
    const Sample sample = sample_part(&problem->raw.sample, 0, MOST_TRIED_ROWS, NULL);
    LogFit fit;
    fitter_values(tools->fitter, &sample, root, tools->values);
    fit_logs(problem, tools, table, &fit);
    SmallTargets small = {0};
    size_t smooth_misses = 0, disagreements = 0;
    for (size_t row = 0; row < fit.rows; row++) {
        if (fit.logs[row] >= precise_log(small_target_share) || sample.roots[row] == 0)
            continue;
        const bool missed = !(fabs(tools->values[row] / sample.targets[row] - 1) < 0.5),
                   smooth_missed = !(fabs(precise_exp(fit.errors[row]) - 1) < 0.5);
        small.count++;
        small.missed += missed;
        smooth_misses += smooth_missed;
        disagreements += missed != smooth_missed;
    }
    const double gained = (double)small.missed - (double)smooth_misses;
    small.avoidable = 10 * gained > (double)small.count &&
                      gained > 2 * sqrt((double)disagreements) && 4 * smooth_misses <= small.count;
    return small;
}

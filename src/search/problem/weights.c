/* Weights for rows: those that make least squares stand in for another loss, and those that the
 * search takes from a smooth fit, before any formula is known. */
#include "search/problem/problem.h"

#include "base/number.h"
#include "exec/scalar/math.h"
#include "search/tunables.h"
#include <float.h>

enum { MOST_CURVED_FEATURES = 16, SMOOTH_FITS = 3, REWEIGHTINGS = 12, SORTED_ERRORS = 255 };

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

/* An additive model of the first features. If they are few, it has each one's logarithm and the
 * square of that too, or for one that has both signs its square and cube. */
static LinearModel smooth_model(const Problem *problem, const Tools *tools, bool of_logarithms,
                                NodeId *terms) {
    Expression *expression = tools_begin(tools, &problem->centred);
    const size_t features = MIN(problem->scaled->features, MOST_LINEAR_FEATURES / 2);
    uint32_t count = 0;
    for (size_t feature = 0; feature < features; feature++) {
        const Interval range = problem->centred.ranges[feature];
        const bool logged = of_logarithms || range.least > 0;
        const NodeId plain = terms[count++] =
            expression_times(expression, 1 / fmax(fmax(range.most, -range.least), 1e-100),
                             expression_leaf(expression, NODE_FEATURE, feature));
        if (features > MOST_CURVED_FEATURES)
            continue;
        const NodeId bent = terms[count++] =
            expression_apply(expression, logged ? LINEAL_LOG : LINEAL_SQUARE, plain, 0);
        terms[count++] = expression_apply(expression, LINEAL_MUL, bent, logged ? bent : plain);
    }
    return (LinearModel){terms, count, true};
}

/* Lowers the weights of rows that the values miss by over half, and that would have more than their
 * part in the sum of squares. Where the others are fitted exactly, they still count for more than
 * an exact fit may leave. */
static void cap_errors(const Sample *sample, const double *values, double rows_worth,
                       double *roots) {
    double cap = INFINITY, rows = 0;
    for (size_t row = 0; row < sample->rows; row++)
        rows += sample->roots[row] > 0;
    const double share = fmin(rows_worth / fmin(rows, MOST_WALK_ROWS), 0.25);
    for (double last = 0; cap != last && cap > 0;) {
        double squares = 0, capped = 0;
        for (size_t row = 0; row < sample->rows; row++) {
            const double error = sample->roots[row] * (sample->targets[row] - values[row]);
            capped += error * error > cap;
            squares += error * error > cap ? 0 : error * error;
        }
        last = cap;
        cap = fmin(cap, share * squares / fmax(1 - share * capped, share));
    }
    const double most =
        fmax(sqrt(cap), 100 * exact_error * sample_typical(sample, sample->targets));
    for (size_t row = 0; row < sample->rows; row++) {
        const double error = fabs(sample->roots[row] * (sample->targets[row] - values[row]));
        roots[row] =
            sample->roots[row] *
            (error > most && 2 * error > sample->roots[row] * fabs(values[row]) ? most / error : 1);
    }
}

/* On the first rows, so that no few of them lead it. Gives its values on all. It starts from the
 * values that are there. */
static void fit_smoothly(const Problem *problem, const Tools *tools, const Sample *sample,
                         bool of_logarithms, double *values) {
    NodeId terms[MOST_PARAMETERS];
    const LinearModel model = smooth_model(problem, tools, of_logarithms, terms);
    const Sample few = sample_part(sample, 0, MOST_WALK_ROWS, NULL);
    for (int round = 0; round < SMOOTH_FITS; round++) {
        cap_errors(&few, values, most_rows_worth, tools->roots);
        const Sample capped = sample_part(&few, 0, few.rows, tools->roots);
        linear_fit(tools->fitter, &capped, model, tools->weights);
        fitter_values(tools->fitter, round + 1 < SMOOTH_FITS ? &few : sample,
                      linear_formula(&tools->fitter->expression, model, tools->weights), values);
    }
}

/* A smooth fit of the targets' logarithms, with each row's own sign. Noise may have made the small
 * ones, so they count for less. */
static void fit_magnitudes(const Problem *problem, const Tools *tools) {
    Sample sample = problem->centred.sample; /* its weights are about to be replaced */
    const double *targets = sample.targets, mean = take_logs(targets, sample.rows, tools->values);
    double *roots = (double *)sample.roots, typical = 1e-300;
    for (size_t row = 0; row < sample.rows; row++)
        typical += fabs(targets[row]) / (double)sample.rows;
    for (size_t row = 0; row < sample.rows; row++)
        roots[row] *= fabs(targets[row]) / (fabs(targets[row]) + typical);
    sample.targets = tools->values;
    memset(tools->spare, 0, sample.rows * sizeof *tools->spare);
    fit_smoothly(problem, tools, &sample, true, tools->spare);
    for (size_t row = 0; row < sample.rows; row++)
        tools->spare[row] = copysign(precise_exp(tools->spare[row] + mean), targets[row]);
}

static void take_roots(const Problem *problem, const double *roots) {
    for (size_t i = 0; i < problem->centred.sample.rows; i++)
        if (problem->places[i] != SIZE_MAX)
            problem->scaled->weights[problem->places[i]] =
                fmaxf((float)(roots[i] * roots[i]), FLT_MIN);
}

void weigh_as_huber(const Problem *problem, const Tools *tools) {
    NodeId terms[MOST_PARAMETERS];
    Sample sample = problem->centred.sample;
    fit_under_loss(tools, &sample, smooth_model(problem, tools, false, terms), LOSS_HUBER);
    take_roots(problem, sample.roots);
}

/* The search scores each row by a fit of the others. That cannot be had in float32 for a row that
 * holds nearly all of the target's variance, however right the formula is. */
static void cap_extremes(const Sample *sample, const Tools *tools) {
    size_t count = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        tools->values[count] = sample->targets[row];
        count += sample->roots[row] > 0;
    }
    const double median = number_select(tools->values, count, count / 2);
    for (size_t row = 0; row < sample->rows; row++)
        tools->values[row] = median;
    cap_errors(sample, tools->values, INFINITY, tools->roots);
}

/* Rows that stand out are only held back, since a law may yet explain them. */
double weigh_by_noise(const Problem *problem, const Tools *tools, double origin) {
    const Sample *given = &problem->given;
    const Residuals plain = {given, tools->values, origin, exact_error, smooth_growth_nats},
                    logged = {given, tools->spare, origin, exact_error, smooth_growth_nats};
    fit_magnitudes(problem, tools);
    memcpy(tools->values, tools->spare, given->rows * sizeof *tools->values);
    fit_smoothly(problem, tools, given, false, tools->values);
    const Noise first = noise_choose(&plain), second = noise_choose(&logged);
    const bool is_logged = second.nats < first.nats;
    const Residuals *residuals = is_logged ? &logged : &plain;
    const double level = is_logged ? second.level : first.level;
    if (isinf(fmin(first.nats, second.nats)))
        return INFINITY;
    noise_weigh(residuals, (Noise){level}, tools->roots);
    const Sample weighed = sample_part(given, 0, given->rows, tools->roots);
    cap_errors(&weighed, residuals->values, most_rows_worth, tools->roots);
    cap_extremes(&weighed, tools);
    take_roots(problem, tools->roots);
    return level;
}

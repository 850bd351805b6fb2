/* From a fit that has ended to its model, its errors, and what a reader should know of them. */
#include "regression/regression.h"

#include "base/distributions.h"
#include "base/error.h"
#include "base/text.h"
#include "data/unicode.h"

enum { MOST_NAMED = 6 };

static const double usual_level = 0.95;

/* Of a normal variable: rarer than about one in 400 by chance. */
static const double surprising_deviations = 3;

/* The spread of a few rows is often far too small by chance. */
static const double outlier_spreads = 7, rows_that_show_an_outlier = 12;

static bool is_robust(int64_t loss) {
    return loss == LOSS_HUBER || loss == LOSS_ABSOLUTE;
}

static double error_at(const Regression *regression, size_t row) {
    const Sample *sample = &regression->rows.sample;
    return sample->roots[row] * (sample->targets[row] - regression->values[row]);
}

/* Sets the variance of the errors, and returns by what the covariances are to be multiplied. Under
 * Huber's loss that is his formula. For absolute errors it takes the middle of the errors as
 * normal. */
static double find_variance(const Regression *regression, const lineal_fit *fit, size_t rank,
                            Estimates *estimates) {
    const Rows *rows = &regression->rows;
    const int64_t loss = regression->settings->loss;
    const bool robust = is_robust(loss), known = regression->table->has_error_bars && !robust;
    const double spread = robust ? regression_robust_spread(regression) : NAN,
                 most = loss == LOSS_HUBER ? huber_spreads * spread : INFINITY,
                 count = (double)rows->count,
                 freedom = fit->degrees_of_freedom ? (double)fit->degrees_of_freedom : NAN;
    double squares = 0, within = 0, inverses = 0;
    for (size_t row = 0; row < rows->sample.rows; row++) {
        const double error = fabs(error_at(regression, row)), clipped = MIN(error, most);
        squares += clipped * clipped;
        within += rows->given[row] > 0 && error <= most;
        inverses += rows->given[row] > 0 ? 1 / (rows->given[row] * rows->given[row]) : 0;
    }
    const double share = within / count,
                 correction = (1 + (double)rank / count * (1 - share) / share) / share;
    estimates->level = loss == LOSS_RELATIVE ? 0 : INFINITY;
    estimates->usual_weight = count / inverses;
    estimates->freedom = known ? INFINITY : (double)fit->degrees_of_freedom;
    estimates->variance = known ? 1 : robust ? spread * spread : squares / freedom;
    return known                   ? 1
           : loss == LOSS_ABSOLUTE ? M_PI_2 * spread * spread
                                   : correction * correction * squares / freedom;
}

static lineal_parameter_state state_of(const Formula *formula, uint32_t index, double value,
                                       double variance, ParameterSet undetermined) {
    const Interval bounds = formula->bounds[index];
    return has_parameter(formula->fixed, index)                               ? LINEAL_FIXED
           : has_parameter(undetermined, index)                               ? LINEAL_UNDETERMINED
           : variance == 0 && (value == bounds.least || value == bounds.most) ? LINEAL_AT_BOUND
                                                                              : LINEAL_FITTED;
}

static void list_parameters(const Formula *formula, Estimates *estimates, double factor,
                            const ParameterSet *undetermined, lineal_parameter *parameters) {
    const size_t count = estimates->names.count;
    const double quantile = student_quantile(usual_level, estimates->freedom);
    ParameterSet shared = 0;
    for (size_t group = 0; group < estimates->groups; group++)
        shared |= undetermined[group] & formula->shared;
    for (size_t at = 0; at < estimates->groups * count; at++) {
        const size_t group = at / count, index = at % count;
        const double value = estimates->values[at],
                     variance = estimates_variance(estimates, group, index);
        const lineal_parameter_state state =
            state_of(formula, index, value, variance, undetermined[group] | shared);
        const double error = state == LINEAL_FIXED    ? 0
                             : state == LINEAL_FITTED ? sqrt(factor * variance)
                                                      : NAN,
                     margin = error == 0 ? 0 : quantile * error;
        parameters[at] =
            (lineal_parameter){value, error, MAX(formula->bounds[index].least, value - margin),
                               MIN(formula->bounds[index].most, value + margin), state};
    }
    for (size_t at = 0; at < estimates->groups * count * count; at++)
        estimates->covariances[at] *= factor;
}

static NodeId settle(Expression *expression, Node node, const void *context) {
    const Regression *regression = context;
    const Formula *formula = regression->formula;
    const uint32_t features = regression->table->features;
    if (node.op == NODE_PARAMETER &&
        (!regression->table->groups || has_parameter(formula->fixed | formula->shared, node.index)))
        return expression_constant(expression, regression->groups.values[node.index]);
    return node.op == NODE_PARAMETER ? parameter_to_feature(expression, node, &features)
                                     : expression_settle(expression, node);
}

static lineal_status make_model(const Regression *regression, lineal_model **model,
                                lineal_error *error) {
    const lineal_table *table = regression->table;
    const Formula *formula = regression->formula;
    const int64_t loss = regression->settings->loss;
    TRY(model_create(table_new_like(table, table->features), loss == AUTO ? LOSS_SQUARED : loss,
                     &regression->settings->own, model, error));
    Estimates *estimates = &(*model)->estimates;
    Equation work, settled = {0};
    NodeId root = *formula->equation.outputs;
    bool made = equation_copy(&work, &formula->equation, formula->equation.expression.capacity) &&
                estimates_open(estimates, &formula->names, regression->groups.count);
    if (made) {
        memcpy(estimates->values, regression->groups.values,
               estimates->groups * formula->names.count * sizeof(double));
        expression_rewrite(&work.expression, work.outputs, 1, settle, regression);
        expression_rewrite(&work.expression, &root, 1, fix_parameter, formula);
        made = equation_extract(&settled, &work.expression, work.outputs, 1) &&
               estimates_set_formula(estimates, &work.expression, root, table->features);
    }
    const lineal_status status =
        made ? model_set_equation(*model, &settled, error) : OUT_OF_MEMORY(error);
    equation_clear(&work);
    equation_clear(&settled);
    return status;
}

static void name_those(FILE *notes, const lineal_fit *fit, lineal_parameter_state state,
                       const char *before, const char *after) {
    size_t count = 0;
    for (size_t at = 0; at < fit->groups * fit->count; at++) {
        const bool own = fit->labels && !has_parameter(fit->shared, at % fit->count);
        if (fit->parameters[at].state != state || (!own && at >= fit->count) ||
            count++ >= MOST_NAMED)
            continue;
        fprintf(notes, "%s%s", count == 1 ? before : ", ", fit->names[at % fit->count]);
        if (own)
            fprintf(notes, "[%s]", excerpt_of(fit->labels[at / fit->count]).text);
    }
    if (count > MOST_NAMED)
        fprintf(notes, " and %zu more", count - MOST_NAMED);
    fputs(count ? after : "", notes);
}

static void note_convergence(FILE *notes, const Regression *regression, lineal_fit *fit) {
    const Groups *groups = &regression->groups;
    size_t failed = 0, first = 0;
    for (size_t group = groups->count; group-- > 0;) {
        failed += !groups->outcomes[group].converged;
        first = groups->outcomes[group].converged ? first : group;
    }
    fit->converged = groups->converged && !failed;
    if (!fit->converged)
        fprintf(
            notes,
            "Warning: the fit did not converge%s, so its values and errors are not to be trusted. "
            "A parameter may be running off without end; try --bound, --fix or --start.\n",
            failed && fit->labels ? PHRASE(" in %zu group%s, such as '%s'", failed, plural(failed),
                                           excerpt_of(fit->labels[first]).text)
                                        .text
                                  : "");
    const int64_t loss = regression->settings->loss;
    if (!fit->labels && (loss == AUTO || loss == LOSS_SQUARED) && regression->formula->started &&
        groups->from_start.converged && groups->from_start.squares > 1.01 * fit->rss + 1e-300)
        fprintf(notes,
                "The start led to a worse fit, with a sum of squares of %.6g. This one came from "
                "another; --bound keeps a fit near its start.\n",
                groups->from_start.squares);
}

/* From each row's error to that of the next in its group, in the order of the table. */
static double serial_correlation(const Regression *regression, double *by_row, double *last) {
    const lineal_table *table = regression->table;
    const Rows *rows = &regression->rows;
    double products = 0, squares = 0;
    for (size_t row = 0; row < rows->sample.rows; row++)
        if (rows->given[row] > 0)
            by_row[rows->sources[row]] = error_at(regression, row);
    for (size_t row = 0; row < table->rows; row++) {
        double *before = &last[table_group(table, row)];
        products += by_row[row] * *before;
        squares += by_row[row] * by_row[row];
        *before = by_row[row];
    }
    fitter_focus(regression->groups.fitter, 0, rows->sample.rows);
    return squares > 1e6 * fitter_rounding(regression->groups.fitter) ? products / squares : 0;
}

/* An error within the digits that tables are written to is no outlier. */
static void note_outlier(FILE *notes, const Regression *regression) {
    const lineal_table *table = regression->table;
    const Sample *sample = &regression->rows.sample;
    size_t worst = 0;
    double largest = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        worst = fabs(error_at(regression, row)) > fabs(error_at(regression, worst)) ? row : worst;
        largest = fmax(sample->roots[row] * fabs(sample->targets[row]), largest);
    }
    const double error = fabs(error_at(regression, worst)),
                 spreads = error / regression_robust_spread(regression);
    const size_t source = regression->rows.sources[worst];
    if (spreads > outlier_spreads && isfinite(spreads) && error > 1e-5 * largest)
        fprintf(notes,
                "%s %zu lies far from the fit, by %.0f times the usual error. --loss huber gives "
                "such rows less weight.\n",
                table->lines ? "Line" : "Row", table->lines ? table->lines[source] : source + 1,
                spreads);
}

/* Chi-squared counts an outlier in full, so under a robust loss it tells nothing of the bars. */
static void note_errors(FILE *notes, const Regression *regression, const lineal_fit *fit,
                        double correlation) {
    const bool robust = is_robust(regression->settings->loss);
    const double freedom = (double)fit->degrees_of_freedom,
                 deviations = chi_squared_deviations(fit->chi_squared, freedom);
    if (!fit->degrees_of_freedom && isnan(fit->chi_squared))
        fputs("Warning: there are no more rows than parameters, so none is left to show the "
              "errors.\n",
              notes);
    if (!robust && fabs(deviations) > surprising_deviations)
        fprintf(
            notes,
            "Warning: chi-squared is %.3g for each degree of freedom, where 1 is usual. %s The "
            "standard errors rest on the bars; by the scatter they would be %.3g times as large.\n",
            fit->chi_squared / freedom,
            deviations > 0 ? "The error bars are too small, or the formula does not fit."
                           : "The error bars are too large.",
            sqrt(fit->chi_squared / freedom));
    if (correlation * sqrt((double)fit->rows) > surprising_deviations - 0.5)
        fprintf(
            notes,
            "Warning: the residuals are correlated, by %.2f from each row to the next. The formula "
            "misses something, or the noise drifts; the standard errors may be too small by a "
            "factor of %.2g.\n",
            correlation, sqrt((1 + correlation) / (1 - correlation)));
    if (!robust && freedom >= rows_that_show_an_outlier)
        note_outlier(notes, regression);
}

static bool write_notes(const Regression *regression, Findings *findings) {
    lineal_fit *fit = &findings->fit;
    const size_t left_out = regression->rows.left_out, rows = regression->table->rows;
    double *memory = calloc(rows + fit->groups, sizeof *memory);
    size_t size;
    FILE *notes = memory ? open_memstream(&findings->notes, &size) : NULL;
    if (notes) {
        note_convergence(notes, regression, fit);
        name_those(notes, fit, LINEAL_UNDETERMINED, "Warning: the data cannot determine ",
                   ": other values fit just as well. Fix one, or write the formula with fewer.\n");
        name_those(notes, fit, LINEAL_AT_BOUND, "At a bound, and so without an error: ", ".\n");
        note_errors(notes, regression, fit, serial_correlation(regression, memory, memory + rows));
        if (left_out)
            fprintf(notes, "Left out %zu row%s with a missing number that the formula reads.\n",
                    left_out, plural(left_out));
    }
    free(memory);
    return notes && !fclose(notes) && (fit->notes = findings->notes);
}

static void describe(const Regression *regression, Findings *findings, ParameterSet *undetermined) {
    Estimates *estimates = &findings->model->estimates;
    const Rows *rows = &regression->rows;
    const size_t rank =
        groups_covariances(&regression->groups, estimates->covariances, undetermined);
    lineal_fit *fit = &findings->fit;
    *fit = (lineal_fit){findings->model,
                        NULL,
                        estimates->names.count,
                        findings->names,
                        regression->formula->shared | regression->formula->fixed,
                        estimates->groups,
                        (const char *const *)findings->model->columns->groups,
                        findings->parameters,
                        estimates->covariances,
                        rows->count,
                        rows->count - MIN(rank, rows->count)};
    for (uint32_t i = 0; i < fit->count; i++)
        findings->names[i] = estimates->names.at[i];
    for (size_t row = 0; row < rows->sample.rows; row++)
        fit->rss += error_at(regression, row) * error_at(regression, row);
    fit->chi_squared = regression->table->has_error_bars ? fit->rss : NAN;
    list_parameters(regression->formula, estimates, find_variance(regression, fit, rank, estimates),
                    undetermined, findings->parameters);
}

lineal_status regression_conclude(const Regression *regression, Findings *findings,
                                  lineal_error *error) {
    TRY(make_model(regression, &findings->model, error));
    const size_t groups = regression->groups.count;
    ParameterSet *undetermined = calloc(groups, sizeof *undetermined);
    findings->parameters =
        calloc(groups * regression->formula->names.count + 1, sizeof *findings->parameters);
    bool made = undetermined && findings->parameters;
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    if (made)
        describe(regression, findings, undetermined);
    float_mode_swap(mode);
    free(undetermined);
    return made && write_notes(regression, findings) ? LINEAL_OK : OUT_OF_MEMORY(error);
}

/* Gathering what the forms of a run's result show. */
#include "report/run.h"

#include "base/error.h"
#include "base/number.h"
#include "data/unicode.h"
#include "model/model.h"
#include "model/scorer.h"
#include "model/units.h"

static const double least_notable_gain = 0.03;

const char *score_name(int64_t loss, const lineal_table *table) {
    return !table->classes ? "R2" : loss == LOSS_BALANCED ? "balanced accuracy" : "accuracy";
}

static double score_of_commonest(const RunResult *result, const lineal_table *table) {
    Scorer scorer =
        scorer_for(result->model->loss == LOSS_BALANCED ? LOSS_BALANCED : LOSS_ERROR_RATE, table);
    double outputs[LINEAL_MAX_REGISTERS] = {0};
    outputs[result->commonest] = 1;
    for (size_t row = 0; row < table->rows; row++)
        scorer_add(&scorer, outputs, table_targets(table)[row], table_weight(table, row));
    return scorer_result(&scorer).score;
}

static void find_baseline(RunResult *result) {
    const lineal_table *table = result->table;
    double totals[LINEAL_MAX_REGISTERS] = {0};
    for (size_t row = 0; row < table->rows; row++)
        totals[(size_t)table_targets(table)[row]] += table_weight(table, row);
    for (size_t label = 1; label < table->classes; label++)
        result->commonest = totals[label] > totals[result->commonest] ? label : result->commonest;
    result->train_baseline = score_of_commonest(result, table);
    result->test_baseline =
        result->test_table ? score_of_commonest(result, result->test_table) : NAN;
}

static lineal_status score_front(RunResult *result, lineal_error *error) {
    if (!(result->tests = calloc(result->front->count, sizeof *result->tests)))
        return OUT_OF_MEMORY(error);
    lineal_status status = LINEAL_OK;
    for (size_t index = 0; !status && index < result->front->count; index++) {
        lineal_model *member = NULL;
        result->tests[index] = (lineal_score){0, NAN, NAN};
        if (result->test_table && !(status = model_of_member(result->model, index, &member, error)))
            status = lineal_model_predict(member, result->test_table, NULL, NULL,
                                          &result->tests[index], error);
        lineal_model_destroy(member);
    }
    return status;
}

lineal_status run_result_complete(RunResult *result, lineal_error *error) {
    const lineal_model *model = result->model;
    result->front = lineal_model_front(model);
    result->test = (lineal_score){0, NAN, NAN};
    TRY(lineal_model_predict(model, result->table, NULL, NULL, &result->train, error));
    if (result->test_table)
        TRY(lineal_model_predict(model, result->test_table, NULL, NULL, &result->test, error));
    if (result->table->classes)
        find_baseline(result);
    TRY(model_score_classes(model, result->table, &result->train_classes, error));
    if (result->test_table)
        TRY(model_score_classes(model, result->test_table, &result->test_classes, error));
    result->constant_count =
        list_constants(&model->estimates, model->undetermined, result->constants);
    result->written_count = result->constant_count - model->estimates.rounded;
    TRY(model_parameter_units(model, lineal_run_settings(result->run)->units, result->units,
                              error));
    lineal_error refusal;
    if (lineal_model_export(model, "program", &result->program, &refusal) &&
        (refusal.status != LINEAL_BAD_DATA ||
         !table_print(&result->program, "# %s\n", refusal.message)))
        return OUT_OF_MEMORY(error);
    TRY(lineal_model_export(model, "text", &result->formula, error));
    if (!(result->lines = (char **)calloc(result->front->count, sizeof *result->lines)))
        return OUT_OF_MEMORY(error);
    for (size_t index = 0; index < result->front->count; index++)
        TRY(model_export_member(model, index, "line", &result->lines[index], error));
    return score_front(result, error);
}

void run_result_clear(RunResult *result) {
    for (size_t index = 0; result->lines && index < result->front->count; index++)
        free(result->lines[index]);
    free((void *)result->lines);
    lineal_model_destroy(result->model);
    free(result->tests);
    free(result->program);
    free(result->formula);
    class_scores_clear(&result->train_classes);
    class_scores_clear(&result->test_classes);
}

size_t run_score_lines(const RunResult *result, ScoreLine *lines) {
    const lineal_score *validation = &result->front->candidates[result->candidate]->validation;
    size_t count = 0;
    lines[count++] = (ScoreLine){"train", &result->train, {"all training rows"}};
    if (validation->rows)
        lines[count++] = (ScoreLine){"validation", validation, {"unseen by the search"}};
    if (result->test_table)
        lines[count++] = (ScoreLine){"test", &result->test, {"never seen"}};
    return count;
}

double run_chi_squared(const RunResult *result, size_t *freedom) {
    const lineal_table *table = result->table;
    double total = 0;
    for (size_t row = 0; table->has_error_bars && row < table->rows; row++)
        total += table_given_weight(table, row);
    *freedom = table->rows - MIN(result->written_count, table->rows);
    return table->has_error_bars && result->model->loss == LOSS_SQUARED ? result->train.loss * total
                                                                        : NAN;
}

Phrase describe_chi_squared(const RunResult *result) {
    size_t freedom;
    const double chi_squared = run_chi_squared(result, &freedom);
    return isnan(chi_squared) ? (Phrase){""}
                              : PHRASE("The errors rest on the error bars. Chi-squared is %.6g for "
                                       "%zu degrees of freedom.",
                                       chi_squared, freedom);
}

Phrase run_baseline(const RunResult *result) {
    Phrase line = {""};
    if (!result->table->classes)
        return line;
    phrase_add(&line, "Always naming '%s', the commonest class, has %s %.4g on train",
               excerpt_of(result->table->labels[result->commonest]).text,
               score_name(result->model->loss, result->table), result->train_baseline);
    if (result->test_table)
        phrase_add(&line, " and %.4g on test", result->test_baseline);
    return *phrase_add(&line, ".");
}

Phrase run_short_model(const RunResult *result, size_t *index) {
    const lineal_candidate *const *candidates = result->front->candidates,
                                  *chosen = candidates[result->candidate];
    *index = 0;
    for (size_t at = 1; at < result->candidate && candidates[at]->size <= SHORT_SIZE; at++)
        if (candidates[at]->regular && candidates[at]->train.loss < candidates[*index]->train.loss)
            *index = at;
    if (2 * chosen->size <= 3 * SHORT_SIZE || !*index)
        return (Phrase){""};
    const bool tested = result->test_table;
    return PHRASE("The best short model, --pick %zu, has size %zu. Its %s on the %s rows is %.4g, "
                  "against %.4g.",
                  *index + 1, candidates[*index]->size,
                  score_name(result->model->loss, result->table), tested ? "test" : "training",
                  tested ? result->tests[*index].score : candidates[*index]->train.score,
                  tested ? result->test.score : chosen->train.score);
}

/* More time pays if the second half of the run brought a model better than all that the first half
 * had. */
Phrase run_outlook(const RunResult *result) {
    const lineal_progress *progress = lineal_run_progress(result->run);
    const lineal_settings *settings = lineal_run_settings(result->run);
    if (!settings->readout || progress->generation < 2 || !progress->finished)
        return (Phrase){""};
    if (settings->stop_at != STOP_NEVER &&
        (uint64_t)progress->generation < (uint64_t)settings->generations &&
        !(settings->time_limit > 0 && progress->seconds >= settings->time_limit))
        return PHRASE(
            settings->stop_at == STOP_AT_EXACT
                ? "The run ended by itself: a short formula leaves only noise or rounding."
                : "The run ended at the loss of --stop-at.");
    double halfway = INFINITY;
    const lineal_milestone *milestone;
    for (size_t index = 0; (milestone = lineal_run_milestone(result->run, index)) &&
                           2 * milestone->generation <= progress->generation;
         index++)
        halfway = milestone->loss;
    const double gain = 1 - result->front->candidates[result->front->chosen]->search_loss / halfway;
    return gain >= least_notable_gain && isfinite(halfway) &&
                   !(result->table->classes && result->train.score == 1)
               ? PHRASE("More time is likely to help: the second half of the run lowered the loss "
                        "by %.0f%%. Try --time-limit.",
                        floor(100 * gain))
               : PHRASE("More time is unlikely to help: the second half of the run gained little.");
}

static bool is_exponent(const lineal_model *model, size_t index) {
    const Expression *formula = &model->estimates.formula.expression;
    bool found = false;
    for (const Node *node = formula->nodes; node < formula->nodes + formula->count; node++)
        found |= node->op == LINEAL_POW && formula->nodes[node->operands[1]].op == NODE_FEATURE &&
                 formula->nodes[node->operands[1]].index == model->columns->features + index;
    return found;
}

const char *kind_of_plain_value(const RunResult *result, size_t index) {
    return is_exponent(result->model, index) ? "exponent" : "factor";
}

Phrase phrase_constant(const RunResult *result, size_t index, const char *sign) {
    const lineal_constant constant = result->constants[index];
    const char *unit = result->units[index].text;
    Phrase said = {""};
    if (index >= result->written_count)
        phrase_add(&said, "the %s ", kind_of_plain_value(result, index));
    phrase_add(&said, isnan(constant.standard_error) ? "%s %s ?" : "%s %s %.2g",
               number_format_real(constant.value).text, sign, constant.standard_error);
    return *phrase_add(&said, "%s%s", *unit ? " " : "", unit);
}

/* In the plane of the logarithms of size and loss. */
static double bend_at(const lineal_front *front, size_t before, size_t index, size_t after) {
    const size_t places[] = {before, index, after};
    double x[3], y[3];
    for (size_t i = 0; i < 3; i++) {
        x[i] = log(1 + (double)front->candidates[places[i]]->size);
        y[i] = log(front->candidates[places[i]]->search_loss + 1e-300);
    }
    return fabs((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])) / x[1];
}

/* By Visvalingam's method: the candidate that bends the curve least goes first. Half of
 * them at most are larger than the model. */
void run_thin_front(const RunResult *result, size_t most, bool *shown) {
    const size_t count = result->front->count;
    assert(most >= 4);
    memset(shown, true, count);
    for (size_t left = count, beyond = count - 1 - result->candidate;
         left > most || beyond > most / 2; left--) {
        const size_t first = beyond > most / 2 ? result->candidate + 1 : 1;
        size_t dullest = 0;
        double least = INFINITY;
        for (size_t before = 0, index = 0, after = 1; after < count; after++) {
            if (!shown[after])
                continue;
            const double bend = index ? bend_at(result->front, before, index, after) : INFINITY;
            if (index >= first && index != result->candidate && !(bend >= least)) {
                least = bend;
                dullest = index;
            }
            before = index;
            index = after;
        }
        shown[dullest] = false;
        beyond -= dullest > result->candidate;
    }
}

Phrase phrase_start(const char *line, size_t most) {
    size_t end = 0, cut = 0;
    for (size_t characters = 0; line[end] && line[end] != '\n'; end++) {
        const bool starts = ((unsigned char)line[end] & 0xc0) != 0x80;
        cut = starts && characters + 3 <= most ? end : cut;
        if ((characters += starts) > most)
            return PHRASE("%.*s...", (int)cut, line);
    }
    return PHRASE("%.*s", (int)end, line);
}

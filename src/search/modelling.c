/* From a member of the front to a model in the user's units. Of several ways to write it, the
 * tidiest wins that still fits the rows as well as the literal one. */
#include "search/run.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "model/model.h"
#include "model/translate.h"

/* The share by which tidying may raise the loss. */
static const double tolerance = 1e-3;

static const double effort = 1.5e9; /* of the fit: a few tenths of a second */

typedef struct {
    const lineal_run *run;
    Program program;
    const double *readout;
} Draft;

/* Only differences between classes matter, so the first one's weights are taken from all. */
static double weight_of(const Draft *draft, uint32_t output, uint32_t term) {
    const uint32_t row = draft->run->language.outputs + 1;
    return draft->readout[output * row + term] -
           (draft->run->table->classes ? draft->readout[term] : 0);
}

static NodeId weighted_sum(const Draft *draft, const Translation *translation, const Scaled *terms,
                           uint32_t output) {
    const lineal_run *run = draft->run;
    const uint32_t count = run->language.outputs;
    const double unit = 1 / run->problem.scales[run->table->features];
    Formula *formula = translation->formula;
    NodeId sum = 0;
    for (uint32_t term = 0; term < count; term++) {
        const Scaled weighted = {terms[term].node,
                                 terms[term].factor * weight_of(draft, output, term) * unit};
        if (weighted.factor == 0)
            continue;
        const bool subtracts = sum && weighted.factor < 0;
        NodeId addend = translation_settle(
            translation, (Scaled){weighted.node, subtracts ? -weighted.factor : weighted.factor});
        sum = formula_apply(formula, subtracts ? LINEAL_SUB : LINEAL_ADD, sum, addend);
    }
    double intercept = weight_of(draft, output, count);
    if (translation->digits && fabs(intercept) < 1e-5 * sqrt(run->problem.variance))
        return sum;
    const Scaled constant = {formula_constant(formula, 1), intercept * unit};
    return formula_apply(formula, LINEAL_ADD, sum, translation_settle(translation, constant));
}

static lineal_status write_model(const Draft *draft, Factors factors, int digits,
                                 lineal_model **model, lineal_error *error) {
    const lineal_run *run = draft->run;
    Formula formula;
    const Translation translation = {&formula, factors, digits, run->problem.scales};
    lineal_instruction *code = NULL;
    size_t length = 0;
    lineal_status status =
        formula_open(&formula, MAX(run->table->classes, 1)) ? LINEAL_OK : OUT_OF_MEMORY(error);
    if (!status) {
        Scaled terms[LINEAL_MAX_REGISTERS];
        translate(&translation, draft->program.code, draft->program.length, terms);
        for (uint32_t term = 0; factors == FACTORS_STAY && term < run->language.outputs; term++)
            terms[term] = (Scaled){translation_settle(&translation, terms[term]), 1};
        for (uint32_t output = 0; output < formula.width; output++)
            formula.outputs[output] = weighted_sum(draft, &translation, terms, output);
        status = formula_to_program(&formula, &code, &length, error);
    }
    if (!status)
        status = model_create(table_new_like(run->table, run->table->features), code, length,
                              run->engine.scoring.loss, &run->engine.settings.own, model, error);
    free(code);
    formula_clear(&formula);
    return status;
}

/* A count of errors would hide a change in the outputs. */
static lineal_status measure(const lineal_run *run, const lineal_model *model, double *loss,
                             lineal_error *error) {
    lineal_score score;
    lineal_status status =
        model_score_rows(model, run->table, run->problem.rows, run->fitting_columns->rows,
                         run->table->classes ? LOSS_LOG : run->engine.scoring.loss, &score, error);
    *loss = score.not_finite ? INFINITY : score.loss;
    return status;
}

static lineal_status tidy(const Draft *draft, lineal_model **model, lineal_error *error) {
    static const int precisions[] = {3, 4, 5, 6, 0};
    const lineal_run *run = draft->run;
    double bound, loss;
    lineal_status status = measure(run, *model, &bound, error);
    bound = bound * (1 + tolerance) +
            loss_for_user(run, run->loss_floor) * (run->table->classes ? tolerance : 1);
    for (Factors factors = FACTORS_MOVE; factors != FACTORS_STAY; factors--)
        for (size_t i = 0; !status && i < COUNT_OF(precisions); i++) {
            lineal_model *tidier = NULL;
            status = write_model(draft, factors, precisions[i], &tidier, error);
            if (!status)
                status = measure(run, tidier, &loss, error);
            const bool fits = !status && loss <= bound;
            lineal_model_destroy(fits ? *model : tidier);
            if (fits) {
                *model = tidier;
                return LINEAL_OK;
            }
        }
    return status;
}

static lineal_status plain_model(const lineal_run *run, Program program, lineal_model **model,
                                 lineal_error *error) {
    lineal_table *columns = table_new_like(run->table, run->table->features);
    for (size_t column = 0; columns && column <= columns->features; column++)
        columns->info[column].offset = 0;
    return model_create(columns, program.code, program.length, run->engine.scoring.loss,
                        &run->engine.settings.own, model, error);
}

lineal_status lineal_run_model(lineal_run *run, size_t candidate, lineal_model **model,
                               lineal_error *error) {
    *model = NULL;
    if (candidate == LINEAL_CHOSEN)
        candidate = lineal_run_front(run)->chosen;
    if (candidate >= run->front.count)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "the front has %u candidates, so there is no number %zu", run->front.count,
                    candidate + 1);
    const Champion *champion = front_member(&run->front, (uint32_t)candidate);
    const Draft draft = {
        run, {champion->code, champion->length}, has_readout(run) ? run->workshops->readout : NULL};
    if (!has_readout(run))
        return plain_model(run, draft.program, model, error);
    FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    workshop_fit(run->workshops, &run->language, &run->engine.scoring, run->fitting_columns,
                 draft.program, effort);
    lineal_status status = write_model(&draft, FACTORS_STAY, 0, model, error);
    if (!status)
        status = tidy(&draft, model, error);
    float_mode_swap(mode);
    if (status) {
        lineal_model_destroy(*model);
        *model = NULL;
    }
    return status;
}

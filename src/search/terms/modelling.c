/* From a member of the front to a model in the user's units. Of several ways to write it, the
 * tidiest wins that still fits the rows as well as the literal one. */
#include "search/terms/terms.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "model/model.h"
#include "model/translate.h"

typedef struct {
    const Search *search;
    const TermSearch *state;
    Program program;
    const double *readout;
} Draft;

/* Only differences between classes matter, so the first one's weights are taken from all. */
static double weight_of(const Draft *draft, uint32_t output, uint32_t term) {
    const uint32_t row = draft->search->language.outputs + 1;
    return draft->readout[output * row + term] -
           (draft->search->table->classes ? draft->readout[term] : 0);
}

static NodeId weighted_sum(const Draft *draft, const Translation *translation, const Scaled *terms,
                           uint32_t output) {
    const Search *search = draft->search;
    const uint32_t count = search->language.outputs;
    const double unit = 1 / draft->state->problem.scales[search->table->features];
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
    if (translation->digits && fabs(intercept) < 1e-5 * sqrt(draft->state->problem.variance))
        return sum;
    const Scaled constant = {formula_constant(formula, 1), intercept * unit};
    return formula_apply(formula, LINEAL_ADD, sum, translation_settle(translation, constant));
}

static lineal_status write_model(const Draft *draft, Factors factors, int digits,
                                 lineal_model **model, lineal_error *error) {
    const Search *search = draft->search;
    Formula formula;
    const Translation translation = {&formula, factors, digits, draft->state->problem.scales};
    lineal_instruction *code = NULL;
    size_t length = 0;
    lineal_status status =
        formula_open(&formula, MAX(search->table->classes, 1)) ? LINEAL_OK : OUT_OF_MEMORY(error);
    if (!status) {
        Scaled terms[LINEAL_MAX_REGISTERS];
        translate(&translation, draft->program.code, draft->program.length, terms);
        for (uint32_t term = 0; factors == FACTORS_STAY && term < search->language.outputs; term++)
            terms[term] = (Scaled){translation_settle(&translation, terms[term]), 1};
        for (uint32_t output = 0; output < formula.width; output++)
            formula.outputs[output] = weighted_sum(draft, &translation, terms, output);
        status = formula_to_program(&formula, &code, &length, error);
    }
    if (!status)
        status =
            model_create(table_new_like(search->table, search->table->features), code, length,
                         engine_scoring(search->engine)->loss, search->language.own, model, error);
    free(code);
    formula_clear(&formula);
    return status;
}

/* A count of errors would hide a change in the outputs. */
static lineal_status measure(const Draft *draft, const lineal_model *model, double *loss,
                             lineal_error *error) {
    const Search *search = draft->search;
    lineal_score score;
    lineal_status status = model_score_rows(
        model, search->table, draft->state->problem.rows, draft->state->fitting_columns->rows,
        search->table->classes ? LOSS_LOG : engine_scoring(search->engine)->loss, &score, error);
    *loss = score.not_finite ? INFINITY : score.loss;
    return status;
}

static lineal_status tidy(const Draft *draft, lineal_model **model, lineal_error *error) {
    static const int precisions[] = {3, 4, 5, 6, 0};
    const Search *search = draft->search;
    double bound, loss;
    lineal_status status = measure(draft, *model, &bound, error);
    bound = bound * (1 + tidying_tolerance) + loss_for_user(search, search->loss_floor) *
                                                  (search->table->classes ? tidying_tolerance : 1);
    for (Factors factors = FACTORS_MOVE; factors != FACTORS_STAY; factors--)
        for (size_t i = 0; !status && i < COUNT_OF(precisions); i++) {
            lineal_model *tidier = NULL;
            status = write_model(draft, factors, precisions[i], &tidier, error);
            if (status == LINEAL_BAD_DATA) { /* this way of writing it needs too many registers */
                status = LINEAL_OK;
                continue;
            }
            if (!status)
                status = measure(draft, tidier, &loss, error);
            const bool fits = !status && loss <= bound;
            lineal_model_destroy(fits ? *model : tidier);
            if (fits) {
                *model = tidier;
                return LINEAL_OK;
            }
        }
    return status;
}

lineal_status terms_model(const Search *search, Program program, lineal_model **model,
                          lineal_error *error) {
    const TermSearch *state = search->state;
    const Draft draft = {search, state, program, state->fitters->readout};
    FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    fitter_fit(state->fitters, state->fitting_columns, (Job){program.code, program.length},
               model_effort);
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

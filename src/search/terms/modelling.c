/* From a member of the front to a model in the user's units. Of several ways to write it, the
 * tidiest wins that fits the rows in float32 as well as it should. */
#include "search/terms/terms.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "base/number.h"
#include "model/model.h"
#include "model/translate.h"
#include "model/writer.h"
#include <float.h>

/* Algebra can move a value past the range of float32, or past a guard against 0. */
typedef enum { AS_ONE_FORMULA, DIVIDING_EARLY, TERM_BY_TERM, LITERALLY } Manner;

typedef struct {
    const Search *search;
    const TermSearch *state;
    Program program;
    const double *readout;
    Manner manner;
    Expression formula; /* for the first two */
} Draft;

/* A term as `node` times `factor`, plus `offset`. */
typedef struct {
    NodeId node;
    double factor, offset;
} WrittenTerm;

static WrittenTerm write_term(const Draft *draft, Program block, ModelWriter *writer) {
    Expression sum;
    expression_open(&sum, draft->state->problem.not_negative);
    sum.root = sum_of_block(draft->search, &sum, block);
    WrittenTerm term = {0};
    EACH_CHILD (own, &sum, sum.root)
        if (!sum.items[own].child) {
            term.offset = sum.items[own].number;
            expression_unlink(&sum, sum.root, own);
        }
    if (!sum.items[sum.root].child || sum.full)
        return term;
    term.factor = sum.items[sum.items[sum.root].child].number;
    EACH_CHILD (own, &sum, sum.root)
        sum.items[own].number /= term.factor;
    term.node = expression_write(&sum, sum.root, &writer->writer);
    return term;
}

/* Only differences between classes matter, so the first one's weights are taken from all. */
static double weight_of(const Draft *draft, uint32_t output, uint32_t term) {
    const uint32_t row = draft->search->language.outputs + 1;
    return (draft->readout[output * row + term] -
            (draft->search->table->classes ? draft->readout[term] : 0)) /
           draft->search->target_scale;
}

static NodeId weighted_sum(const Draft *draft, const WrittenTerm *terms, uint32_t output,
                           ModelWriter *writer) {
    const uint32_t count = draft->search->language.outputs;
    Formula *formula = &writer->formula;
    double intercept = weight_of(draft, output, count);
    NodeId sum = 0;
    for (uint32_t term = 0; term < count; term++) {
        const double own = weight_of(draft, output, term), weight = own * terms[term].factor;
        intercept += own != 0 ? own * terms[term].offset : 0;
        if (own == 0 || weight == 0)
            continue;
        const bool subtracts = sum && weight < 0;
        const NodeId factor =
            writer->writer.constant(&writer->writer, subtracts ? -weight : weight);
        sum = formula_apply(formula, subtracts ? LINEAL_SUB : LINEAL_ADD, sum,
                            formula_apply(formula, LINEAL_MUL, factor, terms[term].node));
    }
    return formula_apply(formula, LINEAL_ADD, sum,
                         writer->writer.constant(&writer->writer, intercept));
}

/* Returns what it leaves for the target's offset to add: a target that has one gets no second
 * constant. */
static double write_formula(const Draft *draft, ModelWriter *writer) {
    const lineal_table *table = draft->search->table;
    Expression formula;
    expression_copy(&formula, &draft->formula);
    double constant = 0;
    EACH_CHILD (term, &formula, formula.root)
        if (!formula.items[term].child && table->info[table->features].offset != 0) {
            constant = number_round(formula.items[term].number,
                                    writer->digits ? writer->digits : FLT_DECIMAL_DIG);
            expression_unlink(&formula, formula.root, term);
        }
    writer->writer.divides_early = draft->manner == DIVIDING_EARLY;
    *writer->formula.outputs = expression_write(&formula, formula.root, &writer->writer);
    return constant;
}

static void write_sums(const Draft *draft, ModelWriter *writer) {
    Formula *formula = &writer->formula;
    const uint32_t width = draft->search->language.outputs;
    WrittenTerm written[MOST_TERMS] = {0};
    NodeId registers[LINEAL_MAX_REGISTERS];
    Terms terms;
    terms_split(&terms, width, draft->program);
    if (draft->manner == LITERALLY)
        translate(&(Translation){formula, draft->state->problem.scales}, draft->program.code,
                  draft->program.length, registers);
    for (uint32_t term = 0; term < width; term++)
        if (terms.blocks[term].length)
            written[term] = draft->manner == LITERALLY
                                ? (WrittenTerm){registers[term], 1}
                                : write_term(draft, terms.blocks[term], writer);
    for (uint32_t output = 0; output < formula->width; output++)
        formula->outputs[output] = weighted_sum(draft, written, output, writer);
}

/* A model and its loss, which is infinite if that way of writing it needs too many registers. */
typedef struct {
    lineal_model *model;
    double loss;
} Attempt;

/* For classes the loss is the log loss, since a count of errors would hide a change in outputs. */
static lineal_status attempt(const Draft *draft, int digits, Attempt *made, lineal_error *error) {
    const Search *search = draft->search;
    const int64_t loss = engine_scoring(search->engine)->loss;
    ModelWriter writer;
    lineal_instruction *code = NULL;
    size_t length = 0;
    lineal_score score = {.not_finite = 1};
    *made = (Attempt){NULL};
    const bool open = model_writer_open(&writer, MAX(search->table->classes, 1), digits),
               as_one = draft->manner <= DIVIDING_EARLY;
    const double constant = open && as_one ? write_formula(draft, &writer) : 0;
    if (open && !as_one)
        write_sums(draft, &writer);
    lineal_status status = formula_to_program(&writer.formula, &code, &length, error);
    const bool too_wide = status == LINEAL_BAD_DATA && draft->manner != LITERALLY;
    if (!status)
        status = model_create(table_new_like(search->table, search->table->features), code, length,
                              loss, search->language.own, &made->model, error);
    if (!status)
        made->model->columns->info[search->table->features].offset += constant;
    if (!status)
        status = model_score_rows(made->model, search->table, draft->state->problem.rows,
                                  MIN(draft->state->problem.scaled->rows, MOST_SAMPLE_ROWS),
                                  search->table->classes ? LOSS_LOG : loss, &score, error);
    made->loss = score.not_finite ? INFINITY : score.loss;
    free(code);
    formula_clear(&writer.formula);
    return too_wide ? LINEAL_OK : status;
}

/* Replaces *best if the attempt's loss is within the bound. */
static lineal_status improve(const Draft *draft, int digits, double bound, Attempt *best,
                             bool *improved, lineal_error *error) {
    Attempt made;
    const lineal_status status = attempt(draft, digits, &made, error);
    *improved = !status && made.model && made.loss <= bound;
    lineal_model_destroy(*improved ? best->model : made.model);
    *best = *improved ? made : *best;
    return status;
}

static lineal_status write_as_one(Draft *draft, double bound, Attempt *best, bool *improved,
                                  lineal_error *error) {
    for (Manner manner = AS_ONE_FORMULA;
         !*improved && !draft->formula.full && manner <= DIVIDING_EARLY; manner++) {
        draft->manner = manner;
        TRY(improve(draft, 0, bound, best, improved, error));
    }
    return LINEAL_OK;
}

/* With `rounds` the constants get as few digits as will do, which seldom changes the size. */
static lineal_status tidy(Draft *draft, const FormulaTools *tools, bool rounds, Attempt *best,
                          lineal_error *error) {
    const Search *search = draft->search;
    const bool classes = search->table->classes;
    const double floor =
        loss_for_user(search, search->loss_floor) * (classes ? tidying_tolerance : 1);
    const double tolerance =
        fmax(tidying_tolerance, tidying_rows / (double)draft->state->problem.scaled->rows);
    const double bound = best->loss * (1 + tolerance) + floor;
    bool improved = false;
    if (!classes) {
        formula_of_terms(search, draft->program, draft->readout, &draft->formula);
        const double claimed = formula_polish(search, tools, &draft->formula, bound);
        if (claimed < INFINITY)
            TRY(write_as_one(draft, claimed * (1 + tolerance) + floor, best, &improved, error));
    }
    if (!classes && !improved) {
        formula_of_terms(search, draft->program, draft->readout, &draft->formula);
        expression_arrange(&draft->formula);
        TRY(write_as_one(draft, bound, best, &improved, error));
    }
    draft->manner = improved ? draft->manner : TERM_BY_TERM;
    if (!improved)
        TRY(improve(draft, 0, bound, best, &improved, error));
    draft->manner = improved ? draft->manner : LITERALLY;
    const double rounded = best->loss * (1 + tolerance) + floor * rounding_floor_share;
    improved = !rounds;
    for (int digits = 3; !improved && digits <= FLT_DIG; digits++)
        TRY(improve(draft, digits, rounded, best, &improved, error));
    return LINEAL_OK;
}

lineal_status terms_write_model(const Search *search, uint32_t worker, Program program, bool final,
                                lineal_model **model, lineal_error *error) {
    const TermSearch *state = search->state;
    const Fitter *fitter = &state->fitters[worker];
    Draft draft = {search, state, program, fitter->readout, LITERALLY};
    FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    if (final || !search->table->classes)
        fitter_fit(fitter, &state->fitting_columns[worker], (Job){program.code, program.length},
                   model_effort);
    Attempt best;
    lineal_status status = attempt(&draft, 0, &best, error);
    if (!status)
        status = tidy(&draft, &state->tools[worker], final, &best, error);
    float_mode_swap(mode);
    *model = best.model;
    return KEEP_OR_DESTROY(status, model, lineal_model_destroy);
}

lineal_status terms_model(const Search *search, Program program, lineal_model **model,
                          lineal_error *error) {
    return terms_write_model(search, 0, program, true, model, error);
}

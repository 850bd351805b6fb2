/* From a member of the front to a model in the user's units. Of several ways to write it, the
 * tidiest wins that fits the rows in float32 as well as it should. */
#include "search/terms/contenders.h"

#include "base/error.h"
#include "base/number.h"
#include "fit/ridge.h"
#include "model/translate.h"
#include "model/writer.h"
#include <float.h>

/* Algebra can move a value past the range of float32, or past a guard against 0. */
typedef enum { AS_ONE_FORMULA, DIVIDING_EARLY, TERM_BY_TERM, LITERALLY } Manner;

typedef struct {
    const Search *search;
    const TermSearch *state;
    const Modeller *modeller;
    Program program;
    const double *readout;
    uint32_t weights; /* in the readout, for each output and without the intercept */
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
    const uint32_t row = draft->weights + 1;
    return (draft->readout[output * row + term] -
            (draft->search->table->classes ? draft->readout[term] : 0)) /
           draft->search->target_scale;
}

static NodeId weighted_sum(const Draft *draft, const WrittenTerm *terms, uint32_t output,
                           ModelWriter *writer) {
    const uint32_t count = draft->weights;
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
    WrittenTerm written[MOST_RIDGE_COLUMNS] = {0};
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
    for (uint32_t term = width; term < draft->weights; term++)
        written[term] = (WrittenTerm){formula_feature(formula, term - width),
                                      draft->state->problem.scales[term - width]};
    for (uint32_t output = 0; output < formula->width; output++)
        formula->outputs[output] = weighted_sum(draft, written, output, writer);
}

/* The loss is infinite if that way of writing it needs too many registers. */
typedef struct {
    Equation equation;
    double loss;
    bool regular;
} Attempt;

static bool is_regular(const Modeller *modeller) {
    const lineal_model *model = modeller->model;
    const lineal_table *table = modeller->search->table;
    const Domain domain = {
        {model->code, model->length},
        table,
        ((const TermSearch *)modeller->search->state)->tools[modeller->worker].intervals};
    return domain_is_within(&domain, EVERY_NUMBER);
}

/* For classes the loss is the log loss, since a count of errors would hide a change in outputs. */
static lineal_status attempt(const Draft *draft, int digits, Attempt *made, lineal_error *error) {
    const lineal_table *table = draft->search->table;
    lineal_model *model = draft->modeller->model;
    ModelWriter writer;
    lineal_score score = {.not_finite = 1};
    *made = (Attempt){{.offset = table->info[table->features].offset}};
    const bool open = model_writer_open(&writer, MAX(table->classes, 1), digits),
               as_one = draft->manner <= DIVIDING_EARLY;
    made->equation.offset += open && as_one ? write_formula(draft, &writer) : 0;
    if (open && !as_one)
        write_sums(draft, &writer);
    lineal_status status =
        formula_to_program(&writer.formula, &made->equation.code, &made->equation.length, error);
    const bool too_wide = status == LINEAL_BAD_DATA && draft->manner != LITERALLY;
    if (!status)
        status = model_set_equation(model, &made->equation, error);
    if (!status)
        status = model_score_rows(model, table, draft->state->problem.rows,
                                  MIN(draft->state->problem.scaled->rows, MOST_SAMPLE_ROWS),
                                  table->classes ? LOSS_LOG : model->loss, &score, error);
    made->loss = score.not_finite ? INFINITY : score.loss;
    made->regular = !status && is_regular(draft->modeller);
    formula_clear(&writer.formula);
    return too_wide ? LINEAL_OK : status;
}

/* Replaces *best if the attempt's loss is within the bound, and it has gained no pole. */
static lineal_status improve(const Draft *draft, int digits, double bound, Attempt *best,
                             bool *improved, lineal_error *error) {
    Attempt made;
    const lineal_status status = attempt(draft, digits, &made, error);
    *improved =
        !status && made.loss <= bound && made.loss < INFINITY && made.regular >= best->regular;
    free(*improved ? best->equation.code : made.equation.code);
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

/* In the end the constants get as few digits as will do. */
static lineal_status tidy(Draft *draft, Attempt *best, lineal_error *error) {
    const Search *search = draft->search;
    const bool classes = search->table->classes,
               one_formula = !classes && draft->weights == search->language.outputs;
    const double floor =
        loss_for_user(search, search->loss_floor) * (classes ? tidying_tolerance : 1);
    const double tolerance =
        fmax(tidying_tolerance, tidying_rows / (double)draft->state->problem.scaled->rows);
    const double bound = best->loss * (1 + tolerance) + floor;
    bool improved = false;
    if (one_formula) {
        formula_of_terms(search, draft->program, draft->readout, &draft->formula);
        const double price = formula_polish(search, draft->modeller->worker, &draft->formula);
        if (price < INFINITY)
            TRY(write_as_one(draft, best->loss * (1 + tolerance) * price + floor, best, &improved,
                             error));
    }
    if (one_formula && !improved) {
        formula_of_terms(search, draft->program, draft->readout, &draft->formula);
        expression_arrange(&draft->formula);
        TRY(write_as_one(draft, bound, best, &improved, error));
    }
    draft->manner = improved ? draft->manner : TERM_BY_TERM;
    if (!improved)
        TRY(improve(draft, 0, bound, best, &improved, error));
    draft->manner = improved ? draft->manner : LITERALLY;
    const double rounded =
        best->loss * (1 + (classes ? tidying_tolerance : tolerance)) + floor * rounding_floor_share;
    improved = false;
    for (int digits = 3; !improved && digits <= FLT_DIG; digits++)
        TRY(improve(draft, digits, rounded, best, &improved, error));
    return LINEAL_OK;
}

lineal_status modeller_open(Modeller *modeller, const Search *search, uint32_t worker,
                            lineal_error *error) {
    *modeller = (Modeller){search, worker};
    return model_create(table_new_like(search->table, search->table->features), NULL, 0,
                        engine_settings(search->engine)->loss, search->language.own,
                        &modeller->model, error);
}

lineal_status modeller_write(const Modeller *modeller, const Contender *contender,
                             const double *readout, lineal_error *error) {
    const Search *search = modeller->search;
    const uint32_t weights =
        search->language.outputs + (is_linear(contender) ? search->language.features : 0);
    Draft draft = {search,  search->state, modeller, contender->program,
                   readout, weights,       LITERALLY};
    Attempt best;
    lineal_status status = attempt(&draft, 0, &best, error);
    if (!status)
        status = tidy(&draft, &best, error);
    if (!status)
        status = model_set_equation(modeller->model, &best.equation, error);
    free(best.equation.code);
    return status;
}

/* Writing a fitted formula as a person would: simplified, with all its constants fitted together,
 * with simple values for those that allow it, and with as few digits as will do. */
#include "search/choice/choice.h"

#include "base/number.h"
#include "expression/algebra.h"
#include "search/tunables.h"
#include <float.h>

/* A larger formula is no law, and has been fitted to the search's rows enough. */
enum { MOST_REFITTED = 48, REFIT_ITERATIONS = 50, LEAST_DIGITS = 3 };

typedef struct {
    const Search *search;
    const Tools *tools;
    const View *view;
    Sample sample;
    double variance; /* of its targets */
} Tidying;

/* The formula as it was, if it has more parts than algebra takes. */
static NodeId try_algebra(Expression *expression, NodeId (*algebra)(Expression *, NodeId),
                          NodeId root) {
    const uint32_t mark = expression->count;
    const NodeId result = algebra(expression, root);
    if (!expression->full)
        return result;
    expression_truncate(expression, mark);
    return root;
}

/* Fits and snaps the formula that is bound, and gives it with its new constants. A user's own
 * formula keeps its fitted exponents, unless the fit is exact. */
static NodeId refit(const Tidying *tidying, NodeId root, bool all, double *loss) {
    Fitter *fitter = tidying->tools->fitter;
    *loss = root ? fitter_fit(fitter, (Stopping){REFIT_ITERATIONS, 1e-5}) : INFINITY;
    Snapping snapping = snapping_for(&fitter->sample, *loss);
    snapping.all = all;
    snapping.only_terms =
        fits_guesses_only(tidying->search) && *loss > exact_error * exact_error * tidying->variance;
    *loss = fitter_snap(fitter, *loss, snapping);
    return *loss < INFINITY ? fitter_settle(fitter, root) : 0;
}

static NodeId with_logarithms_divided(const Tidying *tidying, NodeId root) {
    return divide_logarithms(problem_of(tidying->search), tidying->tools, tidying->view, root);
}

static bool keeps_units_once_divided(const Tidying *tidying, NodeId root) {
    return keeps_units(problem_of(tidying->search), tidying->tools,
                       with_logarithms_divided(tidying, root));
}

/* The new one is kept unless it has gained a pole, has lost a constant that carried a unit, or
 * algebra has lost what the fit had. */
static NodeId polish(const Tidying *tidying, NodeId root) {
    Fitter *fitter = tidying->tools->fitter;
    Expression *expression = &fitter->expression;
    const Sample few = sample_part(&tidying->sample, 0, MOST_TIDIED_ROWS, NULL);
    const uint32_t mark = expression->count;
    double first, last;
    NodeId polished =
        refit(tidying, fitter_relax(fitter, &few, root, (Freedom){FREE_CONSTANTS}), false, &first);
    polished = expression_simplify(expression, polished);
    /* The outliers count here, since a threshold that is a little off makes some. */
    polished = fit_thresholds(fitter, &tidying->view->sample, polished, tidying->tools->spare);
    polished = expression_arrange(expression, polished, tidying->view->first_row);
    polished =
        refit(tidying, fitter_free_constants(fitter, &tidying->sample, polished), true, &last);
    polished = expression_collect(expression, polished);
    if (!expression->full && keeps_units_once_divided(tidying, polished) && first < INFINITY &&
        last <= (2 + snapping_for(&few, first).for_savings) * first +
                    exact_error * exact_error * tidying->variance &&
        (is_regular(tidying->search, tidying->tools, tidying->view, &polished,
                    last / tidying->variance) ||
         !is_regular(tidying->search, tidying->tools, tidying->view, &root,
                     last / tidying->variance)))
        return polished;
    expression_truncate(expression, mark);
    return root;
}

/* A simple fraction is never rounded. */
static NodeId round_constant(Expression *expression, Node node, const void *digits) {
    Fraction fraction;
    if (node.op == NODE_CONSTANT)
        node.value = number_as_fraction(node.value, &fraction)
                         ? fraction_value(fraction)
                         : number_round(node.value, *(const int *)digits);
    return expression_make(expression, node);
}

/* For classes it is the log loss, since a count of errors would hide a change in outputs. */
static double loss_of(const Tidying *tidying, const NodeId *outputs) {
    const Search *search = tidying->search;
    if (search->table->classes)
        return score_outputs(search, tidying->tools, tidying->view, outputs, 0, MOST_TIDIED_ROWS,
                             LOSS_LOG)
            .loss;
    const Sample few = sample_part(&tidying->sample, 0, MOST_TIDIED_ROWS, NULL);
    fitter_values(tidying->tools->fitter, &few, *outputs, tidying->tools->values);
    return sample_loss(&few, tidying->tools->values);
}

/* The loss that a tidier formula may have. Rounding may double that of an exact fit. */
static double allowed_loss(const Tidying *tidying, double loss) {
    const Search *search = tidying->search;
    const double floor = search->table->classes ? search->loss_floor
                                                : exact_error * exact_error * tidying->variance,
                 rows = (double)MIN(tidying->sample.rows, MOST_TIDIED_ROWS);
    return search->table->classes
               ? loss + rounding_rows * fmax(loss, floor) / rows
               : loss * (loss < floor ? 2 : 1 + rounding_rows / rows) + 1e-8 * floor;
}

/* An exact fit can hide in a function or a comparison that does nothing on the rows, as in
 * tanh(x/1000). One of its operands then does as well. */
static NodeId without_idle_operations(const Tidying *tidying, NodeId root) {
    Expression *expression = &tidying->tools->fitter->expression;
    const double loss = loss_of(tidying, &root);
    if (!(loss < exact_error * exact_error * tidying->variance))
        return root;
    NodeId suspects[MOST_REFITTED], operands[MOST_REFITTED];
    uint32_t count = 0;
    const NodeList order = expression_order(expression, &root, 1);
    EACH_NODE (id, order) {
        const Node *node = &expression->nodes[id];
        const int arity = node_arity(node->op);
        if (arity != 1 && !operator_has(node->op, OPERATOR_COMPARES))
            continue;
        for (int i = MAX(arity - 2, 0); i < arity && count < MOST_REFITTED; i++) {
            suspects[count] = id;
            operands[count++] = node->operands[i];
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t mark = expression->count;
        NodeId bare = expression_replace(expression, root, suspects[i], operands[i]);
        bare = polish(tidying, expression_simplify(expression, bare));
        if (!expression->full && keeps_units_once_divided(tidying, bare) &&
            expression_size(expression, &bare, 1) < expression_size(expression, &root, 1) &&
            loss_of(tidying, &bare) <= allowed_loss(tidying, loss))
            return without_idle_operations(tidying, bare);
        expression_truncate(expression, mark);
    }
    return root;
}

/* A pole may be only in how it is written, as in x^2*(x + 1/x). */
static NodeId without_needless_poles(const Tidying *tidying, NodeId root) {
    Expression *expression = &tidying->tools->fitter->expression;
    if (is_regular(tidying->search, tidying->tools, tidying->view, &root, 0))
        return root;
    const uint32_t mark = expression->count;
    Parts sum;
    expression_terms(expression, root, &sum);
    for (Part *term = sum.parts; term < sum.parts + sum.count; term++)
        term->node = expression_expand(expression, term->node);
    const NodeId expanded = expression_simplify(expression, parts_write_sum(expression, &sum, 1));
    if (!expression->full &&
        is_regular(tidying->search, tidying->tools, tidying->view, &expanded, 1))
        return expanded;
    expression_truncate(expression, mark);
    return root;
}

/* A readout's intercept makes x/(x + c) and 1/(x + c) fit alike, so a search finds either. The one
 * that it did not find may do without a constant. */
static NodeId over_one_denominator(const Tidying *tidying, NodeId root) {
    Fitter *fitter = tidying->tools->fitter;
    Expression *expression = &fitter->expression;
    Parts sum, product;
    expression_terms(expression, root, &sum);
    expression_factors(expression, sum.count == 1 ? sum.parts->node : 0, &product);
    const Part *last = &product.parts[MAX(product.count, 1) - 1];
    if (sum.constant == 0 || !product.count || last->number != -1 ||
        !operator_has(expression->nodes[last->node].op, OPERATOR_ADDITIVE))
        return root;
    const uint32_t mark = expression->count;
    const NodeId denominator = last->node;
    product.count--;
    product.constant *= sum.parts->number;
    const NodeId numerator = expression_simplify(
        expression,
        expression_apply(expression, LINEAL_ADD, parts_write_product(expression, &product),
                         expression_times(expression, sum.constant, denominator)));
    expression_terms(expression, numerator, &sum);
    sum.constant = 0;
    const NodeId quotient =
        polish(tidying, expression_simplify(expression,
                                            expression_apply(expression, LINEAL_DIV,
                                                             parts_write_sum(expression, &sum, 1),
                                                             denominator)));
    const double loss = loss_of(tidying, &root);
    if (!expression->full && keeps_units_once_divided(tidying, quotient) &&
        expression_size(expression, &quotient, 1) <= expression_size(expression, &root, 1) &&
        loss_of(tidying, &quotient) <=
            fmax(loss * (1 + snapping_for(&tidying->sample, loss).for_savings),
                 allowed_loss(tidying, loss)))
        return quotient;
    expression_truncate(expression, mark);
    return root;
}

/* Returns the digits. */
static int round_constants(const Tidying *tidying, NodeId *outputs) {
    Expression *expression = &tidying->tools->fitter->expression;
    const size_t width = MAX(tidying->search->table->classes, 1);
    const double allowed = allowed_loss(tidying, loss_of(tidying, outputs));
    const uint32_t mark = expression->count;
    for (int digits = LEAST_DIGITS; digits <= DBL_DIG; digits++) {
        NodeId rounded[MOST_READOUT_CLASSES];
        expression_rewrite(expression, memcpy(rounded, outputs, width * sizeof *outputs), width,
                           round_constant, &digits);
        if (!expression->full && loss_of(tidying, rounded) <= allowed &&
            keeps_units(problem_of(tidying->search), tidying->tools, *rounded)) {
            memcpy(outputs, rounded, width * sizeof *outputs);
            return digits;
        }
        expression_truncate(expression, mark);
    }
    return DBL_DECIMAL_DIG;
}

static int shorten(const Tidying *tidying, bool refits, NodeId *root) {
    Expression *expression = &tidying->tools->fitter->expression;
    expression->not_negative = tidying->view->not_negative;
    *root = try_algebra(expression, expression_simplify, *root);
    if (refits && expression_size(expression, root, 1) <= MOST_REFITTED) {
        *root = polish(tidying, without_needless_poles(tidying, *root));
        *root = over_one_denominator(tidying, without_idle_operations(tidying, *root));
    }
    *root = with_logarithms_divided(tidying, *root);
    const int digits = round_constants(tidying, root);
    if (refits && expression_size(expression, root, 1) <= MOST_REFITTED)
        *root = try_algebra(expression, expression_collect, *root); /* rounding makes parts equal */
    return digits;
}

/* An offset joins a constant that is added beside it. */
static NodeId less_offset(Expression *expression, Node node, const void *context) {
    const lineal_table *table = context;
    const Node *first = &expression->nodes[node_arity(node.op) ? *node.operands : 0];
    if (operator_has(node.op, OPERATOR_ADDITIVE) && is_constant(expression, node.operands[1]) &&
        operator_has(first->op, OPERATOR_ADDITIVE) && is_constant(expression, first->operands[1])) {
        const double sum = double_operate(
            node.op, double_operate(first->op, 0, expression->nodes[first->operands[1]].value),
            expression->nodes[node.operands[1]].value);
        return expression_apply(expression, LINEAL_ADD, *first->operands,
                                expression_constant(expression, number_round(sum, DBL_DIG)));
    }
    const NodeId id = expression_make(expression, node);
    return node.op == NODE_FEATURE
               ? expression_apply(expression, LINEAL_SUB, id,
                                  expression_constant(expression, table->info[node.index].offset))
               : id;
}

static void undo_offsets(const Tidying *tidying, NodeId *outputs) {
    const lineal_table *table = tidying->search->table;
    Expression *expression = &tidying->tools->fitter->expression;
    *outputs =
        expression_apply(expression, LINEAL_ADD, *outputs,
                         expression_constant(expression, table->info[table->features].offset));
    expression_rewrite(expression, outputs, MAX(table->classes, 1), less_offset, table);
}

/* Offsets are multiplied out where that is shorter and needs no more digits, as in end - start. */
void tidy_outputs(const Search *search, const Tools *tools, const Sample *sample, bool refits,
                  NodeId *outputs) {
    const Problem *problem = problem_of(search);
    Expression *expression = &tools->fitter->expression;
    Tidying centred = {search, tools, &problem->centred, *sample, sample_variance(sample)},
            raw = {search, tools, &problem->raw, problem->raw.sample, centred.variance};
    NodeId fitted = *outputs;
    const int digits = search->table->classes ? round_constants(&centred, outputs)
                                              : shorten(&centred, refits, outputs);
    const NodeId before = *outputs;
    undo_offsets(&centred, outputs);
    if (search->table->classes || !refits || *outputs == before)
        return;
    raw.sample = sample_part(&raw.sample, 0, raw.sample.rows, sample->roots);
    undo_offsets(&centred, &fitted);
    if (shorten(&raw, refits, &fitted) <= digits &&
        expression_size(expression, &fitted, 1) <= expression_size(expression, outputs, 1) &&
        loss_of(&raw, &fitted) <= allowed_loss(&raw, loss_of(&raw, outputs)))
        *outputs = fitted;
}

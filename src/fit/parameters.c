/* Turning a formula's numbers into parameters, and back. */
#include "fit/fitter.h"

#include "exec/scalar/math.h"
#include "expression/algebra.h"

typedef struct {
    Fitter *fitter;
    const Sample *sample;
    Freedom freedom;
} Relaxing;

/* A term that is being written. The free powers of features share one exponential. Their logarithms
 * are taken about their means, and the coefficient makes up for that, so that the two are nearly
 * independent whatever the units. */
typedef struct {
    double coefficient;
    NodeId product, logarithm;
} Term;

static bool is_simple(double exponent) {
    return is_whole(2 * exponent);
}

static void add_free_power(const Relaxing *relaxing, Term *term, uint32_t feature,
                           double exponent) {
    Expression *expression = &relaxing->fitter->expression;
    const NodeId log = expression_leaf(expression, NODE_FEATURE, FEATURE_LOG + feature);
    term->logarithm =
        expression_apply(expression, LINEAL_ADD, term->logarithm,
                         expression_apply(expression, LINEAL_MUL,
                                          fitter_parameter(relaxing->fitter, exponent, true), log));
    if (exponent != 0)
        term->coefficient *= precise_exp(exponent * relaxing->sample->mean_logs[feature]);
}

static NodeId relax_sum(const Relaxing *relaxing, NodeId id, unsigned holder);

/* With `repeats`, a simple exponent would only repeat a number outside. */
static void relax_factor(const Relaxing *relaxing, Term *term, Part factor, bool repeats) {
    Expression *expression = &relaxing->fitter->expression;
    Node node = expression->nodes[factor.node];
    const bool free = !is_simple(factor.number) ||
                      (node.op == NODE_FEATURE && relaxing->freedom.kind != FREE_CONSTANTS &&
                       !repeats && expression_keeps_sign(expression, factor.node));
    if (free && node.op == NODE_FEATURE && relaxing->sample->logs) {
        add_free_power(relaxing, term, node.index, factor.number);
        return;
    }
    const bool bracket = operator_has(node.op, OPERATOR_ADDITIVE);
    for (int i = 0; !bracket && i < node_arity(node.op); i++)
        node.operands[i] = relax_sum(relaxing, node.operands[i], node.op);
    if (node.op == LINEAL_EXP && factor.number == 1) {
        term->logarithm = expression_apply(expression, LINEAL_ADD, term->logarithm, *node.operands);
        return;
    }
    const NodeId base =
        bracket ? relax_sum(relaxing, factor.node, LINEAL_COPY) : expression_make(expression, node);
    const NodeId power =
        free ? expression_apply(expression, LINEAL_POW, base,
                                fitter_parameter(relaxing->fitter, factor.number, true))
             : expression_power(expression, base, fabs(factor.number));
    term->product = expression_apply(
        expression, free || factor.number > 0 ? LINEAL_MUL : LINEAL_DIV, term->product, power);
}

static NodeId relax_term(const Relaxing *relaxing, Part part, bool held, bool under_log) {
    Expression *expression = &relaxing->fitter->expression;
    const Freedom *freedom = &relaxing->freedom;
    Parts product;
    expression_factors(expression, part.node, &product);
    Term term = {part.number, expression_constant(expression, 1)};
    for (uint32_t i = 0; i < product.count; i++)
        relax_factor(relaxing, &term, product.parts[i], held || (under_log && !i));
    for (uint32_t k = 0; freedom->kind == FREE_ABSENT_FEATURES && !held && k < freedom->count;
         k++) {
        const NodeId feature = expression_leaf(expression, NODE_FEATURE, freedom->features[k]);
        bool absent = true;
        for (uint32_t i = 0; i < product.count; i++)
            absent &= product.parts[i].node != feature;
        if (absent)
            add_free_power(relaxing, &term, freedom->features[k], 0);
    }
    if (term.logarithm)
        term.product =
            expression_apply(expression, LINEAL_MUL, term.product,
                             expression_apply(expression, LINEAL_EXP, term.logarithm, 0));
    return expression_apply(expression, LINEAL_MUL,
                            held ? expression_constant(expression, term.coefficient)
                                 : fitter_parameter(relaxing->fitter, term.coefficient, false),
                            term.product);
}

static bool has_free_exponent(Expression *expression, const Parts *sum) {
    Parts product;
    expression_factors(expression, sum->count ? sum->parts->node : 0, &product);
    for (const Part *factor = product.parts; factor < product.parts + product.count; factor++)
        if (!is_simple(factor->number))
            return true;
    return false;
}

/* `holder` is the function whose operand it is, or LINEAL_COPY for a bracket. */
static NodeId relax_sum(const Relaxing *relaxing, NodeId id, unsigned holder) {
    Expression *expression = &relaxing->fitter->expression;
    Parts sum;
    expression_terms(expression, id, &sum);
    const bool lone_log = holder == LINEAL_LOG && sum.count == 1 && sum.constant == 0;
    /* Without a phase, a wave's exponents would stand in for it. */
    const bool has_phase =
        operator_table[holder].period > 0 &&
        (relaxing->freedom.kind != FREE_CONSTANTS || has_free_exponent(expression, &sum));
    NodeId result = sum.constant != 0 || has_phase
                        ? fitter_parameter(relaxing->fitter, sum.constant, false)
                        : 0;
    if (has_phase && result)
        relaxing->fitter->parameters[relaxing->fitter->count - 1].is_phase = true;
    for (uint32_t i = 0; i < sum.count; i++)
        result = expression_apply(
            expression, LINEAL_ADD, result,
            relax_term(relaxing, sum.parts[i], holder == LINEAL_COPY && !i, lone_log));
    return result;
}

NodeId fitter_relax(Fitter *fitter, const Sample *sample, NodeId root, Freedom freedom) {
    fitter->count = 0;
    root = relax_sum(&(Relaxing){fitter, sample, freedom}, root, LINEAL_ADD);
    return fitter_bind(fitter, sample, root) ? root : 0;
}

#define UNSEEN UINT32_MAX

static NodeId free_constants(Fitter *fitter, NodeId id, bool is_exponent) {
    Expression *expression = &fitter->expression;
    Node node = expression->nodes[id];
    if (node.op == NODE_CONSTANT)
        return (is_exponent ? is_simple(node.value) : fabs(node.value) == 1 || node.value == 0)
                   ? id
                   : fitter_parameter(fitter, node.value, is_exponent);
    if (expression->images[id] == UNSEEN) {
        for (int i = 0; i < node_arity(node.op); i++)
            node.operands[i] = free_constants(fitter, node.operands[i], i && node.op == LINEAL_POW);
        expression->images[id] = expression_make(expression, node);
    }
    return expression->images[id];
}

NodeId fitter_free_constants(Fitter *fitter, const Sample *sample, NodeId root) {
    const NodeList order = expression_order(&fitter->expression, &root, 1);
    EACH_NODE (id, order)
        fitter->expression.images[id] = UNSEEN;
    fitter->count = 0;
    root = free_constants(fitter, root, false);
    return fitter_bind(fitter, sample, root) ? root : 0;
}

/* In a lone product, a whole power of a feature that keeps its sign may have been rounded too. */
static NodeId free_rounded(Fitter *fitter, NodeId id, bool is_factor) {
    Expression *expression = &fitter->expression;
    Node node = expression->nodes[id];
    if (!node_arity(node.op))
        return id;
    const bool multiplies = node.op == LINEAL_MUL || node.op == LINEAL_DIV || node.op == LINEAL_NEG;
    Parts power;
    if (is_factor && (node.op == LINEAL_SQUARE || node.op == LINEAL_MUL)) {
        expression_factors(expression, id, &power);
        if (power.count == 1 && power.constant == 1 && power.parts->number > 1 &&
            expression->nodes[power.parts->node].op == NODE_FEATURE &&
            expression_keeps_sign(expression, power.parts->node))
            return expression_apply(expression, LINEAL_POW, power.parts->node,
                                    fitter_parameter(fitter, power.parts->number, true));
    }
    for (int i = 0; i < node_arity(node.op); i++)
        node.operands[i] = free_rounded(fitter, node.operands[i], is_factor && multiplies);
    if (node.op != LINEAL_SQRT &&
        !(node.op == LINEAL_POW && is_constant(expression, node.operands[1])))
        return expression_make(expression, node);
    const double exponent =
        node.op == LINEAL_SQRT ? 0.5 : expression->nodes[node.operands[1]].value;
    return expression_apply(expression, LINEAL_POW, *node.operands,
                            fitter_parameter(fitter, exponent, true));
}

static bool has_coefficient(const Expression *expression, NodeId id) {
    const Node *node = &expression->nodes[id];
    if (node->op == LINEAL_MUL || node->op == LINEAL_DIV)
        return has_coefficient(expression, node->operands[0]) ||
               has_coefficient(expression, node->operands[1]);
    return node->op == LINEAL_NEG ? has_coefficient(expression, *node->operands)
                                  : node->op == NODE_PARAMETER;
}

NodeId fitter_free_rounded(Fitter *fitter, const Sample *sample, NodeId root) {
    Expression *expression = &fitter->expression;
    if (!has_coefficient(expression, root) &&
        !operator_has(expression->nodes[root].op, OPERATOR_ADDITIVE | OPERATOR_COMPARES) && root)
        root = expression_apply(expression, LINEAL_MUL, fitter_parameter(fitter, 1, false), root);
    root = free_rounded(fitter, root, true);
    return fitter_bind(fitter, sample, root) ? root : 0;
}

static NodeId settle(Expression *expression, Node node, const void *context) {
    const Fitter *fitter = context;
    if (node.op == NODE_PARAMETER)
        return expression_constant(expression, fitter->parameters[node.index].value);
    if (node.op != NODE_FEATURE || node.index < FEATURE_LOG)
        return expression_settle(expression, node);
    const uint32_t feature = node.index - FEATURE_LOG;
    return expression_apply(expression, LINEAL_SUB,
                            expression_apply(expression, LINEAL_LOG,
                                             expression_leaf(expression, NODE_FEATURE, feature), 0),
                            expression_constant(expression, fitter->sample.mean_logs[feature]));
}

NodeId fitter_settle(Fitter *fitter, NodeId root) {
    expression_rewrite(&fitter->expression, &root, 1, settle, fitter);
    return root;
}

/* Whether the units of a formula agree. One pass up from the leaves finds what each node's unit is
 * or that it is free, and one down from the root gives the constants what is then needed. */
#include "expression/units.h"

static const float tolerance = 1e-4F;

static Unit combined(Unit a, double factor, Unit b) {
    for (size_t i = 0; i < MOST_UNIT_SYMBOLS; i++)
        a.powers[i] += (float)factor * b.powers[i];
    return a;
}

void unit_dimensions(const UnitSystem *system, const Unit *unit, float *dimensions) {
    memset(dimensions, 0, DIMENSIONS * sizeof *dimensions);
    for (uint32_t symbol = 0; symbol < system->count; symbol++)
        for (size_t i = 0; i < DIMENSIONS; i++)
            dimensions[i] += unit->powers[symbol] * system->dimensions[symbol][i];
}

bool unit_is_pure(const UnitSystem *system, const Unit *unit) {
    float dimensions[DIMENSIONS];
    unit_dimensions(system, unit, dimensions);
    bool pure = true;
    for (size_t i = 0; i < DIMENSIONS; i++)
        pure &= fabsf(dimensions[i]) < tolerance;
    return pure;
}

static bool are_same(const UnitCheck *check, Unit a, Unit b) {
    const Unit ratio = combined(a, -1, b);
    return unit_is_pure(check->system, &ratio);
}

/* To which a node raises its first operand; NaN if it is no such power. */
static double exponent_of(const UnitCheck *check, const Node *node) {
    if (node->op != LINEAL_POW)
        return node->op == LINEAL_SQRT     ? 0.5
               : node->op == LINEAL_SQUARE ? 2
               : node->op == LINEAL_NEG || node->op == LINEAL_ABS || node->op == LINEAL_COPY ||
                       node->op == LINEAL_AQ
                   ? 1
                   : NAN;
    const Node *exponent = &check->nodes[node->operands[1]];
    return exponent->op == NODE_CONSTANT    ? exponent->value
           : exponent->op == NODE_PARAMETER ? check->parameters[exponent->index]
                                            : NAN;
}

static bool can_be_pure(const UnitCheck *check, NodeId id) {
    return check->measures[id].free || unit_is_pure(check->system, &check->measures[id].unit);
}

/* Gives the unit that two nodes have in common. False if they have none. */
static bool unify(const UnitCheck *check, const NodeId *pair, Measure *common) {
    const Measure *a = &check->measures[pair[0]], *b = &check->measures[pair[1]];
    *common = a->free && !b->free ? *b : *a;
    return a->free || b->free || are_same(check, a->unit, b->unit);
}

static bool measure(const UnitCheck *check, NodeId id) {
    const Node *node = &check->nodes[id];
    Measure *own = &check->measures[id];
    *own = (Measure){.free = node->op == NODE_PARAMETER};
    if (node->op == NODE_FEATURE)
        own->unit = check->features[node->index];
    if (node->op == NODE_CONSTANT)
        own->free = node->value == 0 || (!check->parameters && fabs(node->value) != 1);
    if (!node_arity(node->op))
        return true;
    if (is_condition(node->op))
        return unify(check, node->operands, own) && unify(check, node->operands + 2, own);
    if (operator_has(node->op, OPERATOR_ADDITIVE | OPERATOR_COMPARES))
        return unify(check, node->operands, own);
    const Measure *a = &check->measures[node->operands[0]];
    if (node->op == LINEAL_MUL || node->op == LINEAL_DIV) {
        const Measure *b = &check->measures[node->operands[1]];
        *own = (Measure){combined(a->unit, node->op == LINEAL_MUL ? 1 : -1, b->unit),
                         a->free || b->free};
        return true;
    }
    const double exponent = exponent_of(check, node);
    if (!isnan(exponent))
        *own = (Measure){combined(own->unit, exponent, a->unit), a->free && exponent != 0};
    return (!isnan(exponent) || can_be_pure(check, node->operands[0])) &&
           (node_arity(node->op) == 1 || can_be_pure(check, node->operands[1]));
}

static bool assign(const UnitCheck *check, NodeId id, Unit unit);

/* Of two free factors the first takes what is needed, as a coefficient does. */
static bool assign_factors(const UnitCheck *check, const Node *node, Unit unit) {
    const NodeId a = node->operands[0], b = node->operands[1];
    const double sign = node->op == LINEAL_MUL ? 1 : -1;
    const Unit first = check->measures[a].free ? combined(unit, -sign, check->measures[b].unit)
                                               : check->measures[a].unit;
    return assign(check, a, first) &&
           assign(check, b, combined((Unit){0}, sign, combined(unit, -1, first)));
}

static bool assign(const UnitCheck *check, NodeId id, Unit unit) {
    const Node *node = &check->nodes[id];
    const NodeId *operands = node->operands;
    Measure *own = &check->measures[id];
    if (node->op == NODE_CONSTANT && own->free) /* each use of it is a constant of its own */
        return true;
    if ((own->assigned || !own->free) && !are_same(check, own->unit, unit))
        return false;
    if (own->assigned || node->op == NODE_FEATURE || node->op == NODE_CONSTANT)
        return true;
    *own = (Measure){own->free ? unit : own->unit, .assigned = true};
    unit = own->unit;
    if (node->op == NODE_PARAMETER) {
        check->units[node->index] = unit;
        return true;
    }
    Measure compared;
    if (is_condition(node->op))
        return unify(check, operands, &compared) && assign(check, operands[0], compared.unit) &&
               assign(check, operands[1], compared.unit) && assign(check, operands[2], unit) &&
               assign(check, operands[3], unit);
    if (operator_has(node->op, OPERATOR_ADDITIVE | OPERATOR_COMPARES))
        return assign(check, operands[0], unit) && assign(check, operands[1], unit);
    if (node->op == LINEAL_MUL || node->op == LINEAL_DIV)
        return assign_factors(check, node, unit);
    const double exponent = exponent_of(check, node);
    return assign(check, operands[0],
                  combined((Unit){0}, isnormal(exponent) ? 1 / exponent : 0, unit)) &&
           (node_arity(node->op) == 1 || assign(check, operands[1], (Unit){0}));
}

bool units_agree(const UnitCheck *check, NodeList order, const Unit *target) {
    EACH_NODE (id, order)
        if (!measure(check, id))
            return false;
    const NodeId root = order.end[-1];
    return !target || check->nodes[root].op == NODE_CONSTANT || assign(check, root, *target);
}

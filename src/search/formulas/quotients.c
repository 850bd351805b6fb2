/* Polynomials and their quotients that follow given values. A fit cannot move a pole across the
 * rows, nor find several terms that are only right together. But y = P/Q is also y = P - y(Q - 1),
 * which is linear, so one solve finds them all. */
#include "search/formulas/pieces.h"

enum { MOST_UNKNOWNS = 40 };

/* The products of so many variables, from the first degree to this one. */
static uint32_t count_products(uint32_t variables, uint32_t degree) {
    uint32_t count = 1;
    for (uint32_t i = 1; i <= variables; i++)
        count = count * (degree + i) / i;
    return count - 1;
}

/* The lower degrees come first, and so are kept where others would do as well. */
static void list_products(Expression *expression, NodeList variables, uint32_t count,
                          NodeId *products) {
    uint32_t lasts[MOST_UNKNOWNS] = {0}, listed = 0; /* each product's last variable */
    const uint32_t width = (uint32_t)(variables.end - variables.first);
    for (; listed < width; listed++)
        products[listed] = variables.first[lasts[listed] = listed];
    for (uint32_t lower = 0; lower < listed && listed < count; lower++)
        for (uint32_t variable = lasts[lower]; variable < width; variable++) {
            lasts[listed] = variable;
            products[listed++] = expression_apply(expression, LINEAL_MUL, products[lower],
                                                  variables.first[variable]);
        }
}

/* Sets to 0 those of a linear model's weights that it can do without. */
static void prune(const Walk *walk, const Sample *sample, LinearModel model, double *weights) {
    Fitter *fitter = walk->fitter;
    NodeId sum = 0;
    fitter->count = 0;
    for (uint32_t i = 0; i <= model.count; i++) {
        NodeId term = fitter_parameter(fitter, weights[i], false);
        fitter->parameters[i].held = weights[i] == 0;
        if (i < model.count)
            term = expression_apply(walk->expression, LINEAL_MUL, term, model.terms[i]);
        sum = expression_apply(walk->expression, LINEAL_ADD, sum, term);
    }
    if (fitter_bind(fitter, sample, sum))
        fitter_snap(fitter, fitter_fit(fitter, (Stopping){1}),
                    (Snapping){snapping_rows / (walk->rows - model.count), 1e-4 * walk->floor,
                               .only_terms = true});
    for (uint32_t i = 0; i <= model.count; i++)
        weights[i] = fitter->parameters[i].value;
}

NodeId times_quotient(const Walk *walk, NodeId base, NodeList variables, const double *wanted) {
    Expression *expression = walk->expression;
    const uint32_t width = (uint32_t)(variables.end - variables.first),
                   sides = 1 + chance(walk->random, 65),
                   most = (uint32_t)fmin(walk->rows / 2, MOST_UNKNOWNS) / sides;
    uint32_t degrees = 0;
    while (degrees < 10 / sides && count_products(width, degrees + 1) < most)
        degrees++;
    if (!degrees)
        return 0;
    const uint32_t count = count_products(width, 1 + random_below(walk->random, degrees));
    NodeId products[MOST_UNKNOWNS] = {0}, terms[MOST_UNKNOWNS];
    list_products(expression, variables, count, products);
    for (uint32_t i = 0; i < sides * count; i++)
        terms[i] = i % sides
                       ? expression_apply(expression, LINEAL_MUL, products[i / sides],
                                          expression_leaf(expression, NODE_FEATURE, FEATURE_TARGET))
                       : products[i / sides];

    _Alignas(64) double targets[WALK_ROWS], roots[WALK_ROWS];
    Sample sample = walk->sample;
    fitter_values(walk->fitter, &sample, base, targets);
    for (size_t row = 0; row < sample.rows; row++) {
        roots[row] = sample.roots[row] * fabs(targets[row]);
        targets[row] = targets[row] == 0 ? 0 : wanted[row] / targets[row];
    }
    sample.targets = targets;
    sample.roots = roots;
    const LinearModel model = {terms, sides * count};
    double weights[MOST_UNKNOWNS + 1];
    linear_fit(walk->fitter, &sample, model, weights);
    prune(walk, &sample, model, weights);

    NodeId sums[] = {expression_constant(expression, weights[model.count]),
                     expression_constant(expression, 1)};
    for (uint32_t i = 0; i < model.count; i++)
        if (weights[i] != 0)
            sums[i % sides] =
                expression_apply(expression, i % sides ? LINEAL_SUB : LINEAL_ADD, sums[i % sides],
                                 expression_times(expression, weights[i], products[i / sides]));
    return expression_simplify(
        expression, expression_apply(expression, LINEAL_MUL, base,
                                     expression_apply(expression, LINEAL_DIV, sums[0], sums[1])));
}

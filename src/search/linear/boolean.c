/* The model of a Boolean search, which has no pressure against size and so needs pruning. */
#include "search/linear/boolean.h"

#include "base/error.h"

/* Operations times rows that pruning may run: about a second's worth. */
static const double most_work = 2e9;
/* What scoring a row costs, in operations. */
enum { ROW_OVERHEAD = 100 };

/* Gives the model its equation with one node in place of another, if that is shorter and no worse.
 */
static lineal_status try_replacing(lineal_model *model, const lineal_table *table, NodeId old,
                                   NodeId new, double *loss, lineal_error *error) {
    Equation work, shorter = {0};
    lineal_model trial = *model;
    lineal_score score = {.loss = INFINITY};
    bool made =
        equation_copy(&work, &model->equation, 4 * (size_t)model->equation.expression.count);
    if (made) {
        NodeId *output = &work.outputs[work.width - 1];
        work.expression.boolean = true;
        *output = expression_replace(&work.expression, *output, old, new);
        made = equation_extract(&shorter, &work.expression, work.outputs, work.width);
    }
    trial.equation = shorter;
    lineal_status status = made ? lineal_model_predict(&trial, table, NULL, NULL, &score, error)
                                : OUT_OF_MEMORY(error);
    if (!status && score.loss <= *loss &&
        expression_size(&work.expression, work.outputs, work.width) < model->size) {
        *loss = score.loss;
        status = model_set_equation(model, &shorter, error);
    }
    equation_clear(&shorter);
    equation_clear(&work);
    return status;
}

lineal_status boolean_prune(lineal_model *model, const lineal_table *table, lineal_error *error) {
    lineal_score best;
    TRY(lineal_model_predict(model, table, NULL, NULL, &best, error));
    const Expression *expression = &model->equation.expression;
    double work = 0;
    for (size_t before = SIZE_MAX; model->size < before;) {
        before = model->size;
        for (uint32_t turn = 2 * expression->count; turn-- && work < most_work;) {
            const NodeId id = turn / 2;
            if (id >= expression->count || (int)turn % 2 >= node_arity(expression->nodes[id].op))
                continue;
            TRY(try_replacing(model, table, id, expression->nodes[id].operands[turn % 2],
                              &best.loss, error));
            work += (double)(model->size + ROW_OVERHEAD) * (double)(table->rows + ROW_OVERHEAD);
        }
    }
    return LINEAL_OK;
}

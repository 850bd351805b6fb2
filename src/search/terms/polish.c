/* A model's last fit: all of its constants in double precision, and then simple values for those
 * that allow it. */
#include "search/terms/terms.h"

/* Once the brackets are settled, a 1 needs no operation and so stays. */
static void free_written_numbers(Expression *formula) {
    for (Item *item = formula->items + 1; item < formula->items + formula->count; item++)
        item->free = item->op == ITEM_TERM ? fabs(item->number) != 1 || !item->child
                                           : !is_whole(2 * item->number);
}

/* A root or a logarithm takes the magnitude of a sum, so it may as well be positive. */
static void orient_sums(Solver *solver, const Sample *sample, Expression *formula, ItemId id) {
    const Item *item = &formula->items[id];
    double values[BLOCK_ROWS], signs = 0;
    if ((item->op == LINEAL_LOG || (item->op == LINEAL_COPY && !is_whole(item->number))) &&
        solver_values(solver, sample, formula, id, values))
        for (size_t row = 0; row < MIN(sample->rows, BLOCK_ROWS); row++)
            signs += copysign(1, values[row]);
    if (signs < 0 && expression_children(formula, id) > 1)
        sum_times(formula, id, -1);
    EACH_CHILD (child, formula, id)
        orient_sums(solver, sample, formula, child);
}

double formula_polish(const Search *search, const FormulaTools *tools, Expression *formula,
                      double bar) {
    const TermSearch *state = search->state;
    const size_t rows = MIN(state->problem.scaled->rows, MOST_SAMPLE_ROWS);
    Sample sample = {0};
    if (engine_scoring(search->engine)->loss != LOSS_SQUARED ||
        formula->count > MOST_POLISHED_ITEMS ||
        !sample_features_of(&sample, formula, formula->root, MOST_SOLVED_FEATURES))
        return INFINITY;
    sample_rows(search, tools, 0, rows, &sample);
    expression_relax(formula, &sample, FREE_CONSTANTS);
    double loss = solver_fit(tools->solver, &sample, formula, (Stopping){POLISH_ITERATIONS, 1e-4});
    if (!(loss <= bar))
        return INFINITY;
    Snapping snapping = snapping_for(search, loss, rows);
    loss = solver_snap(tools->solver, &sample, formula, loss, snapping);

    Expression simple;
    expression_simplify(&simple, formula);
    expression_copy(formula, &simple);
    orient_sums(tools->solver, &sample, formula, formula->root);
    expression_arrange(formula);
    free_written_numbers(formula);
    snapping.fractions = true;
    return solver_snap(tools->solver, &sample, formula, loss, snapping);
}

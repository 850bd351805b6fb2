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

/* For a loss that a reweighted fit reaches, rows keep the weights that it ended with. */
static void reweigh(const Fitter *fitter, size_t rows, const Sample *sample) {
    double total = 0;
    for (size_t row = 0; row < rows; row++)
        total += fitter->weights[row];
    for (size_t row = 0; row < rows; row++)
        sample->roots[row] = sqrt(fitter->weights[row] / total);
}

double formula_polish(const Search *search, uint32_t worker, Expression *formula) {
    const TermSearch *state = search->state;
    const FormulaTools *tools = &state->tools[worker];
    const size_t rows = MIN(state->problem.scaled->rows, MOST_SAMPLE_ROWS);
    Sample sample = {0};
    if (formula->count > MOST_POLISHED_ITEMS ||
        !sample_features_of(&sample, formula, formula->root, MOST_SOLVED_FEATURES))
        return INFINITY;
    sample_rows(search, tools, 0, rows, &sample);
    if (is_reweighted(engine_scoring(search->engine)->loss))
        reweigh(&state->fitters[worker], rows, &sample);
    expression_relax(formula, &sample, FREE_CONSTANTS);
    double loss = solver_fit(tools->solver, &sample, formula, (Stopping){POLISH_ITERATIONS, 1e-4});
    if (isinf(loss))
        return INFINITY;
    const double fitted = loss;
    Snapping snapping = snapping_for(search, loss, rows);
    loss = solver_snap(tools->solver, &sample, formula, loss, snapping);

    Expression simple;
    expression_simplify(&simple, formula);
    expression_copy(formula, &simple);
    orient_sums(tools->solver, &sample, formula, formula->root);
    expression_arrange(formula);
    free_written_numbers(formula);
    snapping.fractions = true;
    loss = solver_snap(tools->solver, &sample, formula, loss, snapping);
    return fmax((loss + snapping.floor) / (fitted + snapping.floor), 1);
}

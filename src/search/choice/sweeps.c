/* Trying a long formula between the rows. Terms that cancel or stay small on every row can be huge
 * where one feature takes another of its values, and no row speaks for that. */
#include "search/choice/choice.h"

#include "search/tunables.h"

/* A feature is swept across its range from so many rows, in so many steps. */
enum { SWEPT_ROWS = 128, SWEEP_STEPS = 8 };

typedef struct {
    const Tools *tools;
    const View *view;
    LinearModel model;   /* with the tools' weights; their `values` are its own on the rows */
    Interval plausible;  /* the targets' range, and its width again on either side */
    double furthest;     /* outside that */
    uint32_t worst_term; /* the one that moves most there; model.count while there is none */
} Sweep;

static NodeId with_parameter(Expression *expression, Node node, const void *feature) {
    return node.op == NODE_FEATURE && node.index == *(const uint32_t *)feature
               ? expression_leaf(expression, NODE_PARAMETER, 0)
               : expression_make(expression, node);
}

/* The fitter's columns hold the changes of these terms, on some rows from `first`. */
static void note_furthest(Sweep *sweep, const uint32_t *moved, uint32_t count, size_t first,
                          size_t rows) {
    const double *const *changes = sweep->tools->fitter->columns, *weights = sweep->tools->weights;
    for (size_t row = 0; row < rows; row++) {
        double value = sweep->tools->values[first + row];
        for (uint32_t i = 0; i < count; i++)
            value += weights[moved[i]] * changes[i][row];
        const double beyond = MAX(value - sweep->plausible.most, sweep->plausible.least - value);
        if (!(beyond > sweep->furthest))
            continue;
        sweep->furthest = beyond;
        double largest = 0;
        for (uint32_t i = 0; i < count; i++) {
            const double change = fabs(weights[moved[i]] * changes[i][row]);
            sweep->worst_term = change > largest ? moved[i] : sweep->worst_term;
            largest = fmax(largest, change);
        }
    }
}

static void sweep_feature(Sweep *sweep, const Sample *sample, uint32_t feature) {
    Fitter *fitter = sweep->tools->fitter;
    Expression *expression = &fitter->expression;
    const NodeId *terms = sweep->model.terms;
    NodeId changes[MOST_TERMS];
    uint32_t moved[MOST_TERMS], count = 0;
    memcpy(changes, terms, sweep->model.count * sizeof *terms);
    expression_rewrite(expression, changes, sweep->model.count, with_parameter, &feature);
    for (uint32_t term = 0; term < sweep->model.count; term++)
        if (changes[term] != terms[term] && sweep->tools->weights[term] != 0) {
            changes[count] = expression_apply(expression, LINEAL_SUB, changes[term], terms[term]);
            moved[count++] = term;
        }
    if (!count || expression->full)
        return;
    fitter_bind_columns(fitter, sample, changes, count);
    const Evaluation *evaluation = &fitter->evaluation;
    const Interval range = sweep->view->ranges[feature];
    for (int step = 0; step <= SWEEP_STEPS; step++) {
        evaluation_set_parameter(evaluation, 0,
                                 range.least + (range.most - range.least) * step / SWEEP_STEPS);
        for (size_t first = 0; first < sample->rows; first += evaluation->block_rows) {
            const size_t rows = MIN(sample->rows - first, evaluation->block_rows);
            evaluation_run(evaluation, 0, evaluation->count, first, rows);
            note_furthest(sweep, moved, count, first, rows);
        }
    }
}

/* The term that takes the formula furthest from plausible values, or model.count. */
static uint32_t straying_term(const Search *search, const Tools *tools, LinearModel model,
                              NodeId root) {
    const View *view = &problem_of(search)->centred;
    const ColumnInfo *target = &search->table->info[search->table->features];
    const Interval range = interval_of_column(target);
    const double width = range.most - range.least;
    Sweep sweep = {tools,
                   view,
                   model,
                   {range.least - target->offset - width, range.most - target->offset + width},
                   .worst_term = model.count};
    const Sample sample = sample_part(&view->sample, 0, MIN(view->sample.rows, SWEPT_ROWS), NULL);
    Expression *expression = &tools->fitter->expression;
    const uint32_t mark = expression->count;
    fitter_values(tools->fitter, &sample, root, tools->values);
    for (NodeId id = 0; id < mark; id++)
        if (expression->nodes[id].op == NODE_FEATURE) {
            sweep_feature(&sweep, &sample, expression->nodes[id].index);
            expression_truncate(expression, mark);
        }
    return sweep.worst_term;
}

static uint32_t irregular_term(const Search *search, const Tools *tools, LinearModel model) {
    uint32_t term = 0;
    while (term < model.count &&
           is_regular(search, tools, &problem_of(search)->centred, &model.terms[term], 1))
        term++;
    return term;
}

uint32_t drop_straying_terms(const Search *search, const Tools *tools, NodeId *terms,
                             uint32_t count, Candidate *candidate) {
    const Problem *problem = problem_of(search);
    Expression *expression = &tools->fitter->expression;
    const uint32_t mark = expression->count;
    NodeId kept[MOST_TERMS];
    LinearModel model = {memcpy(kept, terms, count * sizeof *terms), count};
    for (double whole_loss = 0;;) {
        expression_truncate(expression, mark);
        linear_fit(tools->fitter, &problem->given, model, tools->weights);
        const NodeId root = linear_formula(expression, model, tools->weights);
        fitter_values(tools->fitter, &problem->given, root, tools->values);
        const double loss = sample_loss(&problem->given, tools->values) + 1e-300;
        whole_loss = model.count == count ? loss : whole_loss;
        if (!(loss < pole_gain * whole_loss))
            return count;
        uint32_t term =
            is_regular(search, tools, &problem->centred, &root, loss / problem->variance)
                ? model.count
                : irregular_term(search, tools, model);
        term = term < model.count ? term : straying_term(search, tools, model, root);
        if (!(candidate->strays = term < model.count)) {
            candidate->member.candidate.search_loss *= loss / whole_loss;
            memcpy(terms, kept, model.count * sizeof *terms);
            return model.count;
        }
        memmove(kept + term, kept + term + 1, (--model.count - term) * sizeof *kept);
    }
}

/* From a program of terms to a fitted and scored equation. */
#include "search/choice/choice.h"

#include "expression/algebra.h"
#include "model/scorer.h"
#include "search/tunables.h"

lineal_score score_outputs(const Search *search, const Tools *tools, const View *view,
                           const NodeId *outputs, size_t first, size_t rows, int64_t loss) {
    const Problem *problem = problem_of(search);
    const Sample sample = sample_part(&view->sample, first, rows, NULL);
    const uint32_t width = MAX(search->table->classes, 1);
    const Fitter *fitter = tools->fitter;
    const Evaluation *evaluation = &fitter->evaluation;
    Scorer scorer = scorer_for(loss, search->table);
    double values[MOST_READOUT_CLASSES] = {0};
    fitter_bind_columns(tools->fitter, &sample, outputs, width);
    for (size_t row = 0; row < sample.rows; row++) {
        const size_t within = row % evaluation->block_rows, place = problem->places[first + row];
        if (!within)
            evaluation_run(evaluation, 0, evaluation->count, row,
                           MIN(evaluation->block_rows, sample.rows - row));
        if (place == SIZE_MAX)
            continue;
        const double target = problem->raw.sample.targets[first + row];
        for (uint32_t output = 0; output < width; output++)
            values[output] = fitter->columns[output][within] + (target - sample.targets[row]);
        scorer_add(&scorer, values, target, table_weight(search->table, problem->rows[place]));
    }
    return scorer_result(&scorer);
}

/* A formula that may be a law can count on its rows. */
bool is_regular(const Search *search, const Tools *tools, const View *view, const NodeId *outputs,
                double loss) {
    const uint32_t width = MAX(search->table->classes, 1);
    const bool is_law = !search->table->classes &&
                        loss < law_share * problem_of(search)->variance &&
                        expression_size(&tools->fitter->expression, outputs, 1) <= LARGEST_LAW;
    const Domain domain = tools_domain(tools, view, outputs, width);
    return domain_is_regular(&domain) ||
           ((is_law || fits_guesses_only(search)) &&
            domain_holds_near_rows(&domain, view->sample.values,
                                   MIN(view->sample.rows, MOST_WALK_ROWS),
                                   domain.values + tools->fitter->expression.capacity));
}

/* Without the coefficient and the constant that its weight and the intercept supply. */
static NodeId plain_term(Expression *expression, NodeId term) {
    const uint32_t mark = expression->count;
    Parts sum;
    expression_terms(expression, expression_simplify(expression, term), &sum);
    sum.constant = 0;
    const NodeId plain = parts_write_sum(expression, &sum, sum.count ? sum.parts->number : 1);
    if (!expression->full)
        return plain;
    expression_truncate(expression, mark);
    return term;
}

static bool fit_outputs(const Search *search, const Tools *tools, Sample *sample, LinearModel model,
                        Candidate *candidate, NodeId *outputs) {
    const lineal_settings *settings = engine_settings(search->engine);
    const uint32_t classes = search->table->classes;
    if (classes && !logistic_fit(tools->fitter, settings, sample, model, classes, tools->weights,
                                 candidate ? &candidate->class_nats : NULL))
        return false;
    const double freedom = classes ? 0 : fit_under_loss(tools, sample, model, settings->loss);
    if (candidate)
        candidate->parameters = freedom;
    for (size_t output = 0; output < MAX(classes, 1); output++)
        outputs[output] = linear_formula(&tools->fitter->expression, model,
                                         tools->weights + output * (model.count + 1));
    return true;
}

/* What its description has to state: see choice.c. */
static void count_parts(const Search *search, const Tools *tools, LinearModel model,
                        uint32_t searched, const NodeId *outputs, Candidate *candidate) {
    const Problem *problem = problem_of(search);
    Fitter *fitter = tools->fitter;
    const Domain domain = tools_domain(tools, &problem->centred, model.terms, searched);
    candidate->operations = domain_waves(&domain);
    if (search->table->classes) {
        candidate->operations +=
            searched ? expression_size(&fitter->expression, model.terms, searched) + 2 * searched
                     : 0;
    } else if (candidate->member.candidate.origin == LINEAL_SEARCHED) {
        const Domain written = tools_domain(tools, &problem->raw, outputs, 1);
        candidate->operations =
            domain_waves(&written) + expression_size(&fitter->expression, outputs, 1);
        fitter_free_constants(fitter, &problem->raw.sample, *outputs);
        candidate->parameters = fitter->count;
    }
}

lineal_status candidate_complete(const Search *search, const Tools *tools, Candidate *candidate) {
    const Problem *problem = problem_of(search);
    const int64_t loss = engine_settings(search->engine)->loss;
    lineal_candidate *facts = &candidate->member.candidate;
    Expression *expression = tools_begin(tools, &problem->centred);
    NodeId terms[MOST_PARAMETERS], outputs[MOST_READOUT_CLASSES];
    const uint32_t searched = terms_read(search, expression, candidate->program, terms, NULL, NULL);
    LinearModel model = {terms, searched, is_linear(candidate)};
    for (uint32_t i = 0; i < searched; i++)
        terms[i] = plain_term(expression, terms[i]);
    for (uint32_t feature = 0; model.ridge && feature < search->table->features; feature++)
        terms[model.count++] = expression_leaf(expression, NODE_FEATURE, feature);
    const size_t rows = problem->centred.sample.rows, first = problem->first_validation;
    Sample sample = sample_part(&problem->centred.sample, 0, first, NULL);
    if (first < rows && !fit_outputs(search, tools, &sample, model, NULL, outputs))
        return LINEAL_NO_MEMORY;
    if (first < rows)
        facts->validation =
            score_outputs(search, tools, &problem->centred, outputs, first, rows, loss);
    sample = problem->centred.sample;
    if (!fit_outputs(search, tools, &sample, model, candidate, outputs))
        return LINEAL_NO_MEMORY;
    tidy_outputs(search, tools, &sample, !model.ridge, outputs);
    if (facts->origin != LINEAL_SEARCHED)
        facts->search_loss =
            score_outputs(search, tools, &problem->raw, outputs, 0, first, loss).loss;
    facts->train = score_outputs(search, tools, &problem->raw, outputs, 0, rows, loss);
    facts->regular = !facts->train.not_finite && !expression->full &&
                     is_regular(search, tools, &problem->raw, outputs,
                                (1 - facts->train.score) * problem->variance);
    const uint32_t width = MAX(search->table->classes, 1);
    facts->size = expression_size(expression, outputs, width);
    count_parts(search, tools, model, searched, outputs, candidate);
    return equation_extract(&candidate->member.equation, expression, outputs, width)
               ? LINEAL_OK
               : LINEAL_NO_MEMORY;
}

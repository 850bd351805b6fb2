/* From a program of terms to a fitted and scored equation. */
#include "search/choice/choice.h"

#include "exec/scalar/math.h"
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
        scorer_add(&scorer, values, target,
                   problem->weights[place] *
                       (search->table->classes ? problem->stratum_weights[(size_t)target] : 1));
    }
    return scorer_result(&scorer);
}

/* A formula that may be a law can count on its rows. */
bool is_regular(const Search *search, const Tools *tools, const View *view, const NodeId *outputs,
                double unexplained) {
    const uint32_t width = MAX(search->table->classes, 1);
    const bool is_law = !search->table->classes && unexplained < law_share &&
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

/* Least squares cannot tell apart two columns that share nearly all their digits, as two times of
 * one event do. It is given the first, and the difference. */
static NodeId linear_term(Expression *expression, const Sample *sample, uint32_t feature) {
    const NodeId own = expression_leaf(expression, NODE_FEATURE, feature);
    const double *values = sample->values[feature];
    for (uint32_t earlier = 0; earlier < feature; earlier++) {
        const double *other = sample->values[earlier];
        double spread = 0, apart = 0;
        for (size_t row = 1; row < MIN(sample->rows, MOST_WALK_ROWS); row++) {
            spread += fabs(values[row] - *values);
            apart += fabs((values[row] - other[row]) - (*values - *other));
        }
        if (apart > 0 && apart < exact_error * spread)
            return expression_apply(expression, LINEAL_SUB, own,
                                    expression_leaf(expression, NODE_FEATURE, earlier));
    }
    return own;
}

static bool fit_outputs(const Search *search, const Tools *tools, Sample *sample, LinearModel model,
                        Candidate *candidate, NodeId *outputs) {
    const lineal_settings *settings = engine_settings(search->engine);
    const uint32_t classes = search->table->classes;
    if (classes && !logistic_fit(tools->fitter, settings, sample, model, classes, tools->weights,
                                 candidate ? &candidate->error_nats : NULL))
        return false;
    const double freedom = classes ? 0 : fit_under_loss(tools, sample, model, settings->loss);
    if (candidate)
        candidate->parameters = freedom;
    /* A class that was drawn more often than the others is that much less likely. */
    const double *drawn = problem_of(search)->stratum_weights;
    for (size_t label = 1; settings->loss != LOSS_BALANCED && label < classes; label++)
        tools->weights[label * (model.count + 1) + model.count] +=
            precise_log(drawn[label] / *drawn);
    for (size_t output = 0; output < MAX(classes, 1); output++)
        outputs[output] = linear_formula(&tools->fitter->expression, model,
                                         tools->weights + output * (model.count + 1));
    return true;
}

/* Beside its operations, a formula has to state which features it reads, the turns of its waves,
 * and where a comparison switches. */
static double count_choices(const Search *search, const Domain *domain) {
    double choices = domain_waves(domain);
    EACH_NODE (id, domain->order) {
        const unsigned op = domain->nodes[id].op;
        choices += op == NODE_FEATURE
                       ? precise_log((double)search->table->features)
                       : operator_has(op, OPERATOR_COMPARES) * (1 + is_condition(op));
    }
    return choices;
}

/* What its description has to state: see choice.c. A simple exponent is not fitted, but counts. */
static void count_parts(const Search *search, const Tools *tools, LinearModel model,
                        uint32_t searched, const NodeId *outputs, Candidate *candidate) {
    const Problem *problem = problem_of(search);
    Expression *expression = &tools->fitter->expression;
    if (search->table->classes && searched) {
        const Domain domain = tools_domain(tools, &problem->centred, model.terms, searched);
        candidate->choices = domain_waves(&domain);
        candidate->operations = expression_size(expression, model.terms, searched) + 2 * searched;
    } else if (!search->table->classes && candidate->member.candidate.origin == LINEAL_SEARCHED) {
        const Domain domain = tools_domain(tools, &problem->raw, outputs, 1);
        candidate->choices = count_choices(search, &domain);
        candidate->operations = (double)candidate->member.candidate.size;
        candidate->parameters = 0;
        EACH_NODE (id, domain.order) {
            const Node *node = &domain.nodes[id];
            candidate->parameters += node->op == LINEAL_POW &&
                                     is_constant(expression, node->operands[1]) &&
                                     is_whole(2 * domain.nodes[node->operands[1]].value);
        }
        fitter_free_constants(tools->fitter, &problem->raw.sample, *outputs);
        candidate->parameters += tools->fitter->count;
    }
}

/* Under a loss that the user chose, the errors are normal, or Laplace's for the absolute one. */
static void measure_by_loss(const Search *search, Candidate *candidate) {
    const lineal_candidate *facts = &candidate->member.candidate;
    const double floor = loss_for_user(search, search->loss_floor),
                 power = engine_settings(search->engine)->loss == LOSS_ABSOLUTE ? 2 : 1;
    candidate->error_nats =
        power * (double)facts->train.rows / 2 * precise_log(facts->train.loss + floor);
}

/* `root` comes fitted to the search's rows. It is fitted again under the noise that its errors
 * show, and once more if other outliers then show. */
static void fit_with_noise(const Search *search, const Tools *tools, LinearModel model,
                           Candidate *candidate, NodeId *root) {
    const Problem *problem = problem_of(search);
    const size_t rows = problem->given.rows, first = problem->first_validation;
    const Sample raw = sample_part(&problem->raw.sample, 0, rows, problem->given.roots);
    Residuals residuals = {&problem->given, tools->values,
                           search->table->info[search->table->features].offset, exact_error,
                           candidate->growth_price};
    fitter_values(tools->fitter, &problem->given, *root, tools->values);
    if (candidate->member.candidate.origin != LINEAL_SEARCHED) {
        const Sample searched = sample_part(&problem->centred.sample, 0, first, NULL);
        candidate->member.candidate.search_loss = sample_loss(&searched, tools->values);
    }
    Noise noise = noise_choose(&residuals);
    for (int round = 0; round < 2; round++) {
        noise_weigh(&residuals, noise, tools->roots);
        Sample sample = isinf(noise.nats) ? problem->centred.sample
                                          : sample_part(&problem->given, 0, rows, tools->roots);
        fit_outputs(search, tools, &sample, model, candidate, root);
        tidy_outputs(search, tools, &sample, !model.ridge, root);
        fitter_values(tools->fitter, &raw, *root, tools->values);
        residuals = (Residuals){&raw, tools->values, 0, exact_error, candidate->growth_price};
        const size_t outliers = noise.outliers;
        if ((noise = noise_choose(&residuals)).outliers == outliers)
            break;
    }
    candidate->noise = noise;
    candidate->error_nats = noise.nats;
}

/* A short or exact formula may be a law, and is trusted wherever it leads. One that is too long for
 * a law pays less for stating its bounds than for straying. */
static void check_between_rows(const Search *search, const Tools *tools, Candidate *candidate,
                               NodeId *root) {
    Expression *expression = &tools->fitter->expression;
    const uint32_t size = expression_size(expression, root, 1),
                   bounds = 1U << LINEAL_MIN | 1U << LINEAL_MAX;
    candidate->strays = size > SHORT_SIZE &&
                        1 - candidate->member.candidate.train.score > exact_error * exact_error &&
                        formula_strays(search, tools, *root);
    if (!candidate->strays || size <= LARGEST_LAW || (search->language.allowed & bounds) != bounds)
        return;
    *root = with_bounds(search, expression, *root);
    candidate->strays = false;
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
        terms[model.count++] = linear_term(expression, &problem->centred.sample, feature);
    const size_t rows = problem->centred.sample.rows, first = problem->first_validation;
    const bool finds_noise = engine_settings(search->engine)->noise == ON;
    Sample sample = sample_part(&problem->centred.sample, 0, first, NULL);
    if ((first < rows || finds_noise) && !fit_outputs(search, tools, &sample, model, NULL, outputs))
        return LINEAL_NO_MEMORY;
    if (first < rows)
        facts->validation =
            score_outputs(search, tools, &problem->centred, outputs, first, rows, loss);
    sample = problem->centred.sample;
    if (finds_noise)
        fit_with_noise(search, tools, model, candidate, outputs);
    else if (fit_outputs(search, tools, &sample, model, candidate, outputs))
        tidy_outputs(search, tools, &sample, !model.ridge, outputs);
    else
        return LINEAL_NO_MEMORY;
    facts->train = score_outputs(search, tools, &problem->raw, outputs, 0, rows, loss);
    if (facts->origin != LINEAL_SEARCHED && !finds_noise)
        facts->search_loss =
            score_outputs(search, tools, &problem->raw, outputs, 0, first, loss).loss;
    if (!finds_noise && !search->table->classes)
        measure_by_loss(search, candidate);
    facts->regular =
        !facts->train.not_finite && !expression->full &&
        is_regular(search, tools, &problem->raw, outputs,
                   fmin(1 - facts->train.score,
                        unexplained_share(search, facts->search_loss * search->loss_scale)));
    if (facts->regular && facts->origin == LINEAL_SEARCHED && !search->table->classes &&
        !fits_guesses_only(search))
        check_between_rows(search, tools, candidate, outputs);
    candidate->is_barred = !keeps_constraints(problem, tools, *outputs);
    const uint32_t width = MAX(search->table->classes, 1);
    const Domain domain = tools_domain(tools, &problem->raw, outputs, width);
    candidate->relies_on_rows = facts->regular && !domain_is_regular(&domain);
    facts->size = expression_size(expression, outputs, width);
    count_parts(search, tools, model, searched, outputs, candidate);
    return equation_extract(&candidate->member.equation, expression, outputs, width)
               ? LINEAL_OK
               : LINEAL_NO_MEMORY;
}

Sample candidate_errors(const Search *search, Candidate *candidate) {
    const Problem *problem = problem_of(search);
    const Tools *tools = problem->tools;
    NodeId root = *candidate->member.equation.outputs;
    expression_import(tools_begin(tools, &problem->raw), &candidate->member.equation.expression,
                      &root, 1);
    const Sample given =
        sample_part(&problem->raw.sample, 0, problem->given.rows, problem->given.roots);
    fitter_values(tools->fitter, &given, root, tools->values);
    noise_weigh(&(Residuals){&given, tools->values}, candidate->noise, tools->roots);
    return sample_part(&given, 0, given.rows, tools->roots);
}

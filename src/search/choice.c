/* Choosing from the front: each member is fitted to the search's rows and scored on the others. */
#include "search/run.h"

#include "exec/results.h"
#include "model/scorer.h"

/* For each member, so that a whole front takes a fraction of a second. */
static const double effort = 1e8;

/* Added to the summed loss for each unit of size. Once classes are apart, larger programs only make
 * the discriminant surer. */
static const double class_size_cost = 0.3;

typedef struct {
    lineal_run *run;
    double criteria[SIZE_BANDS]; /* what the search minimises, on the validation rows */
} Validation;

/* Applies the workshop's readout to the terms, a column for each output. */
static void read_out(const Workshop *workshop, const float *const *terms, uint32_t count,
                     uint32_t outputs, size_t rows) {
    for (uint32_t output = 0; output < outputs; output++) {
        const double *weights = workshop->readout + (size_t)output * (count + 1);
        float *to = workshop->outputs + output * rows;
        for (size_t row = 0; row < rows; row++)
            to[row] = (float)weights[count];
        for (uint32_t term = 0; term < count; term++)
            for (size_t row = 0; weights[term] != 0 && row < rows; row++)
                to[row] += (float)weights[term] * terms[term][row];
    }
}

static lineal_score score_outputs(const Workshop *workshop, const Columns *columns, int64_t loss,
                                  uint32_t classes) {
    Scorer scorer = {loss, classes};
    float outputs[MOST_READOUT_CLASSES] = {0};
    for (size_t row = 0; row < columns->rows; row++) {
        for (uint32_t output = 0; output < MAX(classes, 1); output++)
            outputs[output] = workshop->outputs[output * columns->rows + row];
        scorer_add(&scorer, outputs, column_targets(columns)[row],
                   columns->weights ? columns->weights[row] : 1);
    }
    return scorer_result(&scorer);
}

static double validate(lineal_run *run, const Worker *worker, uint32_t index) {
    const Workshop *workshop = &run->workshops[worker->index];
    const Scoring *scoring = &run->engine.scoring;
    const Champion *champion = front_member(&run->front, index);
    const Program program = {champion->code, champion->length};
    Columns searched = run->engine.columns[worker->index];
    searched.rows = MIN(searched.rows, MOST_FITTED_ROWS);
    workshop_fit(workshop, &run->language, scoring, &searched, program, effort);

    const Columns *columns = &run->validation_columns[worker->index];
    const float *terms[MOST_TERMS];
    workshop_run(workshop, &run->language, columns, program, scoring->width, terms);
    read_out(workshop, terms, scoring->width, MAX(scoring->classes, 1), columns->rows);
    lineal_score *score = &run->candidates[index].validation;
    *score = score_outputs(workshop, columns, scoring->loss, scoring->classes);
    double criterion = score->not_finite ? INFINITY : score->loss;
    if (scoring->loss == LOSS_ERROR_RATE || scoring->loss == LOSS_BALANCED)
        criterion += loss_mix(scoring->loss).log *
                     score_outputs(workshop, columns, LOSS_LOG, scoring->classes).loss;
    score->loss = loss_for_user(run, score->loss);
    return criterion;
}

static void validate_share(Worker *worker, void *context) {
    Validation *validation = context;
    lineal_run *run = validation->run;
    for (uint32_t index = worker->index; index < run->front.count;
         index += pool_active(run->engine.pool))
        validation->criteria[index] = validate(run, worker, index);
}

/* The phases' accounts are those of the generations, so this stays out of them. */
static void validate_front(Validation *validation) {
    Pool *pool = validation->run->engine.pool;
    causal_profiler *profiler = pool_profiler(pool);
    pool_use_profiler(pool, NULL);
    pool_run(pool, validate_share, validation);
    pool_use_profiler(pool, profiler);
}

const lineal_front *lineal_run_front(lineal_run *run) {
    const Front *front = &run->front;
    if (run->has_chosen)
        return &run->choice;
    run->choice = (lineal_front){front->count, run->candidate_list, 0, run->engine.columns->rows,
                                 run->problem.validation_rows};
    Validation validation = {run};
    for (uint32_t index = 0; index < front->count; index++) {
        const Champion *champion = front_member(front, index);
        run->candidates[index] = (lineal_candidate){champion->size,
                                                    champion->generation,
                                                    loss_for_user(run, champion->loss),
                                                    {0, NAN, NAN}};
        run->candidate_list[index] = &run->candidates[index];
        validation.criteria[index] = champion->loss;
    }
    if (run->problem.validation_rows)
        validate_front(&validation);
    /* A few validation rows alone would choose by luck, so the search's loss counts as much. */
    const double size_cost =
        run->table->classes
            ? class_size_cost * run->engine.settings.parsimony / (double)run->choice.search_rows
            : 0;
    double best = INFINITY;
    for (uint32_t index = 0; index < front->count; index++) {
        double fitness =
            (validation.criteria[index] + front_member(front, index)->loss + run->loss_floor) *
            handicap_for(run, front_member(front, index)->size);
        fitness += size_cost * front_member(front, index)->size;
        run->choice.chosen = fitness < best ? index : run->choice.chosen;
        best = fmin(best, fitness);
    }
    run->has_chosen = true;
    return &run->choice;
}

/* Fitting each contender, and scoring it on rows that the fit did not see. */
#include "search/terms/contenders.h"

#include "base/error.h"
#include "exec/results.h"
#include "fit/ridge.h"
#include "model/scorer.h"

/* Outputs in the engine's units, a column for each, on a stretch of the problem's rows. */
typedef struct {
    const float *values;
    size_t stride, first, count;
} Outputs;

/* Gives a row's outputs in the user's units, and returns its target less the offset. */
static double row_of(const Search *search, Outputs outputs, size_t at, float *values) {
    const lineal_table *table = search->table;
    const size_t row = ((const TermSearch *)search->state)->problem.rows[outputs.first + at];
    for (size_t output = 0; output < MAX(table->classes, 1); output++)
        values[output] =
            (float)(outputs.values[output * outputs.stride + at] / search->target_scale);
    return table_exact(table, table->features, row) - table->info[table->features].offset;
}

static lineal_score score_of(const Search *search, Outputs outputs) {
    const size_t *rows = ((const TermSearch *)search->state)->problem.rows + outputs.first;
    Scorer scorer = scorer_for(engine_settings(search->engine)->loss, search->table);
    float values[MOST_READOUT_CLASSES] = {0};
    for (size_t at = 0; at < outputs.count; at++) {
        const double target = row_of(search, outputs, at, values);
        scorer_add(&scorer, values, target, table_weight(search->table, rows[at]));
    }
    return scorer_result(&scorer);
}

static void note_losses(const Search *search, const Columns *columns, const float *held_out,
                        Contender *contender) {
    const Scoring *scoring = engine_scoring(search->engine);
    const float *weights = row_weights(scoring, columns), *targets = column_targets(columns);
    float values[MOST_READOUT_CLASSES] = {0};
    double sum = 0;
    for (size_t row = 0; row < columns->rows; row++) {
        for (size_t output = 0; output < MAX(scoring->classes, 1); output++)
            values[output] = held_out[output * columns->rows + row];
        const double loss =
            scoring->classes
                ? class_loss(LOSS_LOG, values, scoring->classes, targets[row])
                : regression_loss(scoring->loss, columns->threshold, *values, targets[row]);
        sum += contender->losses[row] = (float)(loss * (weights ? weights[row] : 1));
    }
    contender->loss = finite_or_worst(sum / (double)columns->rows);
}

/* Leaves the readout of all fitting rows in the fitter. A logistic fit has no cheap way to leave a
 * row out, so its weights are counted instead. */
static void fit_terms(const Modeller *modeller, Contender *contender) {
    const Search *search = modeller->search;
    const TermSearch *state = search->state;
    const Fitter *fitter = &state->fitters[modeller->worker];
    const Columns *validation = &state->validation_columns[modeller->worker],
                  *columns = &state->fitting_columns[modeller->worker];
    const Job job = {contender->program.code, contender->program.length};
    if (validation->rows) {
        Columns searched = *engine_columns(search->engine, modeller->worker);
        searched.rows = MIN(searched.rows, MOST_FITTED_ROWS);
        fitter_fit(fitter, &searched, job, fitting_effort);
        fitter_apply(fitter, validation, job);
        contender->member.candidate.validation =
            score_of(search, (Outputs){fitter->outputs, validation->rows,
                                       state->problem.search_rows, validation->rows});
    }
    fitter_fit(fitter, columns, job, fitting_effort);
    fitter_apply(fitter, columns, job);
    const uint32_t classes = fitter->scoring->classes;
    const float *targets = column_targets(columns);
    for (size_t row = 0; !classes && row < columns->rows; row++)
        fitter->outputs[row] =
            fitter->freedom[row] > LEAST_FREEDOM
                ? targets[row] - (targets[row] - fitter->outputs[row]) / fitter->freedom[row]
                : (float)state->problem.mean;
    for (uint32_t term = 0; classes && term < fitter->scoring->width; term++)
        contender->unpaid += fitter->readout[term] != 0 ? classes - 1 : 0;
    note_losses(search, columns, fitter->outputs, contender);
}

/* The terms come first and the features after them. False without memory. */
static bool fit_linear(const Modeller *modeller, Contender *contender, double *readout) {
    const Search *search = modeller->search;
    const TermSearch *state = search->state;
    const Fitter *fitter = &state->fitters[modeller->worker];
    const Columns *columns = &state->fitting_columns[modeller->worker];
    const uint32_t width = fitter->scoring->width;
    const float *terms[MOST_RIDGE_COLUMNS];
    fitter_run(fitter, columns, (Job){contender->program.code, contender->program.length}, width,
               terms);
    for (size_t feature = 0; feature < columns->features; feature++)
        terms[width + feature] = columns->values + feature * columns->stride;
    FitProblem problem = readout_problem(fitter->scoring, columns, terms, 0, columns->rows);
    problem.count += columns->features;
    if (!ridge_fit(engine_settings(search->engine), &problem, readout, fitter->outputs))
        return false;
    const size_t searched = MIN(state->problem.search_rows, columns->rows);
    contender->member.candidate.validation =
        score_of(search, (Outputs){fitter->outputs + searched, columns->rows, searched,
                                   columns->rows - searched});
    note_losses(search, columns, fitter->outputs, contender);
    return true;
}

static lineal_status prepare(const Modeller *modeller, Contender *contender, double *readout) {
    const Search *search = modeller->search;
    const TermSearch *state = search->state;
    const Fitter *fitter = &state->fitters[modeller->worker];
    const size_t rows = state->fitting_columns->rows;
    lineal_candidate *candidate = &contender->member.candidate;
    lineal_model *model = modeller->model;
    if (!(contender->losses = calloc(rows, sizeof(float))) ||
        (is_linear(contender) && !fit_linear(modeller, contender, readout)))
        return LINEAL_NO_MEMORY;
    if (!is_linear(contender))
        fit_terms(modeller, contender);
    if (candidate->origin != LINEAL_SEARCHED)
        candidate->search_loss = score_of(search, (Outputs){fitter->outputs, rows, 0,
                                                            MIN(state->problem.search_rows, rows)})
                                     .loss;
    TRY(modeller_write(modeller, contender, is_linear(contender) ? readout : fitter->readout,
                       NULL));
    TRY(modeller_bound(modeller, contender, NULL));
    TRY(model_score_rows(model, search->table, state->problem.rows, rows, model->loss,
                         &candidate->train, NULL));
    candidate->regular &= !candidate->train.not_finite;
    contender->member.equation = (Equation){calloc(model->length + 1, sizeof *model->code),
                                            model->length, model_offset(model)};
    if (!contender->member.equation.code)
        return LINEAL_NO_MEMORY;
    memcpy(contender->member.equation.code, model->code, model->length * sizeof *model->code);
    return LINEAL_OK;
}

typedef struct {
    const Search *search;
    Contender *contenders;
    size_t count;
    atomic_size_t next;
} Preparation;

static void prepare_share(Worker *worker, void *context) {
    Preparation *all = context;
    Modeller modeller;
    double *readout =
        calloc(MAX(all->search->table->classes, 1), (MOST_RIDGE_COLUMNS + 1) * sizeof *readout);
    const bool opened = !modeller_open(&modeller, all->search, worker->index, NULL) && readout;
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    for (size_t index; (index = atomic_fetch_add(&all->next, 1)) < all->count;)
        all->contenders[index].status =
            opened ? prepare(&modeller, &all->contenders[index], readout) : LINEAL_NO_MEMORY;
    float_mode_swap(mode);
    lineal_model_destroy(modeller.model);
    free(readout);
}

lineal_status contenders_prepare(const Search *search, Contender *contenders, size_t count,
                                 lineal_error *error) {
    Pool *pool = engine_pool(search->engine);
    causal_profiler *profiler = pool_profiler(pool);
    pool_use_profiler(pool, NULL); /* the accounts are those of the generations */
    pool_run(pool, prepare_share, &(Preparation){search, contenders, count});
    pool_use_profiler(pool, profiler);
    for (size_t index = 0; index < count; index++)
        if (contenders[index].status == LINEAL_NO_MEMORY)
            return OUT_OF_MEMORY(error);
    return LINEAL_OK;
}

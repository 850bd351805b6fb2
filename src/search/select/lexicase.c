/* Lexicase selection in a run. It runs every program again, on that generation's sample of the
 * rows, so the evaluator keeps its memo and no matrix grows with the table. */
#include "search/select/selector.h"

#include "base/error.h"
#include "eval/lexicase.h"
#include "exec/probe.h"
#include "program/liveness.h"

typedef struct {
    const Search *search;
    Lexicase *lexicase;
    Scoring scoring;
    Columns sample;
    uint32_t *rows;
    float *errors; /* by slot */
    int64_t generation;
    Probe *probes;               /* by worker */
    lineal_instruction *scratch; /* likewise, each for the longest program */
} State;

/* Errors that are all 0 or 1 need no tolerance. */
static double epsilon_for(const lineal_settings *settings) {
    const bool counted = settings->loss == LOSS_HAMMING || settings->loss == LOSS_ERROR_RATE ||
                         settings->loss == LOSS_BALANCED;
    return counted && settings->epsilon == AUTO ? 0 : settings->epsilon;
}

static lineal_status open_state(const Search *search, uint32_t islands, Region *region,
                                void **result, lineal_error *error) {
    const lineal_settings *settings = engine_settings(search->engine);
    const lineal_table *table = search->table;
    const Language *language = &search->language;
    Pool *pool = engine_pool(search->engine);
    const size_t cases = MIN((size_t)settings->down_sample, table->rows),
                 stride = stride_for(cases), count = (size_t)islands * settings->population;
    const double bytes = 2.0 * sizeof(float) * (double)count * (double)cases;
    if (bytes > (double)region->topology->machine.memory)
        return FAIL(error, LINEAL_NO_MEMORY,
                    "lexicase on %zu programs and %zu rows needs %.1f GiB; lower --down-sample",
                    count, cases, bytes / 0x1p30);
    State *state = *result = region_take(region, ANY_NODE, 1, sizeof *state);
    if (!state)
        return OUT_OF_MEMORY(error);
    *state = (State){
        search,
        lexicase_open(islands, settings->population, cases, epsilon_for(settings), pool, region),
        *engine_scoring(search->engine),
        {region_take(region, ANY_NODE, table->features + 1, stride * sizeof(float)), cases,
         table->features, stride, .threshold = huber_threshold(table)},
        region_take(region, ANY_NODE, cases, sizeof(uint32_t)),
        region_take(region, ANY_NODE, count, cases * sizeof(float)),
        .probes = region_take(region, ANY_NODE, pool_size(pool), sizeof(Probe)),
        .scratch = region_take(region, ANY_NODE, pool_size(pool),
                               language->longest * sizeof(lineal_instruction))};
    /* The sample is not packed, and a row's balanced error is its plain one. */
    state->scoring.loss = language->boolean                 ? LOSS_ABSOLUTE
                          : settings->loss == LOSS_BALANCED ? LOSS_ERROR_RATE
                                                            : settings->loss;
    const Backend *interpreter =
        backend_for(settings, backend_table[settings->backend].interpreter);
    for (uint32_t index = 0; !region->failed && index < pool_size(pool); index++)
        state->probes[index] = probe_open(interpreter, language->longest, language->registers,
                                          region, pool_worker(pool, index)->node);
    return region->failed ? OUT_OF_MEMORY(error) : LINEAL_OK;
}

static void draw_sample(Worker *worker, void *context) {
    const State *state = context;
    const Columns *sample = &state->sample;
    const lineal_table *table = state->search->table;
    const int64_t seed = engine_settings(state->search->engine)->seed;
    causal_phase(worker->clock, PHASE_SELECT);
    draw_cases(generation_stream(seed, MAX_ISLANDS, state->generation), table->rows, sample->rows,
               state->rows);
    for (size_t column = 0; column <= table->features; column++)
        for (size_t row = 0; row < sample->rows; row++)
            ((float *)sample->values)[column * sample->stride + row] =
                table_value(table, column, state->rows[row]);
}

static void prepare(void *context, Worker *worker, const Population *scored) {
    State *state = context;
    const Language *language = &state->search->language;
    if (!worker->index)
        state->generation = scored->generation;
    pool_sync(worker, draw_sample, state);
    causal_phase(worker->clock, PHASE_SELECT);
    lineal_instruction *end = state->scratch + (size_t)(worker->index + 1) * language->longest;
    const Range share = pool_share(worker, scored->count);
    for (uint32_t slot = share.begin; slot < share.end && !engine_must_stop(state->search->engine);
         slot++) {
        RegisterSet live_registers = registers_first(language->outputs);
        const uint32_t length = keep_effective(code_at(scored, slot), scored->lengths[slot],
                                               language->registers, &live_registers, end);
        probe_score(&state->probes[worker->index], &state->scoring, &state->sample,
                    (Job){end - length, length}, NULL, state->errors + slot * state->sample.rows);
    }
    pool_sync(worker, NULL, NULL);
    causal_phase(worker->clock, PHASE_SELECT);
    lexicase_prepare(state->lexicase, worker, state->errors, state->sample.rows, NULL);
}

static uint32_t parent(const Candidates *candidates, Random *random) {
    const State *state = candidates->state;
    return lexicase_pick(state->lexicase, candidates->worker, candidates->island, random);
}

const Selector lexicase_selector = {open_state, prepare, parent, .sees_all = true};

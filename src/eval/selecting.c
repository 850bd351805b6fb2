/* Lexicase selection for a caller, on an evaluator's workers. */
#include "eval/evaluator.h"

#include "base/error.h"
#include "eval/lexicase.h"

/* Picks times the programs that each starts from: some tens of microseconds. */
enum { PROGRAMS_FOR_A_WORKER = 1 << 13 };

typedef struct {
    Lexicase *lexicase;
    const float *errors;
    size_t cases;
    const uint32_t *drawn;
    Random stream;
    uint32_t *selected;
} Call;

static void pick_all(Worker *worker, void *context) {
    const Call *call = context;
    uint64_t steals = 0;
    causal_phase(worker->clock, PHASE_SELECT);
    lexicase_prepare(call->lexicase, worker, call->errors, call->cases, call->drawn);
    for (Range claimed; pool_claim(worker, 4, &claimed, &steals);)
        for (uint32_t pick = claimed.begin; pick < claimed.end; pick++) {
            Random random = random_branch(call->stream, pick);
            call->selected[pick] = lexicase_pick(call->lexicase, worker->index, 0, &random);
        }
}

lineal_status lineal_lexicase(lineal_evaluator *evaluator, const float *errors, size_t programs,
                              size_t cases, double epsilon, size_t sample, uint64_t seed,
                              uint32_t *selected, size_t count, lineal_error *error) {
    REQUIRE(evaluator, error);
    Engine *engine = evaluator->engine;
    TRY(pool_check(engine->pool, error));
    if (!count)
        return LINEAL_OK;
    REQUIRE(errors, error);
    REQUIRE(selected, error);
    if (!programs || programs > MAX_POPULATION || count > MAX_POPULATION || !cases ||
        cases > LINEAL_MAX_ROWS)
        return FAIL(error, LINEAL_BAD_DATA,
                    "lexicase makes up to %d picks among 1 to as many programs, on 1 to %d cases",
                    MAX_POPULATION, LINEAL_MAX_ROWS);
    if (!(epsilon >= 0) && epsilon != LINEAL_EPSILON_AUTO && epsilon != LINEAL_EPSILON_POPULATION)
        return FAIL(error, LINEAL_BAD_SETTING, "epsilon must not be negative, and is %g", epsilon);
    const uint32_t used = (uint32_t)(sample ? MIN(sample, cases) : cases);
    Region region = {.topology = pool_topology(engine->pool)};
    uint32_t *drawn = used < cases ? region_take(&region, ANY_NODE, used, sizeof *drawn) : NULL;
    Call call = {lexicase_open(1, (uint32_t)programs, used, epsilon, engine->pool, &region),
                 errors,
                 cases,
                 drawn,
                 {seed},
                 selected};
    if (call.lexicase && drawn)
        draw_cases(random_branch(call.stream, UINT64_MAX), cases, used, drawn);
    if (call.lexicase) {
        pool_set_active(engine->pool,
                        (uint32_t)MIN(pool_size(engine->pool),
                                      howmany(count * programs, PROGRAMS_FOR_A_WORKER)));
        pool_deal(engine->pool, (uint32_t)count);
        pool_run(engine->pool, pick_all, &call);
    }
    region_release(&region);
    return call.lexicase ? LINEAL_OK : OUT_OF_MEMORY(error);
}

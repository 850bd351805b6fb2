/* Replicas that play the same chunk in turn under one profiler. */
#include "measure/troupe.h"

#include <math.h>

/* Short, so that both halves of a pair meet the same noise. */
static const double usual_chunk_seconds = 0.0015;

static void end_pass(Troupe *troupe) {
    lineal_run *furthest = troupe->members[0].run;
    for (size_t i = 1; furthest && i < troupe->count; i++) {
        lineal_run *run = troupe->members[i].run;
        if (!run)
            continue;
        if (run->progress.generation > furthest->progress.generation)
            furthest = run;
        else if (run->progress.generation == furthest->progress.generation && !troupe->status)
            troupe->status = replicas_agree(furthest, run, &troupe->error);
    }
    if (furthest && furthest->progress.generation >= troupe->reached) {
        troupe->reached = furthest->progress.generation;
        troupe->passes += troupe->reached == furthest->engine.settings.generations;
        memcpy(troupe->digest, lineal_run_digest(furthest), sizeof troupe->digest);
    }
    for (size_t i = 0; i < troupe->count; i++) {
        lineal_run_destroy(troupe->members[i].run);
        troupe->members[i].run = NULL;
    }
}

static void begin_pass(Troupe *troupe) {
    for (size_t i = 0; !troupe->status && i < troupe->count; i++) {
        Member *member = &troupe->members[i];
        if (member->retired)
            continue;
        troupe->status = lineal_run_resume(troupe->table, member->settings, troupe->start,
                                           &member->run, &troupe->error);
        if (troupe->status)
            return;
        member->run->redundant_copies = member->redundant_copies;
        member->run->redundant_rankings = member->redundant_rankings;
        pool_rest(member->run->engine.pool);
    }
}

/* Replicas with the same settings follow the first one's cost model, and only between chunks. */
static void agree_on_cache(Troupe *troupe) {
    for (size_t i = 0, leader = 0; i < troupe->count; i++) {
        if (troupe->members[i].settings != troupe->members[leader].settings)
            leader = i;
        Engine *engine = &troupe->members[i].run->engine;
        engine->frozen = true;
        engine->next.cache = troupe->members[leader].run->engine.advice;
    }
}

bool troupe_cue(Troupe *troupe) {
    const lineal_run *first = troupe->members[0].run;
    bool over = causal_now() >= troupe->deadline || (troupe->cancelled && *troupe->cancelled);
    if (troupe->status || (over && first))
        return false;
    if (first && !first->progress.finished) {
        double fitting =
            round((troupe->chunk_seconds > 0 ? troupe->chunk_seconds : usual_chunk_seconds) /
                  troupe->generation_seconds);
        troupe->chunk = (uint64_t)fmax(1, fmin(fitting, 4 * (double)troupe->chunk));
    } else {
        end_pass(troupe);
        begin_pass(troupe);
        troupe->chunk = 1; /* generation 0 is unlike the others */
    }
    troupe->generation_seconds = INFINITY;
    if (!troupe->status && !troupe->adaptive)
        agree_on_cache(troupe);
    return !troupe->status;
}

double troupe_play(Troupe *troupe, size_t member, bool instrumented) {
    lineal_run *run = troupe->members[member].run;
    double before = run->progress.seconds;
    double left = ((double)troupe->deadline - (double)causal_now()) * 1e-9;
    bool hurried = troupe->patience > 0 && troupe->patience < left;
    run->engine.settings.time_limit = before + (hurried ? troupe->patience : fmax(left, 1e-9));
    run->grace =
        troupe->adaptive ? 0 : INFINITY; /* a profile always needs generation 0 for its digest */
    pool_use_profiler(run->engine.pool, instrumented ? troupe->profiler : NULL);
    uint64_t generations = replica_step(run, troupe->chunk, 0);
    if (run->engine.abandoned) {
        troupe->deadline = hurried ? troupe->deadline : 0;
        return 0;
    }
    double seconds = run->progress.seconds - before;
    troupe->generation_seconds = fmin(troupe->generation_seconds, seconds / (double)generations);
    return seconds;
}

void troupe_retire(Troupe *troupe, size_t member) {
    lineal_run_destroy(troupe->members[member].run);
    troupe->members[member] = (Member){.retired = true};
}

lineal_status troupe_disband(Troupe *troupe, lineal_error *error) {
    end_pass(troupe);
    if (troupe->status && error)
        *error = troupe->error;
    return troupe->status;
}

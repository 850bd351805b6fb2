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
        if (lineal_run_progress(run)->generation > lineal_run_progress(furthest)->generation)
            furthest = run;
        else if (lineal_run_progress(run)->generation ==
                     lineal_run_progress(furthest)->generation &&
                 !troupe->status)
            troupe->status = replicas_agree(furthest, run, &troupe->error);
    }
    if (furthest && lineal_run_progress(furthest)->generation >= troupe->reached) {
        troupe->reached = lineal_run_progress(furthest)->generation;
        troupe->passes += troupe->reached == lineal_run_settings(furthest)->generations;
        memcpy(troupe->digest, lineal_run_digest(furthest), sizeof troupe->digest);
    }
    for (size_t i = 0; i < troupe->count; i++) {
        lineal_run_destroy(troupe->members[i].run);
        troupe->members[i].run = NULL;
    }
}

static void copy_again(lineal_run *run, const Worker *worker, void *context) {
    const Member *member = context;
    for (uint32_t pass = 0; pass <= member->redundant_copies; pass++) {
        if (pass)
            engine_retract(run_engine(run), worker);
        member->steps[PHASE_COPY].function(run, worker, member->steps[PHASE_COPY].context);
    }
}

static void select_again(lineal_run *run, const Worker *worker, void *context) {
    const Member *member = context;
    for (uint32_t pass = 0; pass <= member->redundant_rankings; pass++)
        member->steps[PHASE_SELECT].function(run, worker, member->steps[PHASE_SELECT].context);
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
        if (member->redundant_copies)
            member->steps[PHASE_COPY] =
                run_replace_step(member->run, PHASE_COPY, (PhaseStep){copy_again, member});
        if (member->redundant_rankings)
            member->steps[PHASE_SELECT] =
                run_replace_step(member->run, PHASE_SELECT, (PhaseStep){select_again, member});
        pool_rest(run_pool(member->run));
    }
}

/* Replicas with the same settings follow the first one's cost model, and only between chunks. */
static void agree_on_cache(Troupe *troupe) {
    for (size_t i = 0, leader = 0; i < troupe->count; i++) {
        if (troupe->members[i].settings != troupe->members[leader].settings)
            leader = i;
        engine_follow(run_engine(troupe->members[i].run), run_engine(troupe->members[leader].run));
    }
}

bool troupe_cue(Troupe *troupe) {
    const lineal_run *first = troupe->members[0].run;
    bool over = causal_now() >= troupe->deadline || (troupe->cancelled && *troupe->cancelled);
    if (troupe->status || (over && first))
        return false;
    if (first && !lineal_run_progress(first)->finished) {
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
    double before = lineal_run_progress(run)->seconds;
    double left = ((double)troupe->deadline - (double)causal_now()) * 1e-9;
    bool hurried = troupe->patience > 0 && troupe->patience < left;
    int64_t first = lineal_run_progress(run)->generation;
    /* A profile always needs generation 0 for its digest. */
    left = hurried ? troupe->patience : first < 0 && !troupe->adaptive ? INFINITY : left;
    pool_use_profiler(run_pool(run), instrumented ? troupe->profiler : NULL);
    bool whole = run_advance_within(run, troupe->chunk, left);
    pool_rest(run_pool(run));
    int64_t generations = lineal_run_progress(run)->generation - first;
    if (!whole) {
        troupe->deadline = hurried ? troupe->deadline : 0;
        return 0;
    }
    double seconds = lineal_run_progress(run)->seconds - before;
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

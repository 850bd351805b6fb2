/* The driver of interleaved replicas. */
#include "measure/replica.h"

#include "base/error.h"
#include <math.h>

Replica *replicas_add(Replicas *replicas, const char *changes) {
    assert(replicas->count < MOST_REPLICAS);
    Replica *replica = &replicas->at[replicas->count++];
    replica->changes = PHRASE("%s", changes);
    replica->saving = (lineal_estimate){NAN, NAN, NAN};
    return replica;
}

void replica_drop(Replica *replica) {
    lineal_run_destroy(replica->run);
    replica->run = NULL;
    replica->dropped = true;
}

static lineal_status start(const Replicas *replicas, Replica *replica, lineal_error *error) {
    lineal_settings settings = settings_or_defaults(replicas->settings);
    lineal_status status = settings_apply(&settings, replica->changes.text, error);
    settings.forecast = replica->forecast;
    if (replicas->new_seeds)
        settings.seed = (int64_t)(((uint64_t)settings.seed + replicas->passes) & INT64_MAX);
    if (!status)
        status =
            lineal_run_resume(replicas->table, &settings, replicas->start, &replica->run, error);
    if (status) {
        replica->dropped = replica->optional && status == LINEAL_BAD_SETTING;
        return replica->dropped ? LINEAL_OK : status;
    }
    if (replica->step.function)
        replica->own_step = run_replace_step(replica->run, replica->replaced_phase, replica->step);
    pool_rest(run_pool(replica->run));
    return LINEAL_OK;
}

static int64_t generation_of(const lineal_run *run) {
    return lineal_run_progress(run)->generation;
}

lineal_status replicas_close(Replicas *replicas, lineal_error *error) {
    Replica *const end = replicas->at + replicas->count;
    lineal_run *furthest = replicas->at->run;
    for (const Replica *replica = replicas->at + 1; furthest && replica < end; replica++) {
        if (!replica->run || replica->own_result)
            continue;
        if (generation_of(replica->run) > generation_of(furthest))
            furthest = replica->run;
        else if (generation_of(replica->run) == generation_of(furthest) && !replicas->status)
            replicas->status = replicas_agree(furthest, replica->run, &replicas->error);
    }
    if (furthest && generation_of(furthest) >= replicas->reached) {
        replicas->reached = generation_of(furthest);
        replicas->passes += lineal_run_progress(furthest)->finished;
        memcpy(replicas->digest, lineal_run_digest(furthest), sizeof replicas->digest);
    }
    for (Replica *replica = replicas->at; replica < end; replica++) {
        lineal_run_destroy(replica->run);
        replica->run = NULL;
    }
    if (replicas->status && error)
        *error = replicas->error;
    return replicas->status;
}

bool replicas_next_chunk(Replicas *replicas) {
    const lineal_run *first = replicas->at->run;
    const bool over = (replicas->may_go_on && !replicas->may_go_on(replicas->context)) ||
                      (replicas->deadline && monotonic_now() >= replicas->deadline);
    if (replicas->status || (over && first))
        return false;
    if (first && !lineal_run_progress(first)->finished) {
        double fitting = round(replicas->chunk_seconds / replicas->generation_seconds);
        replicas->chunk = (uint64_t)fmax(1, fmin(fitting, 4 * (double)replicas->chunk));
    } else {
        replicas_close(replicas, NULL);
        for (size_t i = 0; !replicas->status && i < replicas->count; i++)
            if (!replicas->at[i].dropped)
                replicas->status = start(replicas, &replicas->at[i], &replicas->error);
        replicas->random = (Random){monotonic_now()};
        replicas->chunk = 1; /* generation 0 is unlike the others */
    }
    replicas->generation_seconds = INFINITY;
    shuffle(replicas->order, replicas->count, &replicas->random);
    /* Profiled replicas adapt only here, between chunks, so that they stay alike. */
    for (size_t i = 0; !replicas->status && replicas->profiler && i < replicas->count; i++)
        engine_follow(run_engine(replicas->at[i].run),
                      run_engine(replicas->at[replicas->at[i].leader].run));
    return !replicas->status;
}

/* The workers go to sleep afterwards, to leave the CPUs to the next replica. */
double replica_play(Replicas *replicas, size_t index, bool instrumented, double patience) {
    lineal_run *run = replicas->at[index].run;
    const lineal_progress before = *lineal_run_progress(run);
    /* A profile always needs generation 0 for its digest. */
    if (replicas->deadline && !(replicas->profiler && before.generation < 0))
        patience = fmin(patience, replicas_seconds_left(replicas));
    if (replicas->profiler)
        pool_use_profiler(run_pool(run), instrumented ? replicas->profiler : NULL);
    const bool whole = run_advance_within(run, replicas->chunk, patience);
    pool_rest(run_pool(run));
    if (!whole)
        return 0;
    const double seconds = lineal_run_progress(run)->seconds - before.seconds;
    replicas->generation_seconds = fmin(replicas->generation_seconds,
                                        seconds / (double)(generation_of(run) - before.generation));
    return seconds;
}

lineal_status replicas_agree(lineal_run *a, lineal_run *b, lineal_error *error) {
    if (strcmp(lineal_run_digest(a), lineal_run_digest(b)) != 0)
        return FAIL(error, LINEAL_SYSTEM,
                    "two runs of one workload reached different populations (%s and %s), which is "
                    "a fault in Lineal or in the machine",
                    lineal_run_digest(a), lineal_run_digest(b));
    return LINEAL_OK;
}

static double surplus(double seconds, uint64_t done, uint64_t needed) {
    return done ? seconds * (1 - (double)needed / (double)done) : 0;
}

double seconds_of_extra_work(const lineal_work *work, const lineal_work *alone) {
    return surplus(work->execute, work->executed + work->rolled_back,
                   alone->executed + alone->rolled_back) +
           surplus(work->readout, work->products_computed, alone->products_computed);
}

static lineal_status set_pairs(lineal_settings *settings, const char *pairs, bool overrule,
                               lineal_error *error) {
    char copy[SETTING_TEXT_SIZE], *rest;
    snprintf(copy, sizeof copy, "%s", pairs);
    lineal_status status = LINEAL_OK;
    for (char *name = strtok_r(copy, " ", &rest); name && !status;
         name = strtok_r(NULL, " ", &rest)) {
        const char *value = strtok_r(NULL, " ", &rest);
        if (overrule || !setting_given(settings, name))
            status = lineal_settings_set(settings, name, value ? value : "", error);
    }
    return status;
}

lineal_status settings_apply(lineal_settings *settings, const char *pairs, lineal_error *error) {
    return set_pairs(settings, pairs, true, error);
}

void settings_prefer(lineal_settings *settings, const char *pairs) {
    set_pairs(settings, pairs, false, NULL);
}

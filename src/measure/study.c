/* What all experiments on a workload share. */
#include "measure/study.h"

#include "base/error.h"
#include "settings/notices.h"

static const double most_seconds = INT32_MAX;

/* Short, so that both halves of a pair meet the same noise. */
static const double paired_chunk_seconds = 0.0015;

/* A run that is never advanced shows what the settings resolve to. */
lineal_status lineal_study_create(const lineal_table *table, const lineal_settings *settings,
                                  const lineal_checkpoint *start, lineal_study **study,
                                  lineal_error *error) {
    if (study)
        *study = NULL;
    if (!table || !study)
        return FAIL(error, LINEAL_BAD_SETTING, "a study needs a table, and a place for its handle");
    if (settings && settings->ranks.count > 1)
        return FAIL(error, LINEAL_BAD_SETTING, "a study times one process, so it takes no ranks");
    lineal_run *run;
    lineal_machine *usual = NULL;
    const uint64_t began_at = monotonic_now();
    lineal_status status = lineal_run_resume(table, settings, start, &run, error);
    if (!status && lineal_run_progress(run)->finished)
        status = FAIL(error, LINEAL_BAD_SETTING,
                      "--resume: that run has no generation left to study; raise --generations");
    const double setup_seconds = seconds_since(began_at);
    if (!status)
        status = lineal_machine_describe(NULL, &usual, error);
    if (!status && !(*study = malloc(sizeof **study)))
        status = OUT_OF_MEMORY(error);
    if (!status) {
        **study = (lineal_study){table,
                                 settings_or_defaults(settings),
                                 *lineal_run_settings(run),
                                 pool_topology(run_pool(run))->machine,
                                 start,
                                 lineal_run_progress(run)->generation + 1,
                                 (int64_t)usual->worker_count,
                                 setup_seconds};
        (*study)->machine.workers = NULL;
    }
    lineal_machine_destroy(usual);
    lineal_run_destroy(run);
    return status;
}

void lineal_study_destroy(lineal_study *study) {
    if (!study)
        return;
    causal_study_destroy(study->samples);
    causal_destroy(study->profiler);
    free(study);
}

void lineal_study_watch(lineal_study *study, lineal_study_callback *callback, void *context) {
    if (!study)
        return;
    study->callback = callback;
    study->context = context;
}

static bool may_go_on(void *context) {
    lineal_study *study = context;
    const double seconds = seconds_since(study->reported_at);
    study->reported_at = monotonic_now();
    if (study->callback && !study->interrupted)
        study->interrupted = !study->callback(study->context, seconds);
    return !study->interrupted;
}

lineal_status study_begin(lineal_study *study, double seconds, lineal_error *error) {
    if (!study)
        return FAIL(error, LINEAL_BAD_SETTING, "the study is NULL");
    if (!(seconds > 0 && seconds <= most_seconds))
        return FAIL(error, LINEAL_BAD_SETTING,
                    "a study takes more than 0 and at most %.0f seconds, not %g", most_seconds,
                    seconds);
    study->began_at = study->reported_at = monotonic_now();
    study->interrupted = false;
    return LINEAL_OK;
}

lineal_status study_begin_after_profile(lineal_study *study, double seconds, lineal_error *error) {
    TRY(study_begin(study, seconds, error));
    return study->profile.phase_count
               ? LINEAL_OK
               : FAIL(error, LINEAL_BAD_SETTING, "this study has no profile yet");
}

lineal_status study_end(lineal_study *study, lineal_status status, lineal_error *error) {
    return status || may_go_on(study) ? status : FAIL(error, LINEAL_INTERRUPTED, "interrupted");
}

bool study_can_apply(const lineal_study *study, const char *name, const char *value) {
    lineal_settings given = settings_or_defaults(NULL), resolved = study->resolved;
    return !lineal_settings_set(&given, name, value, NULL) &&
           !lineal_settings_set(&resolved, name, value, NULL) &&
           !settings_notices(&(Circumstances){FOR_RUN, &given, &resolved}, NULL, 0);
}

Replicas *study_replicas(lineal_study *study, double seconds, causal_profiler *profiler) {
    study->replicas = (Replicas){study->table,
                                 &study->settings,
                                 .start = study->start,
                                 .profiler = profiler,
                                 .chunk_seconds = paired_chunk_seconds,
                                 .deadline = monotonic_now() + (uint64_t)(MAX(seconds, 0) * 1e9),
                                 .may_go_on = may_go_on,
                                 .context = study};
    return &study->replicas;
}

/* The causal profile of a workload: two replicas play each chunk, one of them under delays. */
#include "measure/study.h"

#include "base/error.h"
#include "base/input.h"
#include "measure/bandwidth.h"
#include <glob.h>
#include <math.h>
#include <time.h>

/* Between slices of the study, one chunk goes to the counters and the timeline. */
enum { SLICES = 16, TIMELINE_SPANS = 64 };

/* Below this share of the CPU time that they asked for, workers were visibly held up. */
static const double least_cpu_granted = 0.8;

/* Above this share of the bandwidth, a phase could not become three times as fast. */
static const double most_bandwidth_use = 1.0 / 3;

typedef struct {
    lineal_study *study;
    Replicas *replicas;
    double played, generations; /* seconds of the faster turn of each pair, and what they did */

    /* Totals of the watched chunks, in seconds and bytes. */
    double cpu, queued, worked, phase_seconds[PHASE_COUNT], traffic[PHASE_COUNT];
} Profiling;

/* Thread by thread, since the process's clock lags for threads that are running. */
static double cpu_seconds(Pool *pool) {
    double seconds = 0;
    for (uint32_t index = 0; index < pool_size(pool); index++) {
        clockid_t clock;
        struct timespec used;
        if (!pthread_getcpuclockid(index ? pool_worker(pool, index)->thread : pthread_self(),
                                   &clock) &&
            !clock_gettime(clock, &used))
            seconds += (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
    }
    return seconds;
}

/* How long the threads have been ready but without a CPU. Their work does not show all of it, since
 * a worker mostly loses its CPU while it waits at a barrier. */
static double queued_seconds(void) {
    double seconds = 0;
    glob_t threads = {0};
    glob("/proc/self/task/*/schedstat", GLOB_NOSORT, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char *text; /* nanoseconds run, then nanoseconds queued */
        if (input_read_text(threads.gl_pathv[i], &text, &(lineal_error){0}))
            continue;
        seconds += strtod(text + strcspn(text, " "), NULL) * 1e-9;
        free(text);
    }
    globfree(&threads);
    return seconds;
}

static bool play_turn(void *context, int turn) {
    Profiling *profiling = context;
    Replicas *replicas = profiling->replicas;
    if (!turn && !replicas_next_chunk(replicas))
        return false;
    const lineal_progress *progress = lineal_run_progress(replicas->at[replicas->order[turn]].run);
    const int64_t before = progress->generation;
    if (!replica_play(replicas, replicas->order[turn], true, INFINITY))
        return false;
    const double generations = turn ? (double)(progress->generation - before) : 0;
    profiling->generations += generations;
    profiling->played += replicas->generation_seconds * generations;
    return true;
}

/* Plays without delays, to see whether the workers get the CPUs and how hard they use the memory.
 */
static bool gauge(Profiling *profiling, size_t index) {
    Replicas *replicas = profiling->replicas;
    lineal_run *run = replicas->at[index].run;
    const lineal_work before = *lineal_run_work(run);
    causal_trial trial;
    double queued = queued_seconds();
    causal_begin(replicas->profiler, 0, 0);
    double cpu = cpu_seconds(run_pool(run));
    bool whole = replica_play(replicas, index, true, INFINITY) > 0;
    cpu = cpu_seconds(run_pool(run)) - cpu;
    causal_end(replicas->profiler, &trial);
    if (!whole)
        return true;
    profiling->cpu += cpu;
    profiling->queued += fmax(queued_seconds() - queued, 0);
    profiling->worked += trial.other;
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        profiling->worked += trial.worked[phase];
        profiling->phase_seconds[phase] += trial.worked[phase] / pool_size(run_pool(run));
    }
    return add_memory_traffic(profiling->traffic, run, &before, trial.units);
}

/* One replica plays with counters, and the other for the timeline and the gauges. Neither is part
 * of a pair, so the curves do not suffer. */
static void watch(Profiling *profiling, const char *events, bool for_timeline) {
    Replicas *replicas = profiling->replicas;
    if (!replicas_next_chunk(replicas))
        return;
    const lineal_progress *progress = lineal_run_progress(replicas->at->run);
    int64_t before = progress->generation;
    bool ready = causal_count_events(replicas->profiler, events);
    bool whole = replica_play(replicas, 0, true, INFINITY) > 0;
    causal_count_events(replicas->profiler, NULL);
    /* One that the deadline cut short was counted too. */
    profiling->study->profile.counted_generations +=
        (uint64_t)(progress->generation - before) + !whole;

    ready = ready && causal_record(replicas->profiler, for_timeline ? TIMELINE_SPANS : 0) &&
            gauge(profiling, 1);
    causal_record(replicas->profiler, 0);
    if (!ready)
        replicas->status = OUT_OF_MEMORY(&replicas->error);
}

static void warn(lineal_study *study, lineal_warning warning) {
    const size_t index = study->profile.warning_count++;
    study->warnings[index] = warning;
    study->warning_list[index] = &study->warnings[index];
}

static void read_gauges(const Profiling *profiling, Pool *pool) {
    lineal_study *study = profiling->study;
    const lineal_machine *machine = &study->machine;
    const double granted =
        profiling->cpu / fmax(profiling->worked, profiling->cpu + profiling->queued);
    if (machine->cpu_quota > 0 && machine->cpu_quota < (double)machine->worker_count)
        warn(study, (lineal_warning){LINEAL_WARNING_QUOTA, NULL, machine->cpu_quota});
    else if (granted < least_cpu_granted && !machine->oversubscribed)
        warn(study, (lineal_warning){LINEAL_WARNING_COMPETITION, NULL, granted});
    pool_use_profiler(pool, NULL);
    double most = 0;
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        if (profiling->traffic[phase] == 0)
            continue;
        most = most > 0 ? most : stream_rate(pool);
        const double use = profiling->traffic[phase] / profiling->phase_seconds[phase] / most;
        if (use > most_bandwidth_use)
            warn(study, (lineal_warning){LINEAL_WARNING_BANDWIDTH, &study->phases[phase], use});
    }
}

static void conclude(const Profiling *profiling) {
    lineal_study *study = profiling->study;
    lineal_profile *profile = &study->profile;
    profile->seconds = seconds_since(study->began_at);
    profile->seconds_needed = causal_study_needs(study->samples);
    profile->generation_seconds = profiling->played / fmax(profiling->generations, 1);
    profile->last_generation = profiling->replicas->reached;
    profile->passes = profiling->replicas->passes;
    memcpy(profile->digest, profiling->replicas->digest, sizeof profile->digest);
    for (int index = 0; index < PHASE_COUNT; index++) {
        lineal_phase *phase = &study->phases[index];
        *phase = (lineal_phase){phase_names[index], causal_study_share(study->samples, index)};
        for (int step = 0; step < LINEAL_SPEEDUPS; step++)
            phase->curve[step] = estimate_of(causal_study_saving(study->samples, index, step));
        study->phase_list[profile->phase_count++] = phase;
    }
    const int limit = causal_study_limit(study->samples);
    profile->limiting_phase = limit < 0 ? NULL : &study->phases[limit];
}

lineal_status lineal_study_profile(lineal_study *study, double seconds, const char *events,
                                   const lineal_profile **profile, lineal_error *error) {
    if (!profile)
        return FAIL(error, LINEAL_BAD_SETTING, "the place for the profile is NULL");
    *profile = NULL;
    Profiling profiling = {study};
    lineal_status status = study_begin(study, seconds, error);
    if (status)
        return status;
    causal_study_destroy(study->samples);
    causal_destroy(study->profiler);
    study->profiler = phase_profiler((int)study->resolved.threads);
    study->samples = causal_study_create(study->profiler, play_turn, &profiling);
    study->profile = (lineal_profile){&study->resolved,
                                      .first_generation = study->first_generation,
                                      .phases = study->phase_list,
                                      .warnings = study->warning_list,
                                      .samples = study->samples,
                                      .profiler = study->profiler};
    if (!study->samples)
        return OUT_OF_MEMORY(error);
    Replicas *replicas = profiling.replicas = study_replicas(study, seconds, study->profiler);
    replicas->count = 2;
    for (int slice = 0, going = true; going && slice < SLICES; slice++) {
        const double left = replicas_seconds_left(replicas);
        if (slice)
            watch(&profiling, events ? events : "", slice <= SLICES / 2);
        going = causal_study_run(study->samples, fmax(left / (SLICES - slice), 1e-6));
    }
    if (replicas->at->run)
        read_gauges(&profiling, run_pool(replicas->at->run));
    status = replicas_close(replicas, error);
    if (status)
        return status;
    conclude(&profiling);
    *profile = &study->profile;
    return study_end(study, LINEAL_OK, error);
}

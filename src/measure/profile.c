/* The causal profile of a workload: two replicas play each chunk, one of them under delays. */
#include "measure/profile.h"

#include "base/error.h"
#include "base/input.h"
#include "measure/bandwidth.h"
#include <glob.h>
#include <math.h>
#include <time.h>

/* Between slices of the study, one chunk goes to the counters and the timeline. */
enum { SLICES = 16, TIMELINE_SPANS = 64 };

typedef struct {
    Troupe troupe;
    Profile *profile;
    Random random;
    size_t first;  /* the replica that plays turn 0 */
    double played; /* seconds: the faster turn of each pair */

    /* Totals of the watched chunks, in seconds and bytes. */
    double cpu, queued, worked, phase_seconds[PHASE_COUNT], traffic[PHASE_COUNT];
} Session;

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
    Session *session = context;
    Troupe *troupe = &session->troupe;
    if (!turn) {
        if (!troupe_cue(troupe))
            return false;
        session->first = random_below(&session->random, 2);
    }
    const lineal_run *run = troupe->members[session->first ^ turn].run;
    int64_t before = lineal_run_progress(run)->generation;
    if (!troupe_play(troupe, session->first ^ turn, true))
        return false;
    if (turn) {
        uint64_t generations = (uint64_t)(lineal_run_progress(run)->generation - before);
        session->profile->measured_generations += generations;
        session->played += troupe->generation_seconds * (double)generations;
    }
    return true;
}

/* Plays without delays, to see whether the workers get the CPUs and how hard they use the memory.
 */
static bool gauge(Session *session, size_t member) {
    Troupe *troupe = &session->troupe;
    lineal_run *run = troupe->members[member].run;
    const lineal_work before = *lineal_run_work(run);
    causal_trial trial;
    double queued = queued_seconds();
    causal_begin(troupe->profiler, 0, 0);
    double cpu = cpu_seconds(run_pool(run));
    bool whole = troupe_play(troupe, member, true) > 0;
    cpu = cpu_seconds(run_pool(run)) - cpu;
    causal_end(troupe->profiler, &trial);
    if (!whole)
        return true;
    session->cpu += cpu;
    session->queued += fmax(queued_seconds() - queued, 0);
    session->worked += trial.other;
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        session->worked += trial.worked[phase];
        session->phase_seconds[phase] += trial.worked[phase] / pool_size(run_pool(run));
    }
    return add_memory_traffic(session->traffic, run, &before, trial.units);
}

/* One replica plays with counters, and the other for the timeline and the gauges. Neither is part
 * of a pair, so the curves do not suffer. */
static void watch(Session *session, const char *events, bool for_timeline) {
    Troupe *troupe = &session->troupe;
    if (!troupe_cue(troupe))
        return;
    const lineal_progress *progress = lineal_run_progress(troupe->members[0].run);
    int64_t before = progress->generation;
    bool ready = causal_count_events(troupe->profiler, events);
    bool whole = troupe_play(troupe, 0, true) > 0;
    causal_count_events(troupe->profiler, NULL);
    /* One that the deadline cut short was counted too. */
    session->profile->counted_generations += (uint64_t)(progress->generation - before) + !whole;

    ready = ready && causal_record(troupe->profiler, for_timeline ? TIMELINE_SPANS : 0) &&
            gauge(session, 1);
    causal_record(troupe->profiler, 0);
    if (!ready)
        troupe->status = OUT_OF_MEMORY(&troupe->error);
}

static void read_gauges(const Session *session, Profile *profile) {
    double wanted = fmax(session->worked, session->cpu + session->queued);
    profile->cpu_granted = wanted > 0 ? session->cpu / wanted : 1;
    lineal_run *run = session->troupe.members[0].run;
    if (!run || session->traffic[PHASE_INTERPRET] + session->traffic[PHASE_COPY] == 0)
        return;
    pool_use_profiler(run_pool(run), NULL);
    double most = stream_rate(run_pool(run));
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        profile->bandwidth_use[phase] =
            session->traffic[phase] / session->phase_seconds[phase] / most;
}

static void run_slices(Session *session, const StudyRequest *request) {
    Troupe *troupe = &session->troupe;
    bool going = true;
    for (int slice = 0; going && slice < SLICES; slice++) {
        uint64_t start = causal_now();
        double left = ((double)troupe->deadline - (double)start) * 1e-9;
        if (slice)
            watch(session, request->events, slice <= SLICES / 2);
        going = causal_study_run(session->profile->study, fmax(left / (SLICES - slice), 1e-6));
        if (request->on_progress)
            request->on_progress(request->context, (double)(causal_now() - start) * 1e-9);
    }
}

/* A run that is never advanced shows what the settings resolve to. */
static lineal_status resolve(Profile *profile, const StudyRequest *request, lineal_machine *machine,
                             lineal_error *error) {
    lineal_run *run;
    lineal_status status =
        lineal_run_resume(request->table, request->settings, request->start, &run, error);
    if (status)
        return status;
    profile->settings = *lineal_run_settings(run);
    profile->first_generation = lineal_run_progress(run)->generation + 1;
    *machine = pool_topology(run_pool(run))->machine;
    machine->workers = NULL;
    status = lineal_run_progress(run)->finished
                 ? FAIL(error, LINEAL_BAD_SETTING,
                        "--resume: that run has no generation left to study; raise --generations")
                 : LINEAL_OK;
    lineal_run_destroy(run);
    return status;
}

lineal_status profile_measure(Profile *profile, const StudyRequest *request, lineal_error *error) {
    *profile = (Profile){0};
    uint64_t start = causal_now();
    lineal_machine machine;
    lineal_status status = resolve(profile, request, &machine, error);
    if (status)
        return status;
    profile->profiler = causal_create(phase_names, PHASE_COUNT, (int)profile->settings.threads);
    Session session = {.troupe = {.table = request->table,
                                  .profiler = profile->profiler,
                                  .deadline = start + (uint64_t)(request->seconds * 1e9),
                                  .cancelled = request->cancelled,
                                  .count = 2,
                                  .start = request->start,
                                  .members = {{request->settings}, {request->settings}}},
                       .profile = profile,
                       .random = {start}};
    profile->study = causal_study_create(profile->profiler, play_turn, &session);
    if (!profile->study)
        return OUT_OF_MEMORY(error);
    run_slices(&session, request);
    read_gauges(&session, profile);
    status = troupe_disband(&session.troupe, error);

    profile->seconds = (double)(causal_now() - start) * 1e-9;
    profile->generations = session.troupe.reached;
    profile->passes = session.troupe.passes;
    memcpy(profile->digest, session.troupe.digest, sizeof profile->digest);
    profile->generation_seconds = session.played / (double)MAX(profile->measured_generations, 1);
    profile_conclude(profile, &machine);
    return status;
}

void profile_clear(Profile *profile) {
    causal_study_destroy(profile->study);
    causal_destroy(profile->profiler);
    profile->study = NULL;
    profile->profiler = NULL;
}

/* The causal profile of a workload: two replicas play each chunk, one of them under delays. */
#include "measure/study.h"

#include "base/error.h"
#include "measure/bandwidth.h"
#include <math.h>
#include <time.h>

/* Between slices of the study, one chunk goes to the counters and the timeline. */
enum { SLICES = 32, TIMELINE_SPANS = 8192 };

/* Where generations are long, such chunks are left out so as to take at most this share. */
static const double watching_share = 0.15;

/* Half widths at a speedup of 50%: of clear curves, of those that "seconds_needed" is for, and of
 * the widest that a part is named from. */
static const double clear_half_width = 0.01, fair_half_width = 0.02, loose_half_width = 0.05;

/* A part that saves less is not called a limit. */
static const double least_limit = 0.01;

/* Above this share of the bandwidth, a phase could not become three times as fast. */
static const double most_bandwidth_use = 1.0 / 3;

typedef struct {
    lineal_study *study;
    Replicas *replicas;
    double played, generations; /* seconds of the faster turn of each pair, and what they did */

    /* Totals of the watched chunks, in seconds and bytes. */
    double watched, cpu, worked, phase_seconds[PHASE_COUNT], traffic[PHASE_COUNT];

    /* During the pairs. Their work does not show all of the queueing, since a worker mostly loses
     * its CPU while it waits at a barrier. Nor do the watched chunks, which can each fit in one
     * time slice. */
    Scheduled scheduled;
} Profiling;

/* Thread by thread, since the process's clock lags for threads that are running. */
static double cpu_seconds(Pool *pool) {
    double seconds = 0;
    for (uint32_t index = 0; index < pool_active(pool); index++) {
        clockid_t clock;
        struct timespec used;
        if (!pthread_getcpuclockid(index ? pool_worker(pool, index)->thread : pthread_self(),
                                   &clock) &&
            !clock_gettime(clock, &used))
            seconds += (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
    }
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
    causal_begin(replicas->profiler, 0, 0);
    double cpu = cpu_seconds(run_pool(run));
    bool whole = replica_play(replicas, index, true, INFINITY) > 0;
    cpu = cpu_seconds(run_pool(run)) - cpu;
    causal_end(replicas->profiler, &trial);
    if (!whole)
        return true;
    profiling->cpu += cpu;
    profiling->worked += trial.other;
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        profiling->worked += trial.worked[phase];
        profiling->phase_seconds[phase] += trial.worked[phase] / pool_active(run_pool(run));
    }
    return add_memory_traffic(profiling->traffic, run, &before, trial.units);
}

/* One replica plays with counters, and the other for the timeline and the gauges. Neither is part
 * of a pair, so the curves do not suffer. */
static void watch(Profiling *profiling, const char *events) {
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

    ready = ready && causal_record(replicas->profiler, TIMELINE_SPANS) && gauge(profiling, 1);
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
        fmin(profiling->cpu / profiling->worked, cpu_granted(profiling->scheduled));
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

static lineal_estimate halved(const lineal_phase *phase) {
    return phase->curve[HALF_SPEED];
}

/* The part that saves most within the limiting phase, if there is one; or of all besides `other`.
 */
static const lineal_phase *leading_part(const lineal_study *study, const lineal_phase *other) {
    const lineal_phase *limit = study->profile.limiting_phase, *leader = NULL;
    for (const lineal_phase *part = study->phases + PHASE_COUNT;
         part < study->phases + PHASE_AND_PART_COUNT; part++)
        if (part != other && (!limit || other || part->parent == limit) && part->cpu_share > 0 &&
            (!leader || halved(part).value > halved(leader).value))
            leader = part;
    return leader;
}

static double saving_outside_parts(const lineal_study *study, const lineal_phase *phase) {
    double saving = halved(phase).value;
    for (int part = PHASE_COUNT; part < PHASE_AND_PART_COUNT; part++)
        saving -= study->phases[part].parent == phase ? halved(&study->phases[part]).value : 0;
    return saving;
}

static void read_curves(lineal_study *study) {
    lineal_profile *profile = &study->profile;
    for (int index = 0; index < PHASE_AND_PART_COUNT; index++) {
        lineal_phase *phase = &study->phases[index];
        *phase = (lineal_phase){phase_names[index],
                                index < PHASE_COUNT ? NULL : &study->phases[phase_parents[index]],
                                causal_study_share(study->samples, index)};
        for (int step = 0; step < LINEAL_SPEEDUPS; step++)
            phase->curve[step] = estimate_of(causal_study_saving(study->samples, index, step));
        study->phase_list[index] = phase;
    }
    const int limit = causal_study_limit(study->samples);
    profile->limiting_phase = limit < 0 ? NULL : &study->phases[limit];
    const lineal_phase *part = leading_part(study, NULL), *next = leading_part(study, part);
    const bool tied = part && next && halved(next).high >= halved(part).low;
    /* Among wide intervals a tie of the phases only means that the time was too short. */
    const bool named = part && halved(part).high >= saving_outside_parts(study, part->parent) &&
                       halved(part).low > least_limit &&
                       (limit >= 0 || halved(part).high - halved(part).value <= loose_half_width);
    profile->limiting_part = named ? part : NULL;
    profile->rival_part = named && tied ? next : NULL;
}

static double generation_seconds(const Profiling *profiling) {
    return profiling->played / fmax(profiling->generations, 1);
}

/* Clear curves can still change in the generations to come, so a run that has an end is followed to
 * it, within half of the time. */
static bool may_stop(const Profiling *profiling, double seconds) {
    lineal_study *study = profiling->study;
    const double left = replicas_seconds_left(profiling->replicas);
    const bool covered = profiling->replicas->passes || left < seconds / 2;
    if (!covered || !study->profile.counted_generations)
        return false;
    read_curves(study);
    const bool named = study->profile.limiting_part ||
                       study->profile.limiting_phase == &study->phases[PHASE_SELECT];
    return causal_study_clear(study->samples) ||
           (left < seconds / 2 && named &&
            left > 2 * least_replica_seconds(study, generation_seconds(profiling)));
}

/* Returns the seconds that went to the pairs. The first chunk for the counters is due as soon as
 * the limit is known. */
static double run_slices(Profiling *profiling, double seconds, const char *events) {
    lineal_study *study = profiling->study;
    double studied = 0;
    for (bool going = true; going && !may_stop(profiling, seconds);) {
        Scheduled before = scheduled_so_far();
        const uint64_t start = monotonic_now();
        going = causal_study_run(study->samples, fmax(seconds / SLICES, 1e-6));
        studied += seconds_since(start);
        scheduled_add_since(&profiling->scheduled, &before);
        const double cost = 2 * generation_seconds(profiling);
        if (going &&
            (profiling->watched + cost <= watching_share * seconds_since(study->began_at) ||
             (!study->profile.counted_generations && causal_study_limit(study->samples) >= 0))) {
            watch(profiling, events);
            profiling->watched = seconds_since(study->began_at) - studied;
        }
    }
    return studied;
}

/* Turns that differ in their pieces only cost pairs, which the intervals then show. */
static void adopt_doubts(lineal_study *study) {
    causal_doubt doubt;
    for (int index = 0; causal_study_doubt(study->samples, index, &doubt); index++)
        if (doubt.kind == CAUSAL_OVERSUBSCRIBED)
            warn(study, (lineal_warning){LINEAL_WARNING_OVERSUBSCRIBED, NULL, doubt.amount});
        else if (doubt.kind == CAUSAL_TOO_SHORT)
            warn(study,
                 (lineal_warning){LINEAL_WARNING_TOO_SHORT, NULL, study->profile.seconds_needed});
        else if (doubt.kind == CAUSAL_WORK_MOVED)
            warn(study, (lineal_warning){LINEAL_WARNING_WORK_MOVED, &study->phases[doubt.phase],
                                         doubt.amount});
}

static void conclude(const Profiling *profiling, double studied) {
    lineal_study *study = profiling->study;
    lineal_profile *profile = &study->profile;
    causal_study_aim(study->samples, fair_half_width);
    read_curves(study);
    profile->phase_count = PHASE_AND_PART_COUNT;
    profile->seconds = seconds_since(study->began_at);
    profile->seconds_needed = causal_study_needs(study->samples) *
                              fmax(profile->seconds / studied, 1 / (1 - watching_share));
    profile->generation_seconds = generation_seconds(profiling);
    profile->last_generation = profiling->replicas->reached;
    profile->passes = profiling->replicas->passes;
    memcpy(profile->digest, profiling->replicas->digest, sizeof profile->digest);
    adopt_doubts(study);
}

lineal_status lineal_study_profile(lineal_study *study, double seconds, const char *events,
                                   const lineal_profile **profile, lineal_error *error) {
    REQUIRE(profile, error);
    *profile = NULL;
    Profiling profiling = {study};
    TRY(study_begin(study, seconds, error));
    causal_study_destroy(study->samples);
    causal_destroy(study->profiler);
    study->profiler = phase_profiler((int)study->resolved.threads);
    study->samples = causal_study_create(study->profiler, play_turn, &profiling);
    study->profile = (lineal_profile){&study->resolved,
                                      .seconds_allowed = seconds,
                                      .first_generation = study->first_generation,
                                      .phases = study->phase_list,
                                      .advice = study->advice_list,
                                      .verifications = study->verification_list,
                                      .warnings = study->warning_list,
                                      .samples = study->samples,
                                      .profiler = study->profiler,
                                      .table = study->table};
    if (!study->samples)
        return OUT_OF_MEMORY(error);
    Replicas *replicas = profiling.replicas = study_replicas(study, seconds, study->profiler);
    replicas->count = 2;
    causal_study_aim(study->samples, clear_half_width);
    const double studied = run_slices(&profiling, seconds, events ? events : "");
    if (replicas->at->run)
        read_gauges(&profiling, run_pool(replicas->at->run));
    TRY(replicas_close(replicas, error));
    conclude(&profiling, studied);
    *profile = &study->profile;
    return study_end(study, LINEAL_OK, error);
}

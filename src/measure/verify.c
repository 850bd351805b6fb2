/* Checking the profiler against real speedups. Five replicas play each chunk: a slower variant
 * three times (timed by phase, under delays, and bare), and the faster one twice. */
#include "measure/study.h"

#include "base/error.h"
#include "measure/loads.h"
#include <math.h>

/* Each role has a series of times, and two more series follow. */
enum { SLOW_TIMED, SLOW_DELAYED, SLOW_BARE, FAST_TIMED, FAST_BARE, ROLE_COUNT };
enum { SLOW_PHASE = ROLE_COUNT, FAST_PHASE, SERIES_COUNT };
enum { MOST_CHUNKS = 1 << 15, RECENT_CHUNKS = 9, REVIEW_INTERVAL = 64, MOST_REDUNDANCY = 9 };

/* After a check of each phase come two of a step that is added to every generation, as a phase of
 * its own. The faster variant does a quarter of that step. */
enum { CHECK_SERIAL = PHASE_COUNT, CHECK_OVERLAP };
enum { ADDED_PHASE = PHASE_AND_PART_COUNT, ADDED_SPEEDUP = 4 };

/* In generations. At this length share times speedup is furthest off for a serial step. */
static const double added_length = 1.5;

/* An interval this narrow needs no more time. */
static const double clear_half_width = 0.005;

typedef struct {
    const Replica *replica;
    int check;
    uint64_t redundancy; /* passes over the phase, or rounds of the added step */
    uint64_t cover;      /* rounds that worker 0 does beside an overlapped step */
} Variant;

typedef struct {
    Replicas *replicas;
    Variant variants[ROLE_COUNT];
    int phase;
    size_t chunks;
    double series[SERIES_COUNT][MOST_CHUNKS]; /* seconds */
    causal_trial trials[ROLE_COUNT];          /* of the current chunk */
    double slow_seconds, phase_work, all_work;
    uint64_t generations;
} Check;

static void repeat_step(lineal_run *run, const Worker *worker, void *context) {
    const Variant *variant = context;
    const PhaseStep own = variant->replica->own_step;
    for (uint64_t pass = 0; pass <= variant->redundancy; pass++) {
        if (pass && variant->check == PHASE_COPY)
            engine_retract(run_engine(run), worker);
        own.function(run, worker, own.context);
    }
}

/* A serial step holds up the other workers. An overlapped one is done by those others while worker
 * 0 has as much to do besides, so that it holds up nobody. */
static void add_step(lineal_run *run, const Worker *worker, void *context) {
    const Variant *variant = context;
    variant->replica->own_step.function(run, worker, variant->replica->own_step.context);
    const bool takes_part = (variant->check == CHECK_SERIAL) == !worker->index;
    causal_phase(worker->clock, takes_part ? ADDED_PHASE : PHASE_SELECT);
    compute_chain(takes_part ? variant->redundancy : variant->cover);
    causal_phase(worker->clock, PHASE_SELECT);
}

static uint64_t rounds_in(double seconds) {
    enum { ROUNDS = 1 << 16 };
    const uint64_t start = monotonic_now();
    compute_chain(ROUNDS);
    return (uint64_t)(seconds / seconds_since(start) * ROUNDS);
}

/* Redundant work is sized to take about as long as all the rest, within the profile's range of
 * speedups up to 90%. */
static void add_variants(const lineal_study *study, Check *check, int kind,
                         lineal_verification *result) {
    const lineal_settings *resolved = &study->resolved;
    const bool tiled = backend_table[resolved->backend].tiled;
    Phrase slower = {""}, faster = {""};
    Variant slow = {.check = kind}, fast = slow;
    if (kind == PHASE_INTERPRET) {
        result->slower = tiled && resolved->isa > ISA_BASELINE ? "backend vector isa baseline"
                                                               : "backend scalar";
        slower = PHRASE("%s", result->slower);
        faster =
            PHRASE("backend %s", backend_table[tiled ? resolved->backend : BACKEND_VECTOR].name);
    } else if (kind < PHASE_COUNT) {
        const double share = study->phases[kind].cpu_share;
        slow.redundancy = result->redundancy =
            (unsigned)fmin(ceil(1 / (share > 0 ? share : 0.1)), MOST_REDUNDANCY);
    } else {
        slower = faster = PHRASE("threads %u", result->threads);
        slow.redundancy = rounds_in(added_length * study->profile.generation_seconds *
                                    (double)resolved->threads / result->threads);
        fast.redundancy = slow.redundancy / ADDED_SPEEDUP;
        slow.cover = fast.cover = kind == CHECK_OVERLAP ? slow.redundancy + fast.redundancy : 0;
    }
    for (int role = 0; role < ROLE_COUNT; role++) {
        Replica *replica =
            replicas_add(check->replicas, (role < FAST_TIMED ? &slower : &faster)->text);
        Variant *variant = &check->variants[role];
        *variant = role < FAST_TIMED ? slow : fast;
        variant->replica = replica;
        replica->leader = role < FAST_TIMED ? 0 : FAST_TIMED;
        replica->replaced_phase = MIN(kind, PHASE_SELECT);
        if (kind != PHASE_INTERPRET)
            replica->step = (PhaseStep){kind < PHASE_COUNT ? repeat_step : add_step, variant};
    }
}

/* The speedup drifts as programs change, so each experiment uses that of the last few chunks. */
static double recent_speedup(const Check *check) {
    double speedups[RECENT_CHUNKS];
    size_t count = MIN(check->chunks, RECENT_CHUNKS);
    for (size_t i = 0; i < count; i++) {
        size_t chunk = check->chunks - 1 - i;
        speedups[i] = 1 - check->series[FAST_PHASE][chunk] / check->series[SLOW_PHASE][chunk];
    }
    return count ? median_of(speedups, count).value : 0;
}

static bool play_role(Check *check, size_t role, size_t replica) {
    causal_profiler *profiler = check->replicas->profiler;
    causal_begin(profiler, check->phase, role == SLOW_DELAYED ? recent_speedup(check) : 0);
    double seconds =
        replica_play(check->replicas, replica, role != SLOW_BARE && role != FAST_BARE, INFINITY);
    causal_end(profiler, &check->trials[role]);
    check->series[role][check->chunks] = seconds;
    return seconds > 0;
}

static void record_chunk(Check *check) {
    const causal_trial *slow = &check->trials[SLOW_TIMED];
    check->series[SLOW_DELAYED][check->chunks] =
        causal_predict_seconds(check->replicas->profiler, slow, &check->trials[SLOW_DELAYED]);
    check->series[SLOW_PHASE][check->chunks] = slow->worked[check->phase];
    check->series[FAST_PHASE][check->chunks] = check->trials[FAST_TIMED].worked[check->phase];
    check->phase_work += slow->worked[check->phase];
    check->all_work += slow->other + slow->worked[ADDED_PHASE];
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        check->all_work += slow->worked[phase];
    check->slow_seconds += slow->seconds;
    check->generations += slow->units;
    check->chunks++;
}

/* Replicas of a variant swap roles, so that luck in memory placement favours no role. */
static bool play_chunk(Check *check) {
    size_t turn = random_below(&check->replicas->random, 6);
    for (size_t i = 0; i < ROLE_COUNT; i++) {
        size_t role = check->replicas->order[i];
        size_t replica = role < FAST_TIMED ? (role + turn) % 3 : FAST_TIMED + (role + turn) % 2;
        if (!play_role(check, role, replica))
            return false;
    }
    return true;
}

/* The first chunk only tells the speedup to try. */
static lineal_estimate saving_between(const Check *check, size_t before, size_t after) {
    return paired_saving(check->series[before] + 1, check->series[after] + 1,
                         MAX(check->chunks, 1) - 1);
}

/* Returns whether the result is clear. */
static bool conclude(const Check *check, lineal_verification *result) {
    result->speedup = saving_between(check, SLOW_PHASE, FAST_PHASE);
    result->predicted = saving_between(check, SLOW_TIMED, SLOW_DELAYED);
    result->measured = saving_between(check, SLOW_BARE, FAST_BARE);
    result->naive = check->phase_work / check->all_work * result->speedup.value;
    result->generation_seconds = check->slow_seconds / (double)check->generations;
    return result->predicted.high - result->predicted.value <= clear_half_width &&
           result->measured.high - result->measured.value <= clear_half_width;
}

static lineal_status run_check(lineal_study *study, int kind, double seconds, lineal_error *error) {
    const char *names[ADDED_PHASE + 1] = {[ADDED_PHASE] =
                                              kind == CHECK_SERIAL ? "serial" : "overlap"};
    int parents[ADDED_PHASE + 1] = {[ADDED_PHASE] = CAUSAL_OTHER};
    memcpy((void *)names, (const void *)phase_names, sizeof phase_names);
    memcpy(parents, phase_parents, sizeof phase_parents);
    const int phase = kind < PHASE_COUNT ? kind : ADDED_PHASE;
    lineal_verification *result = &study->verifications[kind];
    *result = (lineal_verification){
        names[phase], (unsigned)MAX(study->resolved.threads, kind < PHASE_COUNT ? 1 : 2), ""};

    Check *check = calloc(1, sizeof *check);
    causal_profiler *profiler =
        causal_create_nested(names, parents, ADDED_PHASE + 1, (int)result->threads);
    lineal_status status = check && profiler ? LINEAL_OK : OUT_OF_MEMORY(error);
    if (!status) {
        check->replicas = study_replicas(study, seconds, profiler);
        check->phase = phase;
        add_variants(study, check, kind, result);
        while (check->chunks < MOST_CHUNKS && replicas_next_chunk(check->replicas) &&
               play_chunk(check)) {
            record_chunk(check);
            if (check->chunks % REVIEW_INTERVAL == 0 && conclude(check, result))
                break;
        }
        conclude(check, result);
        study->verification_list[study->profile.verification_count++] = result;
        status = replicas_close(check->replicas, error);
    }
    causal_destroy(profiler);
    free(check);
    return status;
}

/* On one CPU a share of the time is the whole truth, so there is no case against it to check. */
lineal_status lineal_study_verify(lineal_study *study, double seconds, lineal_error *error) {
    TRY(study_begin_after_profile(study, seconds, error));
    const int count = study->usual_threads > 1 ? MOST_VERIFICATIONS : PHASE_COUNT;
    study->profile.verification_count = 0;
    for (int kind = 0; !study->interrupted && kind < count; kind++)
        TRY(run_check(study, kind, (seconds - seconds_since(study->began_at)) / (count - kind),
                      error));
    return study_end(study, LINEAL_OK, error);
}

/* Checking the profiler against real speedups. Five replicas play each chunk: a slower variant
 * three times (timed by phase, under delays, and bare), and the faster one twice. */
#include "measure/study.h"

#include "base/error.h"
#include <math.h>

/* Each role has a series of times, and two more series follow. */
enum { SLOW_TIMED, SLOW_DELAYED, SLOW_BARE, FAST_TIMED, FAST_BARE, ROLE_COUNT };
enum { SLOW_PHASE = ROLE_COUNT, FAST_PHASE, SERIES_COUNT };
enum { MOST_CHUNKS = 1 << 15, RECENT_CHUNKS = 9, MOST_REDUNDANCY = 9 };

typedef struct {
    Replicas *replicas;
    int phase;
    size_t chunks;
    double series[SERIES_COUNT][MOST_CHUNKS]; /* seconds */
    causal_trial trials[ROLE_COUNT];          /* of the current chunk */
    double slow_seconds;
    uint64_t generations;
} Check;

/* Redundant work is sized to take about as long as all the rest, within the profile's range of
 * speedups up to 90%. */
static void add_variants(const lineal_study *study, const Check *check,
                         lineal_verification *result) {
    const double share = study->phases[check->phase].cpu_share;
    const int64_t backend = study->resolved.backend;
    const char *faster = "";
    *result = (lineal_verification){""};
    if (check->phase == PHASE_INTERPRET) {
        const bool narrower = backend != BACKEND_SCALAR && study->resolved.isa > ISA_BASELINE;
        result->slower = narrower ? "backend vector isa baseline" : "backend scalar";
        faster = backend == BACKEND_NATIVE ? "backend native" : "backend vector";
    } else {
        result->redundancy = (unsigned)fmin(ceil(1 / (share > 0 ? share : 0.1)), MOST_REDUNDANCY);
    }
    for (int role = 0; role < ROLE_COUNT; role++) {
        Replica *replica =
            replicas_add(check->replicas, role < FAST_TIMED ? result->slower : faster);
        replica->slowed_phase = check->phase;
        replica->redundancy = role < FAST_TIMED ? result->redundancy : 0;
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
    check->series[SLOW_DELAYED][check->chunks] = causal_predict_nested(check->replicas->profiler, slow, &check->trials[SLOW_DELAYED]);
    check->series[SLOW_PHASE][check->chunks] = slow->worked[check->phase];
    check->series[FAST_PHASE][check->chunks] = check->trials[FAST_TIMED].worked[check->phase];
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

static lineal_status verify_phase(lineal_study *study, int phase, double seconds,
                                  lineal_error *error) {
    lineal_verification *result = &study->verifications[phase];
    Check *check = calloc(1, sizeof *check);
    causal_profiler *profiler =
        phase_profiler((int)study->resolved.threads);
    lineal_status status = check && profiler ? LINEAL_OK : OUT_OF_MEMORY(error);
    if (!status) {
        check->replicas = study_replicas(study, seconds, profiler);
        check->phase = phase;
        add_variants(study, check, result);
        while (check->chunks < MOST_CHUNKS && replicas_next_chunk(check->replicas) &&
               play_chunk(check))
            record_chunk(check);
        result->speedup = saving_between(check, SLOW_PHASE, FAST_PHASE);
        result->predicted = saving_between(check, SLOW_TIMED, SLOW_DELAYED);
        result->measured = saving_between(check, SLOW_BARE, FAST_BARE);
        result->generation_seconds = check->slow_seconds / (double)check->generations;
        study->phases[phase].verification = result;
        status = replicas_close(check->replicas, error);
    }
    causal_destroy(profiler);
    free(check);
    return status;
}

lineal_status lineal_study_verify(lineal_study *study, double seconds, lineal_error *error) {
    lineal_status status = study_begin(study, seconds, error);
    if (status)
        return status;
    if (!study->profile.phase_count)
        return FAIL(error, LINEAL_BAD_SETTING, "there is no profile to verify yet");
    for (int phase = 0; !status && phase < PHASE_COUNT; phase++)
        status = verify_phase(study, phase, seconds / PHASE_COUNT, error);
    return study_end(study, status, error);
}

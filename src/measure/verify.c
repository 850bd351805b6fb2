/* Checking the profiler against real speedups. Five replicas play each chunk: a slower variant
 * three times (timed by phase, under delays, and bare), and the faster one twice. */
#include "measure/verify.h"

#include "base/error.h"
#include "measure/statistics.h"
#include <math.h>

enum { SLOW_TIMED, SLOW_DELAYED, SLOW_BARE, FAST_TIMED, FAST_BARE, ROLE_COUNT };
enum {
    SLOW_PHASE = ROLE_COUNT,
    FAST_PHASE,
    SERIES_COUNT
}; /* more series, after one for each role */
enum { MOST_CHUNKS = 1 << 15, RECENT_CHUNKS = 9, MOST_REDUNDANCY = 9 };

typedef struct {
    Troupe troupe;
    int phase;
    Random random;
    size_t chunks;
    double series[SERIES_COUNT][MOST_CHUNKS]; /* seconds */
    causal_trial trials[ROLE_COUNT];          /* of the current chunk */
    double slow_seconds;
    uint64_t generations;
} Check;

/* Redundant work is sized to take about as long as all the rest, within the profile's range of
 * speedups up to 90%. */
static void choose_variants(Verification *verification, int phase, const Profile *profile,
                            lineal_settings *slow, lineal_settings *fast, Member *slow_member) {
    double share = causal_study_share(profile->study, phase);
    uint32_t extra = (uint32_t)fmin(ceil(1 / (share > 0 ? share : 0.1)), MOST_REDUNDANCY);
    if (phase != PHASE_INTERPRET) {
        *(phase == PHASE_COPY ? &slow_member->redundant_copies : &slow_member->redundant_rankings) =
            extra;
        snprintf(verification->slower, sizeof verification->slower, "%s %u times",
                 phase == PHASE_COPY ? "each copy done" : "each ranking done", extra + 1);
        return;
    }
    bool narrower =
        profile->settings.backend != BACKEND_SCALAR && profile->settings.isa > ISA_BASELINE;
    fast->backend = MAX(profile->settings.backend, BACKEND_VECTOR);
    slow->backend = narrower ? BACKEND_VECTOR : BACKEND_SCALAR;
    slow->isa = ISA_BASELINE;
    snprintf(verification->slower, sizeof verification->slower, "%s",
             narrower ? "baseline instruction set" : "scalar back end");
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

static bool play_role(Check *check, size_t role, size_t member) {
    causal_profiler *profiler = check->troupe.profiler;
    causal_begin(profiler, check->phase, role == SLOW_DELAYED ? recent_speedup(check) : 0);
    double seconds = troupe_play(&check->troupe, member, role != SLOW_BARE && role != FAST_BARE);
    causal_end(profiler, &check->trials[role]);
    check->series[role][check->chunks] = seconds;
    return seconds > 0;
}

static void record_chunk(Check *check) {
    const causal_trial *slow = &check->trials[SLOW_TIMED];
    check->series[SLOW_DELAYED][check->chunks] = causal_predict(slow, &check->trials[SLOW_DELAYED]);
    check->series[SLOW_PHASE][check->chunks] = slow->worked[check->phase];
    check->series[FAST_PHASE][check->chunks] = check->trials[FAST_TIMED].worked[check->phase];
    check->slow_seconds += slow->seconds;
    check->generations += slow->units;
    check->chunks++;
}

/* Replicas of a variant swap roles, so that luck in memory placement favours no role. */
static bool play_chunk(Check *check) {
    size_t order[ROLE_COUNT], turn = random_below(&check->random, 6);
    shuffle(order, ROLE_COUNT, &check->random);
    for (size_t i = 0; i < ROLE_COUNT; i++) {
        size_t role = order[i];
        size_t member = role < FAST_TIMED ? (role + turn) % 3 : FAST_TIMED + (role + turn) % 2;
        if (!play_role(check, role, member))
            return false;
    }
    return true;
}

/* The first chunk only tells the speedup to try. */
static causal_estimate saving_between(const Check *check, size_t before, size_t after) {
    return causal_saving(check->series[before] + 1, check->series[after] + 1,
                         MAX(check->chunks, 1) - 1);
}

lineal_status verify_phase(Verification *verification, int phase, const Profile *profile,
                           const StudyRequest *request, lineal_error *error) {
    Check *check = calloc(1, sizeof *check);
    causal_profiler *profiler =
        causal_create(phase_names, PHASE_COUNT, (int)profile->settings.threads);
    if (!check || !profiler) {
        free(check);
        causal_destroy(profiler);
        return OUT_OF_MEMORY(error);
    }
    lineal_settings slow = settings_or_defaults(request->settings), fast = slow;
    Member slow_member = {&slow}, fast_member = {&fast};
    choose_variants(verification, phase, profile, &slow, &fast, &slow_member);
    uint64_t now = causal_now();
    check->phase = phase;
    check->random = (Random){now};
    check->troupe = (Troupe){request->table,
                             profiler,
                             now + (uint64_t)(request->seconds * 1e9),
                             request->cancelled,
                             ROLE_COUNT,
                             {slow_member, slow_member, slow_member, fast_member, fast_member},
                             .start = request->start};
    while (check->chunks < MOST_CHUNKS && troupe_cue(&check->troupe) && play_chunk(check)) {
        record_chunk(check);
        uint64_t before = now;
        now = causal_now();
        if (request->on_progress)
            request->on_progress(request->context, (double)(now - before) * 1e-9);
    }
    verification->achieved = saving_between(check, SLOW_PHASE, FAST_PHASE);
    verification->predicted = saving_between(check, SLOW_TIMED, SLOW_DELAYED);
    verification->measured = saving_between(check, SLOW_BARE, FAST_BARE);
    verification->generation_seconds = check->slow_seconds / (double)check->generations;
    lineal_status status = troupe_disband(&check->troupe, error);
    causal_destroy(profiler);
    free(check);
    return status;
}

/* A contest between speed settings. */
#include "measure/contest.h"

#include "base/error.h"
#include <math.h>

enum { MOST_CHUNKS = 8192, FIRST_CUT = 5 };

/* Long enough that a replica's caches are its own for most of a chunk. */
static const double chunk_seconds = 0.004;

/* A candidate goes once it is surely this much slower than the leader, or in generation 0 as soon
 * as it has taken several times as long as the first. */
static const double losing_margin = 0.05, patience_factor = 5, patience_seconds = 0.15;

typedef struct {
    Troupe troupe;
    Candidate *candidates;
    Random random;
    size_t chunks;
    size_t played[MOST_MEMBERS];
    double seconds[MOST_MEMBERS][MOST_CHUNKS];
} Contest;

static void drop(Contest *contest, size_t index) {
    contest->candidates[index].dropped = true;
    troupe_retire(&contest->troupe, index);
}

/* Returns false once the time is up. */
static bool play_chunk(Contest *contest) {
    Troupe *troupe = &contest->troupe;
    bool opening = lineal_run_progress(troupe->members[0].run)->generation < 0;
    size_t order[MOST_MEMBERS];
    shuffle(order, troupe->count, &contest->random);
    troupe->patience = 0;
    for (size_t turn = 0; turn < troupe->count; turn++) {
        size_t index = opening ? turn : order[turn];
        if (contest->candidates[index].dropped)
            continue;
        double seconds = contest->seconds[index][contest->chunks] =
            troupe_play(troupe, index, false);
        if (seconds == 0 && !troupe->deadline)
            return false;
        if (seconds == 0)
            drop(contest, index);
        if (opening && !index)
            troupe->patience = patience_factor * seconds + patience_seconds;
    }
    contest->chunks++;
    for (size_t index = 0; index < troupe->count; index++)
        contest->played[index] += !contest->candidates[index].dropped;
    return true;
}

static void score(Contest *contest) {
    for (size_t index = 0; index < contest->troupe.count; index++)
        contest->candidates[index].saving =
            causal_saving(contest->seconds[0], contest->seconds[index], contest->played[index]);
}

static void cut(Contest *contest) {
    const Candidate *candidates = contest->candidates;
    size_t leader = 0;
    score(contest);
    for (size_t index = 1; index < contest->troupe.count; index++)
        if (!candidates[index].dropped &&
            candidates[index].saving.value > candidates[leader].saving.value)
            leader = index;
    for (size_t index = 1; index < contest->troupe.count; index++)
        if (!candidates[index].dropped &&
            causal_saving(contest->seconds[leader], contest->seconds[index], contest->chunks).high <
                -losing_margin)
            drop(contest, index);
}

static bool challenged(const Contest *contest) {
    for (size_t index = 1; index < contest->troupe.count; index++)
        if (!contest->candidates[index].dropped)
            return true;
    return false;
}

lineal_status contest_run(Candidate *candidates, size_t count, double seconds,
                          const StudyRequest *request, lineal_error *error) {
    Contest *contest = calloc(1, sizeof *contest);
    if (!contest)
        return OUT_OF_MEMORY(error);
    uint64_t start = causal_now();
    contest->candidates = candidates;
    contest->random = (Random){start};
    contest->troupe = (Troupe){request->table,
                               NULL,
                               start + (uint64_t)(fmax(seconds, 0) * 1e9),
                               request->cancelled,
                               count,
                               .chunk_seconds = chunk_seconds,
                               .adaptive = true,
                               .start = request->start};
    for (size_t index = 0; index < count; index++) {
        contest->troupe.members[index].settings = &candidates[index].settings;
        candidates[index].dropped = false;
    }
    for (size_t next_cut = FIRST_CUT; challenged(contest) && contest->chunks < MOST_CHUNKS &&
                                      troupe_cue(&contest->troupe) && play_chunk(contest);)
        if (contest->chunks == next_cut) {
            cut(contest);
            next_cut += next_cut / 2;
        }
    score(contest);
    lineal_status status = troupe_disband(&contest->troupe, error);
    free(contest);
    if (request->on_progress)
        request->on_progress(request->context, (double)(causal_now() - start) * 1e-9);
    return status;
}

/* The pieces of a long trial. No thread stops at a cut: the one that makes it reads the others'
 * accounts, and adds the stretch that each is in the middle of. */
#include "pieces.h"

/* Long against the cost of a cut and a barrier's latency. Each piece may be a little longer than
 * the last, so that MOST_PIECES last for 30 s. */
enum { SHORTEST_PIECE_NANOSECONDS = 2000000, GROWTH_ONE_IN = 100 };

static void add_thread(Totals *totals, const causal_thread *thread) {
    double worked[SLOT_COUNT] = {0}, delayed;
    uint64_t mark;
    do {
        mark = thread->mark;
        delayed = (double)thread->delayed;
        for (int slot = slot_of(CAUSAL_OTHER); slot < SLOT_COUNT; slot++)
            worked[slot] = (double)thread->spent[TIMED][slot];
        if (thread->busy)
            worked[slot_of(thread->phase)] += (double)(int64_t)(totals->at - mark);
    } while (mark != thread->mark && (int64_t)(totals->at - mark) > 0);
    totals->busy += delayed * 1e-9;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        totals->worked[slot] += worked[slot] * 1e-9;
        totals->busy += worked[slot] * 1e-9;
    }
}

static Totals totals_now(const causal_profiler *profiler) {
    Totals totals = {.at = causal_now()};
    for (int index = 0; index < profiler->thread_count; index++)
        add_thread(&totals, &profiler->threads[index]);
    return totals;
}

static double seconds_between(const Totals *start, const Totals *end) {
    return (double)(int64_t)(end->at - start->at) * 1e-9;
}

static double work_between(const Totals *start, const Totals *end, PhaseSet phases) {
    double seconds = 0;
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        seconds += phases >> slot & 1 ? end->worked[slot] - start->worked[slot] : 0;
    return seconds > 0 ? seconds : 0;
}

static void cut_baseline(Pieces *pieces, const causal_profiler *profiler, const Totals *now,
                         uint64_t done) {
    if (pieces->cuts) {
        causal_trial *trial = &pieces->list[pieces->cuts - 1].baseline;
        *trial = (causal_trial){.units = 1, .seconds = seconds_between(&pieces->last, now)};
        trial->other = work_between(&pieces->last, now, family_of(profiler, CAUSAL_OTHER));
        for (int phase = 0; phase < profiler->phase_count; phase++)
            trial->worked[phase] = work_between(&pieces->last, now, family_of(profiler, phase));
    }
    pieces->list[pieces->cuts] = (Piece){.start = done};
    pieces->next = pieces->cuts < MOST_PIECES ? now->at + pieces->shortest : UINT64_MAX;
    pieces->shortest += pieces->shortest / GROWTH_ONE_IN;
}

/* Delays are served some time after the work that owes them, so at a cut the two cannot be told
 * apart. Their sum can: scaled to virtual time, it is the piece's work, and is filed as `other`. */
static void cut_replay(Pieces *pieces, causal_profiler *profiler, const Totals *now) {
    if (pieces->cuts) {
        causal_trial *trial = &pieces->list[pieces->cuts - 1].experiment;
        trial->units = 1;
        trial->seconds = seconds_between(&pieces->last, now);
        trial->other = (now->busy - pieces->last.busy) * (1 - trial->speedup);
    }
    const Piece *piece = &pieces->list[pieces->cuts];
    set_experiment(profiler, piece->experiment.phase, piece->experiment.speedup);
    pieces->next = pieces->cuts < pieces->count ? piece[1].start : UINT64_MAX;
}

static bool cut_is_due(const Pieces *pieces, uint64_t done) {
    uint64_t next = pieces->next;
    return next != UINT64_MAX && (pieces->replaying ? done : causal_now()) >= next;
}

void causal_advance(causal_thread *thread, uint64_t amount) {
    Pieces *pieces = thread ? thread->profiler->pieces : NULL;
    if (!pieces)
        return;
    uint64_t done = atomic_fetch_add(&pieces->done, amount) + amount;
    if (!cut_is_due(pieces, done))
        return;
    causal_settle(thread);
    pthread_mutex_lock(&pieces->lock);
    if (cut_is_due(pieces, done)) {
        const Totals now = totals_now(thread->profiler);
        do {
            if (pieces->replaying)
                cut_replay(pieces, thread->profiler, &now);
            else
                cut_baseline(pieces, thread->profiler, &now, done);
            pieces->last = now;
            pieces->cuts++;
        } while (pieces->replaying && cut_is_due(pieces, done));
    }
    pthread_mutex_unlock(&pieces->lock);
}

static void begin(Pieces *pieces, causal_profiler *profiler, bool replaying) {
    pieces->replaying = replaying;
    pieces->done = pieces->cuts = 0;
    pieces->next = replaying ? pieces->list[0].start : 0;
    pieces->shortest = SHORTEST_PIECE_NANOSECONDS;
    profiler->pieces = pieces;
}

void pieces_cut(Pieces *pieces, causal_profiler *profiler) {
    begin(pieces, profiler, false);
}

void pieces_replay(Pieces *pieces, causal_profiler *profiler) {
    begin(pieces, profiler, true);
}

size_t pieces_end(Pieces *pieces, causal_profiler *profiler) {
    profiler->pieces = NULL;
    size_t finished = pieces->cuts ? pieces->cuts - 1 : 0;
    if (!pieces->replaying) {
        pieces->count = finished;
        pieces->total = pieces->done;
    }
    return finished;
}

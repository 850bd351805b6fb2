/* A run whose islands are spread over ranks. */
#include "search/ranks.h"

#include "search/phases.h"

/* Long beside the ranks' differences from one generation to the next, and short beside a second. */
static const double chunk_seconds = 0.1;

/* Followed by the digests of its islands, and room for the code of each band. */
typedef struct {
    lineal_work work;
    Champion champions[SIZE_BANDS];
} Report;

static size_t digests_bytes(const lineal_run *run) {
    return howmany((size_t)run->engine.settings.islands, run->engine.settings.ranks.count) *
           sizeof(IslandDigest);
}

static size_t report_bytes(const lineal_run *run) {
    return sizeof(Report) + digests_bytes(run) +
           (size_t)SIZE_BANDS * run->language.longest * sizeof(lineal_instruction);
}

size_t ranks_exchange_bytes(const lineal_run *run) {
    return MAX(report_bytes(run), parcel_bytes(run));
}

static lineal_instruction *code_in(const lineal_run *run, Report *report, uint32_t band) {
    return (lineal_instruction *)((char *)(report + 1) + digests_bytes(run)) +
           (size_t)band * run->language.longest;
}

static void gather(const lineal_run *run, const void *own, size_t bytes, void *all) {
    run->engine.settings.ranks.gather(own, bytes, all, run->engine.settings.ranks.context);
}

void ranks_share(lineal_run *run) {
    const lineal_settings *settings = &run->engine.settings;
    Report *report = (Report *)run->outgoing;
    report->work = run_own_work(run);
    run_digest_islands(run);
    memcpy(report + 1, run->island_digests + run->first_island,
           run->island_count * sizeof(IslandDigest));
    for (uint32_t band = 0; band < SIZE_BANDS; band++) {
        const Champion *champion = &run->front.bands[band];
        report->champions[band] = *champion;
        memcpy(code_in(run, report, band), champion->code,
               champion->length * sizeof *champion->code);
    }
    gather(run, report, report_bytes(run), run->gathered);
    run->work = (lineal_work){0};
    for (uint32_t rank = 0; rank < settings->ranks.count; rank++) {
        report = (Report *)(run->gathered + rank * report_bytes(run));
        const uint32_t first = first_island_of(settings, rank);
        memcpy(run->island_digests + first, report + 1,
               (first_island_of(settings, rank + 1) - first) * sizeof(IslandDigest));
        work_add(&run->work, &report->work);
        for (uint32_t band = 0; band < SIZE_BANDS; band++) {
            report->champions[band].code = code_in(run, report, band);
            front_merge(&run->front, band, &report->champions[band]);
        }
    }
    run_note_fronts(run);
}

typedef struct {
    double seconds, stop; /* of the chunk; and 1 for an interrupt */
} Vote;

/* The greatest of each. Waiting for slower ranks counts as migration. */
static Vote agree(lineal_run *run, Vote own) {
    const uint64_t start = causal_now();
    gather(run, &own, sizeof own, run->gathered);
    run->meeting_nanoseconds += causal_now() - start;
    const Vote *votes = (const Vote *)run->gathered;
    for (uint32_t rank = 0; rank < run->engine.settings.ranks.count; rank++)
        own = (Vote){fmax(own.seconds, votes[rank].seconds), fmax(own.stop, votes[rank].stop)};
    return own;
}

/* Every decision here rests on agreed numbers, so all ranks make the same. */
lineal_status ranks_advance(lineal_run *run, uint64_t generations, double seconds) {
    lineal_progress *progress = &run->progress;
    const double limit = run->engine.settings.time_limit, began = progress->seconds;
    Vote vote;
    do {
        const double before = progress->seconds;
        const uint64_t chunk = MIN(MAX(run->chunk, 1), generations);
        run_evolve(run, chunk);
        vote = agree(run,
                     (Vote){progress->seconds - before, atomic_exchange(&run->stop_wanted, false)});
        progress->seconds = before + vote.seconds;
        progress->finished = progress->finished || (limit > 0 && progress->seconds >= limit);
        const double wanted =
            limit > 0 ? fmin(chunk_seconds, limit - progress->seconds) : chunk_seconds;
        run->chunk = (uint64_t)fmax(fmin(wanted / fmax(vote.seconds, 1e-9), 8) * (double)chunk, 1);
        generations -= chunk;
    } while (generations && !progress->finished && vote.stop == 0 &&
             !(seconds > 0 && progress->seconds - began >= seconds));
    ranks_share(run);
    return vote.stop != 0 ? LINEAL_INTERRUPTED : LINEAL_OK;
}

/* Returns whether all ranks are ready. `sizes` receives theirs. */
static bool gather_sizes(const lineal_run *run, bool ready, size_t size, uint64_t *sizes) {
    const uint64_t own = ready ? size : UINT64_MAX;
    gather(run, &own, sizeof own, sizes);
    for (uint32_t rank = 0; rank < run->engine.settings.ranks.count; rank++)
        ready = ready && sizes[rank] != UINT64_MAX;
    return ready;
}

void ranks_join(const lineal_run *run, char **bytes, size_t *size) {
    const uint32_t count = run->engine.settings.ranks.count;
    uint64_t *sizes = (uint64_t *)run->gathered, most = 1;
    bool ready = gather_sizes(run, *bytes, *size, sizes);
    for (uint32_t rank = 0; ready && rank < count; rank++)
        most = MAX(most, sizes[rank]);
    char *all = ready ? calloc(count + 1, most) : NULL;
    if (all)
        memcpy(all + count * most, *bytes, *size);
    free(*bytes);
    *bytes = NULL;
    if (!gather_sizes(run, all, *size, sizes) || !all) {
        free(all);
        return;
    }
    gather(run, all + count * most, most, all);
    *size = 0;
    for (uint32_t rank = 0; rank < count; *size += sizes[rank++])
        memmove(all + *size, all + rank * most, sizes[rank]);
    *bytes = all;
}

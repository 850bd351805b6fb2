/* A run whose islands are spread over ranks. */
#include "search/islands/exchange.h"

/* Followed by the digests of its islands, and room for the code of each band. */
typedef struct {
    lineal_work work;
    FrontEntry entries[SIZE_BANDS];
} Report;

static size_t digests_bytes(const Islands *islands) {
    return howmany((size_t)islands->settings->islands, islands->settings->ranks.count) *
           sizeof(XXH128_hash_t);
}

size_t report_bytes(const Islands *islands) {
    return sizeof(Report) + digests_bytes(islands) +
           (size_t)SIZE_BANDS * islands->longest * sizeof(lineal_instruction);
}

static lineal_instruction *code_in(const Islands *islands, Report *report, uint32_t band) {
    return (lineal_instruction *)((char *)(report + 1) + digests_bytes(islands)) +
           (size_t)band * islands->longest;
}

lineal_work ranks_share(Islands *islands, const Population *population, lineal_work own) {
    const lineal_settings *settings = islands->settings;
    Report *report = (Report *)islands->exchange->outgoing;
    report->work = own;
    digest_own_islands(islands, population);
    memcpy(report + 1, islands->exchange->digests + islands->first,
           islands->count * sizeof(XXH128_hash_t));
    for (uint32_t band = 0; band < SIZE_BANDS; band++) {
        const FrontEntry *entry = &islands->front.bands[band];
        report->entries[band] = *entry;
        memcpy(code_in(islands, report, band), entry->code, entry->length * sizeof *entry->code);
    }
    ranks_gather(islands, report, report_bytes(islands), islands->exchange->gathered);
    lineal_work total = {0};
    for (uint32_t rank = 0; rank < settings->ranks.count; rank++) {
        report = (Report *)(islands->exchange->gathered + rank * report_bytes(islands));
        const uint32_t first = first_island_of(settings, rank);
        memcpy(islands->exchange->digests + first, report + 1,
               (first_island_of(settings, rank + 1) - first) * sizeof(XXH128_hash_t));
        work_add(&total, &report->work);
        for (uint32_t band = 0; band < SIZE_BANDS; band++) {
            report->entries[band].code = code_in(islands, report, band);
            front_merge(&islands->front, band, &report->entries[band]);
        }
    }
    return total;
}

ChunkEnd ranks_agree(Islands *islands, ChunkEnd own) {
    const uint64_t start = monotonic_now();
    ranks_gather(islands, &own, sizeof own, islands->exchange->gathered);
    islands->exchange->meeting_nanoseconds += monotonic_now() - start;
    const ChunkEnd *all = (const ChunkEnd *)islands->exchange->gathered;
    for (uint32_t rank = 0; rank < islands->settings->ranks.count; rank++)
        own = (ChunkEnd){fmax(own.seconds, all[rank].seconds), fmax(own.stop, all[rank].stop)};
    return own;
}

/* Returns whether all ranks are ready. `sizes` receives theirs. */
static bool gather_sizes(const Islands *islands, bool ready, size_t size, uint64_t *sizes) {
    const uint64_t own = ready ? size : UINT64_MAX;
    ranks_gather(islands, &own, sizeof own, sizes);
    for (uint32_t rank = 0; rank < islands->settings->ranks.count; rank++)
        ready = ready && sizes[rank] != UINT64_MAX;
    return ready;
}

void ranks_join(const Islands *islands, char **bytes, size_t *size) {
    const uint32_t count = islands->settings->ranks.count;
    uint64_t *sizes = (uint64_t *)islands->exchange->gathered, most = 1;
    bool ready = gather_sizes(islands, *bytes, *size, sizes);
    for (uint32_t rank = 0; ready && rank < count; rank++)
        most = MAX(most, sizes[rank]);
    char *all = ready ? calloc(count + 1, most) : NULL;
    if (all)
        memcpy(all + count * most, *bytes, *size);
    free(*bytes);
    *bytes = NULL;
    if (!gather_sizes(islands, all, *size, sizes) || !all) {
        free(all);
        return;
    }
    ranks_gather(islands, all + count * most, most, all);
    *size = 0;
    for (uint32_t rank = 0; rank < count; *size += sizes[rank++])
        memmove(all + *size, all + rank * most, sizes[rank]);
    *bytes = all;
}

/* The islands' memory, fronts and digests. */
#include "search/islands/exchange.h"

void islands_open(Islands *islands, const lineal_settings *resolved, uint32_t longest,
                  Region *region) {
    const uint32_t first = first_island_of(resolved, resolved->ranks.own);
    const uint32_t count = first_island_of(resolved, resolved->ranks.own + 1) - first;
    *islands = (Islands){resolved, first,
                         count,    resolved->population,
                         longest,  region_take(region, ANY_NODE, count, sizeof(Front))};
    for (uint32_t island = 0; !region->failed && island <= count; island++)
        front_open(island < count ? &islands->fronts[island] : &islands->front, longest, region);
    Exchange *exchange = islands->exchange = region_take(
        region, ANY_NODE, 1, sizeof *exchange + resolved->islands * sizeof(XXH128_hash_t));
    if (!exchange)
        return;
    exchange->migrants = region_take(region, ANY_NODE, count + 1, migrant_group_bytes(islands));
    if (has_ranks(islands)) {
        const size_t bytes = MAX(report_bytes(islands), migrant_group_bytes(islands));
        exchange->outgoing = region_take(region, ANY_NODE, 1, bytes);
        exchange->gathered = region_take(region, ANY_NODE, resolved->ranks.count, bytes);
    }
}

void islands_merge_fronts(Islands *islands) {
    for (Front *front = islands->fronts; front < islands->fronts + islands->count; front++) {
        front_settle(front);
        for (uint32_t band = 0; band < SIZE_BANDS; band++)
            front_merge(&islands->front, band, &front->bands[band]);
    }
    front_settle(&islands->front);
}

lineal_work islands_account(const Islands *islands, lineal_work work) {
    const double migration = (double)islands->exchange->migration_nanoseconds * 1e-9;
    work.migrate = migration + (double)islands->exchange->meeting_nanoseconds * 1e-9;
    work.other = fmax(work.other - migration, 0);
    return work;
}

void digest_own_islands(Islands *islands, const Population *population) {
    for (uint32_t island = 0, slot = 0; island < islands->count; island++) {
        XXH3_state_t state;
        XXH3_INITSTATE(&state);
        XXH3_128bits_reset(&state);
        for (; population->generation >= 0 && slot < (island + 1) * islands->size; slot++) {
            const Program program = program_at(population, slot);
            XXH3_128bits_update(&state, &program.length, sizeof program.length);
            XXH3_128bits_update(&state, program.code, program.length * sizeof *program.code);
            XXH3_128bits_update(&state, &population->fitness.losses[slot], sizeof(double));
        }
        islands->exchange->digests[islands->first + island] = XXH3_128bits_digest(&state);
    }
}

void islands_digest(Islands *islands, const Population *population, char text[33]) {
    if (!has_ranks(islands))
        digest_own_islands(islands, population);
    const size_t bytes = (size_t)islands->settings->islands * sizeof(XXH128_hash_t);
    hash_to_text(XXH3_128bits(islands->exchange->digests, bytes), text);
}

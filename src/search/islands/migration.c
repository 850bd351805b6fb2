/* Migration round a ring of islands. A group holds each migrant as its length and room for the
 * longest program. */
#include "search/islands/exchange.h"
#include "search/select/selector.h"

typedef struct {
    uint32_t length;
    lineal_instruction code[];
} Migrant;

static size_t migrant_bytes(const Islands *islands) {
    return sizeof(Migrant) + islands->longest * sizeof(lineal_instruction);
}

size_t migrant_group_bytes(const Islands *islands) {
    return (size_t)islands->settings->migrants * migrant_bytes(islands);
}

static Migrant *migrant_at(const Islands *islands, uint32_t group, uint32_t number) {
    return (Migrant *)(islands->exchange->migrants + group * migrant_group_bytes(islands) +
                       number * migrant_bytes(islands));
}

Program islands_migrant(const Islands *islands, uint32_t island, uint32_t number) {
    assert(island < islands->count && number < islands->settings->migrants);
    const Migrant *migrant = migrant_at(islands, island, number);
    return (Program){migrant->code, migrant->length};
}

static void pack(const Islands *islands, const Population *parents, const Engine *engine,
                 uint32_t island) {
    const lineal_settings *settings = islands->settings;
    const uint32_t base = island * islands->size;
    Random random = random_branch(
        generation_stream(settings->seed, islands->first + island, parents->generation + 1),
        UINT64_MAX);
    for (uint32_t number = 0; number < settings->migrants && !engine_must_stop(engine); number++) {
        const Program winner = program_at(
            parents, base + pick_migrant(settings, fitness_from(parents, base), &random));
        Migrant *migrant = migrant_at(islands, island + 1, number);
        migrant->length = winner.length;
        memcpy(migrant->code, winner.code, winner.length * sizeof *winner.code);
    }
}

void islands_migrate(Islands *islands, const Population *parents, const Engine *engine) {
    const uint64_t start = monotonic_now();
    for (uint32_t island = 0; island < islands->count; island++)
        pack(islands, parents, engine, island);
    Exchange *exchange = islands->exchange;
    const Ranks *ranks = &islands->settings->ranks;
    const size_t bytes = migrant_group_bytes(islands);
    const char *incoming = exchange->migrants + islands->count * bytes;
    if (has_ranks(islands)) {
        ranks_gather(islands, incoming, bytes, exchange->gathered);
        incoming = exchange->gathered + (ranks->own + ranks->count - 1) % ranks->count * bytes;
    }
    memcpy(exchange->migrants, incoming, bytes);
    exchange->migration_nanoseconds += monotonic_now() - start;
}

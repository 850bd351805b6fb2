/* Migration round a ring of islands. A parcel holds each migrant as its length and room for the
 * longest program. */
#include "search/phases.h"

/* Migrants win tournaments this many times as large as parents do. */
enum { SELECTIVITY = 4 };

typedef struct {
    uint32_t length;
    lineal_instruction code[];
} Migrant;

static size_t migrant_bytes(const lineal_run *run) {
    return sizeof(Migrant) + run->language.longest * sizeof(lineal_instruction);
}

size_t parcel_bytes(const lineal_run *run) {
    return (size_t)run->engine.settings.migrants * migrant_bytes(run);
}

static Migrant *migrant_at(const lineal_run *run, uint32_t parcel, uint32_t number) {
    return (Migrant *)(run->mail + parcel * parcel_bytes(run) + number * migrant_bytes(run));
}

Program immigrant(const lineal_run *run, uint32_t island, uint32_t number) {
    const Migrant *migrant = migrant_at(run, island, number);
    return (Program){migrant->code, migrant->length};
}

static void pack(const lineal_run *run, uint32_t island) {
    const Cohort *cohort = &run->engine.previous;
    const uint32_t base = island * run->island_size;
    const Fitness fitness = fitness_in(run, cohort, run->progress.generation, base);
    Random random =
        random_branch(generation_stream(run, island, run->progress.generation + 1), UINT64_MAX);
    for (uint32_t number = 0; number < run->engine.settings.migrants; number++) {
        const Program winner = program_in(
            cohort, base + tournament(fitness, run->island_size,
                                      SELECTIVITY * run->engine.settings.tournament, &random));
        Migrant *migrant = migrant_at(run, island + 1, number);
        migrant->length = winner.length;
        memcpy(migrant->code, winner.code, winner.length * sizeof *winner.code);
    }
}

void migrate(lineal_run *run) {
    const uint64_t start = causal_now();
    for (uint32_t island = 0; island < run->island_count; island++)
        pack(run, island);
    const Ranks *ranks = &run->engine.settings.ranks;
    const size_t bytes = parcel_bytes(run);
    const char *incoming = run->mail + run->island_count * bytes;
    if (has_ranks(run)) {
        ranks->gather(incoming, bytes, run->gathered, ranks->context);
        incoming = run->gathered + (ranks->own + ranks->count - 1) % ranks->count * bytes;
    }
    memcpy(run->mail, incoming, bytes);
    run->migration_nanoseconds += causal_now() - start;
}

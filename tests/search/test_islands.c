/* Islands: apart until they migrate, and the same on any number of ranks. Threads stand for ranks.
 */
#include "support.h"

#include "program/instruction.h"
#include <pthread.h>

enum { MOST_RANKS = 5 };

static bool island_has(const Population *population, uint32_t island, Program wanted) {
    for (uint32_t slot = 30 * island; slot < 30 * (island + 1); slot++)
        if (first_changed(code_at(population, slot), wanted.code, wanted.length) == wanted.length)
            return true;
    return false;
}

TEST(programs_reach_the_next_island_only_by_migration) {
    lineal_table *table = generated_table(40, 3);
    lineal_run *run;
    assert_ok(lineal_run_create(table,
                                settings_of("preset thesis length 20 population 30 elitism 0 "
                                            "islands 3 migration 4 migrants 2 threads 2"),
                                &run, &test_error));
    lineal_run_advance(run, 1, 0);
    for (int generation = 1; generation <= 4; generation++) {
        lineal_run_advance(run, 1, 0);
        for (uint32_t slot = 0; slot < 90; slot++)
            assert_int_equal(
                island_has(&run->offspring, (slot / 30 + 2) % 3, program_at(&run->parents, slot)),
                generation == 4 && slot % 30 < 2);
    }
    assert_true(lineal_run_work(run)->migrate > 0);
    lineal_run_destroy(run);
    lineal_table_destroy(table);
}

typedef struct {
    pthread_barrier_t barrier;
    const void *parts[MOST_RANKS];
    uint32_t count;
} Fleet;

typedef struct {
    Fleet *fleet;
    uint32_t number;
    lineal_run *run;
    pthread_t thread;
} Rank;

static void gather(const void *own, size_t size, void *all, void *context) {
    const Rank *rank = context;
    rank->fleet->parts[rank->number] = own;
    pthread_barrier_wait(&rank->fleet->barrier);
    for (uint32_t other = 0; other < rank->fleet->count; other++)
        memcpy((char *)all + other * size, rank->fleet->parts[other], size);
    pthread_barrier_wait(&rank->fleet->barrier);
}

static void *advance(void *run) {
    while (!lineal_run_progress(run)->finished)
        lineal_run_advance(run, 0, 0);
    return NULL;
}

static void assert_same_result(lineal_run *a, lineal_run *b) {
    assert_ok(replicas_agree(a, b, &test_error));
    assert_int_equal(lineal_run_work(a)->nominal, lineal_run_work(b)->nominal);
    for (uint32_t band = 0; band < SIZE_BANDS; band++) {
        assert_int_equal(a->islands.front.bands[band].length, b->islands.front.bands[band].length);
        assert_memory_equal(a->islands.front.bands[band].code, b->islands.front.bands[band].code,
                            a->islands.front.bands[band].length * sizeof(lineal_instruction));
    }
}

TEST(the_result_depends_on_the_islands_and_not_on_the_ranks) {
    lineal_table *table = generated_table(60, 3);
    const char *workload = "population 21 generations 14 islands 5 migration 3";
    lineal_run *alone = finished_run(table, settings_of("%s threads 4", workload));
    for (uint32_t count = 2; count <= MOST_RANKS; count++) {
        Fleet fleet = {.count = count};
        Rank ranks[MOST_RANKS];
        pthread_barrier_init(&fleet.barrier, NULL, count);
        for (Rank *rank = ranks; rank < ranks + count; rank++) {
            lineal_settings settings = *settings_of("%s threads %u", workload, 1 + count % 2);
            *rank = (Rank){&fleet, (uint32_t)(rank - ranks)};
            assert_ok(lineal_settings_set_ranks(&settings, rank->number, count, gather, rank,
                                                &test_error));
            assert_ok(lineal_run_create(table, &settings, &rank->run, &test_error));
            if (rank->number == 1)
                lineal_run_interrupt(rank->run);
            pthread_create(&rank->thread, NULL, advance, rank->run);
        }
        for (Rank *rank = ranks; rank < ranks + count; rank++)
            pthread_join(rank->thread, NULL);
        for (Rank *rank = ranks; rank < ranks + count; rank++) {
            assert_same_result(alone, rank->run);
            lineal_run_destroy(rank->run);
        }
    }
    lineal_run *fewer = finished_run(table, settings_of("%s islands 4", workload));
    assert_string_not_equal(lineal_run_digest(fewer), lineal_run_digest(alone));
    lineal_run_destroy(fewer);
    lineal_run_destroy(alone);
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(programs_reach_the_next_island_only_by_migration),
          CASE(the_result_depends_on_the_islands_and_not_on_the_ranks))

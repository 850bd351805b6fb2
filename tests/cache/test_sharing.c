/* Values shared within a batch, and switching between uses of the arena. */
#include "support.h"

enum { ROWS = 100 };

/* Instructions shared in the population, whose losses must be those of the reference. */
static uint64_t shared_in(const char *text, const char *settings) {
    lineal_table *table = generated_table(ROWS, 3);
    lineal_evaluator *sharing = evaluator_for(table, settings),
                     *plain = evaluator_for(table, "backend scalar cache off");
    force_sharing(sharing->engine);
    lineal_programs *programs = programs_of(text);
    double losses[2][8];
    for (int i = 0; i < 2; i++)
        assert_ok(lineal_evaluate(i ? plain : sharing, programs->instructions, programs->offsets,
                                  programs->count, NULL, losses[i], NULL, NULL, &test_error));
    assert_memory_equal(losses[0], losses[1], programs->count * sizeof(double));
    uint64_t shared = lineal_evaluator_work(sharing)->saved_by_sharing / ROWS;
    lineal_programs_destroy(programs);
    lineal_evaluator_destroy(sharing);
    lineal_evaluator_destroy(plain);
    lineal_table_destroy(table);
    return shared;
}

#define PARENT "r[1] = f1 + 1\nr[2] = f2 * f3\nr[2] = sin(r[2])\nr[1] = r[1] - r[2]\n\n"

TEST(values_are_shared_before_and_after_a_change_and_in_any_register) {
    assert_int_equal(shared_in(PARENT PARENT, "threads 1"), 4);
    assert_int_equal(
        shared_in(PARENT "r[1] = f1 + 2\nr[3] = f2 * f3\nr[3] = sin(r[3])\nr[1] = r[1] - r[3]",
                  "threads 1"),
        2);
}

TEST(what_only_looks_alike_is_not_shared) {
    assert_int_equal(shared_in("r[1] = f1 + 0\n\nr[1] = f1 + -0\n\nr[1] = 0 + f1", "threads 1"), 0);
    assert_int_equal(shared_in("if f1 < 0\nr[1] = f2\n\nif f1 > 0\nr[1] = f2", "threads 1"), 1);
}

TEST(an_arena_too_small_for_a_batch_costs_speed_only) {
    assert_int_equal(shared_in(PARENT PARENT PARENT, "threads 1 memo off cache-memory 800"), 0);
}

TEST(a_switch_after_every_generation_gives_one_digest) {
    lineal_table *table = generated_table(300, 3);
    const char *workload =
        "readout off population 150 generations 120 ops add,mul,div,if length 10:60 registers 3";
    lineal_run *plain = finished_run(table, settings_of("%s cache off", workload)), *run;
    assert_ok(lineal_run_create(table, settings_of("%s threads 5", workload), &run, &test_error));
    const CacheUse uses[] = {{false, 0}, {true, 0}, {false, 3}, {false, 9}};
    Random random = {2};
    run_engine(run)->frozen = true;
    run_engine(run)->controller.free_backend = false; /* so that small batches are compiled too */
    while (!run->progress.finished) {
        Mode *next = &run_engine(run)->next;
        next->cache = uses[random_below(&random, COUNT_OF(uses))];
        next->config.backend = (int)random_between(&random, next->cache.sharing,
                                                   run_engine(run)->controller.fastest_backend);
        next->config.speculating = random_below(&random, 2);
        next->config.tile_shift = -(int)random_below(&random, 4);
        next->config.threads = random_between(&random, 1, 5);
        lineal_run_advance(run, 1, 0);
    }
    assert_ok(replicas_agree(plain, run, &test_error));
    assert_true(lineal_run_work(run)->saved_by_sharing && lineal_run_work(run)->saved_by_traces);
    lineal_run_destroy(plain);
    lineal_run_destroy(run);
    lineal_table_destroy(table);
}

TEST(memory_stays_inside_the_budget_for_ten_thousand_generations) {
    lineal_table *table = generated_table(16, 3);
    lineal_run *run = finished_run(
        table,
        settings_of("preset thesis length 30 population 20 generations 10000 cache 4 threads 1"));
    const lineal_work *work = lineal_run_work(run);
    assert_true(work->snapshots_stored > 100000 && !work->snapshots_declined);
    assert_in_range(run_engine(run)->locals[0].arena.used, 1, 2 * 20 * 4);
    lineal_run_destroy(run);
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(values_are_shared_before_and_after_a_change_and_in_any_register),
          CASE(what_only_looks_alike_is_not_shared),
          CASE(an_arena_too_small_for_a_batch_costs_speed_only),
          CASE(a_switch_after_every_generation_gives_one_digest),
          CASE(memory_stays_inside_the_budget_for_ten_thousand_generations))

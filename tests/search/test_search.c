/* Selection, variation, and that together they learn. */
#include "support.h"

#include "program/instruction.h"
#include "search/linear/variation.h"

TEST(keep_best_finds_the_best_with_ties_broken_by_slot) {
    enum { COUNT = 97 };
    Random random = {3};
    for (uint32_t wanted = 1; wanted <= COUNT; wanted++) {
        double losses[COUNT];
        SortKey keys[COUNT];
        for (uint32_t slot = 0; slot < COUNT; slot++) {
            losses[slot] = slot % 9 ? (double)random_below(&random, 10) : INFINITY;
            keys[slot] = sort_key_of((Fitness){losses}, slot);
        }
        keep_best(keys, COUNT, wanted);
        uint32_t last = sort_key_slot(keys[wanted - 1]);
        for (uint32_t i = 0; i < COUNT; i++) {
            uint32_t slot = sort_key_slot(keys[i]);
            assert_int_equal(losses[slot] < losses[last] ||
                                 (losses[slot] == losses[last] && slot <= last),
                             i < wanted);
        }
    }
}

TEST(a_tournament_picks_the_best_as_often_as_theory_says) {
    const double losses[] = {3, INFINITY, 1, 2};
    Random random = {4};
    int wins = 0;
    for (int round = 0; round < 20000; round++)
        wins += tournament_selector.parent(
                    &(Candidates){&(lineal_settings){.population = 4, .tournament = 3}, {losses}},
                    &random) == 2;
    assert_between(wins / 20000.0, 1 - 27 / 64.0 - 0.015, 1 - 27 / 64.0 + 0.015);
}

TEST(variation_stays_in_bounds_and_if_plain_starts_uniformly) {
    enum { TRIALS = 20000, LONGEST = 40 };
    const char *const lengths[] = {"40 preset thesis", "30:40 preset thesis", "40", "1:40"};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        Language language =
            language_for(settings_of("registers 2 ops add,sin,if length %s", lengths[i]), 3, 1, 0);
        Random random = {i};
        lineal_instruction parent[LONGEST], mate[LONGEST], child[LONGEST], canonical[LONGEST];
        double mean_start = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            Program a = {parent, vary_randomly(&language, &random, parent)};
            Program b = {mate, vary_randomly(&language, &random, mate)};
            uint32_t length = trial % 2 ? vary_by_mutation(&language, &random, a, child)
                                        : vary_by_crossover(&language, &random, a, b, child);
            size_t registers = 0;
            assert_in_range(length, language.shortest, LONGEST);
            assert_ok(
                program_import(child, length, 3, 2, NULL, canonical, &registers, &test_error));
            assert_int_equal(first_changed(child, canonical, length), length);
            mean_start +=
                (first_changed(child, parent, MIN(length, a.length)) + 0.5) / a.length / TRIALS;
        }
        if (language.plain)
            assert_between(mean_start, 0.49, 0.51);
    }
}

static int compare_losses(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

TEST(the_best_tenth_survives_each_generation) {
    lineal_table *table = generated_table(40, 3);
    lineal_run *run;
    assert_ok(lineal_run_create(table, settings_of("readout off population 50 threads 3"), &run,
                                &test_error));
    lineal_run_advance(run, 1, 0);
    for (int generation = 0; generation < 30; generation++) {
        double before[50];
        memcpy(before, run->parents.fitness.losses, sizeof before);
        qsort(before, 50, sizeof *before, compare_losses);
        assert_true(run->parents.fitness.losses[sort_key_slot(*run->elites.worst)] == before[4]);
        lineal_run_advance(run, 1, 0);
        int survivors = 0;
        for (int slot = 0; slot < 50; slot++)
            survivors += run->offspring.fitness.losses[slot] <= before[4] &&
                         run->parents.fitness.losses[slot] == run->offspring.fitness.losses[slot];
        assert_true(survivors >= 5);
    }
    lineal_run_destroy(run);
    lineal_table_destroy(table);
}

TEST(a_better_earlier_program_is_not_replaced) {
    lineal_table *table = generated_table(40, 3);
    lineal_run *run;
    assert_ok(lineal_run_create(
        table, settings_of("readout off population 5 elitism 0 tournament 1"), &run, &test_error));
    double best = INFINITY;
    for (int generation = 0; generation < 60; generation++) {
        lineal_run_advance(run, 1, 0);
        for (int slot = 0; slot < 5; slot++)
            best = MIN(best, run->parents.fitness.losses[slot]);
        assert_true(lineal_run_progress(run)->best_loss == best);
    }
    lineal_run_destroy(run);
    lineal_table_destroy(table);
}

TEST(a_loss_that_is_not_a_number_ranks_last) {
    lineal_table *table = generated_table(40, 1);
    lineal_evaluator *evaluator = evaluator_for(table, "");
    lineal_programs *programs = programs_of("r[1] = exp(1000)\nr[1] = r[1] - r[1]\n\nr[1] = 1e38");
    double losses[2];
    assert_ok(lineal_evaluate(evaluator, programs->instructions, programs->offsets, 2, NULL, losses,
                              NULL, NULL, &test_error));
    const Fitness fitness = {losses, (float[]){1, 1000}, 1};
    assert_true(isinf(losses[0]) && sort_key_of(fitness, 1) < sort_key_of(fitness, 0));
    lineal_programs_destroy(programs);
    lineal_evaluator_destroy(evaluator);
    lineal_table_destroy(table);
}

TEST(the_search_learns_a_cubic) {
    lineal_table *table = generated_table(200, 1);
    lineal_run *run = finished_run(
        table, settings_of("readout off population 500 generations 60 ops add,sub,mul"));
    lineal_score score;
    lineal_model *model;
    assert_ok(lineal_run_model(run, LINEAL_CHOSEN, &model, &test_error));
    assert_ok(lineal_model_predict(model, table, NULL, NULL, &score, &test_error));
    assert_between(score.loss - lineal_run_progress(run)->best_loss, -1e-6, 1e-6);
    lineal_model_destroy(model);
    assert_between(score.score, 0.9, 1);
    lineal_run_destroy(run);
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(keep_best_finds_the_best_with_ties_broken_by_slot),
          CASE(a_tournament_picks_the_best_as_often_as_theory_says),
          CASE(variation_stays_in_bounds_and_if_plain_starts_uniformly),
          CASE(the_best_tenth_survives_each_generation),
          CASE(a_better_earlier_program_is_not_replaced),
          CASE(a_loss_that_is_not_a_number_ranks_last), CASE(the_search_learns_a_cubic))

/* A steady-state generation allocates nothing. Runs with count_allocations.c preloaded. */
#include "support.h"

long allocations_so_far(void) __attribute__((weak));

static const char *const speeds[] = {"threads 1", "threads 2", "threads 3 cache 4",
                                     "threads 2 cache 4 cache-memory 64K", "backend scalar"};

TEST(the_counter_sees_the_heap_and_the_librarys_mappings) {
    assert_non_null(allocations_so_far);
    long before = allocations_so_far();
    void *volatile block = malloc(1);
    free(block);
    assert_int_equal(allocations_so_far(), before + 1);
    Region region = {.topology = &(Topology){0}};
    region_take(&region, ANY_NODE, 1, 1);
    region_release(&region);
    assert_int_equal(allocations_so_far(), before + 2);
}

TEST(generations_of_a_run_allocate_nothing) {
    lineal_table *table = generated_table(2000, 3);
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        lineal_run *run;
        long at_start = allocations_so_far();
        assert_ok(lineal_run_create(table,
                                    settings_of("population 100 ops add,div,sin,if %s", speeds[i]),
                                    &run, &test_error));
        lineal_run_advance(run, 1, 0);
        long before = allocations_so_far();
        assert_true(before > at_start);
        for (int call = 0; call < 5; call++)
            lineal_run_advance(run, 10, 0);
        assert_int_equal(allocations_so_far(), before);
        assert_int_equal(lineal_run_progress(run)->generation, 50);
        lineal_run_destroy(run);
    }
    lineal_table_destroy(table);
}

TEST(populations_of_a_steady_size_allocate_nothing) {
    lineal_table *table = generated_table(300, 3);
    lineal_programs *programs = random_programs(100, 30, 4, 3, &(Random){1});
    lineal_evaluator *evaluator = evaluator_for(table, "threads 2 memo off");
    long before = 0;
    for (int call = 0; call < 10; call++) {
        before = call == 2 ? allocations_so_far() : before;
        assert_ok(lineal_evaluate(evaluator, programs->instructions, programs->offsets, 100, NULL,
                                  NULL, NULL, NULL, &test_error));
    }
    assert_int_equal(allocations_so_far(), before);
    lineal_evaluator_destroy(evaluator);
    lineal_programs_destroy(programs);
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(the_counter_sees_the_heap_and_the_librarys_mappings),
          CASE(generations_of_a_run_allocate_nothing),
          CASE(populations_of_a_steady_size_allocate_nothing))

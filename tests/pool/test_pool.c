/* Workers, the barrier, stealing, and the data's copies. */
#include "support.h"

#include <fenv.h>
#include <float.h>
#include <sched.h>

enum { ROUNDS = 300, ITEMS = 1000, MOST_WORKERS = 8 };

typedef struct {
    int cpus[MOST_WORKERS], only_cpu[MOST_WORKERS];
    int rounds, marks[MOST_WORKERS], mistakes;
    int claims[ITEMS];
    uint64_t steals[MOST_WORKERS];
} Shared;

static Pool *pool_of(const char *settings) {
    Pool *pool;
    assert_ok(pool_create(settings_of("%s", settings), &pool, &test_error));
    return pool;
}

static void count_round(Worker *worker, void *context) {
    Shared *shared = context;
    for (uint32_t index = 0; index < pool_size(worker->pool); index++)
        shared->mistakes += shared->marks[index] != shared->rounds + 1;
    shared->rounds++;
}

static void mark_rounds(Worker *worker, void *context) {
    Shared *shared = context;
    for (int round = 0; round < ROUNDS; round++) {
        shared->marks[worker->index] = shared->rounds + 1;
        pool_sync(worker, count_round, shared);
    }
}

TEST(the_action_runs_once_after_all_have_arrived) {
    const char *const settings[] = {"threads 1", "threads 2", "threads 8"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        Pool *pool = pool_of(settings[i]);
        Shared shared = {0};
        pool_run(pool, mark_rounds, &shared);
        pool_rest(pool);
        pool_run(pool, mark_rounds, &shared);
        assert_int_equal(shared.rounds, 2 * ROUNDS);
        assert_int_equal(shared.mistakes, 0);
        pool_destroy(pool);
    }
}

static void claim_all_but_the_owner(Worker *worker, void *context) {
    Shared *shared = context;
    for (Range range;
         worker->index && pool_claim(worker, 3, &range, &shared->steals[worker->index]);)
        for (uint32_t item = range.begin; item < range.end; item++)
            shared->claims[item]++;
}

TEST(idle_workers_steal_every_item_exactly_once) {
    Pool *pool = pool_of("threads 4");
    Shared shared = {0};
    pool_worker(pool, 0)->slice.left = (Range){0, ITEMS};
    pool_run(pool, claim_all_but_the_owner, &shared);
    for (int item = 0; item < ITEMS; item++)
        assert_int_equal(shared.claims[item], 1);
    assert_true(shared.steals[1] + shared.steals[2] + shared.steals[3] > 1);
    pool_destroy(pool);
}

static void note_binding(Worker *worker, void *context) {
    Shared *shared = context;
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    shared->cpus[worker->index] = CPU_COUNT(&set);
    shared->only_cpu[worker->index] = sched_getcpu();
}

TEST(workers_are_pinned_and_the_caller_gets_its_state_back) {
    cpu_set_t before, after;
    sched_getaffinity(0, sizeof before, &before);
    Pool *pool = pool_of("threads 2 pin on");
    Shared shared = {0};
    fesetround(FE_UPWARD);
    pool_run(pool, note_binding, &shared);
    volatile float smallest = FLT_MIN;
    assert_true(smallest / 4 > 0);
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    sched_getaffinity(0, sizeof after, &after);
    assert_true(CPU_EQUAL(&before, &after));
    for (int index = 0; index < 2; index++) {
        assert_int_equal(shared.cpus[index], 1);
        assert_int_equal(shared.only_cpu[index], pool_topology(pool)->machine.workers[index].cpu);
    }
    pool_destroy(pool);
}

static Pool *synthetic_pool(const char *machine) {
    setenv("HWLOC_SYNTHETIC", machine, 1);
    Pool *pool = pool_of("placement compact");
    unsetenv("HWLOC_SYNTHETIC");
    return pool;
}

TEST(thieves_try_their_node_then_their_package) {
    Pool *pool = synthetic_pool("pack:2 group:2 [numa] core:2 pu:1");
    const uint16_t expected[] = {2, 0, 1, 4, 5, 6, 7};
    assert_memory_equal(pool_worker(pool, 3)->victims, expected, sizeof expected);
    pool_destroy(pool);
}

/* How many different copies of a 1.6 MB table four workers on two nodes read. */
static int copies_on(const char *machine) {
    Pool *pool = synthetic_pool(machine);
    lineal_table *table = generated_table(100000, 3);
    Region region = {.topology = pool_topology(pool)};
    Columns columns[4];
    assert_ok(columns_copy(table, NULL, table->rows, false, pool, &region, columns, &test_error));
    assert_ptr_equal(columns[0].values, columns[1].values);
    assert_ptr_equal(columns[2].values, columns[3].values);
    assert_memory_equal(columns[3].values + columns[3].stride, table->columns[1], 400000);
    int copies = 1 + (columns[0].values != columns[2].values);
    region_release(&region);
    lineal_table_destroy(table);
    pool_destroy(pool);
    return copies;
}

TEST(data_is_copied_to_each_node_where_it_fits) {
    assert_int_equal(copies_on("pack:2 [numa(memory=1GB)] core:2 pu:1"), 2);
    assert_int_equal(copies_on("pack:2 [numa(memory=2MB)] core:2 pu:1"), 1);
}

RUN_TESTS(CASE(the_action_runs_once_after_all_have_arrived),
          CASE(idle_workers_steal_every_item_exactly_once),
          CASE(workers_are_pinned_and_the_caller_gets_its_state_back),
          CASE(thieves_try_their_node_then_their_package),
          CASE(data_is_copied_to_each_node_where_it_fits))

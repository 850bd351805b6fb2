/* Placement on synthetic machines, and limits on this one. */
#include "support.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* Each worker as "cpu:node". */
static void assert_placed(const char *machine, const char *settings, const char *expected) {
    setenv("HWLOC_SYNTHETIC", machine, 1);
    lineal_machine *found;
    assert_ok(lineal_machine_describe(settings_of("%s", settings), &found, &test_error));
    unsetenv("HWLOC_SYNTHETIC");
    char places[512] = "";
    for (size_t i = 0, used = 0; i < found->worker_count; i++)
        used += snprintf(places + used, sizeof places - used, "%s%u:%u", i ? " " : "",
                         found->workers[i].cpu, found->workers[i].node);
    assert_string_equal(places, expected);
    assert_true(found->simulated);
    assert_false(found->pinned);
    lineal_machine_destroy(found);
}

TEST(two_sockets_alternate_or_fill_in_turn) {
    assert_placed("pack:2 [numa] core:3 pu:1", "threads 4", "0:0 3:1 1:0 4:1");
    assert_placed("pack:2 [numa] core:3 pu:1", "threads 4 placement compact", "0:0 1:0 2:0 3:1");
}

TEST(eight_nodes_each_get_a_worker_before_any_gets_two) {
    assert_placed("pack:2 group:4 [numa] core:2 pu:1", "threads 9",
                  "0:0 8:4 2:1 10:5 4:2 12:6 6:3 14:7 1:0");
}

TEST(cores_come_before_hyperthreads_and_extra_workers_wrap) {
    const char *machine = "pack:2 [numa] core:2 pu:2";
    assert_placed(machine, "threads 9", "0:0 4:1 2:0 6:1 1:0 5:1 3:0 7:1 0:0");
    assert_placed(machine, "placement compact", "0:0 2:0 4:1 6:1 1:0 3:0 5:1 7:1");
}

TEST(a_node_without_cpus_gets_no_worker) {
    assert_placed("pack:2 [numa] [numa] core:2 pu:1", "", "0:0 2:2 1:0 3:2");
    assert_placed("[numa(indexes=1,2,0)] pack:2 [numa] core:2 pu:1", "", "0:1 2:2 1:1 3:2");
}

TEST(taskset_is_respected) {
    cpu_set_t before, one;
    sched_getaffinity(0, sizeof before, &before);
    int last = CPU_SETSIZE - 1;
    while (!CPU_ISSET(last, &before))
        last--;
    CPU_ZERO(&one);
    CPU_SET(last, &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    lineal_machine *machine;
    assert_ok(lineal_machine_describe(NULL, &machine, &test_error));
    sched_setaffinity(0, sizeof before, &before);
    assert_int_equal(machine->worker_count, 1);
    assert_int_equal(machine->workers[0].cpu, last);
    lineal_machine_destroy(machine);
}

TEST(a_quota_limits_workers_and_turns_pinning_off) {
    Topology topology;
    assert_ok(
        topology_open(&topology, settings_of("%s", ""), (CgroupLimits){0.5, MIB}, &test_error));
    assert_int_equal(topology.machine.worker_count, 1);
    assert_int_equal(topology.machine.memory, MIB);
    assert_true(topology.machine.oversubscribed);
    assert_false(topology.machine.pinned);
    topology_close(&topology);
}

TEST(limits_are_the_tightest_along_the_path_in_both_cgroup_versions) {
    CgroupLimits limits = cgroup_limits(FIXTURES "/cgroup2");
    assert_true(limits.cpus == 1.5);
    assert_int_equal(limits.memory, GIB);
    limits = cgroup_limits(FIXTURES "/cgroup1");
    assert_true(limits.cpus == 4);
    assert_int_equal(limits.memory, 2 * GIB);
    assert_true(cgroup_limits(FIXTURES).cpus == 0);
}

TEST(memory_high_counts_as_a_limit) {
    assert_int_equal(memory_available(cgroup_limits(FIXTURES "/cgroup2-high")), 256 * MIB);
}

TEST(what_is_mapped_already_is_not_spare_under_ulimit) {
    struct rlimit before;
    getrlimit(RLIMIT_AS, &before);
    const uint64_t limit = MIN(before.rlim_cur, (uint64_t)1 << 50);
    setrlimit(RLIMIT_AS, &(struct rlimit){limit, before.rlim_max});
    const uint64_t spare = memory_spare(UINT64_MAX);
    void *block = mmap(NULL, 64 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_between((double)(spare - memory_spare(UINT64_MAX)), 64 * MIB, 72 * MIB);
    assert_int_equal(memory_spare(MIB), MIB);
    munmap(block, 64 * MIB);
    setrlimit(RLIMIT_AS, &before);
}

RUN_TESTS(CASE(what_is_mapped_already_is_not_spare_under_ulimit),
          CASE(memory_high_counts_as_a_limit), CASE(two_sockets_alternate_or_fill_in_turn),
          CASE(eight_nodes_each_get_a_worker_before_any_gets_two),
          CASE(cores_come_before_hyperthreads_and_extra_workers_wrap),
          CASE(a_node_without_cpus_gets_no_worker), CASE(taskset_is_respected),
          CASE(a_quota_limits_workers_and_turns_pinning_off),
          CASE(limits_are_the_tightest_along_the_path_in_both_cgroup_versions))

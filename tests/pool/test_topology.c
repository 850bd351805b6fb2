/* Placement on synthetic machines, and limits on this one. */
#include "support.h"

#include "base/phrase.h"
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* Each worker as "cpu:node". A path names a file of hwloc's. */
static void assert_placed(const char *machine, const char *settings, const char *expected) {
    const char *variable = *machine == '/' ? "HWLOC_XMLFILE" : "HWLOC_SYNTHETIC";
    setenv(variable, machine, 1);
    lineal_machine *found;
    assert_ok(lineal_machine_describe(settings_of("%s", settings), &found, &test_error));
    unsetenv(variable);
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

static hwloc_topology_t synthetic(const char *description) {
    hwloc_topology_t hwloc;
    assert_int_equal(hwloc_topology_init(&hwloc), 0);
    assert_int_equal(hwloc_topology_set_synthetic(hwloc, description), 0);
    assert_int_equal(hwloc_topology_load(hwloc), 0);
    return hwloc;
}

/* Destroys the topology, and gives the path of a file that holds it. */
static Phrase exported(hwloc_topology_t hwloc) {
    const Phrase path = PHRASE("/proc/self/fd/%d", memfd_create("machine", 0));
    assert_int_equal(hwloc_topology_export_xml(hwloc, path.text, 0), 0);
    hwloc_topology_destroy(hwloc);
    return path;
}

static void add_kind(hwloc_topology_t hwloc, const char *cpus, int efficiency, const char *clock) {
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(set, cpus);
    struct hwloc_info_s fact = {"FrequencyMaxMHz", (char *)clock};
    assert_int_equal(hwloc_cpukinds_register(hwloc, set, efficiency, 1, &fact, 0), 0);
    hwloc_bitmap_free(set);
}

TEST(fast_cores_come_first_and_hyperthreads_last) {
    hwloc_topology_t hwloc = synthetic("pack:1 core:4 pu:2");
    add_kind(hwloc, "0-1,4-5", 0, "2800");
    add_kind(hwloc, "2-3,6-7", 1, "3900");
    const Phrase path = exported(hwloc);
    assert_placed(path.text, "", "2:0 6:0 0:0 4:0 3:0 7:0 1:0 5:0");
    setenv("HWLOC_XMLFILE", path.text, 1);
    lineal_machine *machine;
    assert_ok(lineal_machine_describe(NULL, &machine, &test_error));
    unsetenv("HWLOC_XMLFILE");
    assert_string_equal(machine->core_kinds, "4 CPUs at 3900 MHz and 4 CPUs at 2800 MHz");
    assert_true(machine->megahertz == 3900);
    assert_int_equal(machine->threads_per_core, 2);
    lineal_machine_destroy(machine);
}

TEST(a_cpu_whose_node_is_not_allowed_takes_the_nearest_that_is) {
    hwloc_topology_t hwloc = synthetic("pack:2 group:2 [numa] core:1 pu:1");
    hwloc_bitmap_t nodes = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(nodes, "1,3");
    assert_int_equal(hwloc_topology_restrict(hwloc, nodes, HWLOC_RESTRICT_FLAG_BYNODESET), 0);
    hwloc_bitmap_free(nodes);
    assert_placed(exported(hwloc).text, "placement compact", "0:1 1:1 2:3 3:3");
}

TEST(openmp_s_limits_bound_automatic_threads_alone) {
    const char *machine = "pack:1 core:4 pu:1";
    setenv("OMP_NUM_THREADS", "3,2", 1);
    assert_placed(machine, "", "0:0 1:0 2:0");
    setenv("OMP_THREAD_LIMIT", "2", 1);
    assert_placed(machine, "", "0:0 1:0");
    assert_placed(machine, "threads 4", "0:0 1:0 2:0 3:0");
    unsetenv("OMP_THREAD_LIMIT");
    setenv("OMP_NUM_THREADS", "", 1);
    assert_placed(machine, "", "0:0 1:0 2:0 3:0");
    unsetenv("OMP_NUM_THREADS");
}

static void assert_cpus(CpuMask mask, const char *expected) {
    Phrase list = {""};
    for (unsigned cpu = 0; cpu < 8 * sizeof mask; cpu++)
        if (CPU_ISSET_S(cpu, sizeof mask, mask.sets))
            phrase_add(&list, "%s%u", *list.text ? " " : "", cpu);
    assert_string_equal(list.text, expected);
}

static Topology open_synthetic(const char *machine, const char *settings) {
    setenv("HWLOC_SYNTHETIC", machine, 1);
    Topology topology;
    assert_ok(
        topology_open(&topology, settings_of("%s", settings), (CgroupLimits){0, GIB}, &test_error));
    unsetenv("HWLOC_SYNTHETIC");
    return topology;
}

TEST(ranks_divide_whole_cores_whatever_their_numbers) {
    Topology topology = open_synthetic("pack:2 core:2 pu:2(indexes=0,4,1,5,2,6,3,7)", "");
    assert_cpus(topology_share(&topology, 0, 2), "0 1 4 5");
    assert_cpus(topology_share(&topology, 1, 2), "2 3 6 7");
    assert_cpus(topology_share(&topology, 2, 3), "2 3 6 7");
    assert_cpus(topology_share(&topology, 1, 8), "4");
    assert_cpus(topology_share(&topology, 15, 16), "7");
    topology_close(&topology);
}

/* hwloc is told that the machine is real, which makes the allowed CPUs this one's. */
TEST(a_job_that_leaves_cores_free_pins_nobody) {
    cpu_set_t real;
    sched_getaffinity(0, sizeof real, &real);
    if (!CPU_ISSET(0, &real) || !CPU_ISSET(1, &real))
        skip();
    setenv("HWLOC_THISSYSTEM", "1", 1);
    Topology whole = open_synthetic("pack:2 [numa] core:1 pu:1", "threads 2");
    Topology part = open_synthetic("pack:2 [numa] core:1 pu:1", "threads 1");
    unsetenv("HWLOC_THISSYSTEM");
    assert_true(whole.machine.pinned && !whole.keeps_to_nodes);
    assert_true(!part.machine.pinned && part.keeps_to_nodes);
    topology_close(&whole);
    topology_close(&part);

    Topology large = open_synthetic("pack:2 [numa] core:3 pu:1", "threads 2");
    assert_cpus(topology_binding(&large, 1), "3");
    large.keeps_to_nodes = true;
    assert_cpus(topology_binding(&large, 1), "3 4 5");
    topology_close(&large);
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

RUN_TESTS(CASE(fast_cores_come_first_and_hyperthreads_last),
          CASE(a_cpu_whose_node_is_not_allowed_takes_the_nearest_that_is),
          CASE(openmp_s_limits_bound_automatic_threads_alone),
          CASE(ranks_divide_whole_cores_whatever_their_numbers),
          CASE(a_job_that_leaves_cores_free_pins_nobody),
          CASE(what_is_mapped_already_is_not_spare_under_ulimit),
          CASE(memory_high_counts_as_a_limit), CASE(two_sockets_alternate_or_fill_in_turn),
          CASE(eight_nodes_each_get_a_worker_before_any_gets_two),
          CASE(cores_come_before_hyperthreads_and_extra_workers_wrap),
          CASE(a_node_without_cpus_gets_no_worker), CASE(taskset_is_respected),
          CASE(a_quota_limits_workers_and_turns_pinning_off),
          CASE(limits_are_the_tightest_along_the_path_in_both_cgroup_versions))

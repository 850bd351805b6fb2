/* The CPUs and memory that this process may use, and the place of each worker among them. */
#include "pool/topology.h"

#include "base/common.h"
#include "base/error.h"
#include "pool/hardware.h"
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    lineal_worker_place place;
    unsigned thread_in_core, core_in_node, node_in_package; /* ranks among those allowed */
    unsigned slowness;                                      /* 0 for the fastest kind of core */
    uint64_t order;
} Cpu;

/* For a CPU whose own memory is not allowed: the allowed node that is nearest in the tree. */
static unsigned nearest_node(hwloc_obj_t cpu) {
    hwloc_obj_t around = cpu;
    while (around->parent && hwloc_bitmap_iszero(around->nodeset))
        around = around->parent;
    return (unsigned)MAX(hwloc_bitmap_first(around->nodeset), 0);
}

/* Nodes are not ancestors of CPUs, and one without CPUs may borrow its neighbour's. A CPU belongs
 * to the narrowest node that covers it, and among equals to plain memory with the lowest number. */
static unsigned node_of(hwloc_topology_t hwloc, hwloc_obj_t cpu) {
    unsigned best = nearest_node(cpu);
    uint64_t best_rank = UINT64_MAX;
    hwloc_obj_t node = NULL;
    while ((node = hwloc_get_next_obj_by_type(hwloc, HWLOC_OBJ_NUMANODE, node))) {
        if (!hwloc_bitmap_isset(node->cpuset, cpu->os_index))
            continue;
        uint64_t special = node->subtype && strcmp(node->subtype, "DRAM") != 0;
        uint64_t rank =
            (uint64_t)hwloc_bitmap_weight(node->cpuset) << 33 | special << 32 | node->os_index;
        if (rank < best_rank) {
            best_rank = rank;
            best = node->os_index;
        }
    }
    return best;
}

/* Gives a CPU its ranks and counts it. `earlier` are in hwloc's order, siblings side by side. */
static void rank_cpu(Cpu *cpu, const Cpu *earlier, bool same_core, lineal_machine *machine) {
    const Cpu *same_node = NULL;
    unsigned nodes_in_package = 0;
    for (const Cpu *other = earlier; other < cpu; other++) {
        if (other->place.node == cpu->place.node)
            same_node = other;
        if (other->place.package == cpu->place.package)
            nodes_in_package = MAX(nodes_in_package, other->node_in_package + 1);
    }
    cpu->thread_in_core = same_core ? cpu[-1].thread_in_core + 1 : 0;
    cpu->core_in_node = same_node ? same_node->core_in_node + !same_core : 0;
    cpu->node_in_package = same_node ? same_node->node_in_package : nodes_in_package;
    machine->cpus++;
    machine->cores += !same_core;
    machine->nodes += !same_node;
    machine->packages += !nodes_in_package;
}

/* hwloc gives the fastest kind the highest efficiency, and all of them -1 if it cannot tell. */
static unsigned slowness_of(hwloc_topology_t hwloc, hwloc_obj_t cpu) {
    const int kind = hwloc_cpukinds_get_by_cpuset(hwloc, cpu->cpuset, 0);
    int efficiency = -1;
    if (kind >= 0)
        hwloc_cpukinds_get_info(hwloc, (unsigned)kind, NULL, &efficiency, NULL, NULL, 0);
    return (unsigned)MIN(hwloc_cpukinds_get_nr(hwloc, 0) - 1 - efficiency, UINT8_MAX);
}

static hwloc_obj_t next_cpu(const Topology *topology, hwloc_obj_t last) {
    return hwloc_get_next_obj_inside_cpuset_by_type(topology->hwloc, topology->allowed,
                                                    HWLOC_OBJ_PU, last);
}

static void list_cpus(Topology *topology, Cpu *cpus) {
    hwloc_topology_t hwloc = topology->hwloc;
    hwloc_obj_t unit = NULL, last_core = NULL;
    while ((unit = next_cpu(topology, unit))) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_CORE, unit);
        hwloc_obj_t package = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_PACKAGE, unit);
        Cpu *cpu = &cpus[topology->machine.cpus];
        cpu->place = (lineal_worker_place){.cpu = unit->os_index,
                                           .core = (core ? core : unit)->os_index,
                                           .package = package ? package->os_index : 0,
                                           .node = node_of(hwloc, unit)};
        cpu->slowness = slowness_of(hwloc, unit);
        rank_cpu(cpu, cpus, core && core == last_core, &topology->machine);
        last_core = core;
    }
}

static int compare_order(const void *a, const void *b) {
    uint64_t left = ((const Cpu *)a)->order, right = ((const Cpu *)b)->order;
    return (left > right) - (left < right);
}

/* Every core gets a worker before any gets two, and fast cores come first. Spreading alternates
 * packages, then nodes. */
static void sort_cpus(Cpu *cpus, size_t count, bool spread) {
    for (size_t i = 0; i < count; i++) {
        Cpu *cpu = &cpus[i];
        uint64_t turn = spread ? (uint64_t)cpu->core_in_node << 16 | cpu->node_in_package : 0;
        cpu->order =
            (uint64_t)cpu->thread_in_core << 60 | (uint64_t)cpu->slowness << 52 | turn << 20 | i;
    }
    qsort(cpus, count, sizeof *cpus, compare_order);
}

/* How joblib, batch systems and OpenMP's users keep jobs from taking every CPU. A list in
 * OMP_NUM_THREADS starts with the outermost count. */
static double thread_limit(void) {
    static const char *const names[] = {"OMP_NUM_THREADS", "OMP_THREAD_LIMIT"};
    double limit = MAX_THREADS;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *text = getenv(names[i]);
        const long count = text ? strtol(text, NULL, 10) : 0;
        limit = count > 0 ? fmin(limit, (double)count) : limit;
    }
    return limit;
}

/* Pinning is automatic only where workers take every core. Jobs that leave cores free, as under a
 * quota, would all pin to the same first ones. */
static void count_workers(Topology *topology, const lineal_settings *settings) {
    lineal_machine *machine = &topology->machine;
    double real_cpus = machine->cpus;
    cpu_set_t real;
    if (machine->simulated && !sched_getaffinity(0, sizeof real, &real))
        real_cpus = CPU_COUNT(&real);
    bool rationed = machine->cpu_quota > 0 && machine->cpu_quota < real_cpus;

    double automatic = rationed && !machine->simulated ? ceil(machine->cpu_quota) : machine->cpus;
    machine->worker_count = settings->threads == AUTO ? (size_t)fmin(automatic, thread_limit())
                                                      : (size_t)settings->threads;
    machine->oversubscribed =
        (double)machine->worker_count > (rationed ? machine->cpu_quota : real_cpus);
    const bool automatic_binding =
        settings->pin == AUTO && !machine->simulated && !machine->oversubscribed && !rationed;
    machine->pinned = (settings->pin == ON && !machine->simulated) ||
                      (automatic_binding && machine->worker_count >= MAX(machine->cores, 2));
    topology->keeps_to_nodes = automatic_binding && !machine->pinned && machine->nodes > 1;
}

/* The kernel starts a job where there is room. Jobs that each begin at their own node so spread. */
static size_t first_on_own_node(const Cpu *cpus, size_t count) {
    unsigned node = 0;
    getcpu(NULL, &node);
    for (size_t i = 0; i < count; i++)
        if (cpus[i].place.node == node)
            return i;
    return 0;
}

static lineal_status place_workers(Topology *topology, const lineal_settings *settings,
                                   lineal_error *error) {
    lineal_machine *machine = &topology->machine;
    Cpu *cpus = calloc((size_t)hwloc_bitmap_weight(topology->allowed), sizeof *cpus);
    if (!cpus)
        return OUT_OF_MEMORY(error);
    list_cpus(topology, cpus);
    sort_cpus(cpus, machine->cpus, settings->placement == PLACEMENT_SPREAD);
    count_workers(topology, settings);
    const size_t first = topology->keeps_to_nodes ? first_on_own_node(cpus, machine->cpus) : 0;
    machine->workers = calloc(machine->worker_count, sizeof *machine->workers);
    for (size_t i = 0; machine->workers && i < machine->worker_count; i++)
        machine->workers[i] = cpus[(first + i) % MAX(machine->cpus, 1)].place;
    free(cpus);
    return machine->workers ? LINEAL_OK : OUT_OF_MEMORY(error);
}

/* Whatever names no file is taken for a description. */
static lineal_status set_source(hwloc_topology_t hwloc, const char *source, lineal_error *error) {
    const bool is_file = !access(source, F_OK);
    if ((is_file ? hwloc_topology_set_xml : hwloc_topology_set_synthetic)(hwloc, source) ||
        hwloc_topology_load(hwloc))
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--topology: '%s' is %s; it takes the file of 'lstopo machine.xml', or a "
                    "description such as 'pack:2 numa:2 core:16 pu:1'",
                    source, is_file ? "not a file that hwloc can read" : "no file");
    return LINEAL_OK;
}

lineal_status topology_open(Topology *topology, const lineal_settings *settings,
                            CgroupLimits limits, lineal_error *error) {
    *topology = (Topology){0};
    const char *source = settings->forecast.topology;
    if (hwloc_topology_init(&topology->hwloc) ||
        hwloc_topology_set_flags(topology->hwloc, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) ||
        (!source && hwloc_topology_load(topology->hwloc)))
        return FAIL(error, LINEAL_SYSTEM, "hwloc cannot read the machine: %s", strerror(errno));
    if (source)
        TRY(set_source(topology->hwloc, source, error));
    topology->machine.simulated =
        settings->forecast.transfer_seconds > 0 || !hwloc_topology_is_thissystem(topology->hwloc);
    topology->machine.memory = memory_available(limits);
    topology->machine.cpu_quota = limits.cpus;

    /* hwloc's allowed set reflects cpusets but not taskset. */
    hwloc_const_bitmap_t in_cpuset = hwloc_topology_get_allowed_cpuset(topology->hwloc);
    hwloc_bitmap_t allowed = topology->allowed = hwloc_bitmap_alloc();
    if (!allowed)
        return OUT_OF_MEMORY(error);
    if (hwloc_get_cpubind(topology->hwloc, allowed, HWLOC_CPUBIND_THREAD) ||
        !hwloc_bitmap_intersects(allowed, in_cpuset))
        hwloc_bitmap_fill(allowed);
    if (hwloc_bitmap_and(allowed, allowed, in_cpuset))
        return OUT_OF_MEMORY(error);
    hardware_describe(&topology->machine, topology->hwloc, allowed);
    return place_workers(topology, settings, error);
}

CpuMask topology_binding(const Topology *topology, size_t worker) {
    const lineal_worker_place *place = &topology->machine.workers[worker];
    CpuMask mask = {0};
    CPU_SET_S(place->cpu, sizeof mask, mask.sets);
    for (hwloc_obj_t cpu = NULL; topology->keeps_to_nodes && (cpu = next_cpu(topology, cpu));)
        if (node_of(topology->hwloc, cpu) == place->node)
            CPU_SET_S(cpu->os_index, sizeof mask, mask.sets);
    return mask;
}

CpuMask topology_share(const Topology *topology, unsigned own, unsigned count) {
    const bool by_core = topology->machine.cores >= count;
    const unsigned units = by_core ? topology->machine.cores : topology->machine.cpus;
    const unsigned first = own * units / count, end = MAX((own + 1) * units / count, first + 1);
    CpuMask mask = {0};
    unsigned seen = 0;
    for (hwloc_obj_t cpu = NULL, last_core = NULL; (cpu = next_cpu(topology, cpu));) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology->hwloc, HWLOC_OBJ_CORE, cpu);
        seen += !by_core || !core || core != last_core;
        last_core = core;
        if (seen > first && seen <= end)
            CPU_SET_S(cpu->os_index, sizeof mask, mask.sets);
    }
    return mask;
}

void topology_close(Topology *topology) {
    if (topology->hwloc)
        hwloc_topology_destroy(topology->hwloc);
    hwloc_bitmap_free(topology->allowed);
    free(topology->machine.workers);
    *topology = (Topology){0};
}

int topology_distance(const Topology *topology, size_t worker, size_t other) {
    const lineal_worker_place *a = &topology->machine.workers[worker];
    const lineal_worker_place *b = &topology->machine.workers[other];
    if (a->node == b->node)
        return 0;
    return a->package == b->package ? 1 : 2;
}

uint64_t topology_node_memory(const Topology *topology, unsigned node) {
    hwloc_obj_t object = hwloc_get_numanode_obj_by_os_index(topology->hwloc, node);
    return object ? object->attr->numanode.local_memory : 0;
}

/* The CPUs and memory that this process may use, and the place of each worker among them. */
#include "pool/topology.h"

#include "base/common.h"
#include "base/error.h"
#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>

typedef struct {
    lineal_worker_place place;
    unsigned thread_in_core, core_in_node, node_in_package; /* ranks among those allowed */
    uint64_t order;
} Cpu;

/* Nodes are not ancestors of CPUs, and one without CPUs may borrow its neighbour's. A CPU belongs
 * to the narrowest node that covers it, and among equals to plain memory with the lowest number. */
static unsigned node_of(hwloc_topology_t hwloc, hwloc_obj_t cpu) {
    unsigned best = 0;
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

static void list_cpus(Topology *topology, hwloc_const_bitmap_t allowed, Cpu *cpus) {
    hwloc_topology_t hwloc = topology->hwloc;
    hwloc_obj_t unit = NULL, last_core = NULL;
    while ((unit = hwloc_get_next_obj_inside_cpuset_by_type(hwloc, allowed, HWLOC_OBJ_PU, unit))) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_CORE, unit);
        hwloc_obj_t package = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_PACKAGE, unit);
        Cpu *cpu = &cpus[topology->machine.cpus];
        cpu->place = (lineal_worker_place){.cpu = unit->os_index,
                                           .core = (core ? core : unit)->os_index,
                                           .package = package ? package->os_index : 0,
                                           .node = node_of(hwloc, unit)};
        rank_cpu(cpu, cpus, core && core == last_core, &topology->machine);
        last_core = core;
    }
}

static int compare_order(const void *a, const void *b) {
    uint64_t left = ((const Cpu *)a)->order, right = ((const Cpu *)b)->order;
    return (left > right) - (left < right);
}

/* Every core gets a worker before any gets two. Spreading alternates packages, then nodes. */
static void sort_cpus(Cpu *cpus, size_t count, bool spread) {
    for (size_t i = 0; i < count; i++) {
        Cpu *cpu = &cpus[i];
        uint64_t turn = spread ? (uint64_t)cpu->core_in_node << 16 | cpu->node_in_package : 0;
        cpu->order = (uint64_t)cpu->thread_in_core << 56 | turn << 20 | i;
    }
    qsort(cpus, count, sizeof *cpus, compare_order);
}

static void describe_hardware(Topology *topology, CgroupLimits limits) {
    lineal_machine *machine = &topology->machine;
    hwloc_obj_t package = hwloc_get_obj_by_type(topology->hwloc, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    snprintf(machine->processor, sizeof machine->processor, "%s", model ? model : "unknown");

    const hwloc_obj_type_t levels[] = {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE};
    for (size_t level = 0; level < COUNT_OF(levels); level++) {
        hwloc_obj_t cache = hwloc_get_obj_by_type(topology->hwloc, levels[level], 0);
        machine->cache_bytes[level] = cache ? cache->attr->cache.size : 0;
    }
    machine->memory = memory_available(limits);
    machine->cpu_quota = limits.cpus;
}

/* Pinning is automatic only where it is safe. A lone worker has nobody to stay apart from, and
 * under a quota every container on the host would pin to the same first CPUs. */
static void count_workers(lineal_machine *machine, const lineal_settings *settings) {
    double real_cpus = machine->cpus;
    cpu_set_t real;
    if (machine->simulated && !sched_getaffinity(0, sizeof real, &real))
        real_cpus = CPU_COUNT(&real);
    bool rationed = machine->cpu_quota > 0 && machine->cpu_quota < real_cpus;

    double automatic = rationed && !machine->simulated ? ceil(machine->cpu_quota) : machine->cpus;
    machine->worker_count =
        settings->threads == AUTO ? MIN((size_t)automatic, MAX_THREADS) : (size_t)settings->threads;
    machine->oversubscribed =
        (double)machine->worker_count > (rationed ? machine->cpu_quota : real_cpus);
    bool safe = machine->worker_count > 1 && !machine->oversubscribed && !rationed;
    machine->pinned = !machine->simulated && (settings->pin == AUTO ? safe : settings->pin == ON);
}

static lineal_status place_workers(Topology *topology, hwloc_const_bitmap_t allowed,
                                   const lineal_settings *settings, lineal_error *error) {
    lineal_machine *machine = &topology->machine;
    Cpu *cpus = calloc((size_t)hwloc_bitmap_weight(allowed), sizeof *cpus);
    if (!cpus)
        return OUT_OF_MEMORY(error);
    list_cpus(topology, allowed, cpus);
    sort_cpus(cpus, machine->cpus, settings->placement == PLACEMENT_SPREAD);
    count_workers(machine, settings);
    machine->workers = calloc(machine->worker_count, sizeof *machine->workers);
    for (size_t i = 0; machine->workers && i < machine->worker_count; i++)
        machine->workers[i] = cpus[i % MAX(machine->cpus, 1)].place;
    free(cpus);
    return machine->workers ? LINEAL_OK : OUT_OF_MEMORY(error);
}

lineal_status topology_open(Topology *topology, const lineal_settings *settings,
                            CgroupLimits limits, lineal_error *error) {
    *topology = (Topology){0};
    if (hwloc_topology_init(&topology->hwloc) || hwloc_topology_load(topology->hwloc))
        return FAIL(error, LINEAL_SYSTEM, "hwloc cannot read the machine: %s", strerror(errno));
    topology->machine.simulated = !hwloc_topology_is_thissystem(topology->hwloc);
    describe_hardware(topology, limits);

    /* hwloc's allowed set reflects cpusets but not taskset. */
    hwloc_const_bitmap_t in_cpuset = hwloc_topology_get_allowed_cpuset(topology->hwloc);
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    if (!allowed)
        return OUT_OF_MEMORY(error);
    if (hwloc_get_cpubind(topology->hwloc, allowed, HWLOC_CPUBIND_THREAD) ||
        !hwloc_bitmap_intersects(allowed, in_cpuset))
        hwloc_bitmap_fill(allowed);
    lineal_status status = hwloc_bitmap_and(allowed, allowed, in_cpuset)
                               ? OUT_OF_MEMORY(error)
                               : place_workers(topology, allowed, settings, error);
    hwloc_bitmap_free(allowed);
    return status;
}

void topology_close(Topology *topology) {
    if (topology->hwloc)
        hwloc_topology_destroy(topology->hwloc);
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

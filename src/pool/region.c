/* Memory placed on a NUMA node, in blocks that are released together. */
#include "pool/region.h"

#include "base/common.h"
#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(at, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(at, size) ((void)0)
#endif

enum { RED_ZONE = 1024 };

/* At the start of each block, before what the caller gets. */
struct Mapping {
    _Alignas(CACHE_LINE_PAIR) Mapping *next;
    size_t bytes;
};

static void bind(const Topology *topology, void *at, size_t bytes, int node) {
    if (node == ANY_NODE || topology->machine.simulated || topology->machine.nodes < 2)
        return;
    hwloc_topology_t hwloc = topology->hwloc;
    if (node == INTERLEAVED)
        hwloc_set_area_membind(hwloc, at, bytes, hwloc_topology_get_allowed_nodeset(hwloc),
                               HWLOC_MEMBIND_INTERLEAVE, HWLOC_MEMBIND_BYNODESET);
    hwloc_obj_t object = node >= 0 ? hwloc_get_numanode_obj_by_os_index(hwloc, node) : NULL;
    if (object)
        hwloc_set_area_membind(hwloc, at, bytes, object->nodeset, HWLOC_MEMBIND_BIND,
                               HWLOC_MEMBIND_BYNODESET);
}

void *region_take(Region *region, int node, size_t count, size_t size) {
    size_t bytes = sizeof(Mapping) + count * size + RED_ZONE;
    bool possible = (double)count * (double)size < 0x1p60;
    Mapping *mapping = possible ? mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                                : MAP_FAILED;
    if (mapping == MAP_FAILED) {
        region->failed = true;
        return NULL;
    }
    bind(region->topology, mapping, bytes, node);
    *mapping = (Mapping){region->mappings, bytes};
    if (region->huge_pages)
        madvise(mapping, bytes, MADV_HUGEPAGE);
    region->mappings = mapping;
    ASAN_POISON_MEMORY_REGION((char *)mapping + bytes - RED_ZONE, RED_ZONE);
    return mapping + 1;
}

void region_release(Region *region) {
    while (region->mappings) {
        Mapping *mapping = region->mappings;
        region->mappings = mapping->next;
        ASAN_UNPOISON_MEMORY_REGION((char *)mapping + mapping->bytes - RED_ZONE, RED_ZONE);
        munmap(mapping, mapping->bytes);
    }
    region->failed = false;
}

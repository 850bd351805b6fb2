/* What the system says of the processor, for the record of a measurement. */
#include "pool/hardware.h"

#include "base/common.h"
#include "base/input.h"
#include <stdlib.h>
#include <sys/utsname.h>

#define SET_TEXT(field, value) snprintf(field, sizeof(field), "%.*s", (int)sizeof(field) - 1, value)

static void describe_model(lineal_machine *machine, hwloc_obj_t package) {
    static const char *const numbers[][2] = {{"CPUFamilyNumber", "family"},
                                             {"CPUModelNumber", "model"},
                                             {"CPUStepping", "stepping"},
                                             {"CPUImplementer", "implementer"},
                                             {"CPUPart", "part"}};
    const char *name = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    SET_TEXT(machine->processor, name ? name : "unknown");
    Phrase model = {""};
    for (size_t i = 0; package && i < COUNT_OF(numbers); i++) {
        const char *number = hwloc_obj_get_info_by_name(package, numbers[i][0]);
        if (number)
            phrase_add(&model, "%s%s %s", *model.text ? ", " : "", numbers[i][1], number);
    }
    SET_TEXT(machine->model, model.text);
}

static void describe_kinds(lineal_machine *machine, hwloc_topology_t hwloc,
                           hwloc_const_bitmap_t allowed) {
    const int kinds = hwloc_cpukinds_get_nr(hwloc, 0);
    Phrase list = {""};
    for (int kind = kinds; kind-- > 0;) {
        int cpus = 0;
        for (hwloc_obj_t cpu = NULL;
             (cpu = hwloc_get_next_obj_inside_cpuset_by_type(hwloc, allowed, HWLOC_OBJ_PU, cpu));)
            cpus += hwloc_cpukinds_get_by_cpuset(hwloc, cpu->cpuset, 0) == kind;
        unsigned count;
        struct hwloc_info_s *facts;
        if (!cpus || hwloc_cpukinds_get_info(hwloc, (unsigned)kind, NULL, NULL, &count, &facts, 0))
            continue;
        phrase_add(&list, "%s%d CPUs", *list.text ? " and " : "", cpus);
        for (const struct hwloc_info_s *fact = facts; fact < facts + count; fact++)
            if (!strcmp(fact->name, "FrequencyMaxMHz")) {
                phrase_add(&list, " at %s MHz", fact->value);
                machine->megahertz = MAX(machine->megahertz, (double)strtol(fact->value, NULL, 10));
            }
    }
    SET_TEXT(machine->core_kinds, kinds > 1 ? list.text : "");
}

/* A virtual machine has no governor, and only /proc knows its clock. */
void hardware_describe_system(lineal_machine *machine) {
    if (machine->simulated)
        return;
    const Phrase path =
        PHRASE("/sys/devices/system/cpu/cpu%u/cpufreq/scaling_governor", machine->workers[0].cpu);
    SET_TEXT(machine->governor, input_line(path.text, "").text);
    if (machine->megahertz == 0)
        machine->megahertz =
            (double)strtol(input_line("/proc/cpuinfo", "cpu MHz\t\t:").text, NULL, 10);
    struct utsname system;
    if (!uname(&system))
        SET_TEXT(machine->kernel, PHRASE("%s %s", system.sysname, system.release).text);
}

void hardware_describe(lineal_machine *machine, hwloc_topology_t hwloc,
                       hwloc_const_bitmap_t allowed) {
    describe_model(machine, hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PACKAGE, 0));
    describe_kinds(machine, hwloc, allowed);
    const hwloc_obj_type_t levels[] = {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE};
    for (size_t level = 0; level < COUNT_OF(levels); level++) {
        hwloc_obj_t cache = hwloc_get_obj_by_type(hwloc, levels[level], 0);
        machine->cache_bytes[level] = cache ? cache->attr->cache.size : 0;
    }
    for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_by_type(hwloc, HWLOC_OBJ_CORE, core));)
        machine->threads_per_core =
            MAX(machine->threads_per_core, (unsigned)hwloc_bitmap_weight(core->complete_cpuset));
}

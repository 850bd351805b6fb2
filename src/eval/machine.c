/* The public description of the machine. */
#include "base/error.h"
#include "exec/backend.h"
#include "pool/hardware.h"

lineal_status lineal_machine_describe(const lineal_settings *settings, lineal_machine **machine,
                                      lineal_error *error) {
    REQUIRE(machine, error);
    static const char *const isa_names[] = {"baseline", "avx2", "avx512"};
    const lineal_settings chosen = settings_or_defaults(settings);
    Topology topology;
    lineal_status status = topology_open(&topology, &chosen, cgroup_limits(""), error);
    *machine = status ? NULL : malloc(sizeof **machine);
    if (*machine) {
        **machine = topology.machine;
        (*machine)->isa = isa_names[widest_isa()];
        hardware_describe_system(*machine);
        topology.machine.workers = NULL;
    }
    topology_close(&topology);
    return status || *machine ? status : OUT_OF_MEMORY(error);
}

void lineal_machine_destroy(lineal_machine *machine) {
    if (machine)
        free(machine->workers);
    free(machine);
}

/* lineal topology: the machine, and where workers would run. */
#include "cli/output.h"
#include "cli/warnings.h"
#include "pool/pool.h"
#include "report/terminal.h"

static void print_machine(const lineal_machine *machine) {
    printf("Processor  %s%s, up to %s\n", phrase_processor(machine).text,
           machine->simulated ? " (simulated)" : "", machine->isa);
    printf("Allowed    %u package%s, %u NUMA node%s, %u core%s, %u CPU%s", machine->packages,
           plural(machine->packages), machine->nodes, plural(machine->nodes), machine->cores,
           plural(machine->cores), machine->cpus, plural(machine->cpus));
    if (machine->cpu_quota > 0)
        printf(", under a quota of %.3g CPUs", machine->cpu_quota);
    printf("\nMemory     %s", phrase_bytes((double)machine->memory).text);
    for (int level = 0; level < 3; level++)
        if (machine->cache_bytes[level])
            printf(", L%d %s", level + 1, phrase_bytes((double)machine->cache_bytes[level]).text);
    putchar('\n');
}

/* Tries the usual counters on this thread. NULL without memory. */
static causal_profiler *try_counters(void) {
    causal_profiler *profiler = causal_create(phase_names, PHASE_COUNT, 1);
    if (profiler && causal_count_events(profiler, "")) {
        causal_leave(causal_join(profiler, 0));
        return profiler;
    }
    causal_destroy(profiler);
    return NULL;
}

static void print_counters(const causal_profiler *profiler) {
    const char *name, *unavailable;
    for (int event = 0; (name = causal_event(profiler, event, &unavailable)); event++)
        printf("%-11s%-17s %s%s\n", event ? "" : "Counters", name,
               unavailable ? "unavailable: " : "available", unavailable ? unavailable : "");
}

static void print_workers(const lineal_machine *machine) {
    printf("Workers    %zu, %s%s\n\nworker     cpu    core package    node\n",
           machine->worker_count, machine->pinned ? "pinned" : "not pinned",
           machine->oversubscribed ? ", oversubscribed" : "");
    for (size_t i = 0; i < machine->worker_count; i++) {
        const lineal_worker_place *place = &machine->workers[i];
        printf("%6zu%8u%8u%8u%8u\n", i, place->cpu, place->core, place->package, place->node);
    }
}

static json_t *json_of_topology(const lineal_machine *machine, const causal_profiler *profiler) {
    json_t *workers = json_array(), *counters = json_array();
    const char *name, *unavailable;
    for (int event = 0; (name = causal_event(profiler, event, &unavailable)); event++)
        json_array_append_new(counters,
                              json_pack("{ss ss?}", "name", name, "unavailable", unavailable));
    for (size_t i = 0; i < machine->worker_count; i++) {
        const lineal_worker_place *place = &machine->workers[i];
        json_array_append_new(workers,
                              json_pack("{si si si si}", "cpu", place->cpu, "node", place->node,
                                        "core", place->core, "package", place->package));
    }
    return json_pack("{so so sb sb}", "workers", workers, "counters", counters, "pinned",
                     machine->pinned, "oversubscribed", machine->oversubscribed);
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    lineal_machine *machine;
    TRY(lineal_machine_describe(invocation->settings, &machine, error));
    notify_of(invocation, FOR_MACHINE);
    causal_profiler *profiler = try_counters();
    const lineal_status status =
        profiler ? print_json(invocation, -1, json_of_topology(machine, profiler), error)
                 : OUT_OF_MEMORY(error);
    if (!status && !invocation->flags[FLAG_JSON]) {
        print_machine(machine);
        print_counters(profiler);
        print_workers(machine);
    }
    causal_destroy(profiler);
    lineal_machine_destroy(machine);
    return status;
}

const Command topology_command = {
    .name = "topology",
    .summary = "Show the machine, its counters, and where workers would run",
    .examples = "  lineal topology --threads 8 --placement compact\n"
                "  HWLOC_SYNTHETIC='pack:2 numa:1 core:4 pu:2' lineal topology",
    .groups = LINEAL_GROUP_SPEED,
    .run = command};

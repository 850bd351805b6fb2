/* What an event's name means to the kernel, and opening it as far as the kernel allows. */
#include "events.h"

#include <errno.h>
#include <glob.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where a generic event's config names its PMU. */
enum { PMU_TYPE_SHIFT = 32 };

const char too_many_files[] = "too many open files; see ulimit -n";

static int library_status;

static void start_library(void) {
    library_status = pfm_initialize();
}

static bool encode_as(Event *event, const char *prefix) {
    char name[256];
    snprintf(name, sizeof name, "%s%s", prefix, event->name);
    event->attributes = (struct perf_event_attr){.size = sizeof event->attributes};
    pfm_perf_encode_arg_t request = {.attr = &event->attributes, .size = sizeof request};
    return pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &request) ==
           PFM_SUCCESS;
}

/* On a hybrid processor, the PMU of each kind of core lists its CPUs in a file named `cpus`. */
static void find_core_pmus(Event *event) {
    glob_t found = {0};
    glob("/sys/bus/event_source/devices/*/cpus", 0, NULL, &found);
    for (size_t i = 0; found.gl_pathc > 1 && i < found.gl_pathc && i < MOST_PMUS; i++) {
        char *path = found.gl_pathv[i], text[16];
        memcpy(strrchr(path, '/'), "/type", sizeof "/type");
        FILE *file = fopen(path, "re");
        if (!file)
            continue;
        if (fgets(text, sizeof text, file))
            event->pmus[event->pmu_count++] = (uint32_t)strtoul(text, NULL, 10);
        fclose(file);
    }
    globfree(&found);
}

static bool is_clock(const struct perf_event_attr *attributes) {
    return attributes->type == PERF_TYPE_SOFTWARE &&
           (attributes->config == PERF_COUNT_SW_TASK_CLOCK ||
            attributes->config == PERF_COUNT_SW_CPU_CLOCK);
}

/* A processor's own events have names too free to read a unit from. */
static const char *unit_of(const struct perf_event_attr *attributes) {
    static const char *const hardware[] = {[PERF_COUNT_HW_CPU_CYCLES] = "cycles",
                                           [PERF_COUNT_HW_INSTRUCTIONS] = "instructions",
                                           [PERF_COUNT_HW_CACHE_REFERENCES] = "accesses",
                                           [PERF_COUNT_HW_CACHE_MISSES] = "misses",
                                           [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "branches",
                                           [PERF_COUNT_HW_BRANCH_MISSES] = "misses",
                                           [PERF_COUNT_HW_BUS_CYCLES] = "cycles",
                                           [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "cycles",
                                           [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = "cycles",
                                           [PERF_COUNT_HW_REF_CPU_CYCLES] = "cycles"};
    static const char *const software[] = {[PERF_COUNT_SW_CPU_CLOCK] = "ns",
                                           [PERF_COUNT_SW_TASK_CLOCK] = "ns",
                                           [PERF_COUNT_SW_PAGE_FAULTS] = "faults",
                                           [PERF_COUNT_SW_CONTEXT_SWITCHES] = "switches",
                                           [PERF_COUNT_SW_CPU_MIGRATIONS] = "migrations",
                                           [PERF_COUNT_SW_PAGE_FAULTS_MIN] = "faults",
                                           [PERF_COUNT_SW_PAGE_FAULTS_MAJ] = "faults"};
    uint64_t config = attributes->config;
    if (attributes->type == PERF_TYPE_HARDWARE && config < sizeof hardware / sizeof *hardware)
        return hardware[config];
    if (attributes->type == PERF_TYPE_SOFTWARE && config < sizeof software / sizeof *software)
        return software[config];
    if (attributes->type == PERF_TYPE_HW_CACHE)
        return (config >> 16 & 0xff) == PERF_COUNT_HW_CACHE_RESULT_MISS ? "misses" : "accesses";
    return "events";
}

/* The kernel's generic names come first, since libpfm4 may not know a new processor's own. */
void event_encode(Event *event) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);
    event->unit = "events";
    event->known =
        library_status == PFM_SUCCESS && (encode_as(event, "perf::") || encode_as(event, ""));
    if (!event->known) {
        event->failure = library_status == PFM_SUCCESS
                             ? "libpfm4 knows no such event on this machine"
                             : "libpfm4 does not support this machine";
        return;
    }
    struct perf_event_attr *attributes = &event->attributes;
    attributes->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes->disabled = 0;
    event->unit = unit_of(attributes);
    if (attributes->type == PERF_TYPE_HARDWARE || attributes->type == PERF_TYPE_HW_CACHE)
        find_core_pmus(event);
}

static const char *reason_for(int number) {
    if (number == EACCES || number == EPERM)
        return "not permitted; see kernel.perf_event_paranoid";
    if (number == ENOENT || number == EOPNOTSUPP || number == ENODEV)
        return "the machine has no such counter: virtual machines often have no PMU";
    return number == EMFILE || number == ENFILE ? too_many_files : "the kernel refused it";
}

/* In user mode these would all read 0. */
static bool happens_in_kernel(const struct perf_event_attr *attributes) {
    return attributes->exclude_user || attributes->type == PERF_TYPE_TRACEPOINT ||
           (attributes->type == PERF_TYPE_SOFTWARE &&
            (attributes->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
             attributes->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
             attributes->config == PERF_COUNT_SW_CGROUP_SWITCHES));
}

/* Without privilege it counts user mode only. The clocks run in both modes all the same. */
static int open_on(Event *event, uint32_t pmu) {
    struct perf_event_attr attributes = event->attributes;
    attributes.config |= (uint64_t)pmu << PMU_TYPE_SHIFT;
    int file = perf_event_open(&attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (file < 0 && (errno == EACCES || errno == EPERM) && !happens_in_kernel(&attributes)) {
        bool narrowed = !attributes.exclude_kernel && !is_clock(&attributes);
        attributes.exclude_kernel = attributes.exclude_hv = 1;
        file = perf_event_open(&attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
        if (file >= 0 && narrowed)
            event->user_only = true;
    }
    if (file < 0)
        event->failure = reason_for(errno);
    return file;
}

/* Type 0 leaves the PMU to the kernel, which is all that an older one understands. */
int event_open(Event *event, int files[MOST_PMUS]) {
    int count = 0;
    for (int i = 0; i < event->pmu_count; i++)
        count += (files[count] = open_on(event, event->pmus[i])) >= 0;
    if (!count && event->known)
        count = (files[0] = open_on(event, 0)) >= 0;
    return count;
}

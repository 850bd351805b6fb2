/* Event counts for each phase and thread, through libpfm4 and perf_event_open. */
#include "profiler.h"

#include <errno.h>
#include <math.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usual_events[] =
    "cycles,instructions,cache-misses,branch-misses,task-clock,page-faults,context-switches";

typedef struct {
    const char *name;
    const char *_Atomic unavailable;
    struct perf_event_attr attributes;
} Event;

/* As read() gives it. A multiplexed counter runs for only part of the time that it is enabled. */
typedef struct {
    uint64_t value, enabled, running;
} Reading;

typedef struct {
    _Alignas(128) int file; /* -1 if it did not open */
    Reading last, totals[SLOT_COUNT];
} Counter;

struct Counters {
    char *names;
    int event_count, thread_count;
    Event *events;
    Counter *counters; /* by thread, then event */
};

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

/* The kernel's generic names come first, since libpfm4 may not know a new processor's own. */
static void encode(Event *event) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);
    if (library_status != PFM_SUCCESS)
        event->unavailable = "libpfm4 does not support this machine";
    else if (!encode_as(event, "perf::") && !encode_as(event, ""))
        event->unavailable = "libpfm4 knows no such event on this machine";
    event->attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    event->attributes.disabled = 0;
}

static Counters *counters_create(const char *list, int threads) {
    size_t most = 1;
    for (const char *at = list; *at; at++)
        most += *at == ',' || *at == ' ';
    Counters *counters = calloc(1, sizeof *counters);
    if (!counters)
        return NULL;
    counters->thread_count = threads;
    counters->names = strdup(list);
    counters->events = calloc(most, sizeof(Event));
    counters->counters = aligned_alloc(_Alignof(Counter), most * threads * sizeof(Counter));
    if (!counters->names || !counters->events || !counters->counters) {
        counters_destroy(counters);
        return NULL;
    }
    memset(counters->counters, 0, most * threads * sizeof(Counter));
    char *rest;
    for (char *name = strtok_r(counters->names, ", ", &rest); name;
         name = strtok_r(NULL, ", ", &rest)) {
        counters->events[counters->event_count].name = name;
        encode(&counters->events[counters->event_count++]);
    }
    return counters;
}

void counters_destroy(Counters *counters) {
    if (!counters)
        return;
    free(counters->names);
    free(counters->events);
    free(counters->counters);
    free(counters);
}

bool causal_count_events(causal_profiler *profiler, const char *events) {
    if (events && !profiler->counters)
        profiler->counters =
            counters_create(*events ? events : usual_events, profiler->thread_count);
    profiler->counting = events && profiler->counters;
    return !events || profiler->counters;
}

static Counter *counter_at(const Counters *counters, int thread, int event) {
    return &counters->counters[thread * counters->event_count + event];
}

static const char *reason_for(int number) {
    if (number == EACCES || number == EPERM)
        return "not permitted; see kernel.perf_event_paranoid";
    if (number == ENOENT || number == EOPNOTSUPP || number == ENODEV)
        return "the machine has no such counter (virtual machines often have no PMU)";
    return number == EMFILE ? "too many open files" : "the kernel refused it";
}

/* Without privilege it counts user mode only, where the scheduler's events would all read 0. */
static int open_event(Event *event) {
    struct perf_event_attr attributes = event->attributes;
    int file = perf_event_open(&attributes, 0, -1, -1, 0);
    bool in_kernel = attributes.type == PERF_TYPE_SOFTWARE &&
                     (attributes.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                      attributes.config == PERF_COUNT_SW_CPU_MIGRATIONS);
    if (file < 0 && (errno == EACCES || errno == EPERM) && !in_kernel) {
        attributes.exclude_kernel = attributes.exclude_hv = 1;
        file = perf_event_open(&attributes, 0, -1, -1, 0);
    }
    if (file < 0)
        event->unavailable = reason_for(errno);
    return file;
}

static void take_reading(Counter *counter, Reading *total) {
    Reading now;
    if (counter->file < 0 || read(counter->file, &now, sizeof now) != sizeof now)
        return;
    total->value += now.value - counter->last.value;
    total->enabled += now.enabled - counter->last.enabled;
    total->running += now.running - counter->last.running;
    counter->last = now;
}

void counters_open(Counters *counters, int thread) {
    for (int index = 0; index < counters->event_count; index++) {
        Event *event = &counters->events[index];
        counter_at(counters, thread, index)->file = event->unavailable ? -1 : open_event(event);
    }
    for (int index = 0; index < counters->event_count; index++)
        take_reading(counter_at(counters, thread, index), &(Reading){0});
}

void counters_book(Counters *counters, int thread, int phase) {
    for (int index = 0; index < counters->event_count; index++) {
        Counter *counter = counter_at(counters, thread, index);
        take_reading(counter, &counter->totals[slot_of(phase)]);
    }
}

void counters_close(Counters *counters, int thread) {
    for (int index = 0; index < counters->event_count; index++)
        if (counter_at(counters, thread, index)->file >= 0)
            close(counter_at(counters, thread, index)->file);
}

/* A hardware counter that stays at 0 through everything is a hypervisor's stub. */
static const char *why_unavailable(const Counters *counters, int index) {
    const Event *event = &counters->events[index];
    if (event->unavailable)
        return event->unavailable;
    for (int thread = 0; thread < counters->thread_count; thread++) {
        const Reading *last = &counter_at(counters, thread, index)->last;
        if (last->running && (last->value || event->attributes.type != PERF_TYPE_HARDWARE))
            return NULL;
    }
    return "it did not count";
}

const char *causal_event(const causal_profiler *profiler, int event, const char **unavailable) {
    const Counters *counters = profiler->counters;
    if (!counters || event < 0 || event >= counters->event_count)
        return NULL;
    *unavailable = why_unavailable(counters, event);
    return counters->events[event].name;
}

double causal_event_count(const causal_profiler *profiler, int event, int thread, int phase) {
    const char *unavailable;
    if (!causal_event(profiler, event, &unavailable) || unavailable || phase < CAUSAL_WAIT ||
        phase >= profiler->phase_count)
        return NAN;
    double count = 0;
    for (int index = 0; index < profiler->thread_count; index++) {
        const Reading *total =
            &counter_at(profiler->counters, index, event)->totals[slot_of(phase)];
        if ((thread < 0 || thread == index) && total->enabled)
            count += total->running
                         ? (double)total->value * (double)total->enabled / (double)total->running
                         : NAN;
    }
    return count;
}

/* Event counts for each phase and thread. */
#include "events.h"
#include "profiler.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const char usual_events[] =
    "cycles,instructions,cache-misses,branch-misses,task-clock,page-faults,context-switches";

/* Counts that cover less than this share of the time are marked as scaled. */
static const double least_unscaled = 0.98;

/* As read() gives it. A multiplexed counter runs for only part of the time that it is enabled. */
typedef struct {
    uint64_t value, enabled, running;
} Reading;

/* Of one event, thread and phase. */
typedef struct {
    Reading counted;
    uint64_t nanoseconds, open_nanoseconds; /* in the phase, and of those with the counter open */
} Tally;

typedef struct {
    _Alignas(128) int files[MOST_PMUS];
    int file_count;
    bool considered; /* while the thread opens its counters */
    Reading last, total;
    Tally tallies[SLOT_COUNT];
} Counter;

struct Counters {
    char *names;
    int event_count, thread_count;
    Event *events;
    Counter *counters; /* by thread, then event */
};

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
        event_encode(&counters->events[counters->event_count++]);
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
    if (!profiler)
        return false;
    if (events && !profiler->counters)
        profiler->counters =
            counters_create(*events ? events : usual_events, profiler->thread_count);
    profiler->counting = events && profiler->counters;
    return !events || profiler->counters;
}

static Counter *counter_at(const Counters *counters, int thread, int event) {
    return &counters->counters[thread * counters->event_count + event];
}

/* Each PMU's descriptor is enabled all the time, but runs only while the thread is on its cores. */
static Reading read_counter(const Counter *counter) {
    Reading sum = {0}, one;
    for (int i = 0; i < counter->file_count; i++) {
        if (read(counter->files[i], &one, sizeof one) != sizeof one)
            return counter->last;
        sum.value += one.value;
        sum.running += one.running;
        sum.enabled = one.enabled > sum.enabled ? one.enabled : sum.enabled;
    }
    return sum;
}

static void add_advance(Reading *total, Reading from, Reading to) {
    total->value += to.value - from.value;
    total->enabled += to.enabled - from.enabled;
    total->running += to.running - from.running;
}

/* The kernel gives its counters to the events opened first, and rotates them only at a tick, which
 * a short stay never sees. So the event that has run least goes first, and among equals each thread
 * starts elsewhere. Time spent enabled counts a little, lest one that never runs keep its place. */
static int neediest_event(const Counters *counters, int thread) {
    int neediest = -1;
    double least = INFINITY;
    for (int i = 0; i < counters->event_count; i++) {
        int index = (thread + i) % counters->event_count;
        const Counter *counter = counter_at(counters, thread, index);
        double had = (double)counter->total.running + (double)counter->total.enabled / 16;
        if (!counter->considered && had < least) {
            least = had;
            neediest = index;
        }
    }
    return neediest;
}

/* The threads share half of the descriptors that the process may have. */
static int descriptors_for(const Counters *counters, int thread) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur > INT32_MAX)
        limit.rlim_cur = INT32_MAX;
    return ((int)limit.rlim_cur / 2 + counters->thread_count - 1 - thread) / counters->thread_count;
}

void counters_open(Counters *counters, int thread) {
    const CallerState caller = caller_save();
    int spare = descriptors_for(counters, thread);
    for (int index; (index = neediest_event(counters, thread)) >= 0;) {
        Event *event = &counters->events[index];
        Counter *counter = counter_at(counters, thread, index);
        bool fits = spare > 0 && spare >= event->pmu_count;
        counter->file_count = fits ? event_open(event, counter->files) : 0;
        counter->considered = true;
        spare -= counter->file_count;
        if (!fits)
            atomic_compare_exchange_strong(&event->failure, &(const char *){NULL}, too_many_files);
    }
    for (int index = 0; index < counters->event_count; index++) {
        Counter *counter = counter_at(counters, thread, index);
        counter->considered = false;
        counter->last = (Reading){0};
        counter->last = read_counter(counter);
    }
    caller_restore(caller);
}

void counters_book(Counters *counters, int thread, int phase, uint64_t nanoseconds) {
    const CallerState caller = caller_save();
    for (int index = 0; index < counters->event_count; index++) {
        Counter *counter = counter_at(counters, thread, index);
        Tally *tally = &counter->tallies[slot_of(phase)];
        tally->nanoseconds += nanoseconds;
        if (!counter->file_count)
            continue;
        Reading now = read_counter(counter);
        tally->open_nanoseconds += nanoseconds;
        add_advance(&tally->counted, counter->last, now);
        add_advance(&counter->total, counter->last, now);
        counter->last = now;
    }
    caller_restore(caller);
}

void counters_close(Counters *counters, int thread) {
    const CallerState caller = caller_save();
    for (int index = 0; index < counters->event_count; index++) {
        Counter *counter = counter_at(counters, thread, index);
        while (counter->file_count)
            close(counter->files[--counter->file_count]);
    }
    caller_restore(caller);
}

static const Event *event_at(const causal_profiler *profiler, int index) {
    const Counters *counters = profiler ? profiler->counters : NULL;
    return counters && index >= 0 && index < counters->event_count ? &counters->events[index]
                                                                   : NULL;
}

/* A hardware counter that stays at 0 through everything is a hypervisor's stub. */
static const char *why_unavailable(const Counters *counters, int index) {
    const Event *event = &counters->events[index];
    bool opened = false;
    for (int thread = 0; thread < counters->thread_count; thread++) {
        const Reading *total = &counter_at(counters, thread, index)->total;
        if (total->running && (total->value || event->attributes.type != PERF_TYPE_HARDWARE))
            return NULL;
        opened |= total->enabled > 0;
    }
    return event->failure && !opened ? event->failure : "it did not count";
}

const char *causal_event(const causal_profiler *profiler, int event, const char **unavailable) {
    const Event *found = event_at(profiler, event);
    if (found && unavailable)
        *unavailable = why_unavailable(profiler->counters, event);
    return found ? found->name : NULL;
}

const char *causal_event_unit(const causal_profiler *profiler, int event) {
    const Event *found = event_at(profiler, event);
    return found ? found->unit : NULL;
}

/* Over some threads and phases. */
typedef struct {
    double count;               /* where the event ran at all, scaled to the whole of that time */
    double all, known, covered; /* nanoseconds: in all, behind `count`, and really counted */
} Estimate;

static void add_tally(Estimate *estimate, const Tally *tally) {
    const Reading *counted = &tally->counted;
    double all = (double)tally->nanoseconds, open = (double)tally->open_nanoseconds;
    estimate->all += all;
    if (open == 0 || (counted->enabled && !counted->running))
        return;
    double scale = counted->running < counted->enabled
                       ? (double)counted->enabled / (double)counted->running
                       : 1;
    estimate->count += (double)counted->value * scale * (all / open);
    estimate->known += all;
    estimate->covered += open / scale;
}

static Estimate estimate_of(const Counters *counters, int event, int thread, PhaseSet phases) {
    Estimate estimate = {0};
    for (int index = 0; index < counters->thread_count; index++)
        for (int slot = 0; (thread < 0 || thread == index) && slot < SLOT_COUNT; slot++)
            if (phases >> slot & 1)
                add_tally(&estimate, &counter_at(counters, index, event)->tallies[slot]);
    return estimate;
}

const char *causal_event_note(const causal_profiler *profiler, int event) {
    static const char *const notes[2][2] = {
        {NULL, "scaled up from part of the time"},
        {"user mode only", "user mode only, scaled up from part of the time"}};
    const Event *found = event_at(profiler, event);
    if (!found || why_unavailable(profiler->counters, event))
        return NULL;
    Estimate estimate = estimate_of(profiler->counters, event, -1, ALL_PHASES);
    return notes[found->user_only][estimate.covered < least_unscaled * estimate.all];
}

/* Threads and parts in which the event never ran are taken to have the rate of the others. */
double causal_event_count(const causal_profiler *profiler, int event, int thread, int phase) {
    PhaseSet phases = family_of(profiler, phase);
    if (!phases || !event_at(profiler, event) || why_unavailable(profiler->counters, event))
        return NAN;
    Estimate estimate = estimate_of(profiler->counters, event, thread, phases);
    if (estimate.known == estimate.all)
        return estimate.count;
    return estimate.known > 0 ? estimate.count * estimate.all / estimate.known : NAN;
}

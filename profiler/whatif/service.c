/* Answering the program's threads. */
#include "service.h"

#include "events.h"
#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* Looks come at a gap that no program's rhythm is likely to share, and take a small share of it. */
enum { SWEEP_GAP = SECOND / 20, LOOK_GAP = 1370000, LOOK_COSTS = 20 };

static size_t slot_count(const Service *service) {
    return (size_t)clamp(service->shared->slot_count, 0, MOST_THREADS);
}

static void close_events(Service *service, size_t slot, int first) {
    for (int *file = service->files[slot] + first; file <= &service->files[slot][MOST_BREAKPOINTS];
         file++) {
        if (*file)
            close(*file);
        *file = 0;
    }
}

/* The signal would kill any other process, such as one that has this number in another namespace,
 * or a program that this one has become by exec since it asked. */
static bool is_still_there(const Slot *slot) {
    uint64_t found = 0;
    return process_vm_readv(slot->thread, &(struct iovec){&found, sizeof found}, 1,
                            &(struct iovec){(void *)slot->proof, sizeof found}, 1,
                            0) == sizeof found &&
           found == slot->proof_value;
}

static void keep_event(Slot *slot, int file, int *kept, atomic_int *told) {
    if (file >= 0 && !is_still_there(slot)) {
        close(file);
        file = -EPERM;
    }
    *told = file;
    *kept = file < 0 ? 0 : file;
    if (file >= 0)
        event_enable(file);
}

static void open_breakpoints(Service *service, size_t index) {
    Slot *slot = &service->shared->slots[index];
    uintptr_t addresses[MOST_BREAKPOINTS] = {0};
    if (service->has_breakpoints && service->files[index][0])
        sites_locate(&service->sites, slot->process, addresses);
    for (int site = 0; site < MOST_BREAKPOINTS; site++)
        keep_event(slot,
                   addresses[site] ? breakpoint_open(slot->thread, SAMPLE_SIGNAL, addresses[site])
                                   : -1,
                   &service->files[index][1 + site], &slot->breakpoint_files[site]);
}

static bool must_stop(const Service *service) {
    return service->signals_pile_up || service->shared->sandboxed;
}

static void answer(Service *service, size_t index) {
    Shared *shared = service->shared;
    Slot *slot = &shared->slots[index];
    uint32_t request = slot->state;
    if (request == SLOT_ASKS_FOR_RULES) {
        rules_make(&service->rules, shared, slot->wanted);
    } else if (request == SLOT_ASKS_FOR_TICKS) {
        for (size_t each = 0; each < slot_count(service); each++)
            if (each == index || must_stop(service))
                close_events(service, each, 0);
        keep_event(slot,
                   must_stop(service) ? -EAGAIN
                                      : ticks_open(slot->thread, SAMPLE_SIGNAL, shared->period),
                   service->files[index], &slot->tick_file);
        if (slot->tick_file < 0 && slot->tick_file != -ESRCH)
            service->refusal = -slot->tick_file;
        open_breakpoints(service, index);
    } else {
        return;
    }
    atomic_compare_exchange_strong(&slot->state, &request, SLOT_ANSWERED);
    syscall(SYS_futex, &slot->state, FUTEX_WAKE, 1);
}

/* If a program blocks the signal behind the C library's back, it queues, and with the user's queue
 * full the kernel would send SIGIO instead. */
static bool is_queue_filling(void) {
    FILE *status = fopen("/proc/self/status", "re");
    unsigned long queued = 0, limit = 0;
    for (char line[256]; status && fgets(line, sizeof line, status) &&
                         sscanf(line, "SigQ: %lu/%lu", &queued, &limit) != 2;) {
    }
    if (status)
        fclose(status);
    return queued > limit / 2;
}

static void sweep(Service *service) {
    service->signals_pile_up |= is_queue_filling();
    for (size_t index = 0; index < slot_count(service); index++) {
        Slot *slot = &service->shared->slots[index];
        const bool ended = slot->state == SLOT_ANSWERED && tgkill(slot->process, slot->thread, 0) &&
                           errno == ESRCH;
        if (ended || must_stop(service))
            close_events(service, index, 0);
        if (ended)
            slot->state = SLOT_FREE;
    }
}

static void look(Service *service) {
    for (const Slot *slot = service->shared->slots;
         slot < service->shared->slots + slot_count(service); slot++)
        if (slot->state == SLOT_ANSWERED && !slot->in_timed_call)
            sites_look(&service->sites, slot->process, slot->thread);
    service->sites.rounds++;
    service->shared->uses_io_uring = service->sites.saw_io_uring;
}

static void *serve(void *context) {
    Service *service = context;
    Shared *shared = service->shared;
    for (int64_t next_sweep = 0, next_look = 0; service->running;) {
        const uint32_t requests = shared->requests;
        pthread_mutex_lock(&service->lock);
        for (size_t index = 0; index < slot_count(service); index++)
            answer(service, index);
        shared->unanswered = false;
        const int64_t now = monotonic_now();
        if (service->looking && now >= next_look) {
            const int64_t cpu = nanoseconds_on(CLOCK_THREAD_CPUTIME_ID);
            look(service);
            next_look = now + clamp(LOOK_COSTS * (nanoseconds_on(CLOCK_THREAD_CPUTIME_ID) - cpu),
                                    LOOK_GAP, SWEEP_GAP);
        }
        if (now >= next_sweep) {
            sweep(service);
            next_sweep = now + SWEEP_GAP;
        }
        pthread_mutex_unlock(&service->lock);
        const struct timespec gap =
            timespec_of(clamp((service->looking ? next_look : next_sweep) - now, 0, SWEEP_GAP));
        syscall(SYS_futex, &shared->requests, FUTEX_WAIT, requests, &gap);
    }
    return NULL;
}

bool service_start(Service *service, Shared *shared) {
    service->shared = shared;
    service->running = service->looking = true;
    pthread_mutex_init(&service->lock, NULL);
    errno = pthread_create(&service->thread, NULL, serve, service);
    service->running = !errno;
    return service->running;
}

void service_stop(Service *service) {
    if (!service->running)
        return;
    service->running = false;
    service->shared->requests++;
    syscall(SYS_futex, &service->shared->requests, FUTEX_WAKE, 1);
    pthread_join(service->thread, NULL);
    for (size_t index = 0; index < MOST_THREADS; index++)
        close_events(service, index, 0);
    rules_close(&service->rules);
}

void service_set_period(Service *service, int64_t period) {
    pthread_mutex_lock(&service->lock);
    for (size_t index = 0; period != service->shared->period && index < slot_count(service);
         index++)
        if (service->files[index][0])
            ticks_set_period(service->files[index][0], period);
    service->shared->period = period;
    pthread_mutex_unlock(&service->lock);
}

void service_sweep(Service *service) {
    pthread_mutex_lock(&service->lock);
    sweep(service);
    pthread_mutex_unlock(&service->lock);
}

bool service_set_breakpoints(Service *service) {
    pthread_mutex_lock(&service->lock);
    service->looking = false;
    sites_choose(&service->sites);
    service->has_breakpoints = service->sites.count > 0;
    for (size_t site = 0; site < service->sites.count; site++)
        service->shared->between_threads[site] = service->sites.all[site].between_threads;
    for (size_t index = 0; index < slot_count(service); index++)
        if (service->files[index][0])
            open_breakpoints(service, index);
    pthread_mutex_unlock(&service->lock);
    return service->has_breakpoints;
}

void service_clear_breakpoints(Service *service) {
    pthread_mutex_lock(&service->lock);
    service->has_breakpoints = false;
    for (size_t index = 0; index < slot_count(service); index++)
        close_events(service, index, 1);
    pthread_mutex_unlock(&service->lock);
}

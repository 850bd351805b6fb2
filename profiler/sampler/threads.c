/* Following threads: each gets a stack for the sampler's signal, and asks the study for ticks. */
#include "sampler.h"

#include <linux/futex.h>
#include <stdarg.h>
#include <sys/mman.h>

/* The program's own handlers run on the same stack, if they ask for an alternate one. */
enum { STACK_BYTES = 1 << 19, GUARD_BYTES = 1 << 16 };
enum { THREAD_IDS = 1 << 16, STARTING = -1 };

static Thread *_Atomic all_threads, *_Atomic by_id[THREAD_IDS];
static pthread_key_t ending;

Thread *this_thread(void) {
    if (!is_studied())
        return NULL;
    const int id = (int)KERNEL(gettid, 0);
    Thread *thread = by_id[id % THREAD_IDS];
    return thread && thread->id == id && thread->slot ? thread : NULL;
}

bool ask_study(Thread *thread, uint32_t request) {
    Slot *slot = thread->slot;
    const int64_t start = real_time(CLOCK_MONOTONIC), cpu = real_time(CLOCK_THREAD_CPUTIME_ID);
    slot->state = request;
    shared->requests++;
    KERNEL(futex, (long)&shared->requests, FUTEX_WAKE, 1);
    while (slot->state == request && !shared->unanswered) {
        KERNEL(futex, (long)&slot->state, FUTEX_WAIT, request, (long)&(struct timespec){1, 0});
        if (real_time(CLOCK_MONOTONIC) - start > 2L * SECOND)
            shared->unanswered = true;
    }
    thread->debt -=
        (double)(real_time(CLOCK_MONOTONIC) - start - (real_time(CLOCK_THREAD_CPUTIME_ID) - cpu));
    return slot->state != request;
}

/* A thread's stack is in use until the kernel has forgotten the thread. */
static Thread *reuse_thread(void) {
    for (Thread *thread = all_threads; thread; thread = thread->next) {
        int id = thread->id;
        if ((!id || (id > 0 && thread->ended && KERNEL(tgkill, KERNEL(getpid, 0), id, 0))) &&
            atomic_compare_exchange_strong(&thread->id, &id, STARTING))
            return thread;
    }
    return NULL;
}

static Thread *new_thread(void) {
    Thread *thread = reuse_thread();
    if (thread)
        return thread;
    const long memory =
        KERNEL(mmap, 0, GUARD_BYTES + STACK_BYTES + sizeof *thread, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1);
    if (memory < 0)
        return NULL;
    KERNEL(mprotect, memory, GUARD_BYTES, PROT_NONE);
    thread = (Thread *)(memory + GUARD_BYTES + STACK_BYTES);
    thread->id = STARTING;
    thread->own_stack = (stack_t){.ss_sp = (void *)(memory + GUARD_BYTES), .ss_size = STACK_BYTES};
    thread->next = all_threads;
    while (!atomic_compare_exchange_weak(&all_threads, &thread->next, thread)) {
    }
    return thread;
}

/* After exec, a thread goes on in the slot that it had. */
static Slot *claim_slot(int id, bool after_exec) {
    for (Slot *slot = shared->slots; after_exec && slot < shared->slots + shared->slot_count;
         slot++)
        if (slot->state == SLOT_ANSWERED && slot->thread == id)
            return slot;
    for (uint32_t index = 0; index < MOST_THREADS; index++) {
        Slot *slot = &shared->slots[index];
        uint32_t state = SLOT_FREE, count = shared->slot_count;
        if (!atomic_compare_exchange_strong(&slot->state, &state, SLOT_CLAIMED))
            continue;
        while (count <= index &&
               !atomic_compare_exchange_weak(&shared->slot_count, &count, index + 1)) {
        }
        slot->booked_until = 0;
        return slot;
    }
    return NULL;
}

/* They need no permission, but come only on the scheduler's ticks. The kernel sends them on the way
 * back to user mode, so they interrupt no system call either, except those of io_uring. */
static void start_coarse_ticks(Thread *thread) {
    const struct sigevent event = {.sigev_signo = SAMPLE_SIGNAL,
                                   .sigev_notify = SIGEV_THREAD_ID,
                                   ._sigev_un._tid = thread->id};
    const struct timespec period = {0, SECOND / 1000};
    if (!KERNEL(timer_create, CLOCK_THREAD_CPUTIME_ID, (long)&event, (long)&thread->timer))
        KERNEL(timer_settime, thread->timer, 0, (long)&(struct itimerspec){period, period});
}

void stop_coarse_ticks(Thread *thread) {
    const int timer = atomic_exchange(&thread->timer, -1);
    if (timer >= 0)
        KERNEL(timer_delete, timer);
}

void leave_for_sandbox(void) {
    Thread *own = this_thread();
    if (!own)
        return;
    const uint64_t mask = exchange_signal_mask(UINT64_MAX);
    shared->sandboxed = true;
    ask_study(own, SLOT_ASKS_FOR_TICKS); /* which closes every event */
    for (Thread *thread = all_threads; thread; thread = thread->next)
        if (thread->id > 0)
            stop_coarse_ticks(thread);
    exchange_signal_mask(mask);
}

CAUSAL_API int prctl(int option, ...) {
    unsigned long given[4];
    va_list list;
    va_start(list, option);
    for (int index = 0; index < 4; index++)
        given[index] = va_arg(list, unsigned long);
    va_end(list);
    if (option == PR_SET_SECCOMP)
        leave_for_sandbox();
    return NEXT(prctl)(option, given[0], given[1], given[2], given[3]);
}

static void start_ticks(Thread *thread, bool after_exec) {
    const int id = (int)KERNEL(gettid, 0);
    thread->id = id;
    Slot *slot = thread->slot = claim_slot(id, after_exec);
    thread->timer = -1;
    thread->kernel_callers = shared->kernel_callers;
    thread->ended = false;
    thread->has_last = thread->starts_requests = thread->ends_requests = false;
    thread->delayed = thread->pending = thread->unrecorded = 0;
    thread->python_state = 0;
    thread->stops = stops_so_far();
    thread->debt = 0;
    thread->last = (Position){.place = NO_ROW};
    if (!slot)
        return;
    by_id[id % THREAD_IDS] = thread;
    slot->process = (int)KERNEL(getpid, 0);
    slot->thread = id;
    slot->in_timed_call = false;
    slot->proof_value = thread->proof = mix((uint64_t)real_time(CLOCK_MONOTONIC), (uint64_t)id);
    slot->proof = (uintptr_t)&thread->proof;
    thread->mark = clamp(slot->booked_until, 0, real_time(CLOCK_THREAD_CPUTIME_ID));
    visit_begin(thread);
    if (ask_study(thread, SLOT_ASKS_FOR_TICKS) && !shared->uses_io_uring)
        start_coarse_ticks(thread);
    book_rest(thread);
    visit_end(thread);
}

void sample_this_thread(bool after_exec) {
    const uint64_t mask = exchange_signal_mask(UINT64_MAX);
    Thread *thread = new_thread();
    if (thread) {
        signal_take();
        choose_stack(thread);
        start_ticks(thread, after_exec);
        pthread_setspecific(ending, thread);
    }
    exchange_signal_mask(mask);
}

/* Ticks go on until the thread is gone, since other destructors may yet do much. */
static void end_thread(void *own) {
    if (!is_studied())
        return;
    const uint64_t mask = exchange_signal_mask(UINT64_MAX);
    Thread *thread = own;
    if (thread == this_thread()) {
        visit_begin(thread);
        book_rest(thread);
        visit_end(thread);
        stop_coarse_ticks(thread);
    }
    thread->ended = true;
    exchange_signal_mask(mask);
}

__attribute__((destructor)) static void end_process(void) {
    Thread *thread = this_thread();
    if (thread)
        end_thread(thread);
}

/* The child has only the thread that forked, with the same alternate stack. */
static void follow_fork(void) {
    if (!is_studied())
        return;
    const uint64_t mask = exchange_signal_mask(UINT64_MAX);
    Thread *own = pthread_getspecific(ending);
    for (Thread *thread = all_threads; thread; thread = thread->next)
        thread->id = 0;
    process_delayed = 0;
    timers_forget();
    if (own)
        start_ticks(own, false);
    exchange_signal_mask(mask);
}

bool threads_start(void) {
    if (pthread_key_create(&ending, end_thread) || pthread_atfork(NULL, NULL, follow_fork))
        return false;
    sample_this_thread(true);
    return true;
}

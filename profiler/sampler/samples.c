/* What happens at a tick: finding where the thread is, booking its time, and delaying it. All of it
 * runs in a signal handler. */
#include "sampler.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_PROBES = 64, MOST_PERIODS_AHEAD = 2 };

Shared *shared;
static pthread_key_t ending;
static char executable[sizeof shared->modules->path];

/* On the thread's CPU clock. `restarting` is what the last restart of its ticks took out of their
 * period, or 0 if they run on. The debt is negative after a delay has overshot. */
static _Thread_local uint64_t booked_until, restarting;
static _Thread_local double debt;

/* Its slot from 1, by the FNV-1a hash of its path; 0 if all are taken. */
static Address module_number(const char *path) {
    uint64_t hash = 0xcbf29ce484222325;
    for (const char *at = path; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
    for (size_t probe = 0; probe < MOST_MODULES; probe++) {
        Module *module = &shared->modules[(hash + probe) % MOST_MODULES];
        uint64_t found = module->hash;
        const bool claimed = !found && atomic_compare_exchange_strong(&module->hash, &found, hash);
        if (claimed)
            memcpy(module->path, path, strnlen(path, sizeof module->path - 1));
        if (claimed || found == hash)
            return (Address)(module - shared->modules) + 1;
    }
    return 0;
}

static Address address_of(void *program_counter) {
    struct dl_find_object object;
    if (_dl_find_object(program_counter, &object))
        return NO_MODULE;
    const struct link_map *map = object.dlfo_link_map;
    const Address module = module_number(*map->l_name ? map->l_name : executable);
    return module ? module << MODULE_SHIFT | ((uintptr_t)program_counter - map->l_addr) : NO_MODULE;
}

static void add_to_site(Address address, uint64_t nanoseconds) {
    const size_t first = address * 0x9e3779b97f4a7c15 >> (64 - SITE_BITS);
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        Site *site = &shared->sites[(first + probe) % (1 << SITE_BITS)];
        Address found = 0;
        if (atomic_compare_exchange_strong(&site->address, &found, address) || found == address) {
            site->nanoseconds[shared->visits > 0] += nanoseconds;
            return;
        }
    }
}

static int function_at(Address address) {
    const Range *end = shared->ranges + shared->range_count;
    for (const Range *range = shared->ranges; range < end; range++)
        if (address >= range->start && address < range->end)
            return range->function;
    return NO_FUNCTION;
}

static Stretch present_stretch(void) {
    return shared && nanoseconds_on(CLOCK_MONOTONIC) < shared->expires ? shared->stretch
                                                                       : (Stretch){0};
}

double slowdown(void) {
    const double extra = present_stretch().extra;
    return extra > 0 ? (1 + extra) * shared->tick_slowdown : 1;
}

/* A loop that waits by spinning spends nearly all of its time in this instruction. */
static bool follows_pause(const unsigned char *next) {
#ifdef __x86_64__
    static const unsigned char pause[] = {0xf3, 0x90};
#else
    static const unsigned char pause[] = {0x3f, 0x20, 0x03, 0xd5}; /* yield */
#endif
    enum { SMALLEST_PAGE = 4096 };
    return (uintptr_t)next % SMALLEST_PAGE >= sizeof pause &&
           !memcmp(next - sizeof pause, pause, sizeof pause);
}

/* Returns where the time went. */
static int book_user(void *program_counter, uint64_t nanoseconds) {
    static _Thread_local int last;
    const Address address = address_of(program_counter);
    const int place = follows_pause(program_counter) ? SPINNING : function_at(address);
    shared->totals.worked[place] += nanoseconds;
    if (place == SPINNING && last != SPINNING)
        shared->spins++;
    if (!shared->range_count && place != SPINNING)
        add_to_site(address, nanoseconds);
    return last = place;
}

static void book_kernel(uint64_t nanoseconds) {
    if (nanoseconds)
        shared->totals.worked[KERNEL] += nanoseconds;
    if (nanoseconds && !shared->range_count)
        add_to_site(IN_KERNEL, nanoseconds);
}

static uint64_t cpu_now(void) {
    return nanoseconds_on(CLOCK_THREAD_CPUTIME_ID);
}

/* A delay uses CPU time, as slower code would, so it is right also where threads share a CPU. */
static void serve_debt(uint64_t now) {
    const uint64_t start = now;
    while ((double)(now - start) < debt)
        now = cpu_now();
    const double least = -MOST_PERIODS_AHEAD * (double)shared->period;
    debt -= (double)(now - start);
    debt = debt < least ? least : debt;
    ticks_restart(shared->period);
    shared->totals.busy += now - start;
    booked_until = now;
    restarting = cpu_now() - now;
}

static void delay_for(int function, uint64_t user, uint64_t kernel, uint64_t now) {
    const Stretch stretch = present_stretch();
    const uint64_t elapsed = now - booked_until, slowed = (function == stretch.spared ? 0 : user) +
                                                          (stretch.spared == KERNEL ? 0 : kernel);
    shared->totals.busy += elapsed;
    booked_until = now;
    if (stretch.extra > 0) {
        debt += ((double)(user + kernel) + (double)slowed * stretch.extra) * shared->tick_slowdown -
                (double)elapsed;
        serve_debt(now);
    } else {
        debt = 0;
        restarting = 0;
        if (ticks_period() != shared->period)
            ticks_restart(shared->period);
    }
}

/* Whole periods beyond the first are ticks that were skipped, since they fell in the kernel. */
static uint64_t kernel_part(uint64_t elapsed, uint64_t period) {
    return period && elapsed >= 2 * period ? (elapsed / period - 1) * period : 0;
}

/* What a tick costs varies with the machine's load. With delays, the period therefore starts afresh
 * after each tick, so that the work since is known without that cost, and the cost counts as delay.
 */
void take_sample(void *program_counter) {
    const uint64_t now = cpu_now(), elapsed = now - booked_until, period = ticks_period();
    if (elapsed < period / 2 || elapsed < restarting) /* it came during the last delay */
        return;
    const uint64_t kernel = kernel_part(elapsed, period),
                   user = restarting && restarting < period && period < elapsed
                              ? period - restarting
                              : elapsed - kernel;
    book_kernel(kernel);
    delay_for(book_user(program_counter, user), user, kernel, now);
}

void sampling_start(void) {
    pthread_setspecific(ending, shared);
    const int refusal = ticks_start(shared->period);
    if (refusal)
        shared->refusal = refusal;
    booked_until = cpu_now();
    restarting = 0;
    debt = 0;
}

/* A thread that lives in the kernel may not have had a tick for long. */
__attribute__((destructor)) static void end_sampling(void) {
    const uint64_t period = ticks_period();
    ticks_stop();
    const uint64_t now = cpu_now(), kernel = kernel_part(now - booked_until, period);
    if (!kernel)
        return;
    book_kernel(kernel);
    delay_for(NO_FUNCTION, 0, kernel, now);
}

static void end_thread(void *unused) {
    (void)unused;
    end_sampling();
}

bool sampling_attach(void) {
    const char *path = getenv(SHARED_VARIABLE);
    const int descriptor = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    void *memory = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (memory == MAP_FAILED || readlink("/proc/self/exe", executable, sizeof executable - 1) < 0 ||
        pthread_key_create(&ending, end_thread))
        return false;
    shared = memory;
    shared->processes++;
    pthread_atfork(NULL, NULL, sampling_start);
    return true;
}

void causal_sampler_progress(void) {
    if (!shared)
        return;
    const uint64_t visits = ++shared->visits;
    uint64_t awaited = shared->awaited;
    if (awaited && visits >= awaited &&
        atomic_compare_exchange_strong(&shared->awaited, &awaited, 0)) {
        shared->reached_visits = visits;
        shared->reached_totals = shared->totals;
        shared->reached_at = nanoseconds_on(CLOCK_MONOTONIC);
    }
}

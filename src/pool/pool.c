/* Pinned workers that run one job together. */
#include "pool/pool.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/float_mode.h"
#include "pool/barrier.h"
#include "pool/region.h"
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

/* A few times what it costs to sleep and be woken in a virtual machine. */
enum { SPIN_NANOSECONDS = 500000 };

struct Pool {
    Barrier barrier;
    Topology topology;
    CpuMask caller_binding; /* kept, since every job binds the caller again */
    Region region;
    Worker *workers;
    uint32_t size, started; /* `started` counts the caller */
    uint32_t wanted;        /* active workers, during pool_set_active */
    _Atomic uint32_t awake; /* workers from this number on sleep */
    causal_profiler *own_profiler, *profiler;
    VirtualTime *virtual_time; /* then there are no threads */
    PoolJob *job;              /* NULL tells the workers to exit */
    void *context;
    uint32_t forks; /* as counted in the process that has the threads */
    bool running;
    _Alignas(CACHE_LINE_PAIR) uint64_t serial_nanoseconds;
};

static uint32_t forks; /* higher in a forked child than in its parent */

static void count_fork(void) {
    forks++;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, count_fork);
}

/* Binds through the system call because hwloc's allocates. A refusal costs speed only. */
static void bind_to(CpuMask mask) {
    sched_setaffinity(0, sizeof mask, mask.sets);
}

static bool binds(const Pool *pool) {
    return pool->topology.machine.pinned || pool->topology.keeps_to_nodes;
}

static bool arrive(const Worker *worker, causal_thread *clock) {
    Pool *pool = worker->pool;
    return pool->virtual_time ? virtual_meet(pool->virtual_time, clock)
                              : barrier_arrive(&pool->barrier, worker->index, clock);
}

static void release(Pool *pool, causal_thread *clock) {
    if (pool->virtual_time)
        virtual_release(pool->virtual_time, clock);
    else
        barrier_release(&pool->barrier, clock);
}

static void wait_for_all(const Worker *worker) {
    if (arrive(worker, NULL))
        release(worker->pool, NULL);
}

static void set_awake(Pool *pool, uint32_t workers) {
    pool->awake = workers;
    futex_wake_all(&pool->awake);
}

static void sleep_until_wanted(const Worker *worker) {
    for (uint32_t awake; worker->index >= (awake = worker->pool->awake);)
        futex_wait_while(&worker->pool->awake, awake);
}

/* A PoolJob, though it ends without the usual barrier. Workers that leave must find `awake` lowered
 * already, and workers that join must not reach the barrier before it is released. */
static void resize(Worker *worker, void *context) {
    Pool *pool = context;
    uint32_t wanted = pool->wanted;
    if (arrive(worker, NULL)) {
        set_awake(pool, MIN(wanted, pool->barrier.parties));
        pool->barrier.parties = wanted;
        barrier_release(&pool->barrier, NULL);
    }
    if (!worker->index)
        set_awake(pool, wanted);
    sleep_until_wanted(worker);
}

static void do_job(Worker *worker) {
    Pool *pool = worker->pool;
    FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    worker->clock = causal_join(pool->profiler, (int)worker->index);
    if (pool->virtual_time)
        virtual_resume(pool->virtual_time, worker->clock);
    pool->job(worker, pool->context);
    causal_leave(worker->clock);
    float_mode_swap(mode);
    wait_for_all(worker);
}

static void do_virtual_job(uint32_t index, void *pool) {
    do_job(pool_worker(pool, index));
}

static void *worker_main(void *argument) {
    Worker *worker = argument;
    if (binds(worker->pool))
        bind_to(topology_binding(&worker->pool->topology, worker->index));
    sleep_until_wanted(worker);
    for (wait_for_all(worker); worker->pool->job; wait_for_all(worker))
        if (worker->pool->job == resize)
            resize(worker, worker->pool);
        else
            do_job(worker);
    return NULL;
}

/* They start asleep. They block signals, so that the program's handlers run on its own threads. */
static lineal_status start_threads(Pool *pool, uint32_t count, lineal_error *error) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = 0;
    while (!failure && pool->started < count) {
        Worker *worker = &pool->workers[pool->started];
        failure = pthread_create(&worker->thread, NULL, worker_main, worker);
        pool->started += !failure;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        return FAIL(error, LINEAL_SYSTEM, "cannot start thread %u of %u: %s; lower --threads",
                    pool->started + 1, pool->size, strerror(failure));
    return LINEAL_OK;
}

/* A forked child has none of the workers, and its copy of the barrier still counts them. */
static void forget_threads(Pool *pool) {
    memset(&pool->barrier, 0, sizeof pool->barrier);
    pool->barrier.parties = pool->awake = pool->started = 1;
    pool->forks = forks;
}

lineal_status pool_check(const Pool *pool, lineal_error *error) {
    if (pool->forks != forks && pool->running)
        return FAIL(error, LINEAL_SYSTEM,
                    "the process was forked during a call on this evaluator or run, so the child "
                    "must make its own");
    return LINEAL_OK;
}

/* If threads are refused, it makes do with fewer, which changes no result. */
void pool_set_active(Pool *pool, uint32_t workers) {
    assert(workers);
    if (pool->virtual_time)
        return;
    if (pool->forks != forks)
        forget_threads(pool);
    if (pool->started < MIN(workers, pool->size))
        start_threads(pool, MIN(workers, pool->size), NULL);
    workers = MIN(workers, pool->started);
    if (workers == pool_active(pool))
        return;
    pool->wanted = workers;
    pool->job = resize;
    wait_for_all(pool->workers);
    resize(pool->workers, pool);
}

static void run_on_threads(Pool *pool) {
    CpuMask before; /* a caller whose helpers all sleep is spared the system calls */
    bool pinning = binds(pool) && (pool_active(pool) > 1 || pool->size == 1) &&
                   !sched_getaffinity(0, sizeof before, before.sets);
    if (pinning)
        bind_to(pool->caller_binding);
    /* A spinner on a shared CPU would hold up the very worker that it waits for. */
    pool->barrier.spin_nanoseconds = pool->topology.machine.oversubscribed ? 0 : SPIN_NANOSECONDS;
    wait_for_all(pool->workers);
    do_job(pool->workers);
    if (pinning)
        bind_to(before);
}

void pool_run(Pool *pool, PoolJob *job, void *context) {
    pool_set_active(pool, pool_active(pool)); /* a forked child has yet to start them */
    pool->job = job;
    pool->context = context;
    pool->running = true;
    if (pool->virtual_time)
        virtual_run(pool->virtual_time, pool->profiler, do_virtual_job, pool);
    else
        run_on_threads(pool);
    pool->running = false;
}

void pool_rest(Pool *pool) {
    pool->barrier.spin_nanoseconds = 0;
}

void pool_sync(Worker *worker, PoolJob *action, void *context) {
    const bool alone = pool_active(worker->pool) == 1;
    if (!alone && !arrive(worker, worker->clock))
        return;
    causal_advance(worker->clock, 1);
    if (action) {
        const uint64_t start = worker->clock ? monotonic_now() : 0;
        action(worker, context);
        worker->pool->serial_nanoseconds += worker->clock ? monotonic_now() - start : 0;
        causal_advance(worker->clock, 1);
    }
    if (!alone)
        release(worker->pool, worker->clock);
}

Range pool_share(const Worker *worker, uint32_t count) {
    uint64_t index = worker->index, size = pool_active(worker->pool);
    return (Range){count * index / size, count * (index + 1) / size};
}

void pool_deal(Pool *pool, uint32_t count) {
    for (Worker *worker = pool->workers; worker < pool->workers + pool_active(pool); worker++)
        worker->slice.left = pool_share(worker, count);
}

/* Returns the slice's owner, or NULL if all are empty. */
static const Worker *take_or_steal(Worker *worker, uint32_t grain, Range *claimed) {
    if (slice_take(&worker->slice, grain, false, claimed))
        return worker;
    Pool *pool = worker->pool;
    for (uint32_t i = 0; i + 1 < pool->size; i++) {
        Worker *victim = &pool->workers[worker->victims[i]];
        if (worker->victims[i] < pool_active(pool) &&
            slice_take(&victim->slice, grain, true, claimed))
            return victim;
    }
    return NULL;
}

static const Worker *claim_in_turn(Worker *worker, uint32_t grain, Range *claimed) {
    VirtualTime *time = worker->pool->virtual_time;
    virtual_take_turn(time, worker->clock);
    const Worker *owner = take_or_steal(worker, grain, claimed);
    virtual_resume(time, worker->clock);
    if (owner)
        virtual_claimed(time, owner->index);
    else
        virtual_found_none(time);
    return owner;
}

bool pool_claim(Worker *worker, uint32_t grain, Range *claimed, uint64_t *steals) {
    causal_settle(worker->clock);
    const Worker *owner =
        (worker->pool->virtual_time ? claim_in_turn : take_or_steal)(worker, grain, claimed);
    if (!owner)
        return false;
    *steals += owner != worker;
    causal_advance(worker->clock, claimed->end - claimed->begin);
    return true;
}

/* Each worker starts at its next neighbour, so that thieves do not all pick one victim. */
static void list_victims(const Pool *pool, Worker *worker) {
    uint16_t *next = worker->victims;
    for (int distance = 0; distance <= 2; distance++)
        for (uint32_t step = 1; step < pool->size; step++) {
            uint32_t other = (worker->index + step) % pool->size;
            if (topology_distance(&pool->topology, worker->index, other) == distance)
                *next++ = other;
        }
}

void *pool_take_for_workers(Pool *pool, size_t size) {
    return region_take(&pool->region, ANY_NODE, pool->size, size);
}

static lineal_status make_workers(Pool *pool, const lineal_settings *settings,
                                  lineal_error *error) {
    TRY(topology_open(&pool->topology, settings, cgroup_limits(""), error));
    uint32_t size = pool->size = pool->topology.machine.worker_count;
    pool->region.topology = &pool->topology;
    pool->workers = pool_take_for_workers(pool, sizeof *pool->workers);
    uint16_t *victims = pool_take_for_workers(pool, size * sizeof *victims);
    pool->profiler = pool->own_profiler = phase_profiler((int)size);
    if (pool->region.failed || !pool->profiler)
        return OUT_OF_MEMORY(error);
    for (uint32_t index = 0; index < size; index++) {
        Worker *worker = &pool->workers[index];
        worker->pool = pool;
        worker->index = index;
        worker->node = (int)pool->topology.machine.workers[index].node;
        worker->victims = victims + (size_t)index * size;
        list_victims(pool, worker);
    }
    return LINEAL_OK;
}

/* A number of threads that was asked for is had at once, or is an error. */
static lineal_status start_workers(Pool *pool, const lineal_settings *settings,
                                   lineal_error *error) {
    pool->caller_binding = topology_binding(&pool->topology, 0);
    if (settings->forecast.transfer_seconds > 0) {
        pool->virtual_time = virtual_open(&pool->topology, settings->forecast.transfer_seconds);
        return pool->virtual_time ? LINEAL_OK : OUT_OF_MEMORY(error);
    }
    if (settings->threads == AUTO)
        return LINEAL_OK;
    TRY(start_threads(pool, pool->size, error));
    pool_set_active(pool, pool->size);
    return LINEAL_OK;
}

lineal_status pool_create(const lineal_settings *settings, Pool **result, lineal_error *error) {
    Pool *pool = *result = aligned_alloc(_Alignof(Pool), sizeof *pool);
    if (!pool)
        return OUT_OF_MEMORY(error);
    memset(pool, 0, sizeof *pool);
    forget_threads(pool);
    lineal_status status = make_workers(pool, settings, error);
    if (!status)
        status = start_workers(pool, settings, error);
    return KEEP_OR_DESTROY(status, result, pool_destroy);
}

void pool_destroy(Pool *pool) {
    if (!pool)
        return;
    if (pool->forks != forks)
        forget_threads(pool);
    if (pool->started > 1) {
        pool_set_active(pool, pool->started);
        pool->job = NULL;
        wait_for_all(pool->workers);
    }
    for (uint32_t index = 1; index < pool->started; index++)
        pthread_join(pool->workers[index].thread, NULL);
    virtual_close(pool->virtual_time);
    causal_destroy(pool->own_profiler);
    region_release(&pool->region);
    topology_close(&pool->topology);
    free(pool);
}

const Topology *pool_topology(const Pool *pool) {
    return &pool->topology;
}

uint32_t pool_size(const Pool *pool) {
    return pool->size;
}

uint32_t pool_active(const Pool *pool) {
    return pool->virtual_time ? pool->size : pool->barrier.parties;
}

VirtualTime *pool_virtual_time(const Pool *pool) {
    return pool->virtual_time;
}

Worker *pool_worker(Pool *pool, uint32_t index) {
    assert(index < pool->size);
    return &pool->workers[index];
}

void pool_use_profiler(Pool *pool, causal_profiler *profiler) {
    pool->profiler = profiler;
}

causal_profiler *pool_profiler(const Pool *pool) {
    return pool->profiler;
}

causal_profiler *pool_own_profiler(const Pool *pool) {
    return pool->own_profiler;
}

double pool_serial_seconds(const Pool *pool) {
    return (double)pool->serial_nanoseconds * 1e-9;
}

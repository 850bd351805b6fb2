/* Pinned workers that run one job together. The calling thread is worker 0. */
#pragma once

#include "pool/phases.h"
#include "pool/slice.h"
#include "pool/virtual.h"
#include <causal.h>
#include <pthread.h>

typedef struct Pool Pool;

typedef struct {
    Slice slice;
    _Alignas(CACHE_LINE_PAIR) Pool *pool;
    uint32_t index;
    int node;             /* the operating system's number */
    causal_thread *clock; /* during a job; NULL if the pool has no profiler */
    uint16_t *victims;    /* all other workers, nearest first */
    pthread_t thread;
} Worker;

typedef void PoolJob(Worker *worker, void *context);

lineal_status pool_create(const lineal_settings *settings, Pool **pool, lineal_error *error);
void pool_destroy(Pool *pool);

/* A forked child starts its own workers when it first needs them. This fails if the fork came in
 * the middle of a job, whose half-done work the child must not touch but to destroy it. */
lineal_status pool_check(const Pool *pool, lineal_error *error);

const Topology *pool_topology(const Pool *pool);
uint32_t pool_size(const Pool *pool);

/* Jobs run on the first so many workers, while the others sleep. At first that is all of them, but
 * under --threads auto only the caller, and threads are started when they are first wanted. */
uint32_t pool_active(const Pool *pool);
void pool_set_active(Pool *pool, uint32_t workers);

Worker *pool_worker(Pool *pool, uint32_t index);

/* Zeroed memory of `size` bytes for each worker, which lasts as long as the pool; or NULL. */
void *pool_take_for_workers(Pool *pool, size_t size);

/* A pool times its phases with a profiler of its own. A study lends it another, or NULL for none.
 */
void pool_use_profiler(Pool *pool, causal_profiler *profiler);
causal_profiler *pool_profiler(const Pool *pool);
causal_profiler *pool_own_profiler(const Pool *pool);

/* Runs the job on every active worker, in the programs' floating-point mode, and returns when all
 * are done. The caller gets back its own mode and CPU binding. */
void pool_run(Pool *pool, PoolJob *job, void *context);

/* Sends the workers to sleep now, for when no job follows soon. */
void pool_rest(Pool *pool);

/* Inside a job: waits for all workers. The last to arrive runs `action`, unless that is NULL,
 * before any goes on. */
void pool_sync(Worker *worker, PoolJob *action, void *context);

/* NULL unless the workers are those of a forecast. */
VirtualTime *pool_virtual_time(const Pool *pool);

/* Spent in those actions while there was a profiler. */
double pool_serial_seconds(const Pool *pool);

/* This worker's even share of `count` items. */
Range pool_share(const Worker *worker, uint32_t count);

/* Gives each worker that share as its slice. */
void pool_deal(Pool *pool, uint32_t count);

/* Claims from the worker's slice, or else steals, which it counts. False once all are empty. */
bool pool_claim(Worker *worker, uint32_t grain, Range *claimed, uint64_t *steals);

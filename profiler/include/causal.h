/* A causal profiler for pthreads programs: how much sooner would the work end if one phase were
 * faster? It needs no debug information, privilege or hardware counter.
 *
 * Threads say which phase they are in, where they wait, and when the program makes progress. To
 * learn what it would do if a phase took f times as long, the profiler stretches everything else by
 * 1/f with real delays, and multiplies the measured time by f. */
#ifndef CAUSAL_H
#define CAUSAL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define CAUSAL_API extern "C" __attribute__((visibility("default")))
#else
#define CAUSAL_API __attribute__((visibility("default")))
#endif

typedef struct causal_profiler causal_profiler;
typedef struct causal_thread causal_thread;

/* Your phases count from 0. These two always exist. */
enum { CAUSAL_WAIT = -2, CAUSAL_OTHER = -1, CAUSAL_MAX_PHASES = 14 };

/* The names must outlive the profiler. Returns NULL without memory or with counts out of range. */
CAUSAL_API causal_profiler *causal_create(const char *const *phase_names, int phases, int threads);
CAUSAL_API void causal_destroy(causal_profiler *profiler);

/* ---- Hooks. Each does nothing, or the obvious, when given NULL. ---- */

/* The calling thread becomes number `index`, in CAUSAL_OTHER, until it leaves. */
CAUSAL_API causal_thread *causal_join(causal_profiler *profiler, int index);
CAUSAL_API void causal_leave(causal_thread *thread);

/* Ends the thread's phase and starts another. */
CAUSAL_API void causal_phase(causal_thread *thread, int phase);

/* Serves the delay that the thread owes. Call it before anything that another thread can see:
 * releasing a lock, queueing a job, claiming work. */
CAUSAL_API void causal_settle(causal_thread *thread);

/* Bracket whatever may block on another thread. Waiting is never stretched, but the latency of
 * waking is: pass the causal_now() at which the other thread let this one go, or 0 if unknown.
 * causal_wait settles first, and returns the time. */
CAUSAL_API uint64_t causal_wait(causal_thread *thread);
CAUSAL_API void causal_resume(causal_thread *thread, uint64_t released_at);

/* One more unit of the program's work is done. */
CAUSAL_API void causal_progress(causal_thread *thread);

/* The factor by which to lengthen time-outs and spin budgets just now. */
CAUSAL_API double causal_stretch(const causal_thread *thread);

/* Nanoseconds, on one clock for all threads. */
CAUSAL_API uint64_t causal_now(void);

/* Seconds spent so far in a phase, without delays, by one thread or by all (-1). */
CAUSAL_API double causal_seconds(const causal_profiler *profiler, int thread, int phase);

#endif

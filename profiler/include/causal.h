/* A causal profiler for pthreads programs: how much sooner would the work end if one phase were
 * faster? It needs no debug information, privilege or hardware counter.
 *
 * Threads say which phase they are in, where they wait, and when the program makes progress. To
 * learn what it would do if a phase took f times as long, the profiler stretches everything else by
 * 1/f with real delays, and multiplies the measured time by f. */
#ifndef CAUSAL_H
#define CAUSAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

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

/* ---- Studies: a curve for each phase, from pairs of a baseline and an experiment. ---- */

typedef struct causal_study causal_study;

enum { CAUSAL_SPEEDUPS = 10 }; /* 0, 10, ... 90% */

/* A share of time saved, 1 - after / before, with its 95% interval; NaN without enough pairs. */
typedef struct causal_estimate {
    double value, low, high;
    size_t pairs;
} causal_estimate;

/* Does a few milliseconds of work, with a causal_progress before the first unit and after each.
 * Turn 1 must repeat the work of turn 0, or work like it. Returns false to end the study. */
typedef bool causal_work(void *context, int turn);

/* With `work` NULL, the study watches threads that run on their own. NULL without memory. */
CAUSAL_API causal_study *causal_study_create(causal_profiler *profiler, causal_work *work,
                                             void *context);
CAUSAL_API void causal_study_destroy(causal_study *study);

/* Adds pairs for this long. Returns false if the work ended or memory ran out. */
CAUSAL_API bool causal_study_run(causal_study *study, double seconds);

/* What making `phase` take step * 10% less time would save. */
CAUSAL_API causal_estimate causal_study_saving(const causal_study *study, int phase, int step);
/* The seconds of each pair behind that: the baseline's, and the experiment's virtual ones. */
CAUSAL_API size_t causal_study_samples(const causal_study *study, int phase, int step,
                                       const double **before, const double **after);
/* The phase's share of the time that threads worked, as an ordinary profiler gives it. */
CAUSAL_API double causal_study_share(const causal_study *study, int phase);
/* The phase whose halving saves clearly more than any other's; -1 if the data cannot tell. */
CAUSAL_API int causal_study_limit(const causal_study *study);
/* The seconds that the study needs in all for intervals of 2 points at half speed. */
CAUSAL_API double causal_study_needs(const causal_study *study);
/* Writes reason number `index` to doubt the curves. Returns false past the last. */
CAUSAL_API bool causal_study_warning(const causal_study *study, int index, char *text, size_t size);

/* The curves as a table, and as a file for Coz's viewer. */
CAUSAL_API void causal_study_print(const causal_study *study, FILE *stream);
CAUSAL_API void causal_study_write_coz(const causal_study *study, FILE *stream);

/* ---- Single trials, for experiments of your own. ---- */

typedef struct causal_trial {
    int phase;
    double speedup;
    uint64_t units; /* from the first causal_progress to the last */
    double seconds; /* over the same span, on the wall clock */
    double other,
        worked[CAUSAL_MAX_PHASES]; /* seconds by phase, over all threads, without delays */
} causal_trial;

/* Between these calls `phase` is virtually faster by `speedup`, from 0 to 0.99. */
CAUSAL_API void causal_begin(causal_profiler *profiler, int phase, double speedup);
CAUSAL_API void causal_end(causal_profiler *profiler, causal_trial *trial);

/* The seconds that the baseline's work would take with the experiment's speedup. The same work can
 * run slower under delays, as caches go cold, or faster, as the memory bus is freed; that change is
 * measured and taken out. */
CAUSAL_API double causal_predict(const causal_trial *baseline, const causal_trial *experiment);

/* The saving over pairs of times. A fifth of the pairs at each extreme are left out as noise. */
CAUSAL_API causal_estimate causal_saving(const double *before, const double *after, size_t pairs);

/* ---- Watching closely. Both cost time, so keep them out of trials. Each applies to threads that
 * join afterwards, and its results can be read once they have left. ---- */

/* Counts events by phase and thread. `events` holds libpfm4 names with commas between, "" for the
 * usual ones; a later call adds to the same counts. NULL stops. Returns false without memory. */
CAUSAL_API bool causal_count_events(causal_profiler *profiler, const char *events);
/* The event's name, or NULL past the last. `unavailable` receives NULL or the reason. */
CAUSAL_API const char *causal_event(const causal_profiler *profiler, int event,
                                    const char **unavailable);
/* For one thread or all (-1), scaled if the counter was multiplexed; NaN if unavailable. */
CAUSAL_API double causal_event_count(const causal_profiler *profiler, int event, int thread,
                                     int phase);

typedef struct causal_span {
    uint64_t start, end; /* of causal_now */
    int phase;
} causal_span;

/* Starts new timelines of up to `spans` for each thread. 0 stops. Returns false without memory. */
CAUSAL_API bool causal_record(causal_profiler *profiler, size_t spans);
CAUSAL_API const causal_span *causal_timeline(const causal_profiler *profiler, int thread,
                                              size_t *count);

#endif

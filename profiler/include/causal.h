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

/* As causal_create, with phases nested: each parent is an earlier phase, or CAUSAL_OTHER for a top
 * phase. A phase with a parent is called a part. Its time and events count in its parent too, and a
 * speedup of the parent covers it. CAUSAL_MAX_PHASES includes the parts. */
CAUSAL_API causal_profiler *causal_create_nested(const char *const *phase_names, const int *parents,
                                                 int phases, int threads);
/* CAUSAL_OTHER for a top phase. */
CAUSAL_API int causal_parent(const causal_profiler *profiler, int phase);

/* ---- Hooks. Each does nothing, or the obvious, when given NULL. ---- */

/* The calling thread becomes number `index`, in CAUSAL_OTHER, until it leaves. */
CAUSAL_API causal_thread *causal_join(causal_profiler *profiler, int index);
CAUSAL_API void causal_leave(causal_thread *thread);

/* Ends the thread's phase or part and starts another. */
CAUSAL_API void causal_phase(causal_thread *thread, int phase);

/* For parts too brief to time always. Starts `phase`, and returns what to pass to causal_part until
 * the thread's next causal_phase or causal_sample. That is `thread` during a trial or a recording,
 * NULL while events are counted, and otherwise `thread` one time in 16. Time that was not sampled
 * is divided among the parts as the sampled time was; events stay with `phase`. */
CAUSAL_API causal_thread *causal_sample(causal_thread *thread, int phase);
/* causal_part without its inline test, for other languages. */
CAUSAL_API void causal_sampled_part(causal_thread *sampled, int part);

/* Starts a part of the sampled phase, or returns to that phase. */
static inline void causal_part(causal_thread *sampled, int part) {
    if (sampled)
        causal_sampled_part(sampled, part);
}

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

/* Marks a point inside a long unit where a study may switch to another experiment. Call it where a
 * thread takes `amount` of work from a common pool, or where all threads meet. The amounts must add
 * up to the same total whenever the same work is done. */
CAUSAL_API void causal_advance(causal_thread *thread, uint64_t amount);

/* The factor by which to lengthen time-outs and spin budgets just now. */
CAUSAL_API double causal_stretch(const causal_thread *thread);

/* Nanoseconds, on one clock for all threads. It follows CLOCK_MONOTONIC. */
CAUSAL_API uint64_t causal_now(void);

/* Seconds spent so far in a phase and its parts, without delays, by one thread or by all (-1). */
CAUSAL_API double causal_seconds(const causal_profiler *profiler, int thread, int phase);

/* ---- Studies: a curve for each phase, from pairs of a baseline and an experiment. ---- */

typedef struct causal_study causal_study;

enum { CAUSAL_SPEEDUPS = 10 }; /* 0, 10, ... 90% */

/* A share of time saved, 1 - after / before, with its 95% interval; NaN without enough pairs. */
typedef struct causal_estimate {
    double value, low, high;
    size_t pairs;
} causal_estimate;

/* Does a few milliseconds of work or one unit, with a causal_progress before the first unit and
 * after each.
 * Turn 1 must repeat the work of turn 0, or work like it. Returns false to end the study. */
typedef bool causal_work(void *context, int turn);

/* With `work` NULL, the study watches threads that run on their own, and ends a second after the
 * last has left. NULL without memory. */
CAUSAL_API causal_study *causal_study_create(causal_profiler *profiler, causal_work *work,
                                             void *context);
CAUSAL_API void causal_study_destroy(causal_study *study);

/* Adds pairs for this long. Returns false if the work ended or memory ran out. */
CAUSAL_API bool causal_study_run(causal_study *study, double seconds);

/* Sets how narrow the intervals should become: `half_width` at a speedup of 50%, and twice that
 * elsewhere. It starts at 0.02, and is at least 0.005. */
CAUSAL_API void causal_study_aim(causal_study *study, double half_width);
/* Whether the aim is met, and the limits are either known or tied within half of it. */
CAUSAL_API bool causal_study_clear(const causal_study *study);
/* As causal_study_run, but returns as soon as the study is clear. */
CAUSAL_API bool causal_study_run_until_clear(causal_study *study, double seconds);

/* What making `phase` take step * 10% less time would save, from the curve fitted to all its pairs.
 * `pairs` counts those at this very step. Step 0 compares the program with itself. */
CAUSAL_API causal_estimate causal_study_saving(const causal_study *study, int phase, int step);
/* The seconds of the pairs at that step: the baseline's, and the experiment's virtual ones. */
CAUSAL_API size_t causal_study_samples(const causal_study *study, int phase, int step,
                                       const double **before, const double **after);
/* The phase's share of the time that threads worked, as an ordinary profiler gives it. */
CAUSAL_API double causal_study_share(const causal_study *study, int phase);
/* The saving that an ordinary profiler would promise: the share times the speedup. */
CAUSAL_API double causal_study_naive(const causal_study *study, int phase, int step);
/* The top phase whose halving saves clearly more than any other's; -1 if the data cannot tell. */
CAUSAL_API int causal_study_limit(const causal_study *study);
/* The innermost part of that phase that likewise beats the rest of its parent; -1 if none does. */
CAUSAL_API int causal_study_limiting_part(const causal_study *study);
/* The seconds that the study needs in all to become clear, erring on the long side. */
CAUSAL_API double causal_study_needs(const causal_study *study);
/* Writes reason number `index` to doubt the curves. Returns false past the last. */
CAUSAL_API bool causal_study_warning(const causal_study *study, int index, char *text, size_t size);

/* The same reasons as data. Later versions may add kinds. */
typedef enum causal_doubt_kind {
    CAUSAL_OVERSUBSCRIBED, /* `amount` is the threads that really run, for each CPU */
    CAUSAL_TOO_SHORT,      /* `amount` is the seconds needed */
    CAUSAL_TURNS_DIFFER,   /* in their totals of causal_advance */
    CAUSAL_WORK_MOVED      /* `amount` is the share of its time that work lost under the delays for
                              `phase`; negative if it ran slower */
} causal_doubt_kind;

typedef struct causal_doubt {
    causal_doubt_kind kind;
    int phase; /* -1 if it concerns the whole study */
    double amount;
} causal_doubt;

CAUSAL_API bool causal_study_doubt(const causal_study *study, int index, causal_doubt *doubt);

/* The curves as a table, and as a file for Coz's viewer. */
CAUSAL_API void causal_study_print(const causal_study *study, FILE *stream);
CAUSAL_API void causal_study_write_coz(const causal_study *study, FILE *stream);

/* The whole result as JSON, which `lineal render` prints or turns into a report. Returns false if
 * it cannot be written, or if the phases' names are not distinct and in UTF-8. */
CAUSAL_API bool causal_study_write_json(const causal_study *study, FILE *stream);

/* ---- Single trials, for experiments of your own. ---- */

typedef struct causal_trial {
    int phase;
    double speedup;
    uint64_t units; /* from the first causal_progress to the last */
    double seconds; /* over the same span, on the wall clock */
    /* Seconds by phase, over all threads, without delays. A parent includes its parts. */
    double other, worked[CAUSAL_MAX_PHASES];
} causal_trial;

/* Between these calls `phase` is virtually faster by `speedup`, from 0 to 0.99. */
CAUSAL_API void causal_begin(causal_profiler *profiler, int phase, double speedup);
CAUSAL_API void causal_end(causal_profiler *profiler, causal_trial *trial);

/* The seconds that the baseline's work would take with the experiment's speedup. The same work can
 * run slower under delays, as caches go cold, or faster, as the memory bus is freed; that change is
 * measured and taken out. `profiler` may be NULL if it has no parts. */
CAUSAL_API double causal_predict_seconds(const causal_profiler *profiler,
                                         const causal_trial *baseline,
                                         const causal_trial *experiment);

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
/* What the event's counts are in, such as "ns", "cycles" or "misses". NULL past the last. */
CAUSAL_API const char *causal_event_unit(const causal_profiler *profiler, int event);
/* A caveat to print with the counts, such as "user mode only", or NULL. */
CAUSAL_API const char *causal_event_note(const causal_profiler *profiler, int event);
/* For one thread or all (-1), scaled up for any time that was not counted; NaN if none was. */
CAUSAL_API double causal_event_count(const causal_profiler *profiler, int event, int thread,
                                     int phase);

typedef struct causal_span {
    uint64_t start, end; /* of causal_now */
    int phase;           /* the innermost */
} causal_span;

/* Starts new timelines of up to `spans` for each thread. 0 stops. Returns false without memory. */
CAUSAL_API bool causal_record(causal_profiler *profiler, size_t spans);
CAUSAL_API const causal_span *causal_timeline(const causal_profiler *profiler, int thread,
                                              size_t *count);

#endif

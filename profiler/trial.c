/* One trial: a virtual speedup, timed between progress points. */
#include "profiler.h"

#include <math.h>
#include <time.h>

/* Turns the totals at the start of a trial into the work since, and zeros into the totals. */
static void subtract_from_totals(const causal_profiler *profiler, causal_trial *trial) {
    trial->other = causal_seconds(profiler, -1, CAUSAL_OTHER) - trial->other;
    for (int phase = 0; phase < profiler->phase_count; phase++)
        trial->worked[phase] = causal_seconds(profiler, -1, phase) - trial->worked[phase];
}

void trial_restart(causal_profiler *profiler) {
    profiler->trial =
        (causal_trial){.phase = profiler->trial.phase, .speedup = profiler->trial.speedup};
    subtract_from_totals(profiler, &profiler->trial);
}

void set_experiment(causal_profiler *profiler, int phase, double speedup) {
    profiler->experiment = (Experiment){family_of(profiler, phase), (float)(1 / (1 - speedup) - 1)};
}

void causal_begin(causal_profiler *profiler, int phase, double speedup) {
    if (!profiler)
        return;
    speedup = speedup > 0.99 ? 0.99 : speedup > 0 ? speedup : 0;
    profiler->trial = (causal_trial){.phase = phase, .speedup = speedup};
    trial_restart(profiler);
    profiler->crowded =
        profiler->thread_count > profiler->cpus && running_threads(profiler) > profiler->cpus;
    set_experiment(profiler, phase, speedup);
    Window *window = &profiler->window;
    pthread_mutex_lock(&window->lock);
    window->visits = 0;
    window->awaited = UINT64_MAX;
    window->open = true;
    pthread_mutex_unlock(&window->lock);
}

void causal_end(causal_profiler *profiler, causal_trial *trial) {
    causal_trial unwanted;
    trial = trial ? trial : &unwanted;
    *trial = (causal_trial){0};
    if (!profiler)
        return;
    set_experiment(profiler, CAUSAL_OTHER, 0);
    *trial = profiler->trial;
    subtract_from_totals(profiler, trial);
    Window *window = &profiler->window;
    pthread_mutex_lock(&window->lock);
    window->open = false;
    trial->units = window->visits ? window->visits - 1 : 0;
    trial->seconds =
        trial->units ? fmax((double)(int64_t)(window->last - window->first), 0) * 1e-9 : 0;
    pthread_mutex_unlock(&window->lock);
}

double total_work(const causal_profiler *profiler, const causal_trial *trial) {
    double seconds = trial->other;
    for (int phase = 0; phase < CAUSAL_MAX_PHASES; phase++)
        if (causal_parent(profiler, phase) == CAUSAL_OTHER)
            seconds += trial->worked[phase];
    return seconds;
}

double virtual_work(const causal_profiler *profiler, const causal_trial *trial,
                    const causal_trial *experiment) {
    bool known = experiment->phase >= 0 && experiment->phase < CAUSAL_MAX_PHASES;
    double saved = known ? trial->worked[experiment->phase] * experiment->speedup : 0;
    return (total_work(profiler, trial) - saved) / (double)trial->units;
}

double causal_predict_seconds(const causal_profiler *profiler, const causal_trial *baseline,
                              const causal_trial *experiment) {
    if (!baseline || !experiment)
        return NAN;
    double seconds = experiment->seconds * (1 - experiment->speedup) * (double)baseline->units /
                     (double)experiment->units;
    double expected = virtual_work(profiler, baseline, experiment),
           found = virtual_work(profiler, experiment, experiment);
    return expected > 0 && found > 0 ? seconds * expected / found : seconds;
}

void causal_progress(causal_thread *thread) {
    if (!thread || !thread->profiler->window.open)
        return;
    causal_settle(thread);
    Window *window = &thread->profiler->window;
    pthread_mutex_lock(&window->lock);
    if (window->visits < window->awaited) {
        window->last = causal_now();
        if (!window->visits++)
            window->first = window->last;
        if (window->visits == window->awaited)
            pthread_cond_signal(&window->reached);
    }
    pthread_mutex_unlock(&window->lock);
}

/* Threads that are made afresh for each batch leave gaps, so only a whole second counts as the end.
 */
bool window_await(causal_profiler *profiler, uint64_t visits, uint64_t deadline) {
    Window *window = &profiler->window;
    pthread_mutex_lock(&window->lock);
    window->visits = 0;
    window->awaited = visits;
    for (bool ended = false; window->visits < visits && causal_now() < deadline && !ended;) {
        const uint64_t left = profiler->leaves;
        struct timespec soon;
        clock_gettime(CLOCK_MONOTONIC, &soon);
        soon.tv_sec++;
        ended = pthread_cond_timedwait(&window->reached, &window->lock, &soon) && left &&
                left == profiler->joins;
    }
    bool reached = window->visits == visits;
    pthread_mutex_unlock(&window->lock);
    return reached;
}

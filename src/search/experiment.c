/* What an experiment may ask of a run. */
#include "search/experiment.h"

#include "search/run.h"

Engine *run_engine(lineal_run *run) {
    return &run->engine;
}

Pool *run_pool(lineal_run *run) {
    return run->engine.pool;
}

bool run_advance_within(lineal_run *run, uint64_t generations, double seconds) {
    const double limit = run->engine.settings.time_limit, grace = run->grace;
    run->engine.settings.time_limit = run->progress.seconds + fmax(seconds, 1e-9);
    run->grace = 0;
    run->pause_at = 0;
    if (!run->progress.finished)
        run_evolve(run, generations);
    run->engine.settings.time_limit = limit;
    run->grace = grace;
    return !run->engine.abandoned;
}

PhaseStep run_replace_step(lineal_run *run, int phase, PhaseStep step) {
    const PhaseStep old = run->steps[phase];
    run->steps[phase] = step;
    return old;
}

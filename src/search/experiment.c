/* What an experiment may ask of a run. */
#include "search/experiment.h"

#include "search/run.h"

Engine *run_engine(lineal_run *run) {
    return run->search.engine;
}

Pool *run_pool(lineal_run *run) {
    return engine_pool(run->search.engine);
}

bool run_advance_within(lineal_run *run, uint64_t generations, double seconds) {
    run->loop.pause_at = 0;
    return run->progress.finished || run_generations(run, generations, seconds);
}

PhaseStep run_replace_step(lineal_run *run, int phase, PhaseStep step) {
    const PhaseStep old = run->steps[phase];
    run->steps[phase] = step;
    return old;
}

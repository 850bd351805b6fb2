/* Driving a run from the command line. */
#include "cli/evolving.h"

#include "base/clock.h"
#include "cli/warnings.h"
#include "report/run.h"
#include <inttypes.h>
#include <math.h>

/* Seconds between checkpoints: a twentieth of the run so far, within these bounds. They go by the
 * run's clock, which all ranks share. */
enum { LEAST_INTERVAL = 1, MOST_INTERVAL = 60 };

enum { LONGEST_LEADER = 128, SKETCH_PAUSES = 50 };

static lineal_run *_Atomic running;
static atomic_bool signalled;

static void interrupt(int signal_number) {
    (void)signal_number;
    signalled = true;
    if (running)
        lineal_run_interrupt(running);
}

static double limit_of(double setting) {
    return setting > 0 ? setting : INFINITY;
}

static double generation_limit(const lineal_run *run) {
    return limit_of((double)lineal_run_settings(run)->generations);
}

static lineal_status start(const Evolving *evolving, lineal_run **run, lineal_error *error) {
    return lineal_run_resume(evolving->invocation->workload.train, evolving->invocation->settings,
                             evolving->invocation->workload.start, run, error);
}

lineal_status evolving_begin(Evolving *evolving, lineal_error *error) {
    evolving->repeats = 1;
    evolving->bar = progress_open(evolving->invocation);
    TRY(flag_repeats(evolving->invocation, MOST_TIMED_REPEATS, &evolving->repeats, error));
    TRY(start(evolving, &evolving->run, error));
    if (evolving->repeats > 1 && lineal_run_settings(evolving->run)->time_limit > 0)
        return FAIL(
            error, LINEAL_BAD_SETTING,
            "--repeats times the same work again; give --generations in place of --time-limit");
    notify_of_run(evolving->invocation, evolving->run);
    return LINEAL_OK;
}

lineal_status evolving_save(const Evolving *evolving, lineal_error *error) {
    const char *path = evolving->invocation->flags[FLAG_CHECKPOINT];
    return path ? lineal_run_save(evolving->run, path, evolving->invocation->workload.note, error)
                : LINEAL_OK;
}

/* A checkpoint that fails does not end the run: the disk may have room later. A stream receives
 * only the last one, but the call is still made, since all ranks take part in it. */
static void save_if_due(Evolving *evolving) {
    const double now = lineal_run_progress(evolving->run)->seconds;
    const char *path = evolving->invocation->flags[FLAG_CHECKPOINT];
    if (!path || now < evolving->checkpoint_at || evolving->timings.repeats)
        return;
    Destination destination;
    if (!destination_find(&destination, path, NULL) && destination.stream)
        path = "/dev/null";
    lineal_error error;
    if (lineal_run_save(evolving->run, path, evolving->invocation->workload.note, &error)) {
        progress_close(&evolving->bar);
        warn("%s", error.message);
    }
    evolving->checkpoint_at = now + fmin(fmax(now / 20, LEAST_INTERVAL), MOST_INTERVAL);
}

/* A launcher that is interrupted may kill its ranks before their generation ends, so the model is
 * kept as the job goes. Only rank 0 has the flag, and making a model takes no exchange. */
static void keep_model(Evolving *evolving, lineal_run *run) {
    const char *path = evolving->invocation->flags[FLAG_MODEL];
    const uint64_t start = monotonic_now();
    Destination destination;
    if (!path || evolving->invocation->settings->ranks.count < 2 || start < evolving->next_model ||
        destination_find(&destination, path, NULL) || destination.stream)
        return;
    lineal_model *model;
    lineal_error error;
    if (lineal_run_model(run, LINEAL_CHOSEN, &model, &error) ||
        lineal_model_save(model, path, &error))
        warn("%s", error.message);
    lineal_model_destroy(model);
    evolving->next_model =
        start + MAX(SKETCH_PAUSES * (monotonic_now() - start), LEAST_INTERVAL * 1000000000ULL);
}

/* It takes a small share of the time at most, however large the model. */
static void sketch_leader(Evolving *evolving, lineal_run *run) {
    const uint64_t start = monotonic_now();
    lineal_model *model = NULL;
    char *line = NULL;
    if (start < evolving->next_sketch)
        return;
    if (!lineal_run_leader(run, &model, NULL) && !lineal_model_export(model, "line", &line, NULL))
        evolving->leader = phrase_start(line, LONGEST_LEADER);
    free(line);
    lineal_model_destroy(model);
    evolving->next_sketch = start + SKETCH_PAUSES * (monotonic_now() - start);
}

/* Evolves through generation `last`, which may be infinite. */
static lineal_status evolve_to(Evolving *evolving, lineal_run *run, double last) {
    const lineal_progress *progress = lineal_run_progress(run);
    const double generations = generation_limit(run),
                 seconds = limit_of(lineal_run_settings(run)->time_limit);
    const bool singly = evolving->invocation->flags[FLAG_HISTORY] && !evolving->timings.repeats;
    lineal_status status = LINEAL_OK;
    while (!status && !progress->finished && (double)progress->generation < last) {
        int64_t before = progress->generation;
        status =
            lineal_run_advance(run, singly ? 1 : (uint64_t)MIN(last - (double)before, 1e18), 0.1);
        if (progress->generation > before)
            history_add(&evolving->history, progress);
        double done = MAX((double)progress->generation / generations, progress->seconds / seconds);
        const double spent = evolving->earlier_seconds + progress->seconds;
        if (!progress->finished && progress_is_due(&evolving->bar, spent))
            sketch_leader(evolving, run);
        progress_show(&evolving->bar,
                      ((double)evolving->timings.repeats + done) / (double)evolving->repeats, spent,
                      "generation %" PRId64 ", loss %.4g: %s", progress->generation,
                      progress->best_loss, evolving->leader.text);
        if (!status && !progress->finished) {
            save_if_due(evolving);
            keep_model(evolving, run);
        }
    }
    return status;
}

/* An interrupted repeat is timed only if it is the first. */
static lineal_status evolve_once(Evolving *evolving, lineal_run *run) {
    Timings *timings = &evolving->timings;
    const double first = (double)MAX(lineal_run_progress(run)->generation, 0);
    const double count = MAX(generation_limit(run) - first, 1);
    timings->slices =
        evolving->repeats > 1 && isfinite(count) ? (size_t)MIN(count, MOST_SLICES) : 1;
    running = run;
    if (signalled)
        lineal_run_interrupt(run);
    lineal_status status = LINEAL_OK;
    for (size_t slice = 0; !status && slice < timings->slices; slice++) {
        status = evolve_to(evolving, run,
                           first + ceil(count * (double)(slice + 1) / (double)timings->slices));
        timings_record(timings, slice, run);
    }
    running = NULL;
    timings->repeats += !status || !timings->repeats;
    evolving->earlier_seconds += lineal_run_progress(run)->seconds;
    history_close(&evolving->history);
    return status;
}

lineal_status evolving_finish(Evolving *evolving, lineal_error *error) {
    evolving->timings.seconds = calloc(evolving->repeats, sizeof *evolving->timings.seconds);
    if (!evolving->timings.seconds)
        return OUT_OF_MEMORY(error);
    on_interrupt(interrupt);
    history_open(&evolving->history, evolving->invocation, lineal_run_progress(evolving->run));
    lineal_status status = evolve_once(evolving, evolving->run);
    while (!status && evolving->timings.repeats < evolving->repeats) {
        lineal_run *again;
        status = start(evolving, &again, error);
        if (!status)
            status = evolve_once(evolving, again);
        lineal_run_destroy(status ? again : evolving->run);
        evolving->run = status ? evolving->run : again;
    }
    progress_close(&evolving->bar);
    return status;
}

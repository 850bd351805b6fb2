/* Timing one workload under several speed settings, interleaved. */
#include "measure/race.h"

#include <stdarg.h>

/* Long beside refilling the caches and waking the workers, and short beside a neighbour's bursts.
 */
static const double chunk_seconds = 0.01;

void race_add_arm(Race *race, const char *format, ...) {
    Arm *arm = &race->arms[race->arm_count++];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(arm->settings, sizeof arm->settings, format, arguments);
    va_end(arguments);
}

static lineal_status start(const Race *race, const Arm *arm, size_t repeat, lineal_run **run,
                           lineal_error *error) {
    lineal_settings settings = settings_or_defaults(race->settings);
    lineal_status status = settings_apply(&settings, arm->settings, error);
    settings.seed =
        (int64_t)(((uint64_t)settings.seed + (race->new_seeds ? repeat : 0)) & INT64_MAX);
    if (!status)
        status = lineal_run_create(race->table, &settings, run, error);
    if (!status && race->without_generation_0)
        replica_step(*run, 1, 0);
    return status;
}

void race_take_turns(lineal_run **runs, size_t count, Random *random) {
    while (!lineal_run_progress(runs[0])->finished) {
        size_t order[MOST_ARMS];
        shuffle(order, count, random);
        uint64_t generations = 0;
        for (size_t turn = 0; turn < count; turn++)
            generations = replica_step(runs[order[turn]], generations, chunk_seconds);
    }
}

static lineal_status run_once(Race *race, size_t repeat, Random *random, lineal_error *error) {
    lineal_run *runs[MOST_ARMS] = {0};
    lineal_work before[MOST_ARMS] = {0};
    lineal_status status = LINEAL_OK;
    for (size_t arm = 0; !status && arm < race->arm_count; arm++)
        status = start(race, &race->arms[arm], repeat, &runs[arm], error);
    for (size_t arm = 0; !status && arm < race->arm_count; arm++) {
        race->arms[arm].seconds[repeat] = -lineal_run_progress(runs[arm])->seconds;
        before[arm] = *lineal_run_work(runs[arm]);
    }
    if (!status && race->arm_count)
        race_take_turns(runs, race->arm_count, random);
    for (size_t arm = 0; !status && arm < race->arm_count; arm++) {
        race->arms[arm].seconds[repeat] += lineal_run_progress(runs[arm])->seconds;
        race->arms[arm].work = *lineal_run_work(runs[arm]);
        race->arms[arm].work.nominal -= before[arm].nominal;
        race->arms[arm].work.executed -= before[arm].executed;
        race->arms[arm].work.interpret -= before[arm].interpret;
        status = replicas_agree(runs[0], runs[arm], error);
    }
    for (size_t arm = 0; arm < race->arm_count; arm++)
        lineal_run_destroy(runs[arm]);
    return status;
}

lineal_status race_run(Race *race, lineal_error *error) {
    Random random = {causal_now()};
    lineal_status status = LINEAL_OK;
    for (size_t repeat = 0; !status && repeat < race->repeats; repeat++)
        status = run_once(race, repeat, &random, error);
    return status;
}

Estimate race_speedup(const Race *race, size_t baseline, size_t arm) {
    double ratios[MOST_REPEATS];
    for (size_t repeat = 0; repeat < race->repeats; repeat++)
        ratios[repeat] = race->arms[baseline].seconds[repeat] / race->arms[arm].seconds[repeat];
    return median_of(ratios, race->repeats);
}

Estimate race_seconds(const Race *race, size_t arm) {
    double seconds[MOST_REPEATS];
    memcpy(seconds, race->arms[arm].seconds, sizeof seconds);
    return median_of(seconds, race->repeats);
}

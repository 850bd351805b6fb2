/* Forecasts of a run on many workers. Replicas in virtual time take turns with one of a single
 * worker, and with real ones where the machine has the CPUs. */
#include "measure/study.h"

#include "base/error.h"
#include "base/input.h"
#include "measure/bandwidth.h"
#include "measure/transfer.h"
#include <math.h>

enum { LEAST_PASSES = 3, MOST_PASSES = MOST_GROUPS };

/* Between the cores of one package, on servers of the last ten years: 40 to 130 ns. */
static const double usual_transfer_seconds = 80e-9;

/* Long beside refilling the caches, and short beside a neighbour's bursts. */
static const double chunk_seconds = 0.01;

/* One replica's pass. */
typedef struct {
    Ledger ledger; /* of a real one, only `elapsed` */
    double extra_work, memory, traffic;
} Pass;

/* Replica 0 is one virtual worker, and the forecasts follow it. Then come the real ones. */
typedef struct {
    lineal_study *study;
    Replicas *replicas;
    size_t real_one, real[LINEAL_MOST_FORECASTS]; /* their replicas; 0 for none */
    Pass passes[MOST_REPLICAS][MOST_PASSES];
} Forecaster;

_Static_assert(2 * (LINEAL_MOST_FORECASTS + 1) <= MOST_REPLICAS, "each count has two replicas");

static size_t add_replica(Replicas *replicas, unsigned threads, Forecasting forecast) {
    replicas_add(replicas, PHRASE("threads %u", threads).text)->forecast = forecast;
    return replicas->count - 1;
}

static lineal_status check_request(lineal_study *study, const unsigned *threads, size_t count,
                                   Forecasting forecast, lineal_error *error) {
    if (!threads || !count || count > LINEAL_MOST_FORECASTS)
        return FAIL(error, LINEAL_BAD_SETTING, "--forecast: it takes 1 to %d numbers of workers",
                    LINEAL_MOST_FORECASTS);
    lineal_settings settings = settings_or_defaults(NULL);
    settings.forecast = forecast;
    Topology topology;
    lineal_status status = topology_open(&topology, &settings, (CgroupLimits){0}, error);
    const bool foreign = forecast.topology || study->machine.simulated;
    study->forecasts.cores = foreign ? topology.machine.cores : 0;
    for (size_t i = 0; !status && i < count; i++)
        if (!threads[i] || threads[i] > MAX_THREADS)
            status = FAIL(error, LINEAL_BAD_SETTING, "--forecast: %u is not from 1 to %d workers",
                          threads[i], MAX_THREADS);
        else if (forecast.topology && threads[i] > topology.machine.cpus)
            status = FAIL(error, LINEAL_BAD_SETTING,
                          "--forecast: %u workers are more than the %u CPUs of --topology",
                          threads[i], topology.machine.cpus);
    topology_close(&topology);
    return status;
}

static bool can_measure(const lineal_study *study, unsigned threads) {
    const lineal_machine *machine = &study->machine;
    return threads > 1 && !study->forecasts.cores && threads <= machine->cpus &&
           !(machine->cpu_quota > 0 && machine->cpu_quota < threads);
}

static void add_replicas(Forecaster *forecaster, const unsigned *threads, size_t count,
                         Forecasting forecast) {
    Replicas *replicas = forecaster->replicas;
    replicas->chunk_seconds = chunk_seconds;
    add_replica(replicas, 1, forecast);
    for (size_t i = 0; i < count; i++)
        add_replica(replicas, threads[i], forecast);
    for (size_t i = 0; i < count; i++) {
        if (!can_measure(forecaster->study, threads[i]))
            continue;
        if (!forecaster->real_one)
            forecaster->real_one = add_replica(replicas, 1, (Forecasting){0});
        forecaster->real[i] = add_replica(replicas, threads[i], (Forecasting){0});
    }
}

/* In a trial, the profiler times every part. */
static void play_chunk(Replicas *replicas) {
    for (const size_t *index = replicas->order; index < replicas->order + replicas->count;
         index++) {
        const Pool *pool = run_pool(replicas->at[*index].run);
        causal_profiler *profiler = pool_virtual_time(pool) ? pool_profiler(pool) : NULL;
        causal_begin(profiler, CAUSAL_OTHER, 0);
        replica_play(replicas, *index, true, INFINITY);
        causal_end(profiler, NULL);
    }
}

static double resident_bytes(void) {
    return 1024 * strtod(input_line("/proc/self/status", "RssAnon:").text, NULL);
}

/* A run's memory is what its end gives back. */
static lineal_status record_pass(Forecaster *forecaster, lineal_error *error) {
    Replicas *replicas = forecaster->replicas;
    lineal_forecasts *all = &forecaster->study->forecasts;
    lineal_run *first = replicas->at->run;
    all->last_generation = lineal_run_progress(first)->generation;
    all->whole = lineal_run_progress(first)->finished;
    memcpy(all->digest, lineal_run_digest(first), sizeof all->digest);
    const lineal_work alone = *lineal_run_work(first);
    for (size_t index = replicas->count; index-- > 0;) {
        lineal_run *run = replicas->at[index].run;
        VirtualTime *time = pool_virtual_time(run_pool(run));
        Pass *pass = &forecaster->passes[index][all->passes];
        TRY(replicas_agree(first, run, error));
        pass->traffic = column_traffic(run, all->last_generation + 1 - all->first_generation);
        if (isnan(pass->traffic) || (time && !virtual_ledger(time)))
            return OUT_OF_MEMORY(error);
        pass->ledger = time ? *virtual_ledger(time) : (Ledger){lineal_run_progress(run)->seconds};
        pass->extra_work = seconds_of_extra_work(lineal_run_work(run), &alone);
        const double before = resident_bytes();
        lineal_run_destroy(run);
        replicas->at[index].run = NULL;
        pass->memory = before - resident_bytes();
    }
    all->passes++;
    return LINEAL_OK;
}

/* The first pass takes its share of the time, and the others go as far as it did. A later one that
 * is interrupted does not count. */
static lineal_status play_pass(Forecaster *forecaster, double seconds, lineal_error *error) {
    Replicas *replicas = forecaster->replicas;
    const lineal_forecasts *all = &forecaster->study->forecasts;
    const uint64_t start = monotonic_now();
    bool done = false;
    while (!done && replicas_next_chunk(replicas)) {
        const lineal_progress *progress = lineal_run_progress(replicas->at->run);
        if (all->passes)
            replicas->chunk =
                MIN(replicas->chunk, (uint64_t)(all->last_generation - progress->generation));
        play_chunk(replicas);
        done = all->passes ? progress->generation == all->last_generation
                           : progress->finished || seconds_since(start) > seconds / LEAST_PASSES;
    }
    return !replicas->status && (done || !all->passes) ? record_pass(forecaster, error) : LINEAL_OK;
}

static lineal_estimate speedup_of(const Forecaster *forecaster, size_t one, size_t many) {
    double ratios[MOST_PASSES];
    const size_t passes = forecaster->study->forecasts.passes;
    for (size_t pass = 0; pass < passes; pass++)
        ratios[pass] = forecaster->passes[one][pass].ledger.elapsed /
                       forecaster->passes[many][pass].ledger.elapsed;
    return mean_of(ratios, passes);
}

static void find_losses(lineal_forecast *forecast, const Pass *one, const Pass *many,
                        double weight) {
    const Ledger *ledger = &many->ledger;
    const double threads = forecast->threads, whole = threads * ledger->elapsed,
                 serial = (threads - 1) * ledger->serial, barriers = threads * ledger->barriers;
    forecast->serial += weight * serial / whole;
    forecast->barriers += weight * barriers / whole;
    forecast->imbalance += weight * (whole - ledger->worked - serial - barriers) / whole;
    forecast->lost_reuse += weight * many->extra_work / whole;
    forecast->slower_work +=
        weight * (ledger->worked - one->ledger.elapsed - many->extra_work) / whole;
    forecast->memory = fmax(forecast->memory, many->memory);
    forecast->bandwidth += weight * many->traffic / ledger->elapsed;
}

static void find_curves(StoredForecast *stored, const Pass *passes, size_t count) {
    for (int index = 0; index < PHASE_AND_PART_COUNT; index++) {
        lineal_phase *phase = &stored->phases[index];
        *phase = (lineal_phase){phase_names[index],
                                index < PHASE_COUNT ? NULL : &stored->phases[phase_parents[index]]};
        stored->phase_list[index] = phase;
        for (const Pass *pass = passes; pass < passes + count; pass++)
            phase->cpu_share += pass->ledger.phases[index] / pass->ledger.worked / (double)count;
        for (int step = 0; step < LINEAL_SPEEDUPS; step++) {
            double savings[MOST_PASSES];
            for (size_t pass = 0; pass < count; pass++)
                savings[pass] =
                    passes[pass].ledger.saved[index][step] / passes[pass].ledger.elapsed;
            phase->curve[step] = mean_of(savings, count);
        }
    }
}

/* Of the phases if `parent` is NULL, and otherwise of its parts; `other` is left out. */
static const lineal_phase *leader_of(const StoredForecast *stored, const lineal_phase *parent,
                                     const lineal_phase *other) {
    const lineal_phase *leader = NULL;
    for (const lineal_phase *own = stored->phases; own < stored->phases + PHASE_AND_PART_COUNT;
         own++)
        if (own->parent == parent && own != other && own->cpu_share > 0 &&
            (!leader || own->curve[HALF_SPEED].value > leader->curve[HALF_SPEED].value))
            leader = own;
    return leader;
}

static void conclude(const Forecaster *forecaster, size_t index, unsigned threads) {
    lineal_study *study = forecaster->study;
    const size_t passes = study->forecasts.passes, real = forecaster->real[index];
    StoredForecast *stored = &study->stored_forecasts[index];
    lineal_forecast *forecast = &stored->forecast;
    *forecast =
        (lineal_forecast){threads, speedup_of(forecaster, 0, 1 + index),
                          real ? speedup_of(forecaster, forecaster->real_one, real)
                               : (lineal_estimate){NAN, NAN, NAN},
                          .phase_count = PHASE_AND_PART_COUNT, .phases = stored->phase_list};
    for (size_t pass = 0; pass < passes; pass++)
        find_losses(forecast, &forecaster->passes[0][pass], &forecaster->passes[1 + index][pass],
                    1 / (double)passes);
    find_curves(stored, forecaster->passes[1 + index], passes);
    const lineal_phase *limit = leader_of(stored, NULL, NULL),
                       *next = leader_of(stored, NULL, limit);
    if (limit && !(next && next->curve[HALF_SPEED].high >= limit->curve[HALF_SPEED].low)) {
        forecast->limiting_phase = limit;
        forecast->limiting_part = leader_of(stored, limit, NULL);
    }
    study->forecast_list[index] = forecast;
}

static lineal_status play(Forecaster *forecaster, double seconds, lineal_error *error) {
    lineal_study *study = forecaster->study;
    lineal_forecasts *all = &study->forecasts;
    lineal_status status;
    do
        status = play_pass(forecaster, seconds, error);
    while (!status && !forecaster->replicas->status && !study->interrupted &&
           all->passes < MOST_PASSES &&
           seconds_since(study->began_at) * ((double)all->passes + 1) / (double)all->passes <
               1.1 * seconds);
    const lineal_status closed = replicas_close(forecaster->replicas, status ? NULL : error);
    for (size_t pass = 0; pass < all->passes; pass++)
        all->seconds += forecaster->passes[0][pass].ledger.elapsed / (double)all->passes;
    return status ? status : closed;
}

lineal_status lineal_study_forecast(lineal_study *study, double seconds, const unsigned *threads,
                                    size_t count, const char *topology,
                                    const lineal_forecasts **forecasts, lineal_error *error) {
    REQUIRE(forecasts, error);
    *forecasts = NULL;
    TRY(study_begin(study, seconds, error));
    const double transfer = measure_transfer();
    const Forecasting forecast = {isnan(transfer) ? usual_transfer_seconds : transfer, topology};
    study->forecasts = (lineal_forecasts){count, study->forecast_list, study->first_generation,
                                          .transfer_seconds = forecast.transfer_seconds,
                                          .transfer_measured = !isnan(transfer)};
    TRY(check_request(study, threads, count, forecast, error));
    Forecaster *forecaster = calloc(1, sizeof *forecaster);
    if (!forecaster)
        return OUT_OF_MEMORY(error);
    forecaster->study = study;
    forecaster->replicas = study_replicas(study, seconds, NULL);
    forecaster->replicas->deadline = 0; /* all replicas must play each chunk whole */
    add_replicas(forecaster, threads, count, forecast);
    const lineal_status status = play(forecaster, seconds, error);
    for (size_t i = 0; !status && i < count; i++)
        conclude(forecaster, i, threads[i]);
    free(forecaster);
    *forecasts = status ? NULL : &study->forecasts;
    return study_end(study, status, error);
}

/* Automatic settings and the tuner against fixed ones: adapt [twelve|follow|overhead] */
#include "harness.h"

#include "eval/evaluator.h"
#include "report/terminal.h"
#include "search/linear/variation.h"
#include <math.h>

#define ARITHMETIC "ops add,sub,mul,div "
#define TRANSCENDENTAL "ops add,sub,mul,div,sin,exp,log "
#define BRANCHING "ops add,sub,mul,div,min,if "
#define SHORT "length 10:30 "
#define LONG "length 150:250 "

/* Populations and generations are cut so that a run takes a few tenths of a second. */
static const struct {
    const char *name;
    size_t rows;
    const char *settings;
} workloads[] = {
    {"short arithmetic", 100, ARITHMETIC SHORT "generations 1000"},
    {"long transcendental", 100, TRANSCENDENTAL LONG "generations 100"},
    {"short branching", 100, BRANCHING SHORT "population 30 generations 15000"},
    {"long arithmetic", 1000, ARITHMETIC LONG "generations 100"},
    {"short transcendental", 1000, TRANSCENDENTAL SHORT "generations 100"},
    {"long branching", 1000, BRANCHING LONG "generations 80"},
    {"short arithmetic", 10000, ARITHMETIC SHORT "generations 80"},
    {"long transcendental", 10000, TRANSCENDENTAL LONG "population 100 generations 30"},
    {"long branching", 10000, BRANCHING LONG "population 200 generations 50"},
    {"long arithmetic", 100000, ARITHMETIC LONG "population 50 generations 40"},
    {"short transcendental", 1000000, TRANSCENDENTAL SHORT "population 12 generations 15"},
    {"short branching", 1000000, BRANCHING SHORT "population 30 generations 15"},
};

static const char *const grid_tiles[] = {"256", "512", "1024", "2048"}, *const grid_caches[] = {
                                                                            "off", "2"};
enum {
    TILES = COUNT_OF(grid_tiles),
    CACHES = COUNT_OF(grid_caches),
    GRID = 2 * 2 * CACHES * TILES
};

typedef struct {
    char settings[80];
    double time; /* over that of auto */
} GridPoint;

static int compare_times(const void *a, const void *b) {
    double left = ((const GridPoint *)a)->time, right = ((const GridPoint *)b)->time;
    return (left > right) - (left < right);
}

/* Back end by threads by cache by tile, fastest first. Each row of tiles races against auto. */
static void search_grid(GridPoint *grid, size_t rows, const char *workload) {
    for (size_t first = 0; first < GRID; first += TILES) {
        const char *arms[TILES + 2] = {"seed 1"};
        for (size_t i = 0; i < TILES; i++) {
            snprintf(grid[first + i].settings, sizeof grid->settings,
                     "backend %s threads %zu cache %s tile %s speculate off",
                     first < GRID / 2 ? "vector" : "native", 1 + first / TILES / CACHES % 2,
                     grid_caches[first / TILES % CACHES], grid_tiles[i]);
            arms[1 + i] = grid[first + i].settings;
        }
        const Replicas *race = bench_race(rows, workload, 1, arms);
        for (size_t i = 0; i < TILES; i++)
            grid[first + i].time = 1 / replica_speedup(race, 0, 1 + i).value;
    }
    qsort(grid, GRID, sizeof *grid, compare_times);
}

static void tuned_settings(char *text, size_t size, size_t rows, const char *workload,
                           double seconds) {
    static const char *const names[] = {"threads", "cache",     "tile",         "backend",
                                        "isa",     "placement", "cache-memory", "speculate"};
    lineal_table *table = bench_table(rows, BENCH_FEATURES);
    lineal_settings settings = bench_settings(workload);
    lineal_study *study = bench_study(table, &settings);
    const lineal_tuning *tuning;
    check(lineal_study_tune(study, seconds, &tuning, &bench_error));
    for (size_t i = 0, used = 0; i < COUNT_OF(names); i++)
        used += snprintf(text + used, size - used, "%s %s ", names[i],
                         phrase_setting(tuning->settings, names[i]).text);
    lineal_study_destroy(study);
    lineal_table_destroy(table);
}

static void twelve(void) {
    enum { TUNING_SECONDS = 6 };
    printf("Time over that of the best of %d fixed settings, timed afresh; tune had %d "
           "s\n%-22s%8s%7s%7s%8s%7s  best fixed\n",
           GRID, TUNING_SECONDS, "workload", "rows", "auto", "tune", "median", "worst");
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        GridPoint grid[GRID];
        char tuned[160];
        search_grid(grid, workloads[i].rows, workloads[i].settings);
        tuned_settings(tuned, sizeof tuned, workloads[i].rows, workloads[i].settings,
                       TUNING_SECONDS);
        const Replicas *race =
            bench_race(workloads[i].rows, workloads[i].settings, 7,
                       (const char *[]){grid[0].settings, "seed 1", tuned, NULL});
        double automatic = replica_speedup(race, 1, 0).value;
        printf("%-22s%8zu%7.2f%7.2f%8.2f%7.2f  %s\n", workloads[i].name, workloads[i].rows,
               automatic, replica_speedup(race, 2, 0).value, grid[GRID / 2].time * automatic,
               grid[GRID - 1].time * automatic, grid[0].settings);
        fflush(stdout);
    }
}

enum { GROWING_PROGRAMS = 16, GROWN_LENGTH = 2048, FOLLOWERS = 3, ROUNDS = 60 };

/* Microseconds a call, over about 5 ms. */
static double time_calls(lineal_evaluator *evaluator, const lineal_instruction *code,
                         size_t length) {
    size_t offsets[GROWING_PROGRAMS + 1], calls = 0;
    for (size_t p = 0; p <= GROWING_PROGRAMS; p++)
        offsets[p] = p * length;
    uint64_t start = causal_now();
    for (; causal_now() - start < 5000000; calls++)
        check(lineal_evaluate(evaluator, code, offsets, GROWING_PROGRAMS, NULL, NULL, NULL, NULL,
                              &bench_error));
    pool_rest(evaluator->engine->pool);
    return (double)(causal_now() - start) * 1e-3 / (double)calls;
}

/* A caller's programs grow from a size where a second thread only gets in the way. */
static void follow(void) {
    static lineal_instruction code[GROWING_PROGRAMS * GROWN_LENGTH];
    const char *const threads[FOLLOWERS] = {"threads 1", "threads 2", "threads auto"};
    lineal_table *table = bench_table(256, BENCH_FEATURES);
    lineal_evaluator *evaluators[FOLLOWERS];
    lineal_settings settings =
        bench_settings(ARITHMETIC "registers 4 length 2048 memo off skip-introns off");
    Language language = language_for(&settings, BENCH_FEATURES, 1, 0);
    for (size_t p = 0; p < GROWING_PROGRAMS; p++)
        vary_randomly(&language, &(Random){p}, code + p * GROWN_LENGTH);
    for (size_t i = 0; i < FOLLOWERS; i++) {
        check(settings_apply(&settings, threads[i], &bench_error));
        check(lineal_evaluator_create(table, &settings, &evaluators[i], &bench_error));
    }
    puts("Microseconds for 16 programs on 256 rows, as they grow\n  length  1 thread  2 threads    "
         " auto  auto ends with");
    for (size_t length = 2; length <= GROWN_LENGTH; length *= 4) {
        double times[FOLLOWERS][ROUNDS];
        for (size_t round = 0; round < ROUNDS; round++)
            for (size_t i = 0; i < FOLLOWERS; i++)
                times[i][round] = time_calls(evaluators[i], code, length);
        const Engine *automatic = evaluators[2]->engine;
        const lineal_stage *stage = &automatic->stages[automatic->stage_count - 1];
        printf("%8zu%10.1f%11.1f%9.1f  %u thread%s: %s\n", length,
               median_of(times[0], ROUNDS).value, median_of(times[1], ROUNDS).value,
               median_of(times[2], ROUNDS).value, stage->threads, plural(stage->threads),
               stage->reason);
    }
    for (size_t i = 0; i < FOLLOWERS; i++)
        lineal_evaluator_destroy(evaluators[i]);
    lineal_table_destroy(table);
}

/* The fixed arm has the settings that auto keeps to. */
static void overhead(void) {
    const size_t rows[] = {100, 8192};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        printf("Adapting where nothing changes: fixed length, no reuse, %zu rows\n", rows[i]);
        print_race(bench_race(
            rows[i], ARITHMETIC "length 50 memo off skip-introns off cache off generations 100", 15,
            (const char *[]){i ? "threads 2 tile 1024 backend native"
                               : "threads 2 tile 512 backend vector",
                             "threads auto tile auto backend auto", NULL}));
    }
}

int main(int argc, char **argv) {
    const Part parts[] = {{"twelve", twelve}, {"follow", follow}, {"overhead", overhead}};
    return run_parts(parts, COUNT_OF(parts), argc, argv);
}

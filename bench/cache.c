/* What the caches gain, lose and hold: cache [scalar|vector|reuse|sweep|memory] */
#include "harness.h"

#include "report/terminal.h"
#include <math.h>

#define THESIS "preset thesis length 200 "

static void scalar(void) {
    enum { POINTS = 6 };
    puts("Scalar, thesis preset, length 200, introns kept, memo off, 256 rows, 40 generations");
    const Replicas *race =
        bench_race(256, THESIS "backend scalar skip-introns off memo off generations 40 threads 1",
                   3, (const char *[]){"cache off", "cache 6", "cache auto", NULL});
    print_race(race);
    const lineal_work *work = &race->at[1].work;
    printf("  with %d points, varied offspring skip %.1f%% of their instructions (theory %.1f%%), "
           "and wall time "
           "falls by %.1f%%\n",
           POINTS, 100 * (double)work->varied_saved_by_traces / (double)work->varied_nominal,
           100 * (0.5 - 0.5 / (POINTS + 1)), 100 * (1 - 1 / replica_speedup(race, 0, 1).value));
}

static void vector(void) {
    char settings[128];
    for (int threads = 1; threads <= 2; threads++)
        for (int seed = 1; seed <= 3; seed++) {
            printf("Vector, thesis preset, length 200, 4 registers, 4,096 rows, seed %d, %d "
                   "thread%s\n",
                   seed, threads, plural(threads));
            snprintf(settings, sizeof settings,
                     THESIS "backend vector registers 4 threads %d seed %d", threads, seed);
            print_race(
                bench_race(4096, settings, 3, (const char *[]){"cache off", "cache auto", NULL}));
        }
    puts("Other uses of the arena (seed 1, 2 threads)");
    print_race(bench_race(4096, THESIS "backend vector registers 4 threads 2", 3,
                          (const char *[]){"cache off", "cache off tile 1024", "cache 1", "cache 3",
                                           "cache auto", NULL}));
}

static void reuse(void) {
    puts("Each kind of reuse in turn: vector, thesis preset, length 200, 4 registers, 4,096 rows");
    print_race(bench_race(4096, THESIS "backend vector registers 4 threads 2", 3,
                          (const char *[]){"cache off memo off skip-introns off",
                                           "cache off memo off", "cache off", "cache auto", NULL}));
}

/* Each cell's population and generations are cut to keep a run near a fifth of a second. */
static double sweep_cell(const char *backend, double rate, size_t rows, int length) {
    double programs = 0.2 * rate / (length * (0.3 * (double)rows + rate * 1e-8) + 4 * (double)rows);
    int population = (int)fmin(fmax(programs / 20, 6), 1000),
        generations = (int)fmin(fmax(programs / population, 8), 400);
    char settings[160];
    snprintf(settings, sizeof settings,
             "preset thesis registers 4 backend %s length %d population %d generations %d", backend,
             length, population, generations);
    return replica_speedup(
               bench_race(rows, settings, 11, (const char *[]){"cache off", "cache auto", NULL}), 0,
               1)
        .value;
}

static void sweep_backend(const char *backend, double rate, size_t most_rows) {
    const int lengths[] = {10, 30, 100, 300, 1000};
    double worst = INFINITY;
    printf("Speed of cache auto over cache off, %s\n%10s", backend, "length");
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        printf("%7d", lengths[i]);
    for (size_t rows = 100; rows <= most_rows; rows *= 10) {
        printf("\n%10zu", rows);
        for (size_t i = 0; i < COUNT_OF(lengths); i++) {
            double speedup = sweep_cell(backend, rate, rows, lengths[i]);
            worst = fmin(worst, speedup);
            printf("%7.2f", speedup);
            fflush(stdout);
        }
    }
    printf("\n  worst: %.3f\n", worst);
}

static void sweep(void) {
    sweep_backend("vector", 4e10, 1000000);
    sweep_backend("scalar", 1e9, 10000);
}

static void memory(void) {
    const char *const uses[] = {"cache auto", "cache 6", "cache 6 cache-memory 8M"};
    lineal_table *table = bench_table(2048, 10);
    puts("Resident memory over 10,000 generations of 300 programs, at generation 100, 1,000 and "
         "10,000");
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        lineal_settings settings =
            bench_settings(THESIS "registers 4 population 300 generations 10000");
        check(settings_apply(&settings, uses[i], &bench_error));
        lineal_run *run;
        check(lineal_run_create(table, &settings, &run, &bench_error));
        printf("  %-24s", uses[i]);
        for (int64_t goal = 100; goal <= 10000; goal *= 10) {
            lineal_run_advance(run, goal - lineal_run_progress(run)->generation, 0);
            printf("%10s", phrase_bytes(resident_bytes()).text);
        }
        const lineal_work *work = lineal_run_work(run);
        printf("; caches %s of %s; digest %.8s\n",
               phrase_bytes((double)(work->arena_bytes + work->memo_bytes)).text,
               phrase_bytes((double)lineal_run_settings(run)->cache_memory).text,
               lineal_run_digest(run));
        lineal_run_destroy(run);
    }
    lineal_table_destroy(table);
}

int main(int argc, char **argv) {
    const Part parts[] = {{"scalar", scalar},
                          {"vector", vector},
                          {"reuse", reuse},
                          {"sweep", sweep},
                          {"memory", memory}};
    return run_parts(parts, COUNT_OF(parts), argc, argv);
}

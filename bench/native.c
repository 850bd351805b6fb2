/* Native code and speculation: native [speed|cache|speculation|misled] */
#include "harness.h"

#include <inttypes.h>

enum { ROWS = 32768, REPEATS = 7 };

/* Every division waits for one divider, so programs of nothing else give the ceiling. */
static void speed(void) {
    static const char *const operators[] = {"add,sub,mul,div", "add,sub,mul", "div",
                                            "add,sub,mul,div,sin,cos,tanh,exp", "add,mul,log,pow"};
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        char settings[160];
        snprintf(settings, sizeof settings,
                 PLAIN "ops %s length 100 threads 1 population 200 generations 3", operators[i]);
        printf("100 instructions of %s, 32,768 rows, no reuse, compiling and losses included\n",
               operators[i]);
        print_race(bench_race(ROWS, settings, REPEATS,
                              (const char *[]){"backend vector", "backend native", NULL}));
    }
}

static void cache(void) {
    puts("Native code, thesis preset, length 200, 4 registers, 32,768 rows");
    print_race(bench_race(ROWS,
                          "preset thesis length 200 registers 4 generations 20 backend native", 5,
                          (const char *[]){"cache off", "cache auto", "cache 2", NULL}));
}

static void print_speculation(const Replicas *race) {
    print_race(race);
    const lineal_work *work = &race->at[1].work;
    printf("  with it on, %" PRIu64 " of %" PRIu64 " tiles were rolled back\n",
           work->speculation_misses, work->speculated_tiles);
}

static const char *const speculating[] = {"speculate off", "speculate on", "speculate auto", NULL};

static void speculation(void) {
    static const char *const operators[] = {"add,sub,mul,div,if", "add,sub,mul,div,sin,exp,log,if"};
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        char settings[160];
        snprintf(settings, sizeof settings,
                 "preset thesis ops %s length 200 registers 4 population 200 generations 60",
                 operators[i]);
        printf("Evolving with %s, 32,768 rows\n", operators[i]);
        print_speculation(bench_race(ROWS, settings, 5, speculating));
    }
}

/* The rows that are sampled are all alike, so every guard looks constant. */
static void misled(void) {
    static Replicas race;
    for (size_t rows = ROWS; rows <= (size_t)16 * ROWS; rows *= 16) {
        lineal_table *table = bench_table(rows, BENCH_FEATURES);
        for (size_t feature = 0; feature < BENCH_FEATURES; feature++)
            for (size_t row = 1; row < 1024; row++)
                table->columns[feature][row] = table->columns[feature][0];
        lineal_settings settings = bench_settings(
            "preset thesis ops add,sub,mul,div,if length 200 registers 4 population 100");
        check(settings_apply(&settings, rows > ROWS ? "generations 8" : "generations 100",
                             &bench_error));
        race = (Replicas){.table = table, .settings = &settings, .repeats = 5};
        for (const char *const *arm = speculating; *arm; arm++)
            replicas_add(&race, *arm);
        check(replicas_repeat(&race, &bench_error));
        printf("%zu rows that start with 1,024 copies of one row\n", rows);
        print_speculation(&race);
        lineal_table_destroy(table);
    }
}

int main(int argc, char **argv) {
    const Part parts[] = {
        {"speed", speed}, {"cache", cache}, {"speculation", speculation}, {"misled", misled}};
    return run_parts(parts, COUNT_OF(parts), argc, argv);
}

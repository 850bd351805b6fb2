/* The vector interpreter against the scalar one, and more threads against one. */
#include "harness.h"

#include <math.h>

enum { ROWS = 4096, REPEATS = 11 };

/* A neighbour on the host can halve one core's speed for seconds at a time. Wall time shows that;
 * the share of the time that workers had work shows what the pool itself loses. */
static void print_scaling(const Replicas *race) {
    double best[2] = {INFINITY, INFINITY};
    for (size_t arm = 0; arm < 2; arm++)
        for (size_t repeat = 0; repeat < race->repeats; repeat++)
            best[arm] = fmin(best[arm], race->at[arm].seconds[repeat]);
    const lineal_work *work = &race->at[1].work;
    double busy = work->interpret + work->copy + work->select;
    lineal_estimate cost = replica_speedup(race, 2, 1);
    printf("  two threads: %.2fx one in the fastest run of each, and busy %.1f%% of the time\n"
           "  eight threads take %.2fx [%.2f, %.2f] the time of two\n",
           best[0] / best[1], 100 * busy / (busy + work->wait + work->other), cost.value, cost.low,
           cost.high);
}

int main(void) {
    const char *backends[5] = {"backend scalar", "backend vector isa baseline"};
    if (widest_isa() >= ISA_AVX2)
        backends[2] = "backend vector isa avx2";
    if (widest_isa() >= ISA_AVX512)
        backends[3] = "backend vector isa avx512";
    puts("100 arithmetic instructions, 4,096 rows, no reuse, whole runs with their losses\n"
         "One thread, 100 programs, 10 generations");
    print_race(bench_race(ROWS, PLAIN "length 100 threads 1 population 100 generations 10", REPEATS,
                          backends));

    puts("1,000 programs, 40 generations");
    const Replicas *race =
        bench_race(ROWS, PLAIN "backend vector length 100 generations 40", 3 * REPEATS,
                   (const char *[]){"threads 1", "threads 2", "threads 8", NULL});
    print_race(race);
    print_scaling(race);
    return 0;
}

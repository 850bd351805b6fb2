/* The vector interpreter against the scalar one, and more threads against one. */
#include "harness.h"

enum { ROWS = 4096, REPEATS = 11 };

int main(void) {
    const char *backends[5] = {"backend scalar", "isa baseline"};
    if (widest_isa() >= ISA_AVX2)
        backends[2] = "isa avx2";
    if (widest_isa() >= ISA_AVX512)
        backends[3] = "isa avx512";
    puts("100 arithmetic instructions, 4,096 rows, no reuse, whole runs with their losses\n"
         "One thread, 100 programs, 10 generations");
    print_race(bench_race(ROWS, PLAIN "length 100 threads 1 population 100 generations 10", REPEATS,
                          backends));

    puts("1,000 programs, 40 generations");
    const Race *race = bench_race(ROWS, PLAIN "length 100 generations 40", REPEATS,
                                  (const char *[]){"threads 1", "threads 2", "threads 8", NULL});
    print_race(race);
    Estimate cost = race_speedup(race, 2, 1);
    printf("  eight threads take %.2fx [%.2f, %.2f] the time of two\n", cost.value, cost.low,
           cost.high);
    return 0;
}

/* How time and memory grow with the rows, the population and the length: growth [tenfold|large] */
#include "harness.h"

#include "report/terminal.h"
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPEATS = 5 };

typedef struct {
    double seconds, bytes;
} Cost;

/* In a process of its own, so that its peak memory is its own. */
static Cost cost_of(size_t rows, const char *workload) {
    int channel[2];
    Cost cost = {0};
    fflush(stdout);
    if (pipe(channel))
        exit(EXIT_FAILURE);
    if (!fork()) {
        const lineal_settings settings = bench_settings(workload);
        lineal_run *run;
        check(lineal_run_create(bench_table(rows, BENCH_FEATURES), &settings, &run, &bench_error));
        lineal_run_advance(run, 0, 0);
        _exit(write(channel[1], &lineal_run_progress(run)->seconds, sizeof(double)) < 0);
    }
    close(channel[1]);
    struct rusage usage;
    if (read(channel[0], &cost.seconds, sizeof(double)) <= 0 || wait4(-1, NULL, 0, &usage) < 0)
        exit(EXIT_FAILURE);
    close(channel[0]);
    cost.bytes = 1024.0 * (double)usage.ru_maxrss;
    return cost;
}

static void compare(const char *name, size_t rows, const char *small, size_t more_rows,
                    const char *large) {
    double times[REPEATS], memories[REPEATS];
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const Cost before = cost_of(rows, small), after = cost_of(more_rows, large);
        times[repeat] = after.seconds / before.seconds;
        memories[repeat] = after.bytes / before.bytes;
    }
    const lineal_estimate time = median_of(times, REPEATS);
    printf("  %-36s time %5.2fx [%.2f, %.2f], memory %5.2fx\n", name, time.value, time.low,
           time.high, median_of(memories, REPEATS).value);
}

#define SHAPE(population, length) PLAIN "generations 4 population " #population " length " #length

static void tenfold(void) {
    puts("Ten times the work, with no reuse");
    compare("rows, from 10,000", 10000, SHAPE(200, 100), 100000, SHAPE(200, 100));
    compare("rows, from 100,000", 100000, SHAPE(40, 100), 1000000, SHAPE(40, 100));
    compare("population, from 1,000", 4096, SHAPE(1000, 100), 4096, SHAPE(10000, 100));
    compare("length, from 100", 4096, SHAPE(1000, 100), 4096, SHAPE(1000, 1000));
}

static void large(void) {
    const char *const workloads[] = {"preset thesis population 100 generations 2",
                                     "readout auto generations 20"};
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        printf("Ten million rows of ten features, %s: %s at most\n", workloads[i],
               phrase_bytes(cost_of(10000000, workloads[i]).bytes).text);
}

int main(int argc, char **argv) {
    const Part parts[] = {{"tenfold", tenfold}, {"large", large}};
    return run_parts(parts, COUNT_OF(parts), argc, argv);
}

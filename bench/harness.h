/* What the benchmark programs share. They stop at the first error. */
#pragma once

#include "measure/replica.h"

/* Arithmetic programs with every kind of reuse off. */
#define PLAIN "ops add,sub,mul,div cache off memo off skip-introns off "

enum { BENCH_FEATURES = 10 };

extern lineal_error bench_error;

/* Exits with the message in bench_error unless `status` is LINEAL_OK. */
void check(lineal_status status);

lineal_table *bench_table(size_t rows, size_t features);

/* Plain LGP unless `pairs` asks for a readout. */
lineal_settings bench_settings(const char *pairs);

lineal_study *bench_study(const lineal_table *table, const lineal_settings *settings);

/* Races `arms`, which end with NULL, on generated data. The result lasts until the next call. */
const Replicas *bench_race(size_t rows, const char *settings, size_t repeats,
                           const char *const *arms);

/* Resident memory of this process. */
double resident_bytes(void);

/* A line for each arm: its time, its rates, and its speed against the first. */
void print_race(const Replicas *race);

typedef struct {
    const char *name;
    void (*run)(void);
} Part;

/* Runs the part that the command line names, or all. Returns the exit status. */
int run_parts(const Part *parts, size_t count, int argc, char **argv);

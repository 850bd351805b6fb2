/* The result of a run, as text and JSON. */
#pragma once

#include "report/compare.h"

typedef struct {
    const char *name; /* of the data */
    const lineal_table *table;
    lineal_run *run; /* the last repeat */
    Timings timings;
    lineal_score train, test; /* no test: 0 rows */
} RunResult;

/* To standard output. */
void print_run(const RunResult *result);
json_t *json_of_run(const RunResult *result);

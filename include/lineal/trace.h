/* The execution trace of one program on one row. */
#ifndef LINEAL_TRACE_H
#define LINEAL_TRACE_H

#include "program.h"
#include "table.h"
#include <stdbool.h>

/* Step 0 is the start, and step i follows instruction i, counted from 1. */
typedef struct lineal_trace {
    size_t steps, registers;
    float *values;     /* values[step * registers + r] */
    bool *skipped;     /* a false `if` kept the step's instruction from running */
    bool *intron;      /* the step's instruction cannot reach an output */
    bool *cache_point; /* a stored trace keeps the registers of this step */
} lineal_trace;

/* `row` counts from 0. Uses the settings registers and cache; for cache "auto" it marks the points
 * that would be best if copying a register cost one instruction, and at least one. Fails with
 * LINEAL_BAD_SETTING for a row past the end, and LINEAL_BAD_DATA for a malformed program. */
LINEAL_API lineal_status lineal_trace_create(const lineal_instruction *instructions, size_t length,
                                             const lineal_table *table, size_t row,
                                             const lineal_settings *settings, lineal_trace **trace,
                                             lineal_error *error);
LINEAL_API void lineal_trace_destroy(lineal_trace *trace);

#endif

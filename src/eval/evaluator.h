/* The public evaluator's insides. */
#pragma once

#include "eval/state.h"
#include <lineal/evaluator.h>

/* The evaluator's own copy of a population, against which the next one is compared. */
typedef struct {
    lineal_instruction *code, *spare;
    size_t capacity;
} Submission;

struct lineal_evaluator {
    Engine *engine;
    const lineal_table *table;
    int64_t loss_setting;         /* as the caller gave it */
    Submission current, previous; /* as the engine's sets */
};

/* Checks all of a caller's population but its instructions, and finds the longest program. */
lineal_status evaluator_check_population(const lineal_evaluator *evaluator,
                                         const lineal_instruction *instructions,
                                         const size_t *offsets, size_t count, uint32_t *longest,
                                         lineal_error *error);

/* As program_import, for this evaluator. */
lineal_status evaluator_import(const lineal_evaluator *evaluator, const lineal_instruction *code,
                               size_t length, lineal_instruction *canonical, size_t *registers_used,
                               lineal_error *error);

/* The public evaluator's insides. */
#pragma once

#include "eval/state.h"
#include <lineal/evaluator.h>

/* The evaluator's own copy of a population, against which the next one is compared. */
typedef struct {
    lineal_instruction *code, *spare;
    size_t capacity;
} Submission;

/* What one worker found while checking its share of a population. */
typedef struct {
    _Alignas(CACHE_LINE_PAIR) size_t registers;
    lineal_error error;
} Inspection;

struct lineal_evaluator {
    Engine *engine;
    const lineal_table *table;
    int64_t loss_setting;         /* as the caller gave it */
    Submission current, previous; /* as the engine's sets */
    Inspection *inspections;      /* by worker */
};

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

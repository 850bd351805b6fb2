/* Making programs: at random, by crossover and by mutation. A change leaves all before its start
 * alone. Plain variation draws that start uniformly, as the model of trace caching assumes. */
#pragma once

#include "base/random.h"
#include "data/table.h"
#include "program/operators.h"
#include "settings/settings.h"

typedef struct {
    uint32_t registers, outputs, features, shortest, longest;
    bool plain; /* no mutation is aimed at effective code */
    uint32_t operator_count;
    uint8_t operators[OPERATOR_COUNT]; /* LINEAL_IF_LESS stands for both conditions */
    uint32_t allowed;                  /* the same, a bit each */
    const Extensions *own;

    /* With a readout, the rows that constants are drawn from; otherwise NULL. */
    const lineal_table *table;
    uint32_t rows;
} Language;

typedef struct {
    const lineal_instruction *code;
    uint32_t length;
} Program;

Language language_for(const lineal_settings *resolved, size_t features, uint32_t outputs);

/* `own` must outlive the language. */
void language_add_own(Language *language, const Extensions *own);

unsigned draw_operator(const Language *language, Random *random);

/* Steps of many sizes, so that a constant can both travel and settle. */
void nudge(Random *random, float *constant);

/* Each writes canonical code to `child`, which has room for the longest program, and returns its
 * length. */
uint32_t vary_randomly(const Language *language, Random *random, lineal_instruction *child);
uint32_t vary_by_crossover(const Language *language, Random *random, Program parent, Program mate,
                           lineal_instruction *child);
uint32_t vary_by_mutation(const Language *language, Random *random, Program parent,
                          lineal_instruction *child);

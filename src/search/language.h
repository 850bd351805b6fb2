/* What programs may be made of, and the draws that all kinds of variation share. */
#pragma once

#include "base/random.h"
#include "data/table.h"
#include "program/instruction.h"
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

/* `resolved` must outlive the language. */
Language language_for(const lineal_settings *resolved, size_t features, uint32_t outputs);

unsigned draw_operator(const Language *language, Random *random);

/* Steps of many sizes, so that a constant can both travel and settle. */
void nudge(Random *random, float *constant);

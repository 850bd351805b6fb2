/* What programs may be made of, and the draws that all kinds of variation share. */
#pragma once

#include "base/random.h"
#include "data/table.h"
#include "expression/bounds.h"
#include "expression/units.h"
#include "program/instruction.h"
#include "settings/settings.h"

typedef struct {
    uint32_t registers, outputs, features, shortest, longest;
    bool plain;   /* no mutation is aimed at effective code */
    bool boolean; /* it has no constants */
    uint32_t operator_count;
    uint8_t operators[OPERATOR_COUNT]; /* to draw; LINEAL_IF_LESS is both conditions */
    uint32_t allowed;                  /* all that programs may have, a bit each */
    uint32_t undrawn;                  /* those of them that are never drawn at random */
    const Extensions *own;

    /* With a readout, the rows that constants are drawn from; otherwise NULL. */
    const lineal_table *table;
    uint32_t rows;
    Interval *ranges;              /* by feature: a new term must be regular throughout them */
    const UnitSystem *unit_system; /* with --units, and then `units` has each feature's */
    const Unit *units;
    uint32_t most_size, term_size; /* with a readout: see is_small_enough */
} Language;

/* Whether a program of this size may make a model within --max-size. Each term adds `term_size`
 * more, for the sums of further classes. */
static inline bool is_small_enough(const Language *language, uint32_t size, uint32_t terms) {
    return size + terms * language->term_size <= language->most_size;
}

/* `resolved` must outlive the language. */
Language language_for(const lineal_settings *resolved, size_t features, uint32_t outputs,
                      uint32_t undrawn);

unsigned draw_operator(const Language *language, Random *random);

/* Steps of many sizes, so that a constant can both travel and settle. */
void nudge(Random *random, float *constant);

/* Under a readout a program is a row of blocks. Each computes one term in the working registers,
 * which follow the terms' own, and ends with its only write to that term's register. */
#pragma once

#include "fit/gram.h"
#include "program/instruction.h"

enum { LONGEST_TERM = 32 };

/* The block of each term; of length 0 where a program lacks it. */
typedef struct {
    Program blocks[MOST_TERMS];
    uint32_t present[MOST_TERMS], count; /* the terms that it has */
    uint32_t length;                     /* of them all */
} Terms;

/* `width` is the number of the terms' registers. */
void terms_split(Terms *terms, uint32_t width, Program program);

/* Instructions that compute something, and two for each term's weight and sum. */
uint32_t terms_size(uint32_t width, Program program);

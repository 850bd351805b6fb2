/* Executing a program symbolically, into a formula. */
#pragma once

#include "model/formula.h"

/* How far constant factors may move outwards, to merge with others. Moving one past a division
 * changes the result where the divisor is 0, and moving any can overflow. */
typedef enum { FACTORS_STAY, FACTORS_STOP_AT_DIVISIONS, FACTORS_MOVE } Factors;

typedef struct {
    Formula *formula;
    Factors factors;
    int digits;            /* that constants are rounded to; 0 for all */
    const double *scales;  /* NULL, or the program reads feature f times scales[f] */
    const double *offsets; /* NULL, or it reads feature f less offsets[f] */
} Translation;

/* A node times a factor. */
typedef struct {
    NodeId node;
    double factor;
} Scaled;

/* Gives the final value of each of LINEAL_MAX_REGISTERS registers. */
void translate(const Translation *translation, const lineal_instruction *code, size_t length,
               Scaled *registers);

/* The value as one node. */
NodeId translation_settle(const Translation *translation, Scaled value);

/* Opens a formula with the program's first `width` registers as outputs, simplified only in ways
 * that change no result. Call formula_clear after a failure too. */
bool formula_of_program(Formula *formula, const lineal_instruction *code, size_t length,
                        uint32_t width, const double *offsets);

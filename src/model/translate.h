/* Executing a program symbolically, into a formula. */
#pragma once

#include "model/formula.h"

typedef struct {
    Formula *formula;
    const double *scales;  /* NULL, or the program reads feature f times scales[f] */
    const double *offsets; /* NULL, or it reads feature f less offsets[f] */
} Translation;

/* Gives the final value of each of LINEAL_MAX_REGISTERS registers. */
void translate(const Translation *translation, const lineal_instruction *code, size_t length,
               NodeId *registers);

/* Opens a formula with the program's first `width` registers as outputs, simplified only in ways
 * that change no result. Call formula_clear after a failure too. */
bool formula_of_program(Formula *formula, const lineal_instruction *code, size_t length,
                        uint32_t width, const double *offsets);

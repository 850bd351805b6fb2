/* Whether another way of rounding gives other predictions. */
#pragma once

#include "model/model.h"

/* What an export may round differently: only exp, sin and their like, or every operator. A program
 * rounds its features, constants and results to float32. */
typedef enum { ROUNDS_NOTHING, ROUNDS_FUNCTIONS, ROUNDS_EVERYTHING, ROUNDS_TO_FLOAT } Rounding;

/* Tries rows from the ranges of the model's training columns. Gives the share of them on which the
 * equation, rounded so, changes its class, or its value by `tolerance` of both that value and the
 * target's spread. False without memory. */
bool rounding_magnified(const lineal_model *model, const Equation *equation, Rounding rounding,
                        double tolerance, double *share);

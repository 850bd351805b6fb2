/* Whether another way of rounding gives other predictions. */
#pragma once

#include "model/formula.h"
#include "model/model.h"

/* What an export may round differently: only exp, sin and their like, or every operator. */
typedef enum { ROUNDS_NOTHING, ROUNDS_FUNCTIONS, ROUNDS_EVERYTHING } Rounding;

/* Tries rows from the ranges of the training columns, and gives the share of them on which moving
 * those results by one bit changes the prediction noticeably. False without memory. */
bool rounding_magnified(const lineal_model *model, Rounding rounding, double *share);

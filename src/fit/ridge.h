/* A plain linear model of many columns, whose weights are held back alike once the columns are
 * standardised: ridge regression, or for classes logistic regression with a normal prior. */
#pragma once

#include "fit/fit.h"

/* The work grows as the cube. */
enum { MOST_RIDGE_COLUMNS = 320 };

/* Writes `weights` as fit_weights does, and to `held_out` a column of problem->rows values for each
 * output, each from a fit without its row. False without memory. */
bool ridge_fit(const lineal_settings *resolved, const FitProblem *problem, double *weights,
               float *held_out);

/* Fitting the thresholds of conditions, on which a loss has no slope. */
#pragma once

#include "fit/fitter.h"

/* The numbers of scratch that it takes for each row. */
enum { THRESHOLD_SCRATCH = 5 };

/* A number with few digits that lies strictly between two. */
double simplest_between(double low, double high);

/* Moves each constant that a condition compares with to where the loss on the sample is least, and
 * there to the number with the fewest digits. */
NodeId fit_thresholds(Fitter *fitter, const Sample *sample, NodeId root, double *scratch);

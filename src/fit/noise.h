/* The noise in a fit's errors: of one size or in proportion to the fitted value, and with or
 * without outliers. Whichever states the errors in the fewest nats is taken. */
#pragma once

#include "fit/fitter.h"

/* A fit on a sample whose roots are those of the weights that the user gave. */
typedef struct {
    const Sample *sample;
    const double *values;
    double origin;       /* what the targets and values have been moved down by */
    double resolution;   /* errors below this share of the targets' spread all count alike */
    double growth_price; /* the nats on each row that noise must save by growing; may be infinite */
} Residuals;

/* Errors are normal, in proportion to the fitted value's magnitude plus `level`. */
typedef struct {
    double level; /* infinite for noise of one size */
    double cut;   /* a row is an outlier if its error in those terms is beyond this */
    size_t outliers;
    double nats; /* that it takes to state the errors */
} Noise;

Noise noise_choose(const Residuals *residuals);

bool noise_leaves_out(const Residuals *residuals, Noise noise, size_t row);

/* Gives the roots of the weights that suit the noise: 0 for an outlier, and squares that add up to
 * the sample's total. */
void noise_weigh(const Residuals *residuals, Noise noise, double *roots);

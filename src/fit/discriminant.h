/* Linear discriminant analysis, from a least-squares fit to the classes' indicators. */
#pragma once

#include <stdint.h>

/* `mixing` comes with the covariance of the fitted indicators in its lower triangle, and leaves as
 * the matrix that turns those, less their priors, into scores without their biases. */
void discriminant(uint32_t classes, const float *priors, double ridge, double *mixing,
                  float *biases);

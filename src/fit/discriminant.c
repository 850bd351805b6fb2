/* Linear discriminant analysis. */
#include "fit/discriminant.h"

#include "exec/scalar/kernels.h"

/* Gauss-Jordan elimination in place, for a positive definite matrix. */
static void invert(double *matrix, size_t size) {
    for (size_t pivot = 0; pivot < size; pivot++) {
        double *lead = matrix + pivot * size, inverse = 1 / lead[pivot];
        lead[pivot] = 1;
        for (size_t k = 0; k < size; k++)
            lead[k] *= inverse;
        for (double *row = matrix; row < matrix + size * size; row += size) {
            if (row == lead)
                continue;
            double factor = row[pivot];
            row[pivot] = 0;
            for (size_t k = 0; k < size; k++)
                row[k] -= factor * lead[k];
        }
    }
}

/* With g the fitted indicators less their priors, and G the covariance of g, the scores are
 * ((1 + ridge) diag(priors) - G)^-1 g plus a bias. That needs no matrix over the terms. */
void discriminant(uint32_t classes, const float *priors, double ridge, double *mixing,
                  float *biases) {
    for (uint32_t i = 0; i < classes; i++) {
        for (uint32_t j = 0; j <= i; j++)
            mixing[i * classes + j] = mixing[j * classes + i] = -mixing[i * classes + j];
        mixing[i * classes + i] += priors[i] > 0 ? (1 + ridge) * priors[i] : 1;
    }
    invert(mixing, classes);
    for (uint32_t i = 0; i < classes; i++)
        biases[i] = priors[i] > 0
                        ? (float)(kernel_log(priors[i], 0) -
                                  ((1 + ridge) * mixing[i * classes + i] - 1.0 / priors[i]) / 2)
                        : -1e6F;
}

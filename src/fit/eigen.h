/* The eigenvectors of a symmetric matrix. */
#pragma once

#include <stddef.h>

/* Both are `count` by `count`. `matrix` is left diagonal, and row k of `vectors` belongs to its
 * entry k. */
void eigen_vectors(double *matrix, size_t count, double *vectors);

/* Jacobi's cyclic method, which takes only arithmetic and so gives the same bits everywhere. */
#include "fit/eigen.h"

#include <math.h>
#include <stdbool.h>

enum { MOST_SWEEPS = 16 };

/* Of the diagonal entries; the matrix comes from float32 sums. */
static const double negligible = 1e-8;

static void rotate(double *a, double *b, size_t count, double cosine, double sine) {
    for (size_t k = 0; k < count; k++) {
        const double left = a[k], right = b[k];
        a[k] = cosine * left - sine * right;
        b[k] = sine * left + cosine * right;
    }
}

static bool eliminate(double *matrix, size_t count, double *vectors, size_t i, size_t j) {
    double *a = matrix + i * count, *b = matrix + j * count;
    const double off = a[j], first = a[i], second = b[j];
    if (!(fabs(off) > negligible * (fabs(first) + fabs(second))))
        return false;
    const double angle = (second - first) / (2 * off),
                 tangent = copysign(1, angle) / (fabs(angle) + sqrt(angle * angle + 1)),
                 cosine = 1 / sqrt(tangent * tangent + 1);
    rotate(a, b, count, cosine, tangent * cosine);
    rotate(vectors + i * count, vectors + j * count, count, cosine, tangent * cosine);
    a[i] = first - tangent * off;
    b[j] = second + tangent * off;
    a[j] = b[i] = 0;
    for (size_t k = 0; k < count; k++) {
        matrix[k * count + i] = a[k];
        matrix[k * count + j] = b[k];
    }
    return true;
}

void eigen_vectors(double *matrix, size_t count, double *vectors) {
    for (size_t at = 0; at < count * count; at++)
        vectors[at] = at % (count + 1) == 0;
    bool rotated = true;
    for (int sweep = 0; rotated && sweep < MOST_SWEEPS; sweep++) {
        rotated = false;
        for (size_t i = 0; i < count; i++)
            for (size_t j = i + 1; j < count; j++)
                rotated |= eliminate(matrix, count, vectors, i, j);
    }
}

/* Fitting a curve by Bayesian averaging over Gaussian processes, one for each shape that a causal
 * curve may have. A single smooth fit would round off a kink, and be sure of itself there. */
#include "curve.h"

#include <math.h>

/* Standard deviations of what a shape adds to a straight line. */
typedef struct {
    double probability;
    double bend;   /* a slope that wanders, as when the critical path varies from unit to unit */
    bool kinked;   /* a new slope, unrelated to the old, once another path is critical */
    double jump;   /* a value that changes at once, when threads take a lock in another order */
    double at;     /* the speedup of the kink or jump */
    double wander; /* a value that wanders, for whatever is none of those */
} Shape;

/* Kinks lie at speedups of 5, 10, ... 85%, and jumps between any two steps. */
enum { KINKS = 2 * CAUSAL_SPEEDUPS - 3, JUMPS = CAUSAL_SPEEDUPS - 1, SHAPES = KINKS + JUMPS + 4 };

/* Even a tiny phase can reorder threads, so the last shape wanders by shares of the whole time. */
static const double wild_wander = 0.07;

static Shape shape_at(int index, double spread) {
    const double slight = 0.3 * spread;
    if (index < KINKS)
        return (Shape){0.45 / KINKS, slight, .kinked = true, .at = speedup_at(index + 1) / 2};
    if ((index -= KINKS) < JUMPS)
        return (Shape){0.15 / JUMPS, slight, .jump = spread / 2,
                       .at = speedup_at(2 * index + 1) / 2};
    const Shape others[] = {{.probability = 0.1, .bend = slight},
                            {.probability = 0.15, .bend = 2 * spread},
                            {.probability = 0.15, .bend = spread, .wander = spread / 3},
                            {.probability = 0.001, .wander = wild_wander}};
    return others[index - JUMPS];
}

/* One or two lines from 0, a Brownian motion, an integrated one, and a step. */
static Curve prior_of(Shape shape, double spread) {
    Curve curve = {0};
    for (int i = 0; i < CAUSAL_SPEEDUPS; i++)
        for (int j = 0; j <= i; j++) {
            double far = speedup_at(i), near = speedup_at(j);
            double end = shape.kinked ? shape.at : 1; /* of the first slope */
            double lines = fmin(near, end) * fmin(far, end) + fmax(near - end, 0) * (far - end);
            double sum = spread * spread * lines + shape.wander * shape.wander * near +
                         shape.bend * shape.bend * near * near * (3 * far - near) / 6 +
                         (near > shape.at ? shape.jump * shape.jump : 0);
            curve.covariance[i][j] = curve.covariance[j][i] = sum;
        }
    return curve;
}

/* One step of a Kalman filter. */
double curve_observe(Curve *curve, int step, Observation observation) {
    if (!isfinite(observation.variance))
        return 0;
    double variance = curve->covariance[step][step] + observation.variance;
    double surprise = observation.value - curve->mean[step], shared[CAUSAL_SPEEDUPS];
    for (int i = 0; i < CAUSAL_SPEEDUPS; i++)
        shared[i] = curve->covariance[step][i];
    for (int i = 0; i < CAUSAL_SPEEDUPS; i++) {
        double gain = shared[i] / variance;
        curve->mean[i] += gain * surprise;
        for (int j = 0; j < CAUSAL_SPEEDUPS; j++)
            curve->covariance[i][j] -= gain * shared[j];
    }
    return -(log(variance) + surprise * surprise / variance) / 2;
}

/* The covariance includes the shapes' disagreement, which is what calls for pairs near a kink. */
static Curve average(const Curve *curves, const double *weights) {
    Curve mixed = {0};
    for (int index = 0; index < SHAPES; index++)
        for (int i = 0; i < CAUSAL_SPEEDUPS; i++)
            mixed.mean[i] += weights[index] * curves[index].mean[i];
    for (int index = 0; index < SHAPES; index++) {
        const double *mean = curves[index].mean;
        for (int i = 0; i < CAUSAL_SPEEDUPS; i++)
            for (int j = 0; j < CAUSAL_SPEEDUPS; j++)
                mixed.covariance[i][j] +=
                    weights[index] * (curves[index].covariance[i][j] +
                                      (mean[i] - mixed.mean[i]) * (mean[j] - mixed.mean[j]));
    }
    return mixed;
}

Curve curve_fit(const Observation observations[CAUSAL_SPEEDUPS], double spread) {
    Curve curves[SHAPES];
    double weights[SHAPES], best = -INFINITY, total = 0;
    for (int index = 0; index < SHAPES; index++) {
        Shape shape = shape_at(index, spread);
        curves[index] = prior_of(shape, spread);
        weights[index] = log(shape.probability);
        for (int step = 1; step < CAUSAL_SPEEDUPS; step++)
            weights[index] += curve_observe(&curves[index], step, observations[step]);
        best = fmax(best, weights[index]);
    }
    for (int index = 0; index < SHAPES; index++)
        total += weights[index] = exp(weights[index] - best);
    for (int index = 0; index < SHAPES; index++)
        weights[index] /= total;
    return average(curves, weights);
}

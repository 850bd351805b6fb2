/* Interval arithmetic. */
#include "model/interval.h"

#include "program/operators.h"

static Interval between(double a, double b) {
    return isnan(a) || isnan(b) ? EVERY_NUMBER : (Interval){fmin(a, b), fmax(a, b)};
}

static Interval join(Interval a, Interval b) {
    return (Interval){fmin(a.least, b.least), fmax(a.most, b.most)};
}

static Interval times(Interval a, Interval b) {
    return join(between(a.least * b.least, a.least * b.most),
                between(a.most * b.least, a.most * b.most));
}

static Interval magnitude(Interval a) {
    return (Interval){fmax(fmax(a.least, -a.most), 0), fmax(-a.least, a.most)};
}

static Interval rising(double (*function)(double), Interval a) {
    return between(function(a.least), function(a.most));
}

/* Whether a multiple of a whole turn, plus `angle`, lies within it. */
static bool passes(Interval a, double angle) {
    return !(ceil((a.least - angle) / (2 * M_PI)) > floor((a.most - angle) / (2 * M_PI)));
}

static Interval sine(Interval a) {
    const Interval ends = between(sin(a.least), sin(a.most));
    return (Interval){passes(a, -M_PI_2) ? -1 : ends.least, passes(a, M_PI_2) ? 1 : ends.most};
}

static Interval power(Interval a, Interval b) {
    return a.least == 0 && b.least < 0 ? (Interval){0, INFINITY}
                                       : join(between(pow(a.least, b.least), pow(a.least, b.most)),
                                              between(pow(a.most, b.least), pow(a.most, b.most)));
}

Interval interval_apply(unsigned op, Interval a, Interval b) {
    switch (op) {
    case LINEAL_ADD:
        return between(a.least + b.least, a.most + b.most);
    case LINEAL_SUB:
        return between(a.least - b.most, a.most - b.least);
    case LINEAL_MUL:
        return times(a, b);
    case LINEAL_DIV:
        return magnitude(b).least > 0 ? times(a, between(1 / b.least, 1 / b.most)) : EVERY_NUMBER;
    case LINEAL_AQ:
        return times(a, between(1 / hypot(1, magnitude(b).least), 1 / hypot(1, magnitude(b).most)));
    case LINEAL_MIN:
        return (Interval){fmin(a.least, b.least), fmin(a.most, b.most)};
    case LINEAL_MAX:
        return (Interval){fmax(a.least, b.least), fmax(a.most, b.most)};
    case LINEAL_ABS:
        return magnitude(a);
    case LINEAL_NEG:
        return (Interval){-a.most, -a.least};
    case LINEAL_SQUARE:
        return power(magnitude(a), (Interval){2, 2});
    case LINEAL_SQRT:
        return rising(sqrt, magnitude(a));
    case LINEAL_EXP:
        return rising(exp, a);
    case LINEAL_LOG:
        return magnitude(a).least > 0 ? rising(log, magnitude(a)) : EVERY_NUMBER;
    case LINEAL_SIN:
        return sine(a);
    case LINEAL_COS:
        return sine((Interval){a.least + M_PI_2, a.most + M_PI_2});
    case LINEAL_TANH:
        return rising(tanh, a);
    case LINEAL_ASIN:
        return between(asin(fmin(fmax(a.least, -1), 1)), asin(fmin(fmax(a.most, -1), 1)));
    case LINEAL_POW:
        return power(magnitude(a), b);
    default:
        return EVERY_NUMBER;
    }
}

/* The distributions behind intervals and tests. */
#include "base/distributions.h"

#include <math.h>

/* With more degrees of freedom, Fisher's expansion about the normal is good to nine digits. */
enum { MOST_SUMMED = 500, HALVINGS = 60 };

/* The share within t = sqrt(freedom) tan(angle): Abramowitz and Stegun, 26.7.3 and 26.7.4. */
static double share_within(double angle, int freedom) {
    const double cosine = cos(angle);
    double term = freedom % 2 ? cosine : 1, sum = 0;
    for (int power = freedom % 2; power < freedom - 1; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return freedom % 2 ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum;
}

double student_quantile(double level, double freedom) {
    if (!(freedom >= 1))
        return NAN;
    const int summed = freedom <= MOST_SUMMED ? (int)freedom : 0;
    double low = 0, high = M_PI_2;
    for (int halving = 0; halving < HALVINGS; halving++) {
        const double angle = (low + high) / 2;
        const double share = summed ? share_within(angle, summed) : erf(tan(angle) / M_SQRT2);
        *(share < level ? &low : &high) = angle;
    }
    const double z = tan(low), s = z * z;
    return summed ? sqrt(freedom) * z
                  : z * (1 + ((s + 1) / 4 + (((5 * s + 16) * s + 3) / 96 +
                                             (((3 * s + 19) * s + 17) * s - 15) / 384 / freedom) /
                                                freedom) /
                                 freedom);
}

/* Wilson and Hilferty's cube root. */
double chi_squared_deviations(double chi_squared, double freedom) {
    const double variance = 2 / (9 * freedom);
    return (cbrt(chi_squared / freedom) - 1 + variance) / sqrt(variance);
}

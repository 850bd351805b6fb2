/* Numbers to and from text, the same in every locale. */
#include "base/number.h"

#include "base/random.h"
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t plain_locale;

static void open_plain_locale(void) {
    plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static locale_t plain(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_plain_locale);
    return plain_locale;
}

float number_scan_float(const char *text, char **end) {
    return strtof_l(text, end, plain());
}

bool number_parse_real(const char *text, double *value) {
    char *end;
    *value = strtod_l(text, &end, plain());
    return end != text && !*end;
}

bool number_parse_count(const char *text, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

static NumberText format_digits(double value, int digits) {
    NumberText number;
    locale_t previous = uselocale(plain());
    snprintf(number.text, sizeof number.text, "%.*g", digits, value);
    uselocale(previous);
    return number;
}

NumberText number_format_float(float value) {
    for (int digits = FLT_DIG;; digits++) {
        NumberText number = format_digits(value, digits);
        if (digits == FLT_DECIMAL_DIG || number_scan_float(number.text, NULL) == value)
            return number;
    }
}

NumberText number_format_real(double value) {
    for (int digits = DBL_DIG;; digits++) {
        NumberText number = format_digits(value, digits);
        if (digits == DBL_DECIMAL_DIG || strtod_l(number.text, NULL, plain()) == value)
            return number;
    }
}

double number_round(double value, int digits) {
    return strtod_l(format_digits(value, digits).text, NULL, plain());
}

/* Shell's method, with gaps that shrink as Tokuda's do. */
void number_sort(void *records, size_t count, size_t size) {
    const size_t width = size / sizeof(double);
    double *numbers = records, held[4] = {0};
    assert(size <= sizeof held);
    for (size_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : (4 * gap / 9) | 1;
        for (size_t next = gap; next < count; next++) {
            size_t at = next;
            for (size_t i = 0; i < width; i++)
                held[i] = numbers[at * width + i];
            for (; at >= gap && numbers[(at - gap) * width] > *held; at -= gap)
                for (size_t i = 0; i < width; i++)
                    numbers[at * width + i] = numbers[(at - gap) * width + i];
            for (size_t i = 0; i < width; i++)
                numbers[at * width + i] = held[i];
        }
    }
}

/* Hoare's method. Numbers that equal the pivot are counted only if it is the least. */
double number_select(double *numbers, size_t count, size_t place) {
    assert(place < count);
    for (Random random = {count};;) {
        const double pivot = numbers[random_below(&random, (uint32_t)count)];
        size_t below = 0;
        for (int pass = 0; pass < 2 && !below; pass++) {
            const double bar = pass ? nextafter(pivot, INFINITY) : pivot;
            for (size_t i = 0; i < count; i++) {
                const double own = numbers[i];
                numbers[i] = numbers[below];
                numbers[below] = own;
                below += own < bar;
            }
            if (pass && (place < below || !below))
                return pivot;
        }
        count = place < below ? below : count - below;
        numbers += place < below ? 0 : below;
        place -= place < below ? 0 : below;
    }
}

int number_compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

enum { MOST_PI_POWER = 2, MOST_BELOW = 12, MOST_ABOVE = 32, MOST_BELOW_PI = 8 };

/* A fraction's complexity is above times below, and this for each pi. Those up to a complexity C
 * come within a share d of a number with odds of about C times d. */
static const double pi_complexity = 4, most_chance = 0.06;

double fraction_value(Fraction fraction) {
    static const double powers[] = {M_1_PI * M_1_PI, M_1_PI, 1, M_PI, M_PI * M_PI};
    return fraction.above / fraction.below * powers[fraction.pi_power + MOST_PI_POWER];
}

bool number_near_fraction(double value, double tolerance, Fraction *fraction) {
    const double most = most_chance / tolerance;
    double least = most;
    for (int power = -MOST_PI_POWER; power <= MOST_PI_POWER; power++) {
        const double rest = value / fraction_value((Fraction){1, 1, power}),
                     weight = !power ? 1 : pi_complexity * (abs(power) > 1 ? pi_complexity : 1);
        for (int below = 1; below <= (power ? MOST_BELOW_PI : MOST_BELOW); below++) {
            const double above = rint(rest * below), complexity = fabs(above) * below * weight;
            if (fabs(above) > MOST_ABOVE || complexity >= least)
                break; /* both only grow with the denominator */
            if (above != 0 && fabs(above - rest * below) <= tolerance * fabs(above)) {
                least = complexity;
                *fraction = (Fraction){above, below, power};
            }
        }
    }
    return least < most;
}

static bool is_endless_fraction(double value, double tolerance, Fraction *fraction) {
    return number_near_fraction(value, tolerance, fraction) &&
           (fraction->pi_power || fmod(1000, fraction->below) != 0);
}

bool number_as_fraction(double value, Fraction *fraction) {
    return is_endless_fraction(value, 16 * DBL_EPSILON, fraction);
}

double number_of_float(float value) {
    Fraction fraction;
    return is_endless_fraction(value, FLT_EPSILON, &fraction) &&
                   (float)fraction_value(fraction) == value
               ? fraction_value(fraction)
               : strtod_l(number_format_float(value).text, NULL, plain());
}

/* Numbers to and from text, the same in every locale. */
#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <locale.h>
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

/* Choosing round ticks. */
#include "report/axis.h"

#include "base/common.h"
#include "report/terminal.h"
#include <math.h>

/* The multiples of 1, 2 or 5 times a power of ten. Values that differ only in their last digits
 * count as equal. */
static void even_ticks(Axis *axis, double least, double most, double finest, int steps) {
    if (!(most - least > 1e-9 * fabs(most))) {
        const double margin = most == 0 ? 1 : fabs(most) / 2;
        least -= margin;
        most += margin;
    }
    const double rough = fmax(most / steps - least / steps, finest);
    double step = pow(10, floor(log10(rough)));
    step *= rough > 5 * step ? 10 : rough > 2 * step ? 5 : rough > step ? 2 : 1;
    const double first = floor(least / step + 1e-9),
                 last = fmax(ceil(most / step - 1e-9), first + 1);
    for (; (double)axis->count <= last - first && axis->count < MOST_TICKS; axis->count++)
        axis->ticks[axis->count] = (first + (double)axis->count) * step + 0.0;
}

/* Number 0 is 1, and they go on 2, 5, 10, 20. */
static double one_two_five(long number) {
    static const double digits[] = {1, 2, 5};
    const long decade = (long)floor((double)number / 3);
    return digits[number - 3 * decade] * pow(10, (double)decade);
}

/* Powers of the base over a wide range; else 1, 2 and 5, and within a factor of five the axis is
 * not logarithmic at all. */
static void logarithmic_ticks(Axis *axis, double least, double most, int steps) {
    const double base = axis->scale == SCALE_BYTES ? 2 : 10;
    if (base == 2 || most > 200 * least) {
        even_ticks(axis, log2(least) / log2(base), log2(most) / log2(base), 1, steps);
        for (size_t tick = 0; tick < axis->count; tick++)
            axis->ticks[tick] = pow(base, axis->ticks[tick]);
    } else if (most > 5 * least) {
        long number = 3 * (long)floor(log10(least));
        while (one_two_five(number + 1) <= least)
            number++;
        do
            axis->ticks[axis->count] = one_two_five(number++);
        while (axis->ticks[axis->count++] < most);
    } else {
        even_ticks(axis, least, most, 0, steps);
        axis->scale = SCALE_TIGHT;
    }
}

Axis axis_over(AxisScale scale, double least, double most, double finest, int steps) {
    assert(least <= most && steps + 3 <= MOST_TICKS);
    Axis axis = {scale};
    if (scale == SCALE_LOG || scale == SCALE_BYTES)
        logarithmic_ticks(&axis, least, most, steps);
    else
        even_ticks(&axis, least, most, finest, steps);
    for (size_t tick = 0; tick < axis.count; tick++)
        axis.longest_label = MAX(axis.longest_label, (int)strlen(axis_label(&axis, tick).text));
    return axis;
}

double axis_position(const Axis *axis, double value) {
    const double first = axis->ticks[0], last = axis->ticks[axis->count - 1];
    if (axis->scale == SCALE_LOG || axis->scale == SCALE_BYTES)
        return (log(fmax(value, first)) - log(first)) / (log(last) - log(first));
    return (value - first) / (last - first);
}

Phrase axis_label(const Axis *axis, size_t tick) {
    const double value = axis->ticks[tick];
    if (axis->scale == SCALE_BYTES)
        return phrase_bytes(value);
    return PHRASE(axis->scale == SCALE_LOG ? "%g" : "%.12g", value);
}

/* The results of a Boolean program, from its packed outputs. */
#include "exec/bits.h"

#include "exec/results.h"

static size_t cases_in(const Columns *columns, size_t row) {
    return MIN(CASES_IN_ROW, columns->cases - row * CASES_IN_ROW);
}

uint32_t bits_wrong(const Columns *columns, uint32_t output, size_t row, float value) {
    const float target = column_targets(columns)[output * columns->stride + row];
    return (bits_of(value) ^ bits_of(target)) &
           (uint32_t)(((uint64_t)1 << cases_in(columns, row)) - 1);
}

void bits_deliver(const Batch *batch, uint32_t slot, size_t row, const float *values) {
    const Columns *columns = batch->columns;
    const size_t width = batch->scoring->width, first = row * CASES_IN_ROW,
                 count = cases_in(columns, row);
    float wrong[CASES_IN_ROW] = {0};
    for (uint32_t output = 0; output < width; output++) {
        const uint32_t bits = bits_of(values[output]),
                       missed = bits_wrong(columns, output, row, values[output]);
        for (size_t bit = 0; batch->outputs && bit < count; bit++)
            batch->outputs[(slot * width + output) * columns->cases + first + bit] =
                (float)(bits >> bit & 1);
        for (size_t bit = 0; bit < count; bit++)
            wrong[bit] += (float)(missed >> bit & 1);
    }
    for (size_t bit = 0; batch->errors && bit < count; bit++)
        batch->errors[slot * columns->cases + first + bit] = wrong[bit] / (float)width;
}

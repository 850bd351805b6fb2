/* Losses over a tile, in the order that backend.h fixes. Needs an instruction set's primitives. */
#pragma once

#include "exec/ir/plan.h"
#include "exec/results.h"

enum { WIDE_LANES = sizeof(Wide) / sizeof(double), WIDES = LOSS_LANES / WIDE_LANES };

typedef uint64_t WideBits __attribute__((vector_size(sizeof(Wide))));

ALWAYS_INLINE void tally_regression(Tally *tally, int64_t loss, const float *outputs,
                                    const float *targets, size_t rows) {
    Wide sums[WIDES];
    memcpy(sums, tally->lanes, sizeof sums);
    size_t row = 0;
    for (; row + LOSS_LANES <= rows; row += LOSS_LANES)
#pragma GCC unroll 8
        for (size_t part = 0; part < WIDES; part++) {
            size_t at = row + part * WIDE_LANES;
            Wide difference = widen(outputs + at) - widen(targets + at);
            if (loss == LOSS_SQUARED)
                sums[part] += difference * difference;
            else
                sums[part] += (Wide)((WideBits)difference & INT64_MAX);
        }
    memcpy(tally->lanes, sums, sizeof sums);
    for (; row < rows; row++)
        tally->lanes[row % LOSS_LANES] += regression_loss(loss, 0, outputs[row], targets[row]);
}

/* Counts are exact in any order. It counts the right answers, since padding never has one. */
static void tally_classes(Tally *tally, const Place *outputs, uint32_t classes,
                          const float *targets, size_t first, size_t rows) {
    Vector right = splat(0);
    for (size_t i = 0; i < howmany(rows, LANES); i++) {
        Vector best = ((const Vector *)place_address(outputs[0], first))[i], winner = splat(0);
        for (uint32_t rival = 1; rival < classes; rival++) {
            Vector output = ((const Vector *)place_address(outputs[rival], first))[i];
            Mask wins =
                either(less(best, output), but_not(equal(output, output), equal(best, best)));
            best = pick(wins, output, best);
            winner = pick(wins, splat((float)rival), winner);
        }
        right += pick(equal(winner, ((const Vector *)targets)[i]), splat(1), splat(0));
    }
    double wrong = (double)rows;
    for (size_t lane = 0; lane < LANES; lane++)
        wrong -= right[lane];
    tally->lanes[0] += wrong;
}

/* Most processors with AVX-512 count the bits of a vector in one instruction. */
#ifdef __AVX512F__
__attribute__((target("avx512vpopcntdq"))) static Bits count_at_once(const Bits *a, const Bits *b,
                                                                     size_t vectors) {
    Bits sums = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < vectors; i++)
        sums += (Bits)_mm512_popcnt_epi32((__m512i)(a[i] ^ b[i]));
    return sums;
}
#endif

/* By lane, in fields of 2, 4 and 8 bits. A byte holds the counts of 31 vectors. */
static Bits count_differences(const Bits *a, const Bits *b, size_t vectors) {
#ifdef __AVX512F__
    if (__builtin_cpu_supports("avx512vpopcntdq"))
        return count_at_once(a, b, vectors);
#endif
    enum { MOST_ADDED = 31 };
    Bits sums = {0};
    for (size_t first = 0; first < vectors; first += MOST_ADDED) {
        Bits bytes = {0};
        for (size_t i = first; i < MIN(first + MOST_ADDED, vectors); i++) {
            Bits counts = a[i] ^ b[i];
            counts -= counts >> 1 & 0x55555555U;
            counts = (counts & 0x33333333U) + (counts >> 2 & 0x33333333U);
            bytes += (counts + (counts >> 4)) & 0x0f0f0f0fU;
        }
        bytes = (bytes & 0x00ff00ffU) + (bytes >> 8 & 0x00ff00ffU);
        sums += (bytes & 0xffffU) + (bytes >> 16);
    }
    return sums;
}

/* Only the table's last row can be partly filled. */
static void finish_bits(const Batch *batch, uint32_t job, const Place *outputs, size_t first,
                        size_t rows) {
    const Columns *columns = batch->columns;
    const uint32_t width = batch->scoring->width;
    const size_t vectors = MIN(rows, columns->cases / CASES_IN_ROW - first) / LANES;
    double *wrong = batch->tallies[job].lanes;
    for (uint32_t output = 0; output < width; output++) {
        const float *values = place_address(outputs[output], first),
                    *targets = column_targets(columns) + output * columns->stride + first;
        const Bits counts = count_differences((const Bits *)values, (const Bits *)targets, vectors);
        for (size_t lane = 0; lane < LANES; lane++)
            wrong[lane] += (int32_t)counts[lane];
        for (size_t row = vectors * LANES; row < rows; row++)
            *wrong += __builtin_popcount(bits_wrong(columns, output, first + row, values[row]));
    }
    float values[LINEAL_MAX_REGISTERS];
    for (size_t row = 0; (batch->outputs || batch->errors) && row < rows; row++) {
        for (uint32_t output = 0; output < width; output++)
            values[output] = place_address(outputs[output], first)[row];
        bits_deliver(batch, batch->jobs[job].slot, first + row, values);
    }
}

/* Adds the losses to `tally` and writes them to `errors`, either of which may be NULL. */
static void tally_any(const Batch *batch, const Place *outputs, size_t first, size_t rows,
                      Tally *tally, float *errors) {
    enum { STRETCH = 1024 };
    const float *columns[LINEAL_MAX_REGISTERS],
        *weights = row_weights(batch->scoring, batch->columns);
    double losses[STRETCH];
    for (size_t done = 0; done < rows; done += STRETCH) {
        const size_t count = MIN(STRETCH, rows - done);
        for (uint32_t output = 0; output < batch->scoring->width; output++)
            columns[output] = place_address(outputs[output], first) + done;
        rows_losses(batch, columns, first + done, count, losses);
        for (size_t row = 0; tally && row < count; row++)
            tally->lanes[row % LOSS_LANES] +=
                losses[row] * (weights ? weights[first + done + row] : 1);
        for (size_t row = 0; errors && row < count; row++)
            errors[done + row] = (float)finite_or_worst(losses[row]);
    }
}

/* Plain loops, which the compiler vectorises: the caller's arrays are neither aligned nor padded.
 */
static void deliver_tile(const Batch *batch, uint32_t job, const Place *outputs, size_t first,
                         size_t rows) {
    const Scoring *scoring = batch->scoring;
    const size_t slot = batch->jobs[job].slot, all_rows = batch->columns->rows;
    for (size_t output = 0; batch->outputs && output < scoring->width; output++) {
        const float *from = place_address(outputs[output], first);
        float *to = batch->outputs + (slot * scoring->width + output) * all_rows + first;
        for (size_t row = 0; row < rows; row++)
            to[row] = plain_nan(from[row]);
    }
    if (!batch->errors)
        return;
    const float *targets = column_targets(batch->columns) + first,
                *from = place_address(outputs[0], first);
    float *errors = batch->errors + slot * all_rows + first;
    const int64_t loss = scoring->loss;
    const bool plain = loss <= LOSS_ABSOLUTE && scoring->width == 1;
    for (size_t row = 0; plain && row < rows; row++)
        errors[row] = (float)finite_or_worst(regression_loss(loss, 0, from[row], targets[row]));
    if (!plain)
        tally_any(batch, outputs, first, rows, NULL, errors);
}

static void finish_tile(const Plan *plan, const Batch *batch, uint32_t job, size_t first,
                        size_t rows, size_t tallied) {
    const Scoring *scoring = batch->scoring;
    const Place *outputs = plan->outputs + (size_t)job * scoring->width;
    const float *targets = column_targets(batch->columns) + first;
    const float *values = place_address(outputs[0], first);
    Tally *tally = &batch->tallies[job];
    causal_thread *clock = tallied == rows ? NULL : batch->clock;
    causal_part(clock, PART_LOSS);
    if (scoring->loss == LOSS_HAMMING)
        finish_bits(batch, job, outputs, first, rows);
    else if (scoring->loss != LOSS_NONE && !has_fast_loss(batch))
        tally_any(batch, outputs, first, rows, tally, NULL);
    else if (scoring->loss == LOSS_SQUARED)
        tally_regression(tally, LOSS_SQUARED, values + tallied, targets + tallied, rows - tallied);
    else if (scoring->loss == LOSS_ABSOLUTE)
        tally_regression(tally, LOSS_ABSOLUTE, values + tallied, targets + tallied, rows - tallied);
    else if (scoring->loss == LOSS_ERROR_RATE)
        tally_classes(tally, outputs, scoring->width, targets, first, rows);
    if ((batch->outputs || batch->errors) && scoring->loss != LOSS_HAMMING)
        deliver_tile(batch, job, outputs, first, rows);
    causal_part(clock, PART_EXECUTE);
}

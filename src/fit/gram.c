/* The inner products of a program's terms. */
#include "fit/gram_state.h"

#include "exec/results.h"

size_t gram_bytes(const Scoring *scoring) {
    const size_t width = roundup(scoring->width, SCREEN_WIDTH), outputs = MAX(scoring->classes, 1);
    return sizeof(Gram) + width * (2 * width + 3 * outputs + 2) * sizeof(double);
}

static void centre_targets(GramFitter *fitter, float *memory) {
    const Algebra *algebra = fitter->algebra;
    const float *targets = column_targets(fitter->columns);
    const float *weights = row_weights(fitter->scoring, fitter->columns);
    for (size_t row = 0; row < fitter->columns->rows; row++)
        fitter->roots[row] = weights ? sqrtf(weights[row]) : 1;
    algebra->dots(&fitter->total, fitter->roots, (Block){fitter->roots, 0, fitter->rows, 1});
    for (uint32_t output = 0; output < fitter->outputs;
         output++, memory += fitter->columns->stride) {
        const Moments moments =
            fitter->scoring->classes
                ? algebra->centre_class(memory, targets, (float)output, fitter->roots,
                                        fitter->total, fitter->rows)
                : algebra->centre(memory, targets, fitter->roots, fitter->total, fitter->rows);
        fitter->targets[output] = memory;
        fitter->priors[output] = moments.mean;
        fitter->inverse_squares[output] = moments.squares > 0 ? 1.0 / moments.squares : 0;
    }
}

GramFitter *gram_open(const lineal_settings *resolved, const Scoring *scoring, FitPolicy policy,
                      const Columns *columns, Region *region, int node) {
    const size_t width = roundup(scoring->width, SCREEN_WIDTH), outputs = MAX(scoring->classes, 1);
    const size_t grouped = roundup(outputs, OUTPUT_GROUP);
    GramFitter *fitter = region_take(region, node, 1, sizeof *fitter);
    if (!fitter)
        return NULL;
    *fitter = (GramFitter){
        algebra_for(resolved),
        scoring,
        columns,
        policy,
        roundup(columns->rows, ROW_GRAIN),
        outputs,
        .roots = region_take(region, node, 1 + outputs, columns->stride * sizeof(float)),
        .sums = region_take(region, node, width, (width + outputs) * sizeof(double)),
        .transposed = region_take(region, node, width * width, sizeof(double)),
        .mixing = region_take(region, node, outputs * outputs, sizeof(double)),
        .classes = region_take(region, node, 1, sizeof(LeastSquares)),
        .basis_factors = region_take(region, node, width * width, sizeof(float)),
        .fit_factors = region_take(region, node, grouped * width, sizeof(float)),
        .mixing_factors = region_take(region, node, grouped * outputs, sizeof(float)),
        .chunks =
            region_take(region, node, 2 * outputs + 1, stride_for(CHUNK_ROWS) * sizeof(float))};
    if (fitter->classes)
        *fitter->classes = least_squares_open(outputs, region, node);
    if (region->failed)
        return NULL;
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    centre_targets(fitter, fitter->roots + columns->stride);
    float_mode_swap(mode);
    return fitter;
}

/* A usable column is finite, and varies by enough for float32 to tell it from a constant. */
Spread gram_centre(const GramFitter *fitter, float *column) {
    const Moments moments =
        fitter->algebra->centre(column, column, fitter->roots, fitter->total, fitter->rows);
    const bool usable = moments.squares > 1e-9F * moments.mean * moments.mean * fitter->total &&
                        moments.squares > 1e-24F && moments.squares < 1e30F;
    return usable ? (Spread){moments.squares, moments.peak / moments.squares} : (Spread){0};
}

void gram_products(const GramFitter *fitter, double *sums, ColumnList a, ColumnList b) {
    memset(sums, 0, a.count * b.count * sizeof *sums);
    for (; a.first < fitter->rows; b.first = a.first += CHUNK_ROWS)
        fitter->algebra->products(sums, a, b, MIN(CHUNK_ROWS, fitter->rows - a.first));
}

void gram_multiply(const GramFitter *fitter, Gram *gram, const Gram *parent, lineal_work *work) {
    const GramArrays arrays = gram_arrays(fitter, gram);
    const float *fresh[MOST_TERMS], *all[MOST_TERMS + MOST_READOUT_CLASSES];
    uint8_t fresh_at[MOST_TERMS], all_at[MOST_TERMS + MOST_READOUT_CLASSES];
    uint32_t fresh_count = 0, count = 0;
    if (parent)
        memcpy(arrays.products, parent->numbers,
               arrays.width * arrays.products_width * sizeof(double));
    for (uint32_t at = 0; at < arrays.products_width; at++) {
        const float *column =
            at < arrays.width ? gram->columns[at] : fitter->targets[at - arrays.width];
        if (!column)
            continue;
        all[count] = column;
        all_at[count++] = at;
        if (at < arrays.width && (!parent || parent->columns[at] != column)) {
            fresh[fresh_count] = column;
            fresh_at[fresh_count++] = at;
        }
    }
    gram_products(fitter, fitter->sums, (ColumnList){fresh, fresh_count}, (ColumnList){all, count});
    for (uint32_t i = 0; i < fresh_count; i++)
        for (uint32_t j = 0; j < count; j++) {
            arrays.products[fresh_at[i] * arrays.products_width + all_at[j]] =
                fitter->sums[i * count + j];
            if (all_at[j] < arrays.width)
                arrays.products[all_at[j] * arrays.products_width + fresh_at[i]] =
                    fitter->sums[i * count + j];
        }
    const uint32_t old = count - fitter->outputs - fresh_count;
    work->products_computed += fresh_count * count;
    work->products_inherited += old * (old + 1) / 2 + old * fitter->outputs;
}

void gram_screen(const GramFitter *fitter, const Gram *gram, const float *const *columns,
                 const Spread *spreads, uint32_t count, double (*losses)[SCREEN_WIDTH]) {
    assert(count <= SCREEN_WIDTH);
    fitter->algebra->screen(fitter, gram, columns, spreads, count, losses);
}

void gram_weights(const GramFitter *fitter, const Gram *gram, double *weights) {
    const GramArrays arrays = gram_arrays(fitter, gram);
    memset(weights, 0, arrays.width * sizeof *weights);
    for (uint32_t k = 0; k < gram->count; k++)
        weights[gram->kept[k]] = arrays.weights[k];
}

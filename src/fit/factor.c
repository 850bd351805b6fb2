/* The inverse Cholesky factor of a Gram matrix, built by bordering: a row for each term in turn. */
#include "fit/per_isa.h"

#define LANES_AT(array, index) (*(Lanes *)((array) + (index)))

/* to = L^-1 times the kept terms' products with one column, which are `apart` in `products`. */
static void to_basis(double *to, const GramFitter *fitter, const Gram *gram, const double *products,
                     size_t apart, size_t stride) {
    for (size_t block = 0; block < gram->count; block += SCREEN_WIDTH) {
        Lanes sum = {0};
        for (size_t j = 0; j < MIN(block + SCREEN_WIDTH, gram->count); j++)
            sum +=
                products[gram->kept[j] * apart] * LANES_AT(fitter->transposed, j * stride + block);
        LANES_AT(to, block) = sum;
    }
}

/* to = the transpose of L^-1 times `coordinates`: the multiples of the terms that have those. */
static void from_basis(double *to, const GramArrays *arrays, size_t count,
                       const double *coordinates) {
    for (size_t block = 0; block < count; block += SCREEN_WIDTH) {
        Lanes sum = {0};
        for (size_t i = block; i < count; i++)
            sum += coordinates[i] * LANES_AT(arrays->inverse, i * arrays->stride + block);
        LANES_AT(to, block) = sum;
    }
}

static double total_of(const Lanes *lanes) {
    return (((*lanes)[0] + (*lanes)[4]) + ((*lanes)[2] + (*lanes)[6])) +
           (((*lanes)[1] + (*lanes)[5]) + ((*lanes)[3] + (*lanes)[7]));
}

/* A term is left out if noise in the products could account for what is new in it. That noise grows
 * with the multiples of other terms that it takes to cancel it. */
static void add_term(const GramFitter *fitter, const GramArrays *arrays, Gram *gram,
                     uint32_t term) {
    const size_t count = gram->count, stride = arrays->stride;
    const double *products = arrays->products + term * arrays->products_width;
    double within[MOST_TERMS], *row = arrays->inverse + count * stride;
    LANES_AT(row, count / SCREEN_WIDTH * SCREEN_WIDTH) = (Lanes){0};
    to_basis(within, fitter, gram, products, 1, stride);
    from_basis(row, arrays, count, within);
    Lanes explained = {0}, cancelled = {0};
    for (size_t block = 0; block < count; block += SCREEN_WIDTH) {
        explained += LANES_AT(within, block) * LANES_AT(within, block);
        cancelled += LANES_AT(row, block) * LANES_AT(row, block) * LANES_AT(arrays->squares, block);
    }
    const double novel = products[term] - total_of(&explained);
    if (!(novel > LEAST_NOVELTY * products[term] + 10 * PRODUCT_ERROR * total_of(&cancelled)))
        return;
    const double scale = -1 / sqrt(novel);
    row[count] = -1;
    for (size_t block = 0; block <= count; block += SCREEN_WIDTH) {
        LANES_AT(row, block) *= scale;
        LANES_AT(arrays->diagonal, block) += LANES_AT(row, block) * LANES_AT(row, block);
    }
    for (size_t j = 0; j <= count; j++)
        fitter->transposed[j * stride + count] = row[j];
    arrays->squares[count] = products[term];
    gram->kept[gram->count++] = term;
}

void FOR_ISA(factor)(const GramFitter *fitter, Gram *gram) {
    const GramArrays arrays = gram_arrays(fitter, gram);
    const size_t stride = arrays.stride;
    memset(fitter->transposed, 0, arrays.width * stride * sizeof(double));
    memset(arrays.diagonal, 0, 2 * stride * sizeof(double));
    gram->count = 0;
    for (uint32_t term = 0; term < arrays.width; term++)
        if (gram->columns[term])
            add_term(fitter, &arrays, gram, term);
    for (size_t output = 0; output < fitter->outputs; output++) {
        double *coordinates = arrays.coordinates + output * stride;
        to_basis(coordinates, fitter, gram, arrays.products + arrays.width + output,
                 arrays.products_width, stride);
        from_basis(arrays.weights + output * stride, &arrays, gram->count, coordinates);
    }
}

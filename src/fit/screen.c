/* What a new term would do for a readout, from its inner products alone: a step of stepwise
 * regression, for a candidate in each lane.
 *
 * With H the inverse of the Gram matrix, let u be the multiples of the old terms that come closest
 * to the candidate, d the sum of squares that is left of it, and c its product with the residual.
 * Adding it lowers the residual's squares by c^2 / d. Dropping term j, of weight w, first raises
 * them by w^2 / H_jj, and adds u_j^2 / H_jj to d and u_j w / H_jj to c. */
#include "fit/per_isa.h"

#define EACH_LANE for (size_t lane = 0; lane < SCREEN_WIDTH; lane++)

typedef struct {
    Lanes products[MOST_TERMS + MOST_READOUT_CLASSES]; /* with the kept terms, then the outputs */
    Lanes within[MOST_TERMS], multiples[MOST_TERMS];   /* L^-1 times the first; and u */
    Lanes squares, novel;                              /* the candidate's own; and d */
    Lanes gain;                /* c^2, summed over the outputs as in Gram.unexplained */
    Lanes overlap[MOST_TERMS]; /* likewise c w */
} Screen;

/* Two sums at a time hide the latency of adding. */
ALWAYS_INLINE void weighted_sum(Lanes *to, const double *factors, size_t apart, const Lanes *from,
                                size_t count) {
    Lanes even = {0}, odd = {0};
    size_t k = 0;
    for (; k + 1 < count; k += 2) {
        even += factors[k * apart] * from[k];
        odd += factors[(k + 1) * apart] * from[k + 1];
    }
    if (k < count)
        even += factors[k * apart] * from[k];
    *to = even + odd;
}

static void multiply(const GramFitter *fitter, const Gram *gram, const float *const *columns,
                     uint32_t count, Screen *screen) {
    const float *new[SCREEN_WIDTH], *old[MOST_TERMS + MOST_READOUT_CLASSES];
    const uint32_t width = gram->count + fitter->outputs;
    for (uint32_t k = 0; k < width; k++)
        old[k] = k < gram->count ? gram->columns[gram->kept[k]] : fitter->targets[k - gram->count];
    uint32_t used = 0;
    for (uint32_t lane = 0; lane < count; lane++)
        if (columns[lane])
            new[used++] = columns[lane];
    while (used % 4 > 1) /* a whole block of products is quicker than part of one */
        new[used++] = *new;
    gram_products(fitter, fitter->sums, (ColumnList){new, used}, (ColumnList){old, width});
    const double *sums = fitter->sums;
    EACH_LANE {
        const bool present = lane < count && columns[lane];
        for (uint32_t k = 0; k < width; k++)
            screen->products[k][lane] = present ? *sums++ : 0;
    }
}

static void project(const GramFitter *fitter, const Gram *gram, Screen *screen) {
    const GramArrays arrays = gram_arrays(fitter, gram);
    const size_t count = gram->count, stride = arrays.stride;
    screen->novel = screen->squares;
    for (size_t i = 0; i < count; i++) {
        weighted_sum(&screen->within[i], arrays.inverse + i * stride, 1, screen->products, i + 1);
        screen->novel -= screen->within[i] * screen->within[i];
    }
    Lanes scaled[MOST_READOUT_CLASSES]; /* c, over its target's squares */
    screen->gain = (Lanes){0};
    for (size_t output = 0; output < fitter->outputs; output++) {
        Lanes c;
        weighted_sum(&c, arrays.coordinates + output * stride, 1, screen->within, count);
        c = screen->products[count + output] - c;
        scaled[output] = fitter->inverse_squares[output] * c;
        screen->gain += scaled[output] * c;
    }
    for (size_t j = 0; j < count; j++) {
        weighted_sum(&screen->multiples[j], arrays.inverse + j * stride + j, stride,
                     screen->within + j, count - j);
        weighted_sum(&screen->overlap[j], arrays.weights + j, stride, scaled, fitter->outputs);
    }
}

/* What the full score will make of a change in least squares. Leaving rows out costs each term
 * about two rows' worth of the loss, and one that hangs on a single row loses its gain and pays for
 * its fragility. */
typedef struct {
    Lanes least_novel, doubt, risk;
    double scale; /* from Gram.unexplained to a share of the loss */
} Outlook;

/* The doubted share of a small gain is taken off, while an exact fit stays one. */
ALWAYS_INLINE void write_losses(double *losses, const Outlook *outlook, const Lanes *rise,
                                const Lanes *novel, double added) {
    typedef int64_t LaneMask __attribute__((vector_size(sizeof(Lanes))));
    const Lanes change = *rise * outlook->scale, infinite = (Lanes){0} + INFINITY;
    const Lanes gain = (Lanes)((LaneMask)change & (change < 0));
    const Lanes loss =
        (outlook->risk + added) * (*novel + change) / (*novel + outlook->doubt * gain);
    const LaneMask usable = *novel > outlook->least_novel;
    *(Lanes *)losses = (Lanes)(((LaneMask)loss & usable) | ((LaneMask)infinite & ~usable));
}

void FOR_ISA(screen)(const GramFitter *fitter, const Gram *gram, const float *const *columns,
                     const Spread *spreads, uint32_t count, double (*losses)[SCREEN_WIDTH]) {
    const GramArrays arrays = gram_arrays(fitter, gram);
    const double per_row = 1 / (double)fitter->columns->rows;
    /* An absolute error goes as the root of a squared one. */
    Outlook outlook = {.scale = (fitter->scoring->loss == LOSS_ABSOLUTE ? 0.5 : 1) /
                                (gram->unexplained + 1e-14)};
    Screen screen;
    multiply(fitter, gram, columns, count, &screen);
    EACH_LANE {
        const bool present = lane < count && columns[lane];
        const double peak = present ? spreads[lane].peak : 0, odds = peak / MAX(1 - peak, 0.1);
        screen.squares[lane] = present ? spreads[lane].squares : 1;
        outlook.doubt[lane] = peak * (2 - peak);
        outlook.risk[lane] = 1 + (present ? fitter->policy.caution * odds * odds : -2) * per_row;
    }
    outlook.least_novel = LEAST_NOVELTY * screen.squares;
    project(fitter, gram, &screen);
    Lanes rise = -screen.gain;
    write_losses(losses[0], &outlook, &rise, &screen.novel, 2 * per_row);
    for (size_t term = 1; term < arrays.width; term++)
        memcpy(losses[term], losses[0], sizeof *losses);
    /* A term that nearly repeats the one that it replaces gets the benefit of the doubt. */
    const Lanes surely_novel = screen.novel - PRODUCT_ERROR * screen.squares;
    for (size_t j = 0; j < gram->count; j++) {
        const double inverse = 1 / arrays.diagonal[j], *weights = arrays.weights + j;
        double squared_weight = 0;
        for (size_t output = 0; output < fitter->outputs; output++, weights += arrays.stride)
            squared_weight += fitter->inverse_squares[output] * *weights * *weights;
        const Lanes shift = screen.multiples[j] * inverse,
                    novel = screen.novel + shift * screen.multiples[j];
        /* Both changes together, times the new d, without what would cancel between them. */
        rise =
            squared_weight * inverse * surely_novel - screen.gain - 2 * shift * screen.overlap[j];
        write_losses(losses[gram->kept[j]], &outlook, &rise, &novel, 0);
    }
}

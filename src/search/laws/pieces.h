/* Random pieces for a formula, scaled to suit the rows. Each is a sum that nothing holds yet. */
#pragma once

#include "search/laws/walk.h"

static inline bool chance(const Walk *walk, uint32_t percent) {
    return random_below(walk->random, 100) < percent;
}

static inline double either_sign(const Walk *walk, double value) {
    return chance(walk, 50) ? value : -value;
}

/* Uniform in the logarithm. */
double draw_between(const Walk *walk, double least, double most);

/* One of the formula's terms, its sums with the root, or its factors. 0 if there is none. */
typedef enum { ANY_TERM, ANY_SUM, ANY_FACTOR, ANY_FUNCTION } Wanted;
typedef struct {
    ItemId id, parent;
} Site;
Site draw_site(const Walk *walk, const Expression *formula, Wanted wanted);

/* The root mean square of a term or a sum on the walk's rows. NaN unless it is finite and not 0. */
double typical_size(const Walk *walk, const Expression *formula, ItemId id);

ItemId copy_of_term(Expression *formula, ItemId term);

/* One of the allowed functions, or LINEAL_COPY if there is none. */
unsigned draw_function(const Walk *walk);

/* What a function might take, before it is scaled. */
ItemId draw_argument(const Walk *walk, Expression *formula);

/* The function of that argument, scaled to where the function bends. */
ItemId scaled_call(const Walk *walk, Expression *formula, unsigned op, ItemId argument);

/* A few features multiplied, a function, or a difference. */
ItemId draw_piece(const Walk *walk, Expression *formula);

/* Random pieces for a formula, scaled to suit the rows. */
#pragma once

#include "expression/algebra.h"
#include "search/formulas/walk.h"

static inline double either_sign(const Walk *walk, double value) {
    return chance(walk->random, 50) ? value : -value;
}

static inline NodeId multiply(const Walk *walk, NodeId a, NodeId b) {
    return expression_apply(walk->expression, LINEAL_MUL, a, b);
}

/* Uniform in the logarithm. */
double draw_between(Random *random, double least, double most);

/* False if the formula has none of that kind. */
bool draw_place(const Walk *walk, NodeId formula, PlaceKind kind, Place *place);

/* The root mean square of a node on the walk's rows. NaN unless it is finite and not 0. */
double typical_size(const Walk *walk, NodeId id);

/* One of the walk's features, and such a feature's value on one of the rows. */
NodeId draw_feature(const Walk *walk);
NodeId draw_value(const Walk *walk, NodeId feature);

/* The envelope times that wave of the angle which best follows the walk's residuals; 0 if none. */
NodeId strongest_wave(const Walk *walk, NodeId angle, NodeId envelope);

/* One of the allowed functions, or LINEAL_COPY if there is none. */
unsigned draw_function(const Walk *walk);

/* What a function might take, before it is scaled. It may repeat a part of the formula. */
NodeId draw_argument(const Walk *walk, NodeId formula);

/* The function of that argument, scaled to where the function bends. */
NodeId scaled_call(const Walk *walk, unsigned op, NodeId argument);

/* A few features multiplied, a function, or what one might take. */
NodeId draw_piece(const Walk *walk, NodeId formula);

/* `base` times a polynomial in the variables, or a quotient of two, that comes near to these
 * values; 0 if the rows are too few for one (quotients.c). */
NodeId times_quotient(const Walk *walk, NodeId base, NodeList variables, const double *wanted);

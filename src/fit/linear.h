/* Linear models of given terms: least squares for a number, and logistic regression for classes. */
#pragma once

#include "fit/fitter.h"

typedef struct {
    const NodeId *terms;
    uint32_t count; /* fewer than MOST_PARAMETERS */
    /* The weights of the standardised terms are held back alike, by as much as generalised
     * cross-validation says, or for classes by a standard normal prior. */
    bool ridge;
} LinearModel;

/* Gives a weight for each term, and then the intercept. A term that is constant, not finite or a
 * sum of earlier ones gets 0. Returns the degrees of freedom that the fit has used. */
double linear_fit(Fitter *fitter, const Sample *sample, LinearModel model, double *weights);

/* The same for each class in turn, from targets that are class numbers. Unless `nats` is NULL, it
 * receives the weighted sum of the log losses: with a ridge by cross-validation, and otherwise on
 * the rows that were fitted, plus one for each free weight. False without memory. */
bool logistic_fit(Fitter *fitter, const lineal_settings *resolved, const Sample *sample,
                  LinearModel model, uint32_t classes, double *weights, double *nats);

/* The sum of the terms by such weights. */
NodeId linear_formula(Expression *expression, LinearModel model, const double *weights);

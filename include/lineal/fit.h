/* Fitting the named parameters of a formula in double precision, with their errors. If the table's
 * rows are in groups, each group gets values of its own. */
#ifndef LINEAL_FIT_H
#define LINEAL_FIT_H

#include "model.h"

/* Any of these may be NULL. With neither of the first two the formula is searched for, under the
 * search settings, which takes a table with groups. */
typedef struct lineal_fit_request {
    const char *formula;      /* such as "A*exp(-k*t)"; a name that is no column is a parameter */
    const lineal_model *from; /* its constants become the parameters a, b, c and so on */
    const char *start, *fix;  /* "A=2,k=0.1" */
    const char *bound;        /* "k=0:1,A=0:" */
    const char *shared;       /* "k,A": these have one value for all groups */
} lineal_fit_request;

typedef enum lineal_parameter_state {
    LINEAL_FITTED,
    LINEAL_FIXED,       /* its error is 0 */
    LINEAL_AT_BOUND,    /* its error is NaN, and the others' take it as fixed */
    LINEAL_UNDETERMINED /* its error is NaN: other values fit the rows just as well */
} lineal_parameter_state;

typedef struct lineal_parameter {
    double value, standard_error;
    double low, high; /* of its 95% interval */
    lineal_parameter_state state;
} lineal_parameter;

typedef struct lineal_fit {
    const lineal_model *model; /* for predictions, intervals and exports */
    const char *formula;       /* with the parameters' names */
    size_t count;              /* of the parameters */
    const char *const *names;
    uint64_t shared;                    /* a bit for each that all groups have in common */
    size_t groups;                      /* 1 if the rows are in none */
    const char *const *labels;          /* of the groups; NULL if there are none */
    const lineal_parameter *parameters; /* [group][parameter] */
    const double *covariances;          /* [group][parameter][parameter] */

    size_t rows, degrees_of_freedom;
    double rss;         /* the sum of the squared errors, each times its row's weight */
    double chi_squared; /* the same, if the table has error bars; otherwise NaN */
    bool converged;
    const char *notes; /* a line each; "Warning: " starts the weightier ones */
} lineal_fit;

/* Of the settings, "loss" and "seed" matter, and for a search those of a run. Rows that lack a
 * number which the formula reads are left out. A fit that does not converge is no failure. Fails
 * with LINEAL_BAD_SETTING for a request that cannot be met, and with LINEAL_BAD_DATA for classes,
 * or if the formula has no value on some row. */
LINEAL_API lineal_status lineal_fit_create(const lineal_table *table,
                                           const lineal_settings *settings,
                                           const lineal_fit_request *request, lineal_fit **fit,
                                           lineal_error *error);
LINEAL_API void lineal_fit_destroy(lineal_fit *fit);

#endif

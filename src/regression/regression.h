/* A fit of one formula to a table, from the request to the findings. */
#pragma once

#include "fit/estimation.h"
#include "model/model.h"
#include <lineal/fit.h>

/* A formula in parameters, with what the user has said of them. */
typedef struct {
    Equation equation; /* it has room to work in */
    ParameterNames names;
    double starts[MOST_ESTIMATED];
    Interval bounds[MOST_ESTIMATED]; /* both ends of a fixed one are its value */
    ParameterSet started, fixed, shared;
} Formula;

/* The table's rows by group, each group filled up to whole grains. */
typedef struct {
    Sample sample;
    size_t groups, *firsts;
    size_t *sources;        /* by row of the sample: where it is in the table */
    double *given;          /* likewise: the roots of the weights as given, and 0 for filling */
    size_t count, left_out; /* of the table's rows */
} Rows;

typedef struct {
    const lineal_table *table;
    const lineal_settings *settings;
    const Formula *formula;
    bool brief; /* each group is only fitted from the starts */
    Region region;
    Rows rows;
    Groups groups;
    double *values;  /* of the formula, by row of the sample */
    double *scratch; /* likewise */
} Regression;

/* ---- formula.c. The caller clears formula->equation, after a failure too. ---- */

lineal_status formula_parse(Formula *formula, const char *text, const lineal_table *table,
                            const Extensions *own, lineal_error *error);

/* From the model's constants, or its own parameters if it has groups. With `rounded`, also from
 * those that fitter_free_rounded finds. Its columns are found in the table by their names. */
lineal_status formula_of_model(Formula *formula, const lineal_model *model, bool rounded,
                               const lineal_table *table, lineal_error *error);

/* ---- request.c ---- */

/* Takes in the starts, bounds and so on, and refuses parameters that seem meant for columns. */
lineal_status formula_apply_request(Formula *formula, const lineal_fit_request *request,
                                    const lineal_table *table, const lineal_settings *settings,
                                    lineal_error *error);

/* ---- rows.c ---- */

/* Takes the rows of the first `groups` groups that have every number that the formula reads. */
lineal_status regression_take_rows(Regression *regression, size_t groups, Hints *hints,
                                   lineal_error *error);

/* Where a row of the sample is in the user's file or table. */
Phrase regression_place(const Regression *regression, size_t row);

/* ---- solve.c ---- */

/* Fits the first so many groups. Start with the first four fields set, and release the region
 * afterwards, after a failure too. The fitter is left with the weights of the squared or relative
 * loss, under which errors are estimated. */
lineal_status regression_solve(Regression *regression, size_t groups, lineal_error *error);

/* Puts the values of a Formula's fixed parameters in their places. */
RewriteRule fix_parameter;

/* The spread of the weighted errors, from their median. */
double regression_robust_spread(const Regression *regression);

/* Huber's loss is squared up to so many such spreads, which loses 5% on normal errors. */
static const double huber_spreads = 1.345;

/* ---- findings.c ---- */

/* What a caller gets, with the memory that it points to. */
typedef struct {
    lineal_fit fit;
    lineal_model *model;
    const char *names[MOST_ESTIMATED];
    lineal_parameter *parameters;
    char *formula, *notes;
} Findings;

/* Fills in all but the text of the formula. */
lineal_status regression_conclude(const Regression *regression, Findings *findings,
                                  lineal_error *error);

/* ---- search.c ---- */

/* Finds the formula that describes the table's groups best. */
lineal_status formula_search(Formula *formula, const lineal_table *table,
                             const lineal_settings *settings, lineal_error *error);

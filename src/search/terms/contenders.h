/* What competes to be a run's model: the members of the front, a constant, and linear models. */
#pragma once

#include "model/domain.h"
#include "model/model.h"
#include "search/terms/terms.h"

typedef struct {
    Program program; /* a linear one has all the features beside these terms */
    uint32_t size;   /* of the program, as the search counts it */
    Member member;

    /* By fitting row, from a fit without it where that can be had; for classes the log loss. They
     * are weighted, and in the engine's units. */
    float *losses;
    double loss;     /* their mean */
    double waves;    /* as domain_waves */
    uint32_t unpaid; /* fitted weights that the losses do not allow for */
    bool is_law;     /* short, and leaving little unexplained */
    lineal_status status;
} Contender;

/* One worker's means of writing and trying equations. */
typedef struct {
    const Search *search;
    uint32_t worker;
    lineal_model *model; /* holds whichever equation was tried last */
} Modeller;

static inline bool is_linear(const Contender *contender) {
    return contender->member.candidate.origin == LINEAL_LINEAR ||
           contender->member.candidate.origin == LINEAL_EXTENDED_LINEAR;
}

/* With --generations 0, --guess asks only for a fit of the user's own formulas. */
static inline bool fits_guesses_only(const Search *search) {
    return ((const TermSearch *)search->state)->guess_count &&
           !engine_settings(search->engine)->generations;
}

/* ---- modelling.c ---- */

lineal_status modeller_open(Modeller *modeller, const Search *search, uint32_t worker,
                            lineal_error *error);

/* Gives modeller->model the equation of a program under this readout. That of a linear contender
 * has a weight for each feature between those of the terms and the intercept. */
lineal_status modeller_write(const Modeller *modeller, const Contender *contender,
                             const double *readout, lineal_error *error);

/* ---- bounds.c ---- */

/* Finds out whether modeller->model is regular, and limits its output if that could stray far.
 */
lineal_status modeller_bound(const Modeller *modeller, Contender *contender, lineal_error *error);

/* ---- contenders.c ---- */

/* Fits, scores and writes each, on all workers. The caller frees their losses and code. */
lineal_status contenders_prepare(const Search *search, Contender *contenders, size_t count,
                                 lineal_error *error);

/* ---- choice.c ---- */

/* The first is the constant, and the second the plain linear model if there is one. */
size_t choose_contender(const Search *search, const Contender *contenders, size_t count);

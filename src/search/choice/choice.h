/* Which formula is a run's model. The candidates are the members of the search's front, a constant,
 * and linear models. Each is fitted in double, and the one with the shortest description wins. */
#pragma once

#include "model/model.h"
#include "search/problem/problem.h"

typedef struct {
    Program program; /* a linear one has all the features beside these terms */
    Member member;
    double parameters; /* that were fitted; fewer than its weights under a ridge */
    double operations; /* that the search chose */
    double choices;    /* the further nats for their features, waves and comparisons */
    double error_nats; /* to state its errors; for classes as logistic_fit gives them */
    Noise noise;
    double growth_price; /* as in Residuals */
    bool relies_on_rows; /* it is regular only as far as its sums keep their ranges on the rows */
    bool strays;         /* far from the targets' range, when one feature is swept */
    bool is_barred;      /* by --units, --increasing or --decreasing */
    bool is_correlated;  /* it was chosen, and the errors of neighbouring rows go together */
    lineal_status status;
} Candidate;

static inline bool is_linear(const Candidate *candidate) {
    return candidate->member.candidate.origin == LINEAL_LINEAR ||
           candidate->member.candidate.origin == LINEAL_EXTENDED_LINEAR;
}

/* With --generations 0, --guess asks only for a fit of the user's own formulas. */
static inline bool fits_guesses_only(const Search *search) {
    return problem_of(search)->guess_count && !engine_settings(search->engine)->generations;
}

/* Fits, tidies and scores a candidate that has its program and origin (modelling.c). */
lineal_status candidate_complete(const Search *search, const Tools *tools, Candidate *candidate);

/* Leaves a complete regression's values in the first worker's tools, and returns the raw rows under
 * the weights that suit its noise (modelling.c). */
Sample candidate_errors(const Search *search, Candidate *candidate);

/* Turns fitted outputs over the centred view into short ones over the raw view. `sample` has the
 * weights that they were fitted under. Without `refits`, constants are only rounded (tidying.c). */
void tidy_outputs(const Search *search, const Tools *tools, const Sample *sample, bool refits,
                  NodeId *outputs);

/* The loss and score of outputs over a view, on a stretch of its rows (modelling.c). */
lineal_score score_outputs(const Search *search, const Tools *tools, const View *view,
                           const NodeId *outputs, size_t first, size_t rows, int64_t loss);

/* Whether outputs can be trusted between the rows (modelling.c). `unexplained` is the share of the
 * variance that they leave. */
bool is_regular(const Search *search, const Tools *tools, const View *view, const NodeId *outputs,
                double unexplained);

/* Whether a regression over the raw view goes far outside the targets' range when one feature is
 * swept, and the formula that is held near that range (sweeps.c). */
bool formula_strays(const Search *search, const Tools *tools, NodeId root);
NodeId with_bounds(const Search *search, Expression *expression, NodeId root);

/* Adds them for the model that was chosen (notes.c). */
void write_notes(const Search *search, Candidate *chosen, Phrase *notes);

/* The first is the constant (choice.c). */
Candidate *choose_candidate(const Search *search, Candidate *candidates, size_t count);

/* The Representation's `list` and `sketch` (listing.c). */
lineal_status terms_list(const Search *search, const Front *front, lineal_model **model,
                         lineal_error *error);
lineal_status terms_sketch(const Search *search, const FrontEntry *entry, lineal_model **model,
                           lineal_error *error);

/* A study's insides.
 *
 * A phase's saving is its naive figure, which every baseline measures, plus an excess, which only
 * experiments can. Pairs measure the excess, and a curve is fitted to it. */
#pragma once

#include "curve.h"
#include "pieces.h"
#include <jansson.h>

/* Seconds for each pair. UNEXPLAINED is the time after, had the naive saving not been made. The
 * last two compare the threads' work alone, without delays or waiting: it should not move, and the
 * further it does, the more a prediction rests on correcting for that. */
enum { TIME_BEFORE, TIME_AFTER, UNEXPLAINED, WORK_EXPECTED, WORK_FOUND, SERIES_COUNT };

/* The pairs of one phase at one speedup. */
typedef struct {
    double *series[SERIES_COUNT];
    size_t pairs, capacity;
    uint64_t units; /* of the experiments */
    Trimmed excess; /* of the first `summarized` pairs */
    bool lone;      /* one of them decides it */
    size_t summarized;
} Cell;

enum { HALF_SPEED = CAUSAL_SPEEDUPS / 2 };

typedef struct {
    int phase, step;
} Point;

/* Sums over the baselines of a quantity x, and of what its ratio to their seconds needs. */
typedef struct {
    double x, x_squared, x_seconds;
} Sums;

/* All that is known of one phase. Variances are in squared shares of the whole time. */
typedef struct {
    Curve excess;
    double slope, slope_variance;   /* of the naive line */
    double bias_variance;           /* at half speed; more pairs do not lower it */
    double noise[CAUSAL_SPEEDUPS];  /* the variance of one more pair */
    double wanted[CAUSAL_SPEEDUPS]; /* the variance that meets the aim, without the bias */
} Fit;

/* What will be known once the pairs chosen since the last fit are in. */
typedef struct {
    Curve curves[CAUSAL_MAX_PHASES];
    size_t pairs[CAUSAL_MAX_PHASES][CAUSAL_SPEEDUPS];
} Plan;

struct causal_study {
    causal_profiler *profiler;
    causal_work *work;
    void *context;
    bool sampled; /* its pairs come from whatif/, which slows the baselines too */
    double aim;
    unsigned short random[3];
    uint64_t deadline;
    double seconds;

    Cell cells[CAUSAL_MAX_PHASES][CAUSAL_SPEEDUPS]; /* those of step 0 are all in the first */
    size_t pairs, fitted_pairs;
    double cost; /* of those pairs, as pair_cost counts */
    Fit fits[CAUSAL_MAX_PHASES];
    Plan plan;

    /* Totals of the baselines. */
    double worked[SLOT_COUNT], all_work, baseline_seconds, squared_seconds;
    Sums naive[CAUSAL_MAX_PHASES]; /* the seconds that removing the phase would naively save */
    uint64_t baseline_units, baselines;
    double waking_seconds; /* of the average thread */

    Pieces pieces;
    bool long_turns; /* the last baseline was long, or there has been none */
    bool misaligned; /* two turns advanced by different totals, so none is cut any more */
};

static inline const Cell *cell_at(const causal_study *study, int phase, int step) {
    return &study->cells[step ? phase : 0][step];
}

static inline bool is_point(const causal_study *study, int phase, int step) {
    return study && is_phase(study->profiler, phase) && step >= 0 && step < CAUSAL_SPEEDUPS;
}

/* Nothing is concluded from fewer, since it would rest on the assumptions alone. A sampled
 * program's trials are long enough to be steadier. */
static inline bool has_enough_pairs(const causal_study *study) {
    return study->pairs >= (study->sampled ? 3 : 10);
}

static inline double bias_variance_at(const Fit *fit, int step) {
    return fit->bias_variance * step / HALF_SPEED;
}

/* ---- pairs.c ---- */

/* The phase's share of a trial's work. */
double share_in(const causal_profiler *profiler, const causal_trial *trial, int phase);
void add_baseline(causal_study *study, const causal_trial *baseline, const Piece *pieces,
                  size_t count);
/* `extent` is the share of its turn that the pair stands for. Returns false without memory. */
bool add_pair(causal_study *study, Point point, const causal_trial *baseline,
              const causal_trial *experiment, double extent);

/* The baselines and the last fit stay. */
void forget_pairs(causal_study *study);

/* ---- fit.c ---- */

/* Fits every curve to the pairs so far, and starts a new plan. */
void study_fit(causal_study *study);
/* Does so if enough pairs have come since the last time. */
void study_refresh(causal_study *study);

/* ---- plan.c ---- */

/* How long a pair takes, in baselines. */
double pair_cost(const causal_study *study, Point point);
/* Sets what each point wants from the aim and the fits, and forgets the pairs chosen so far. */
void plan_restart(causal_study *study);
/* Chooses the next pair among these phases, with a step of at most `last_step`. */
Point plan_next(causal_study *study, PhaseSet phases, int last_step);

/* ---- findings.c ---- */

/* The child of `parent` that clearly saves most at half speed, or -1. */
int limit_within(const causal_study *study, int parent);

/* ---- json.c ---- */

/* Null unless it is finite. */
json_t *json_number(double value);
json_t *json_of_estimate(causal_estimate saving, int step);
json_t *json_of_curve(const causal_study *study, int phase);

/* Profiles and tunings as text, JSON and HTML. */
#pragma once

#include "report/chart.h"
#include "report/document.h"
#include "report/html.h"
#include "report/json.h"
#include "report/terminal.h"

enum { HALF = LINEAL_SPEEDUPS / 2 };

/* A profile, with the --time-limit of the command that gave it a share of that. The limit is 0
 * where the command has another purpose, and more time is better given to `lineal profile`. */
typedef struct {
    const lineal_profile *profile;
    double time_limit;
} Finding;

/* Which generations were measured, how often and for how long. */
Phrase describe_coverage(const lineal_profile *profile);
Phrase describe_verdict(const Finding *finding);
Phrase describe_flags(const lineal_advice *advice);
/* What else there is to say of the advice; it may be empty. */
Phrase describe_other_advice(const Finding *finding);
Phrase describe_slower_variant(const lineal_verification *check);
Phrase describe_warning(const Finding *finding, const lineal_warning *warning);
/* The same, for one of several thread counts. */
Phrase describe_warning_on_threads(const Finding *finding, const lineal_warning *warning);

/* The changes that were tried, with what they saved and what they cost. */
void write_advice(Document *document, const Finding *finding);

/* A share in percent, with the half width of its interval. */
Phrase phrase_estimate(const Document *document, lineal_estimate estimate);

/* The --time-limit that would give the profile `seconds`. */
double time_limit_for(const Finding *finding, double seconds);

/* The number that causal.h has for an account below ACCOUNT_MIGRATE. */
static inline int causal_account(int account) {
    return account < PHASE_COUNT ? account : CAUSAL_WAIT + account - ACCOUNT_WAIT;
}

/* Each takes one finding for each thread count. In JSON the last is at the top, and all of them
 * are under "by_threads" if there are several. */
void write_profiles(Document *document, const Finding *findings, size_t count);
json_t *json_of_profiles(const Finding *findings, size_t count);

/* A table of curves: the widths after that of the names, the headings, and a row. */
#define CURVE_COLUMNS 10, 14, 14, 14, 14, 0
#define CURVE_STEP_HEADINGS "20% less\t50% less\t90% less\tshare x 50%"
#define CURVE_HEADINGS "in %\tCPU share\t" CURVE_STEP_HEADINGS
void write_curve_row(const Document *document, const char *name, double share,
                     const lineal_estimate *curve);

/* The pictures in a page. */
void chart_add_curve(Chart *chart, const char *name, const lineal_estimate *curve);
void chart_curves(FILE *page, const lineal_phase *const *phases);
void chart_timeline(FILE *page, const lineal_profile *profile);
void chart_by_threads(FILE *page, const Finding *findings, size_t count);

typedef struct {
    const lineal_tuning *tuning;
    double time_limit, share;          /* the command's, and how much of it the tuning had */
    Finding after;                     /* the profile under its settings */
    const lineal_forecasts *forecasts; /* likewise; may be NULL */
} TuningResult;

Phrase describe_tuning(const TuningResult *result);
void write_tuning(Document *document, const TuningResult *result);
/* How many threads are worth paying for, and how much cache. */
void write_worth(const Document *document, const TuningResult *result);
json_t *json_of_tuning(const TuningResult *result);

/* The result of a run, as text, JSON and HTML. */
#pragma once

#include "base/phrase.h"
#include "model/classes.h"
#include "report/compare.h"
#include "report/html.h"

typedef struct {
    const lineal_table *table, *test_table; /* the second may be NULL */
    lineal_run *run;                        /* the last repeat */
    Timings timings;
    lineal_model *model; /* the result's own */
    size_t candidate;    /* that the model is made of */

    /* The rest are filled in by run_result_complete. */
    const lineal_front *front;
    lineal_score train, test;
    size_t commonest;                     /* class of the training rows */
    double train_baseline, test_baseline; /* the score of always naming that */
    lineal_constant constants[LINEAL_MAX_CONSTANTS];
    Phrase units[LINEAL_MAX_CONSTANTS];
    size_t constant_count;
    size_t written_count; /* the others stand for plain values in the formula */
    ClassScores train_classes, test_classes;
    char *program, *formula;
    char **lines;        /* each candidate's formula in one line */
    lineal_score *tests; /* and its score on the test rows, if there are any */
} RunResult;

lineal_status run_result_complete(RunResult *result, lineal_error *error);
void run_result_clear(RunResult *result);

/* A score, and the rows that it was measured on. */
typedef struct {
    const char *name;
    const lineal_score *score;
    Phrase rows;
} ScoreLine;

/* Fills in up to three, and returns how many. */
size_t run_score_lines(const RunResult *result, ScoreLine *lines);

/* Under --sigma, its chi-squared and degrees of freedom; otherwise NaN. */
double run_chi_squared(const RunResult *result, size_t *freedom);
Phrase describe_chi_squared(const RunResult *result);

/* For classes, a sentence on how well the commonest would do; otherwise empty. */
Phrase run_baseline(const RunResult *result);

/* Beside a long model, a sentence on the best short one and what it gives up; otherwise empty. */
Phrase run_short_model(const RunResult *result, size_t *index);

/* Why the run ended if it did so by itself, or else whether more time is likely to help. */
Phrase run_outlook(const RunResult *result);

/* "exponent" or "factor", for a constant from `written_count` on. */
const char *kind_of_plain_value(const RunResult *result, size_t index);

/* "3.02 +- 0.11 m/s", with `sign` between. */
Phrase phrase_constant(const RunResult *result, size_t index, const char *sign);

/* Marks up to `most` candidates: the model, the ends, and those that gain most on the way. */
void run_thin_front(const RunResult *result, size_t most, bool *shown);

/* The first `most` characters of a line, and an ellipsis if it has more. */
Phrase phrase_start(const char *line, size_t most);

/* What the score of a model of that table is, under that loss. */
const char *score_name(int64_t loss, const lineal_table *table);

void print_score(FILE *stream, const char *name, const lineal_score *score, const char *kind,
                 const char *rows);

/* To standard output. With `verbose` it adds the whole front, the program and the work. */
void print_run(const RunResult *result, bool verbose);
json_t *json_of_run(const RunResult *result);
/* False without memory. */
bool html_of_run(FILE *page, const RunResult *result);

/* The result of a run, as text, JSON and HTML. */
#pragma once

#include "base/phrase.h"
#include "report/compare.h"
#include "report/html.h"

typedef struct {
    const char *name;                       /* of the data */
    const lineal_table *table, *test_table; /* the second may be NULL */
    lineal_run *run;                        /* the last repeat */
    Timings timings;
    const lineal_front *front;
    size_t candidate; /* that the model is made of */
    lineal_score train, test;

    /* These are the result's own. */
    lineal_model *model;
    char *program, *formula;
    double *predictions; /* on the test rows, or else the training rows */
} RunResult;

/* Fills in the predictions, which only the HTML needs. */
lineal_status run_result_predict(RunResult *result, lineal_error *error);
void run_result_clear(RunResult *result);

/* A score, and the rows that it was measured on. */
typedef struct {
    const char *name;
    const lineal_score *score;
    Phrase rows;
} ScoreLine;

/* Fills in up to three, and returns how many. */
size_t run_score_lines(const RunResult *result, ScoreLine *lines);

void print_score(FILE *stream, const char *name, const lineal_score *score, bool classes,
                 const char *rows);

/* To standard output. */
void print_run(const RunResult *result);
json_t *json_of_run(const RunResult *result);
void html_of_run(FILE *page, const RunResult *result, const Provenance *provenance);

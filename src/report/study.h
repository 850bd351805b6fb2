/* The JSON of a causal study, from `whatif` or from libcausal, for a terminal or a page. */
#pragma once

#include "report/document.h"
#include <jansson.h>
#include <lineal/lineal.h>

/* Whether it has what write_study needs. */
bool is_study(const json_t *study);

void write_study(Document *document, const json_t *study);

/* ---- study_charts.c ---- */

typedef struct {
    lineal_estimate steps[LINEAL_SPEEDUPS]; /* NaN where the JSON has no such point */
} Curve;

Curve curve_of(const json_t *points);

/* The curves that some rows have under `key`. `noun` is what a row is. */
void chart_rows(FILE *page, json_t *rows, const char *key, const char *noun, const char *y_label);
/* Each row's curve, with its source beside it. */
void chart_sources(FILE *page, json_t *rows, const char *noun);

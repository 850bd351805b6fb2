/* A fit of a formula, as text, JSON and HTML. */
#pragma once

#include "model/model.h"
#include "report/document.h"
#include <lineal/fit.h>

typedef struct {
    const lineal_fit *fit;
    const lineal_table *table, *test_table; /* the second may be NULL */
    double seconds;
    bool verbose; /* a terminal lists every group */

    /* The rest are filled in by fit_result_complete. */
    lineal_score train, test;
    Phrase units[MOST_NAMED_PARAMETERS];
} FitResult;

/* `units` is the text of --units. */
lineal_status fit_result_complete(FitResult *result, const char *units, lineal_error *error);

/* False without memory. */
bool write_fit(Document *document, const FitResult *result);
json_t *json_of_fit(const FitResult *result);

/* Each line of a model's or a fit's notes. */
void write_notes_of(const Document *document, const char *notes);

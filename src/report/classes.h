/* The scores of each class, as text, JSON and HTML. */
#pragma once

#include "model/classes.h"
#include "report/document.h"

/* `rows` says which were scored, such as "test". It writes nothing for a regression. */
void write_class_scores(Document *document, const lineal_table *table, const ClassScores *scores,
                        const char *rows);

/* Adds "classes", "confusion" and "auc" unless there are none. Returns the object. */
json_t *json_with_class_scores(json_t *object, const lineal_table *table,
                               const ClassScores *scores);

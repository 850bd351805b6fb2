/* How well a model tells each class from the others. */
#pragma once

#include "model/model.h"

typedef struct {
    size_t rows;
    double recall, precision; /* NaN where no row has the class, or is given it */
    double
        auc; /* the chance that a row of the class gets a higher probability of it than another */
} ClassScore;

/* Rows count by their weights, but for `rows` and the confusion matrix. */
typedef struct {
    size_t count; /* of the classes; 0 for a regression, or without rows that have a target */
    ClassScore *at;
    /* By the true class, and then the predicted one. A last row has classes that the model lacks.
     */
    size_t *confusion;
    double auc; /* the mean over the classes */
} ClassScores;

/* Call class_scores_clear after a failure too. */
lineal_status model_score_classes(const lineal_model *model, const lineal_table *table,
                                  ClassScores *scores, lineal_error *error);
void class_scores_clear(ClassScores *scores);

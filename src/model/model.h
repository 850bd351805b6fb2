/* A model's insides. */
#pragma once

#include "base/phrase.h"
#include "base/stored.h"
#include "data/table.h"
#include "program/instruction.h"
#include "settings/settings.h"
#include <lineal/model.h>
#include <stdio.h>

/* All that tells one model of a table from another. */
typedef struct {
    lineal_instruction *code;
    size_t length;
    double offset; /* the target's */
} Equation;

typedef struct {
    lineal_candidate candidate;
    Equation equation;
} Member;

/* The program reads each feature less its offset, and the target's offset is added to its output.
 */
struct lineal_model {
    lineal_table *columns;
    lineal_instruction *code; /* canonical */
    size_t length, registers;
    int64_t loss;
    bool *used; /* by feature */
    Extensions own;
    lineal_front front;
    Member *members; /* of the front */
    Phrase notes;

    /* Of the training rows, if the outputs were fitted as if all classes were equally common.
     * Otherwise all are 0. */
    double class_shares[LINEAL_MAX_REGISTERS];
};

static inline uint32_t model_width(const lineal_model *model) {
    return model->columns->classes ? (uint32_t)model->columns->classes : 1;
}

static inline double model_offset(const lineal_model *model) {
    return model->columns->info[model->columns->features].offset;
}

static inline bool model_has_class_shares(const lineal_model *model) {
    for (size_t label = 0; label < model->columns->classes; label++)
        if (model->class_shares[label] > 0)
            return true;
    return false;
}

/* Of a feature that the model reads, or of the target; NULL unless it is a date or a time. */
static inline const TimeScale *model_time_scale(const lineal_model *model, size_t column) {
    const TimeScale *scale = &model->columns->info[column].time;
    return scale->kind && (column == model->columns->features || model->used[column]) ? scale
                                                                                      : NULL;
}

bool model_has_times(const lineal_model *model);

/* Takes over `columns`, which may be NULL for want of memory, and checks and copies the code. */
lineal_status model_create(lineal_table *columns, const lineal_instruction *code, size_t length,
                           int64_t loss, const Extensions *own, lineal_model **model,
                           lineal_error *error);

/* For a model that is still being made. Both check and copy what they are given. */
lineal_status model_set_equation(lineal_model *model, const Equation *equation,
                                 lineal_error *error);
lineal_status model_set_front(lineal_model *model, const Member *members, size_t count,
                              size_t chosen, lineal_error *error);

/* As lineal_model_export, for a member of its front. */
lineal_status model_export_member(const lineal_model *model, size_t index, const char *form,
                                  char **text, lineal_error *error);

/* Fails unless the table has the model's features and, with `scored`, its classes. */
lineal_status model_check_table(const lineal_model *model, const lineal_table *table, bool scored,
                                lineal_error *error);

/* Predicts `count` even steps across one feature's training range, with the others at their fill.
 */
lineal_status model_sweep(const lineal_model *model, size_t feature, size_t count, double *values,
                          double *predictions, lineal_error *error);

lineal_status model_predict_rows(const lineal_model *model, const lineal_table *table,
                                 const size_t *rows, size_t count, double *predictions,
                                 lineal_error *error);

/* Turns one row's outputs into the probabilities of its classes, in place. */
void model_probabilities(const lineal_model *model, float *outputs);

/* The loss and score on `count` chosen rows. */
lineal_status model_score_rows(const lineal_model *model, const lineal_table *table,
                               const size_t *rows, size_t count, int64_t loss, lineal_score *score,
                               lineal_error *error);

/* New references, or NULL without memory. */
json_t *json_of_score(const lineal_score *score);
json_t *json_of_candidate(const lineal_model *model, size_t index);

/* False without memory. */
bool model_write_json(const lineal_model *model, FILE *stream);

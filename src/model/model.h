/* A model's insides. */
#pragma once

#include "base/phrase.h"
#include "base/stored.h"
#include "data/table.h"
#include "expression/bounds.h"
#include "program/instruction.h"
#include "settings/settings.h"
#include <lineal/model.h>
#include <stdio.h>

/* An expression in memory of its own, with an output for the target or for each class. It reads the
 * features as they are in the table. */
typedef struct {
    Expression expression;
    uint32_t width;
    NodeId outputs[LINEAL_MAX_REGISTERS];
} Equation;

/* Each is false without memory. Call equation_clear in either case. A copy has room for `spare`
 * more nodes, and is what a reader of a model works on. */
bool equation_open(Equation *equation, uint32_t width, size_t capacity);
bool equation_extract(Equation *equation, Expression *from, const NodeId *outputs, uint32_t width);
bool equation_copy(Equation *equation, const Equation *from, size_t spare);
void equation_clear(Equation *equation);

/* Of the first `width` registers of a program that reads each feature less its offset, if there are
 * `offsets`. */
bool equation_of_program(Equation *equation, Program program, uint32_t width,
                         const double *offsets);

typedef struct {
    lineal_candidate candidate;
    Equation equation;
} Member;

/* Of a formula that can be taken in at a glance. */
enum { SHORT_SIZE = 20 };

/* What a model was fitted under. All but the first leave out the outliers that noise_choose finds.
 */
typedef enum { NOISE_OF_LOSS, NOISE_CONSTANT, NOISE_GROWING } NoiseKind;

struct lineal_model {
    lineal_table *columns;
    Equation equation;
    size_t size;
    int64_t loss;
    NoiseKind noise;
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

/* Of a column's training values. An end that a model does not give is infinite. */
Interval interval_of_column(const ColumnInfo *info);

/* Takes over `columns`, which may be NULL for want of memory. The model has no equation yet. */
lineal_status model_create(lineal_table *columns, int64_t loss, const Extensions *own,
                           lineal_model **model, lineal_error *error);

/* For a model that is still being made. Both copy what they are given. */
lineal_status model_set_equation(lineal_model *model, const Equation *equation,
                                 lineal_error *error);
lineal_status model_set_front(lineal_model *model, const Member *members, size_t count,
                              size_t chosen, lineal_error *error);

/* A model of one member of its front, with no front of its own. */
lineal_status model_of_member(const lineal_model *model, size_t index, lineal_model **picked,
                              lineal_error *error);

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

/* With a missing number filled in. */
static inline double model_value(const lineal_model *model, const lineal_table *table,
                                 size_t feature, size_t row) {
    const double value = table_exact(table, feature, row);
    return isnan(value) ? model->columns->info[feature].fill : value;
}

/* Turns one row's outputs into the probabilities of its classes, in place. */
void model_probabilities(const lineal_model *model, float *outputs);

/* New references, or NULL without memory. */
json_t *json_of_score(const lineal_score *score);
json_t *json_of_candidate(const lineal_model *model, size_t index);

/* False without memory. */
bool model_write_json(const lineal_model *model, FILE *stream);

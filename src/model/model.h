/* A model's insides. */
#pragma once

#include "base/phrase.h"
#include "base/stored.h"
#include "data/table.h"
#include "expression/bounds.h"
#include "model/estimates.h"
#include "program/instruction.h"
#include "settings/settings.h"
#include <lineal/model.h>
#include <stdio.h>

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
    /* With groups, the equation reads each group's constants as the estimates' formula does. */
    Estimates estimates;
    bool *used;             /* by feature, and then by such constant */
    size_t group_constants; /* in a view: so many of its last features */
    Extensions own;
    lineal_front front;
    Member *members; /* of the front */
    Phrase notes;
    uint64_t undetermined; /* as model_estimate gave it, in a run's own model */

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

/* Fills in a model that shares all with `model` but its columns, which have the estimates'
 * parameters as further features. The caller destroys only those. False without memory. */
bool model_open_view(lineal_model *view, const lineal_model *model);

/* Estimates for the constants of a found formula, from its training table; none where
 * lineal_model_constants has none. `undetermined` gets a bit for each that others can stand in for.
 */
lineal_status model_estimate(const lineal_model *model, const lineal_table *table,
                             Estimates *estimates, uint64_t *undetermined, lineal_error *error);
size_t list_constants(const Estimates *estimates, uint64_t undetermined,
                      lineal_constant *constants);

/* Gives `deliver` the outputs of an equation over the model's features, on each row in turn. False
 * without memory. */
typedef void RowDelivery(const void *context, size_t row, const double *outputs);
bool model_apply(const lineal_model *model, const Equation *equation, const lineal_table *table,
                 RowDelivery *deliver, const void *context);

/* A model of one member of its front, with no front of its own. */
lineal_status model_of_member(const lineal_model *model, size_t index, lineal_model **picked,
                              lineal_error *error);

/* As lineal_model_export, for a member of its front. */
lineal_status model_export_member(const lineal_model *model, size_t index, const char *form,
                                  char **text, lineal_error *error);

/* Fails unless the table has the model's features and, with `scored`, its classes. */
lineal_status model_check_table(const lineal_model *model, const lineal_table *table, bool scored,
                                lineal_error *error);

/* A table of `count` even steps across a range of one feature, in one group, with the other
 * features at their fill. NULL without memory. */
lineal_table *model_sweep(const lineal_model *model, size_t feature, Interval range, size_t group,
                          size_t count);

/* With a missing number filled in. Past the table's features come the parameters of the row's
 * group.
 */
static inline double model_value(const lineal_model *model, const lineal_table *table,
                                 size_t feature, size_t row) {
    const Estimates *own = &model->estimates;
    if (feature >= table->features)
        return own->values[table_group(table, row) * own->names.count + feature - table->features];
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

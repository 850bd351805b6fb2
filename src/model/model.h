/* A model's insides. */
#pragma once

#include "data/table.h"
#include "settings/settings.h"
#include <lineal/model.h>
#include <stdio.h>

/* The program reads each feature less its offset, and the target's offset is added to its output.
 */
struct lineal_model {
    lineal_table *columns;
    lineal_instruction *code; /* canonical */
    size_t length, registers;
    int64_t loss;
    bool *used; /* by feature */
    Extensions own;
};

static inline uint32_t model_width(const lineal_model *model) {
    return model->columns->classes ? (uint32_t)model->columns->classes : 1;
}

static inline double model_offset(const lineal_model *model) {
    return model->columns->info[model->columns->features].offset;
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

/* The loss and score on `count` chosen rows. */
lineal_status model_score_rows(const lineal_model *model, const lineal_table *table,
                               const size_t *rows, size_t count, int64_t loss, lineal_score *score,
                               lineal_error *error);

/* False without memory. */
bool model_write_json(const lineal_model *model, FILE *stream);

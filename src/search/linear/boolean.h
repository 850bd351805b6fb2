/* The model of a Boolean search. */
#pragma once

#include "model/model.h"

/* As model_create. Of two classes, the second wins where the program's output is true. */
lineal_status boolean_model(lineal_table *columns, Program program, lineal_model **model,
                            lineal_error *error);

/* Drops each operation that the model's score on the table can do without. */
lineal_status boolean_prune(lineal_model *model, const lineal_table *table, lineal_error *error);

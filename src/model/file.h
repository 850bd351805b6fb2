/* The parts of a model file that have files of their own. */
#pragma once

#include "model/model.h"
#include <jansson.h>

/* Returns as json_object_set_new does. */
int json_add_equation(json_t *object, const Equation *equation, const Extensions *own);

/* For a model that has its columns. Call equation_clear after a failure too. */
lineal_status equation_from_json(const json_t *object, int version, const lineal_model *model,
                                 Equation *equation, lineal_error *error);

/* The same for the newest version, which may read so many features. */
lineal_status equation_from_lines(const json_t *object, const lineal_model *model, size_t features,
                                  Equation *equation, lineal_error *error);

/* The writers give NULL without memory. */
json_t *json_of_estimates(const lineal_model *model);
lineal_status estimates_from_json(const json_t *object, lineal_model *model, lineal_error *error);
json_t *json_of_model_front(const lineal_model *model);
lineal_status front_from_json(json_t *front, int version, lineal_model *model, lineal_error *error);

/* The parts of a model file that have files of their own. */
#pragma once

#include "model/model.h"
#include <jansson.h>

/* A list of lines; NULL without memory. */
json_t *json_of_program(const lineal_instruction *code, size_t length, const Extensions *own);

/* Fills in the code and its length. The caller frees the code, after a failure too. */
lineal_status program_from_json(const json_t *program, const Extensions *own, Equation *equation,
                                lineal_error *error);

/* NULL without memory. */
json_t *json_of_model_front(const lineal_model *model);
lineal_status front_from_json(json_t *front, lineal_model *model, lineal_error *error);

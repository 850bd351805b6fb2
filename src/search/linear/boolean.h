/* The model of a Boolean search. */
#pragma once

#include "model/model.h"

/* Drops the operations that a model can do without on this table. */
lineal_status boolean_prune(lineal_model *model, const lineal_table *table, lineal_error *error);

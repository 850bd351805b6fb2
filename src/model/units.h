/* The units of a table's columns, and those that follow for a model's constants. */
#pragma once

#include "expression/units.h"
#include "model/model.h"

typedef struct {
    UnitSystem system;
    Unit *columns;  /* the features, and then the target; NULL if no units were given */
    Phrase unnamed; /* the numeric columns that were given none, and count as pure numbers */
} ColumnUnits;

/* Reads the text of --units. The caller frees units->columns, after a failure too. */
lineal_status column_units_read(ColumnUnits *units, const lineal_table *table, const char *text,
                                lineal_error *error);

/* Gives each parameter of the model's estimates its unit as text, which is empty for a pure number,
 * and for all if the units do not agree or none were given. */
lineal_status model_parameter_units(const lineal_model *model, const char *text, Phrase *names,
                                    lineal_error *error);

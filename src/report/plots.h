/* Pictures of a regression model beside the rows of a table. */
#pragma once

#include "model/model.h"

/* The rows under the curve with its band, for each of the first groups, if the model reads one
 * number. Then predicted against actual, and the residuals. `rows` says which they are, such as
 * "test". False without memory. */
bool plot_model(FILE *page, const lineal_model *model, const lineal_table *table, const char *rows);

/* Forecasts of a run on many workers, as text, JSON and HTML. */
#pragma once

#include "report/profile.h"

/* Both do nothing for NULL. The second adds "forecast" and "forecast_basis" to an object. */
void write_forecasts(Document *document, const lineal_forecasts *forecasts);
json_t *json_with_forecasts(json_t *object, const lineal_forecasts *forecasts);

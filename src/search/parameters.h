/* Settling the search's settings against each other and the table. */
#pragma once

#include "data/table.h"
#include "settings/settings.h"

/* Applies the preset and the defaults that depend on other settings. */
lineal_status parameters_resolve(lineal_settings *settings, const lineal_table *table,
                                 lineal_error *error);

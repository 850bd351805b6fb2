/* Settling the search's settings against each other and the table. */
#pragma once

#include "settings/settings.h"

/* Applies the preset and the defaults that depend on other settings. */
lineal_status parameters_resolve(lineal_settings *settings, size_t classes, lineal_error *error);

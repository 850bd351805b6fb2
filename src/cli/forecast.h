/* --forecast and --topology, for the commands that take them. */
#pragma once

#include "cli/command.h"
#include "report/forecast.h"

#define FORECAST_FLAGS (TAKES(FLAG_FORECAST) | TAKES(FLAG_TOPOLOGY))

typedef struct {
    lineal_study *study;           /* the caller destroys it */
    const lineal_forecasts *found; /* NULL without --forecast */
} Forecast;

/* Forecasts the invocation's workload under `settings`. It takes up to `seconds`, or its usual time
 * if that is 0. An interrupt is no failure. */
lineal_status forecast_workload(const Invocation *invocation, const lineal_settings *settings,
                                double seconds, Forecast *forecast, lineal_error *error);

/* Fails if the flags are wrong, so that a command can ask before its long work. */
lineal_status forecast_check_flags(const Invocation *invocation, lineal_error *error);

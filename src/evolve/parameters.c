/* Settling the search's settings against each other and the table. */
#include "evolve/parameters.h"

#include "base/common.h"
#include "base/error.h"
#include <lineal/program.h>
#include <math.h>

enum { THESIS_REGISTERS = 2, DEFAULT_REGISTERS = 8, WORKING_REGISTERS = 4 };

/* Table 7.2 of Downey's thesis. It varies the length, so 100 is only a middle value. */
static const char *const thesis_preset[][2] = {{"population", "1000"}, {"generations", "400"},
                                               {"mutation", "0.3"},    {"elitism", "0.1"},
                                               {"crossover", "0.6"},   {"tournament", "5"},
                                               {"length", "100"},      {"ops", "add,sub,mul,div"}};

/* Shares that were not given shrink in proportion to fit beside those that were. */
static lineal_status fit_shares(lineal_settings *settings, lineal_error *error) {
    const char *const names[] = {"elitism", "crossover", "mutation"};
    double *shares[] = {&settings->elitism, &settings->crossover, &settings->mutation};
    double given = 0, others = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        *(setting_given(settings, names[i]) ? &given : &others) += *shares[i];
    if (given > 1 + 1e-9)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--elitism, --crossover and --mutation are shares of the population, and add "
                    "up to more than 1");
    for (size_t i = 0; given + others > 1 + 1e-9 && i < COUNT_OF(names); i++)
        if (!setting_given(settings, names[i]))
            *shares[i] = floor(*shares[i] * MAX(1 - given, 0) / others * 1e6 + 1e-3) / 1e6;
    return LINEAL_OK;
}

lineal_status parameters_resolve(lineal_settings *settings, size_t classes, lineal_error *error) {
    bool thesis = settings->preset == PRESET_THESIS;
    for (size_t i = 0; thesis && i < COUNT_OF(thesis_preset); i++)
        settings_suggest(settings, thesis_preset[i][0], thesis_preset[i][1]);
    if (settings->time_limit > 0)
        settings_suggest(settings, "generations", "unlimited");
    if (settings->registers == AUTO)
        settings->registers =
            thesis ? MAX(THESIS_REGISTERS, (int64_t)classes)
                   : MIN(MAX(DEFAULT_REGISTERS, (int64_t)classes + WORKING_REGISTERS),
                         LINEAL_MAX_REGISTERS);
    return fit_shares(settings, error);
}

/* Settling the search's settings against each other and the table. */
#include "search/parameters.h"

#include "base/common.h"
#include "base/error.h"
#include "search/terms.h"
#include <lineal/program.h>
#include <math.h>

enum { THESIS_REGISTERS = 2, DEFAULT_REGISTERS = 8, INSTRUCTIONS_PER_TERM = 8 };

/* Plain programs are cheap to score and seldom gain from a change, so they come in greater numbers.
 */
static const char *const plain_defaults[][2] = {
    {"population", "1000"},
    {"generations", "500"},
    {"crossover", "0.6"},
    {"mutation", "0.3"},
    {"ops", "add,sub,mul,div,aq,min,max,square,sqrt,log"}};

/* With those, table 7.2 of Downey's thesis. It varies the length, so 100 is only a middle value. */
static const char *const thesis_preset[][2] = {
    {"generations", "400"}, {"length", "100"}, {"ops", "add,sub,mul,div"}};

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

/* Enough terms for a linear model of a small table and then some, or a few for each class. */
static int64_t automatic_terms(const lineal_settings *settings, const lineal_table *table) {
    if (table->classes > MOST_READOUT_CLASSES || settings->registers == 1)
        return OFF;
    int64_t terms = MIN(MAX((int64_t)table->features + 4, 12), 24);
    terms = MIN(MAX(terms, 8 + 4 * (int64_t)table->classes), MOST_TERMS);
    if (settings->registers == AUTO)
        return terms;
    return MIN(settings->registers - MIN(howmany(settings->registers, 4), MOST_WORKING_REGISTERS),
               MOST_TERMS);
}

static lineal_status resolve_readout(lineal_settings *settings, size_t classes,
                                     lineal_error *error) {
    if (classes > MOST_READOUT_CLASSES)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--readout: it takes at most %d classes, and there are %zu",
                    MOST_READOUT_CLASSES, classes);
    if (settings->loss == LOSS_OWN)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--readout: it cannot be fitted to a loss of the caller's own");
    if (settings->registers == AUTO)
        settings->registers = settings->readout + MOST_WORKING_REGISTERS;
    if (settings->registers <= settings->readout)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--registers: a readout of %d terms needs %d or more", (int)settings->readout,
                    (int)settings->readout + 1);
    if (settings->validation == 1)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--validation: that share leaves no row to search on");
    if (settings->length.least == AUTO)
        settings->length = (LengthRange){1, INSTRUCTIONS_PER_TERM * settings->readout};
    if (classes && settings->loss == AUTO)
        settings->loss = LOSS_LOG;
    if (classes)
        settings->refinement = 0;
    return LINEAL_OK;
}

lineal_status parameters_resolve(lineal_settings *settings, const lineal_table *table,
                                 lineal_error *error) {
    const int64_t classes = (int64_t)table->classes;
    bool thesis = settings->preset == PRESET_THESIS;
    if (settings->readout == AUTO)
        settings->readout =
            thesis || settings->loss == LOSS_OWN ? OFF : automatic_terms(settings, table);
    for (size_t i = 0; !settings->readout && i < COUNT_OF(plain_defaults); i++)
        settings_suggest(settings, plain_defaults[i][0], plain_defaults[i][1]);
    for (size_t i = 0; thesis && i < COUNT_OF(thesis_preset); i++)
        settings_suggest(settings, thesis_preset[i][0], thesis_preset[i][1]);
    if (settings->time_limit > 0)
        settings_suggest(settings, "generations", "unlimited");
    const int64_t islands = settings->islands;
    if (islands < settings->ranks.count)
        return FAIL(error, LINEAL_BAD_SETTING, "--islands: %u ranks need as many islands or more",
                    settings->ranks.count);
    if (islands * settings->population > MAX_POPULATION)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--islands: together they pass the limit of %d programs", MAX_POPULATION);
    settings->migrants = MIN(settings->migrants, settings->population);
    if (settings->readout) {
        lineal_status status = resolve_readout(settings, table->classes, error);
        return status ? status : fit_shares(settings, error);
    }
    settings->validation = settings->parsimony = settings->refinement = 0;
    settings->sample = UNLIMITED;
    if (settings->length.least == AUTO)
        settings->length = (LengthRange){8, 100};
    if (settings->registers == AUTO)
        settings->registers = thesis ? MAX(THESIS_REGISTERS, classes)
                                     : MIN(MAX(DEFAULT_REGISTERS, classes + MOST_WORKING_REGISTERS),
                                           LINEAL_MAX_REGISTERS);
    return fit_shares(settings, error);
}

/* Settling the search's settings against each other and the table. */
#include "search/representation.h"

#include "base/error.h"

/* With plain LGP's defaults, table 7.2 of Downey's thesis. It varies the length, so 100 is only a
 * middle value. */
static const char *const thesis_preset[][2] = {
    {"generations", "400"}, {"length", "100"}, {"ops", "add,sub,mul,div"}, {NULL}};

/* A count of wrong rows hides which program is right where the others fail. */
static const char *const boolean_defaults[][2] = {{"ops", "and,or,xor,not,nand,nor"},
                                                  {"selection", "lexicase"},
                                                  {"stop-at", "0"},
                                                  {"generations", "5000"},
                                                  {"down-sample", "256"},
                                                  {NULL}};

static void suggest(lineal_settings *settings, const char *const (*pairs)[2]) {
    for (; pairs && **pairs; pairs++)
        settings_suggest(settings, (*pairs)[0], (*pairs)[1]);
}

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

/* A search that nothing else is asked of takes a whole truth table for one. */
void suggest_boolean(lineal_settings *settings, const lineal_table *table) {
    const uint32_t logical = operators_with(OPERATOR_LOGICAL);
    bool unasked = settings->readout == AUTO && settings->preset == PRESET_NONE &&
                   !*settings->guess && !setting_given(settings, "ops") && !settings->own.loss;
    for (unsigned op = FIRST_OWN_UNARY; op < OPERATOR_COUNT; op++)
        unasked = unasked && !operator_name(op, &settings->own);
    const bool only_logical =
        settings->ops & logical && !(settings->ops & ~logical & ~(1U << LINEAL_COPY));
    if (settings->loss == AUTO && (unasked ? is_truth_table(table) : only_logical) &&
        !table_check_boolean(table, NULL))
        settings->loss = LOSS_HAMMING;
}

const Representation *representation_for(const lineal_settings *settings,
                                         const lineal_table *table) {
    const bool plain = settings->preset == PRESET_THESIS || settings->loss >= LOSS_OWN ||
                       settings->selection == SELECTION_LEXICASE ||
                       settings->ops & operators_with(OPERATOR_LOGICAL) ||
                       table->classes > MOST_READOUT_CLASSES || settings->registers == 1;
    return (settings->readout == AUTO ? plain : !settings->readout) ? &plain_lgp : &sum_of_terms;
}

lineal_status parameters_resolve(lineal_settings *settings, const lineal_table *table,
                                 lineal_error *error) {
    const Representation *representation = representation_for(settings, table);
    const char *constraint = *settings->units        ? "--units"
                             : *settings->increasing ? "--increasing"
                             : *settings->decreasing ? "--decreasing"
                                                     : NULL;
    if (constraint && (table->classes || representation != &sum_of_terms))
        return FAIL(error, LINEAL_BAD_SETTING, "%s: it is for a regression, and not for %s",
                    constraint, table->classes ? "classes; see --task" : "plain LGP");
    suggest(settings, representation->defaults);
    suggest(settings, settings->preset == PRESET_THESIS ? thesis_preset : NULL);
    suggest(settings, settings->loss == LOSS_HAMMING ? boolean_defaults : NULL);
    TRY(representation->resolve(settings, table, error));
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
    return fit_shares(settings, error);
}

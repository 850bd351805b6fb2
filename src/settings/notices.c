/* Which of the settings that a user gave cannot apply, and why. One that is resolved to another
 * value draws a notice by itself; one that keeps its value but is never read needs a line here. */
#include "settings/notices.h"

#include "base/common.h"
#include <stdio.h>
#include <string.h>

enum { VALUE_SIZE = 160 };

/* `names` has a space before and after each. */
static bool among(const lineal_setting_info *setting, const char *names) {
    char word[64];
    snprintf(word, sizeof word, " %s ", setting->name);
    return strstr(names, word);
}

static const char *why_not_for_speed(const lineal_setting_info *setting,
                                     const lineal_settings *resolved) {
    const bool asks_to_speculate = among(setting, " speculate ") && resolved->speculate == ON;
    if ((among(setting, " isa tile ") || asks_to_speculate) && resolved->backend == BACKEND_SCALAR)
        return "the scalar back end runs programs one row at a time";
    if (among(setting, " cache-memory ") && resolved->cache == OFF && !resolved->memo)
        return "the cache and the memo are off";
    if (among(setting, " placement ") && resolved->threads == 1)
        return "there is one worker";
    if (asks_to_speculate && !resolved->skip_introns)
        return "it needs --skip-introns on";
    if (asks_to_speculate && resolved->cache > 0)
        return "it does not work with stored traces, which --cache N asks for";
    return NULL;
}

static const char *why_not_for_islands(const lineal_setting_info *setting,
                                       const lineal_settings *resolved) {
    if (resolved->islands == 1)
        return "there is one island; see --islands";
    if (among(setting, " migration ") && !resolved->migrants)
        return "there are no migrants";
    return NULL;
}

static const char *why_not_for_run(const lineal_setting_info *setting, bool overruled,
                                   const Circumstances *run) {
    const lineal_settings *resolved = run->resolved;
    if (among(setting, " migration migrants "))
        return why_not_for_islands(setting, resolved);
    if (among(setting, " epsilon down-sample ") && resolved->selection != SELECTION_LEXICASE)
        return "it is for --selection lexicase";
    if (among(setting, " tournament ") && resolved->selection == SELECTION_LEXICASE &&
        resolved->islands == 1)
        return "parents are picked by lexicase";
    if (among(setting, " validation noise sample parsimony refinement formulas guess stop-at ") &&
        overruled && !resolved->readout)
        return "it needs a readout, and this run is plain LGP";
    if (among(setting, " validation ") && resolved->validation > 0 && !run->validation_rows)
        return "that share of this table is too few rows to choose a model by, so none are set "
               "aside";
    if (among(setting, " noise ") && overruled)
        return "the noise is only modelled under the squared loss, for a target that is not mostly "
               "one value";
    if (among(setting, " refinement ") && overruled)
        return "constants are refined only for regression";
    if (among(setting, " formulas stop-at ") && overruled)
        return "whole formulas and exact fits are only for regression";
    if (resolved->readout &&
        (among(setting, " skip-introns ") || (among(setting, " speculate ") && overruled)))
        return "a readout's terms are run one by one, whole; --readout off is plain LGP";
    if (among(setting, " speculate ") && resolved->speculate == ON &&
        !(resolved->ops & operators_named("if", 2)))
        return "there is no 'if' in --ops";
    return why_not_for_speed(setting, resolved);
}

/* NULL if the setting is read. */
static const char *why_not(const lineal_setting_info *setting, bool overruled,
                           const Circumstances *circumstances) {
    const bool for_table = setting->group == LINEAL_GROUP_TABLE;
    switch (circumstances->purpose) {
    case FOR_RUN:
        return why_not_for_run(setting, overruled, circumstances);
    case FOR_EVALUATOR:
        return setting->group == LINEAL_GROUP_SEARCH
                   ? "it is for a search, and an evaluator only scores the programs that it is "
                     "given"
                   : why_not_for_speed(setting, circumstances->resolved);
    case FOR_TRACE:
        return for_table || among(setting, " registers cache ")
                   ? NULL
                   : "a trace only runs each instruction on one row";
    case FOR_MACHINE:
        return among(setting, " threads placement pin ") ? NULL
                                                         : "it does not decide where workers run";
    case FOR_GENERATED_TABLE:
        return for_table && !among(setting, " task ") ? "the data is generated, not read" : NULL;
    }
    return NULL;
}

int settings_notices(const Circumstances *circumstances, char *text, size_t size) {
    size_t length = 0;
    size = text ? size : 0;
    if (size)
        *text = 0;
    const lineal_setting_info *setting;
    for (size_t index = 0; circumstances->given && (setting = lineal_setting_at(index)); index++) {
        char given[VALUE_SIZE], used[VALUE_SIZE];
        lineal_settings_get(circumstances->given, setting->name, given, sizeof given);
        lineal_settings_get(circumstances->resolved, setting->name, used, sizeof used);
        if (!setting_given(circumstances->given, setting->name) || !strcmp(given, "auto"))
            continue;
        const bool overruled = strcmp(given, used) != 0;
        const char *reason = why_not(setting, overruled, circumstances);
        const size_t room = size - MIN(length, size);
        char *end = room ? text + length : NULL;
        if (reason)
            length +=
                snprintf(end, room, "--%s %s has no effect: %s\n", setting->name, given, reason);
        else if (overruled)
            length += snprintf(end, room, "--%s %s cannot apply here; using --%s %s\n",
                               setting->name, given, setting->name, used);
    }
    return (int)length;
}

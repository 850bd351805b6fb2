/* The tables that a command line names. */
#include "cli/workload.h"

#include "base/error.h"
#include "base/input.h"
#include "base/number.h"
#include "report/terminal.h"
#include <stdlib.h>
#include <string.h>

static lineal_status generate(Workload *workload, const Invocation *invocation, const char *shape,
                              lineal_error *error) {
    char rows_text[32];
    size_t split = strcspn(shape, "xX");
    snprintf(rows_text, sizeof rows_text, "%.*s", (int)split, shape);
    int64_t rows, features;
    if (!shape[split] || !number_parse_count(rows_text, &rows) ||
        !number_parse_count(shape + split + 1, &features) || !rows || !features)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--random: cannot use '%s'; it takes ROWSxFEATURES, such as 4096x10", shape);
    if (*phrase_setting(invocation->settings, "target").text ||
        *phrase_setting(invocation->settings, "ignore").text ||
        !strcmp(phrase_setting(invocation->settings, "task").text, "classify"))
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--target, --ignore and --task classify need a DATA file; generated data is a "
                    "regression problem");
    workload->name = "Built-in problem";
    return lineal_table_generate(rows, features, &workload->train, error);
}

static lineal_status hold_out(Workload *workload, const Invocation *invocation, double fraction,
                              lineal_error *error) {
    uint64_t seed = strtoull(phrase_setting(invocation->settings, "seed").text, NULL, 10);
    lineal_table *whole = workload->train;
    lineal_status status =
        lineal_table_split(whole, fraction, seed, &workload->train, &workload->test, error);
    lineal_table_destroy(whole);
    return status;
}

lineal_status workload_load(Workload *workload, const Invocation *invocation, const char *path,
                            const char *default_shape, lineal_error *error) {
    const char *shape = invocation->flags[FLAG_RANDOM], *test = invocation->flags[FLAG_TEST];
    const char *holdout = invocation->flags[FLAG_HOLDOUT];
    double fraction = 0;
    *workload = (Workload){.name = path ? input_name(path) : NULL};
    if (holdout && !(number_parse_real(holdout, &fraction) && fraction >= 0 && fraction < 1))
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--holdout: cannot use '%s'; it takes a number from 0 to below 1", holdout);
    if (path && shape)
        return FAIL(error, LINEAL_BAD_SETTING, "give either DATA or --random, not both");
    if (test && fraction > 0)
        return FAIL(error, LINEAL_BAD_SETTING, "give either --test or --holdout, not both");

    lineal_status status =
        path ? lineal_table_read(path, invocation->settings, NULL, &workload->train, error)
             : generate(workload, invocation, shape ? shape : default_shape, error);
    if (!status && test)
        return lineal_table_read(test, invocation->settings, workload->train, &workload->test,
                                 error);
    return !status && fraction > 0 ? hold_out(workload, invocation, fraction, error) : status;
}

void workload_clear(Workload *workload) {
    lineal_table_destroy(workload->train);
    lineal_table_destroy(workload->test);
}

lineal_status workload_load_programs(Workload *workload, const Invocation *invocation,
                                     lineal_programs **programs, lineal_error *error) {
    *programs = NULL;
    lineal_status status =
        workload_load(workload, invocation, invocation->arguments[1], BUILT_IN_SHAPE, error);
    if (status)
        return status;
    size_t registers = strtoull(phrase_setting(invocation->settings, "registers").text, NULL, 10);
    return lineal_programs_read(invocation->arguments[0], lineal_table_features(workload->train),
                                registers ? registers : LINEAL_MAX_REGISTERS, programs, error);
}

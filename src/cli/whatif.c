/* lineal whatif: a causal profile of any program. */
#include "cli/files.h"
#include "cli/output.h"
#include "cli/progress.h"
#include <causal_whatif.h>
#include <limits.h>

enum { DEFAULT_SECONDS = 30 };

static lineal_status list_names(const Invocation *invocation, const char **functions,
                                const char **lines, lineal_error *error) {
    size_t count = 0;
    for (const GivenFlag *flag = invocation->given;
         flag < invocation->given + invocation->given_count; flag++) {
        const bool is_line = !strcmp(flag->name, flag_name(FLAG_LINE));
        if (!is_line && strcmp(flag->name, flag_name(FLAG_FUNCTION)) != 0)
            continue;
        if (count++ == WHATIF_MOST_NAMED)
            return FAIL(error, LINEAL_BAD_SETTING, "--%s: at most %d functions and lines in all",
                        flag->name, WHATIF_MOST_NAMED);
        *(is_line ? lines++ : functions++) = flag->value;
    }
    return LINEAL_OK;
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    const char *functions[WHATIF_MOST_NAMED + 1] = {0}, *lines[WHATIF_MOST_NAMED + 1] = {0};
    TRY(list_names(invocation, functions, lines, error));
    TRY(files_protect(invocation, "-", "the program's input", error));
    const lineal_machine *machine = invocation->machine;
    const bool has_quota = machine->cpu_quota > 0 && machine->cpu_quota < machine->cpus;
    FILE *output = output_open(invocation, FLAG_OUTPUT), *coz = output_open(invocation, FLAG_COZ);
    StudyProgress progress = study_progress_open(invocation, DEFAULT_SECONDS, "profiling");
    const WhatifResult result = whatif_study(
        &(WhatifRequest){(char *const *)invocation->arguments, functions, lines,
                         invocation->flags[FLAG_LINES], invocation->flags[FLAG_SELF],
                         progress.seconds, output, coz, study_progress_add, &progress, has_quota});
    json_t *study = result.study;
    study_progress_close(&progress);
    (result.has_output ? output_close : output_abandon)(FLAG_OUTPUT);
    (study ? output_close : output_abandon)(FLAG_COZ);
    if (study)
        return show_study(invocation, study, error);
    return study_cancelled ? LINEAL_OK : FAIL(error, LINEAL_SYSTEM, "%s", result.message);
}

const Command whatif_command = {
    .name = "whatif",
    .arguments = "-- PROGRAM [ARG...]",
    .summary = "Find by experiment which function or wait limits any program's time",
    .examples =
        "  lineal whatif -- ./simulate input.txt\n"
        "  lineal whatif --lines -- python3 script.py\n"
        "  lineal whatif --time-limit 60 --report pigz.html -- pigz -p 2 -kf big.tar\n"
        "Unless it marks its progress, the program is run many times, side effects and all.",
    .least_arguments = 1,
    .most_arguments = INT_MAX,
    .groups = LINEAL_GROUP_SEARCH,
    .settings = (const char *const[]){"time-limit", NULL},
    .flags = TAKES(FLAG_FUNCTION) | TAKES(FLAG_LINE) | TAKES(FLAG_LINES) | TAKES(FLAG_SELF) |
             TAKES(FLAG_OUTPUT) | TAKES(FLAG_REPORT) | TAKES(FLAG_COZ),
    .time_limit = "End the study after this long, or sooner if its curves are clear (default 30)",
    .partial = "the profile is partial",
    .needs_machine = true,
    .run = command};

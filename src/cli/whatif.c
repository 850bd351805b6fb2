/* lineal whatif: a causal profile of any program. */
#include "base/error.h"
#include "cli/files.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "settings/settings.h"
#include <causal_whatif.h>
#include <limits.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 30 };

static lineal_status list_functions(const Invocation *invocation, const char **names,
                                    lineal_error *error) {
    size_t count = 0;
    for (size_t i = 0; i < invocation->given_count; i++) {
        if (strcmp(invocation->given[i].name, flag_name(FLAG_FUNCTION)) != 0)
            continue;
        if (count == WHATIF_MOST_FUNCTIONS)
            return FAIL(error, LINEAL_BAD_SETTING, "--function: at most %d", WHATIF_MOST_FUNCTIONS);
        names[count++] = invocation->given[i].value;
    }
    return LINEAL_OK;
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    const char *functions[WHATIF_MOST_FUNCTIONS + 1] = {0};
    TRY(list_functions(invocation, functions, error));
    TRY(files_protect(invocation, "-", "the program's input", error));
    lineal_machine *machine;
    TRY(lineal_machine_describe(NULL, &machine, error));
    const bool has_quota = machine->cpu_quota > 0 && machine->cpu_quota < machine->cpus;
    lineal_machine_destroy(machine);
    const double limit = invocation->settings->time_limit;
    FILE *output = output_open(invocation, FLAG_OUTPUT), *coz = output_open(invocation, FLAG_COZ);
    StudyProgress progress =
        study_progress_open(invocation, limit > 0 ? limit : DEFAULT_SECONDS, "profiling");
    char message[WHATIF_MESSAGE_SIZE];
    json_t *study =
        whatif_study(&(WhatifRequest){(char *const *)invocation->arguments, functions,
                                      progress.seconds, output ? fileno(output) : STDERR_FILENO,
                                      coz, study_progress_add, &progress, has_quota},
                     message);
    study_progress_close(&progress);
    (study ? output_close : output_abandon)(FLAG_OUTPUT);
    (study ? output_close : output_abandon)(FLAG_COZ);
    const lineal_status status = study             ? show_study(invocation, study, error)
                                 : study_cancelled ? LINEAL_OK
                                                   : FAIL(error, LINEAL_SYSTEM, "%s", message);
    json_decref(study);
    return !status && study_cancelled
               ? FAIL(error, LINEAL_INTERRUPTED, "interrupted; the profile is partial")
               : status;
}

const Command whatif_command = {
    .name = "whatif",
    .arguments = "-- PROGRAM [ARG...]",
    .summary = "Find by experiment which function limits any program's time",
    .examples =
        "  lineal whatif -- ./simulate input.txt\n"
        "  lineal whatif --time-limit 60 --report pigz.html -- pigz -p 2 -kf big.tar\n"
        "Unless it marks its progress, the program is run many times, side effects and all. "
        "The time limit is 30 s unless given.",
    .least_arguments = 1,
    .most_arguments = INT_MAX,
    .groups = LINEAL_GROUP_SEARCH,
    .settings = (const char *const[]){"time-limit", NULL},
    .flags = TAKES(FLAG_FUNCTION) | TAKES(FLAG_OUTPUT) | TAKES(FLAG_REPORT) | TAKES(FLAG_COZ),
    .run = command};

/* The lineal command: picks a subcommand, and turns its outcome into an exit status. */
#include "cli/config.h"
#include "cli/files.h"
#include "cli/launch.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/warnings.h"
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const Command *const commands[] = {
    &run_command,     &fit_command,     &predict_command, &export_command, &eval_command,
    &trace_command,   &profile_command, &whatif_command,  &render_command, &tune_command,
    &compare_command, &bench_command,   &topology_command};

static void print_usage(FILE *stream) {
    fputs("Usage: lineal COMMAND [OPTION...]\n"
          "Evaluates and evolves linear genetic programs on every core.\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  lineal run                           evolve a built-in problem\n"
          "  lineal run data.csv --holdout 0.25   fit the last column, and test\n"
          "  lineal fit data.csv --formula 'a*x^b'\n"
          "                                       fit your own formula, with its errors\n"
          "  lineal profile data.csv              find which phase limits that run\n"
          "  lineal run --help                    a command's options\n",
          stream);
}

static int exit_status(lineal_status status, lineal_error *error) {
    if (json_starved())
        status = OUT_OF_MEMORY(error);
    if (fflush(stdout) || ferror(stdout))
        status = FAIL(error, LINEAL_SYSTEM, "cannot write the output: %s", strerror(errno));
    if (status)
        print_complaint("", error->message);
    if (any_output_failed())
        return EXIT_FAILURE;
    if (!status)
        return EXIT_SUCCESS;
    if (status == LINEAL_INTERRUPTED)
        return EXIT_INTERRUPTED;
    return status == LINEAL_BAD_SETTING ? EXIT_USAGE : EXIT_FAILURE;
}

static lineal_status perform(Invocation *invocation, char **whole, lineal_error *error) {
    const Command *command = invocation->command;
    const char *const *flags = invocation->flags;
    TRY(launch_join(invocation, whole, error));
    TRY(files_check(invocation, error));
    if (command->needs_machine || flags[FLAG_JSON] || flags[FLAG_REPORT] || flags[FLAG_CONFIG] ||
        flags[FLAG_SAVE])
        TRY(lineal_machine_describe(NULL, &invocation->machine, error));
    if (flags[FLAG_CONFIG])
        TRY(config_apply(flags[FLAG_CONFIG], invocation->machine, invocation->settings, error));
    TRY(command->run(invocation, error));
    return study_cancelled ? FAIL(error, LINEAL_INTERRUPTED, "interrupted; %s", command->partial)
                           : LINEAL_OK;
}

/* Parsing reorders its arguments, so it gets a copy. */
static lineal_status invoke(const Command *command, int argc, char **whole, lineal_error *error) {
    char **arguments = calloc(argc, sizeof *arguments);
    if (!arguments)
        return OUT_OF_MEMORY(error);
    Invocation invocation;
    invocation_parse(&invocation, command, argc - 1,
                     memcpy(arguments, whole + 1, argc * sizeof *arguments));
    const lineal_status status = perform(&invocation, whole, error);
    invocation_clear(&invocation);
    warnings_clear();
    free(arguments);
    return status;
}

static lineal_status dispatch(int argc, char **argv, lineal_error *error) {
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (!strcmp(argv[1], commands[i]->name))
            return invoke(commands[i], argc, argv, error);
    if (!strcmp(argv[1], "--version"))
        printf("lineal %s\n", lineal_version());
    else if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
        print_usage(stdout);
    else
        return FAIL(error, LINEAL_BAD_SETTING, "'%s' is not a command; see 'lineal --help'",
                    argv[1]);
    return LINEAL_OK;
}

static void do_nothing(int signal_number) {
    (void)signal_number;
}

int main(int argc, char **argv) {
    files_hold_standard_descriptors();
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    /* Both then fail the write, which is reported like any other. They are caught, since
     * programs that the command starts would inherit ignoring them. */
    signal(SIGPIPE, do_nothing);
    signal(SIGXFSZ, do_nothing);
    json_watch_memory();
    lineal_error error = {0};
    return launch_leave(exit_status(dispatch(argc, argv, &error), &error));
}

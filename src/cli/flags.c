/* Parsing a command line with argp, and its --help. */
#include "base/number.h"
#include "base/phrase.h"
#include "cli/command.h"
#include <argp.h>
#include <stdlib.h>
#include <string.h>

/* Sections of --help, in order. A setting's section follows from its group. */
enum { SECTION_DATA = 1, SECTION_SCORING, SECTION_SEARCH, SECTION_SPEED, SECTION_OUTPUT };
enum { FIRST_FLAG_KEY = 0x100, FIRST_SETTING_KEY = 0x200, MOST_OPTIONS = 128, HELP_SIZE = 256 };
enum { HELP_KEY = '?', HELP_ALL_KEY = 0x80, USAGE_KEY };

static const char *const section_titles[] = {[SECTION_DATA] = "Data:",
                                             [SECTION_SCORING] = "Scoring:",
                                             [SECTION_SEARCH] = "Search:",
                                             [SECTION_SPEED] =
                                                 "Speed, which never changes a result:",
                                             [SECTION_OUTPUT] = "Output:"};

#define OPTION(flag, name, value, section, help)                                                   \
    [flag] = {name, FIRST_FLAG_KEY + (flag), value, 0, help, section}

/* A value that starts with FILE names an output in the output section, and elsewhere an input. */
static const struct argp_option flag_options[FLAG_COUNT] = {
    OPTION(FLAG_RANDOM, "random", "ROWSxFEATURES", SECTION_DATA,
           "Generated regression data in place of DATA"),
    OPTION(FLAG_TEST, "test", "FILE", SECTION_DATA, "A second table to score the result on"),
    OPTION(FLAG_HOLDOUT, "holdout", "FRACTION", SECTION_DATA,
           "Keep this share of the rows from the search, to test on (default 0)"),
    OPTION(FLAG_RESUME, "resume", "FILE", SECTION_SEARCH,
           "Go on from a checkpoint with its data and settings, or with new limits"),
    OPTION(FLAG_FORMULA, "formula", "TEXT", SECTION_SEARCH,
           "Any name in it that is no column is a parameter"),
    OPTION(FLAG_FROM, "from", "FILE", SECTION_SEARCH,
           "Take this model's formula, with its constants as a, b, c"),
    OPTION(FLAG_START, "start", "k=0.1,...", SECTION_SEARCH,
           "Values to start from; none is needed"),
    OPTION(FLAG_FIX, "fix", "k=0.1,...", SECTION_SEARCH, "Hold parameters at these values"),
    OPTION(FLAG_BOUND, "bound", "k=0:1,...", SECTION_SEARCH,
           "Keep parameters within these; one end will do"),
    OPTION(FLAG_SHARED, "shared", "k,...", SECTION_SEARCH,
           "Parameters with one value for all groups"),
    OPTION(FLAG_ROW, "row", "N", SECTION_DATA, "The row to trace, counted from 1 (default 1)"),
    OPTION(FLAG_THREAD_LIST, "threads", "auto|N,...", SECTION_SPEED,
           "Workers; a list such as 1,2,4 is studied count by count"),
    OPTION(FLAG_FORECAST, "forecast", "N,...", SECTION_SPEED,
           "Forecast the run on so many workers, such as 16,64"),
    OPTION(FLAG_TOPOLOGY, "topology", "MACHINE", SECTION_SPEED,
           "The machine of the forecast: an XML file of hwloc, or a description such as 'pack:2 "
           "core:32 pu:1'"),
    OPTION(FLAG_CONFIG, "config", "FILE", SECTION_SPEED,
           "Speed settings from 'lineal tune --save'; flags override them"),
    OPTION(FLAG_SAVE, "save", "FILE", SECTION_OUTPUT, "Write the best settings, for --config"),
    OPTION(FLAG_EVENTS, "events", "LIST", SECTION_OUTPUT,
           "Events to count, by their libpfm4 names"),
    OPTION(FLAG_FUNCTION, "function", "NAME", SECTION_SEARCH,
           "Study this function, inlined or Python's too, and not the busiest ones; repeatable"),
    OPTION(FLAG_LINE, "line", "SOURCE:N", SECTION_SEARCH, "Study this source line; repeatable"),
    OPTION(FLAG_LINES, "lines", NULL, SECTION_SEARCH,
           "Study the busiest source lines, and not functions"),
    OPTION(FLAG_SELF, "self", NULL, SECTION_SEARCH,
           "Speed up a function's own code only, without what it calls"),
    OPTION(FLAG_OUTPUT, "output", "FILE", SECTION_OUTPUT,
           "Keep the standard output of the program's first run; otherwise it goes to standard "
           "error, if it is text"),
    OPTION(FLAG_VERIFY, "verify", NULL, SECTION_OUTPUT,
           "Check a prediction for each phase against a real speedup"),
    OPTION(FLAG_COMMANDS, "commands", NULL, SECTION_SEARCH,
           "The arguments are shell commands, to be timed in turn"),
    OPTION(FLAG_FULL, "full", NULL, SECTION_SEARCH,
           "The suite at full size; for thesis that takes hours"),
    OPTION(FLAG_REPEATS, "repeats", "N", SECTION_SEARCH, "Time the work this many times"),
    OPTION(FLAG_REPORT, "report", "FILE.html", SECTION_OUTPUT, "Write a self-contained report"),
    OPTION(FLAG_COZ, "coz", "FILE", SECTION_OUTPUT, "Write the curves for Coz's viewer"),
    OPTION(FLAG_CSV, "csv", "FILE", SECTION_OUTPUT, "Write the figures as a table"),
    OPTION(FLAG_OUTPUTS, "outputs", "FILE", SECTION_OUTPUT,
           "Write a CSV file with a column for each program and a line for each row"),
    OPTION(FLAG_HISTORY, "history", "FILE.csv", SECTION_OUTPUT,
           "Write the best loss after each generation"),
    OPTION(FLAG_MODEL, "model", "FILE", SECTION_OUTPUT, "Write the model, for predict and export"),
    OPTION(FLAG_PICK, "pick", "N", SECTION_OUTPUT, "Take this candidate of the front as the model"),
    OPTION(FLAG_CHECKPOINT, "checkpoint", "FILE", SECTION_OUTPUT,
           "Save the run now and then and at its end, for --resume"),
    OPTION(FLAG_TO, "to", "FORM", SECTION_OUTPUT,
           "program, c, python, sympy, latex, mathml, dot, text, line or json (default text)"),
    OPTION(FLAG_PROBABILITIES, "probabilities", NULL, SECTION_OUTPUT,
           "Give a column for each class, with its probability"),
    OPTION(FLAG_INTERVAL, "interval", "LEVEL", SECTION_OUTPUT,
           "Add the ends of an interval that holds a new measurement so surely, such as 0.95"),
    OPTION(FLAG_VERBOSE, "verbose", NULL, SECTION_OUTPUT,
           "Also print the whole front, the program and where the time went, or every group"),
    OPTION(FLAG_JSON, "json", NULL, SECTION_OUTPUT, "Print one JSON object"),
    OPTION(FLAG_QUIET, "quiet", NULL, SECTION_OUTPUT, "Show no progress"),
};

const char *flag_name(Flag flag) {
    return flag_options[flag].name;
}

FileRole flag_role(Flag flag) {
    const struct argp_option *option = &flag_options[flag];
    if (!option->arg || strncmp(option->arg, "FILE", 4) != 0)
        return ROLE_NONE;
    return option->group == SECTION_OUTPUT ? ROLE_OUTPUT : ROLE_INPUT;
}

typedef struct {
    struct argp_option options[MOST_OPTIONS];
    char help[MOST_OPTIONS][HELP_SIZE];
    size_t count;
    bool titled[SECTION_OUTPUT + 1];
} OptionList;

static void add_option(OptionList *list, struct argp_option option) {
    if (!list->titled[option.group])
        list->options[list->count++] =
            (struct argp_option){.doc = section_titles[option.group], .group = option.group};
    list->titled[option.group] = true;
    list->options[list->count++] = option;
}

static bool takes_setting(const Command *command, const lineal_setting_info *info) {
    const char *const *name = command->settings;
    while (name && *name && strcmp(*name, info->name) != 0)
        name++;
    return info->group & command->groups && (!name || *name);
}

static void list_options(OptionList *list, const Command *command) {
    const lineal_setting_info *info;
    for (int index = 0; (info = lineal_setting_at(index)); index++) {
        char *help = list->help[index];
        bool plain = !*info->initial || !strcmp(info->initial, "auto");
        snprintf(help, HELP_SIZE, plain ? "%s" : "%s (default %s)", info->help, info->initial);
        if (command->time_limit && !strcmp(info->name, "time-limit"))
            snprintf(help, HELP_SIZE, "%s", command->time_limit);
        bool listed = command->flags & TAKES(FLAG_THREAD_LIST) && !strcmp(info->name, "threads");
        if (takes_setting(command, info) && !listed)
            add_option(list,
                       (struct argp_option){info->name, FIRST_SETTING_KEY + index, info->values, 0,
                                            help, SECTION_DATA + __builtin_ctz(info->group)});
    }
    uint64_t flags = command->flags | TAKES(FLAG_JSON) | TAKES(FLAG_QUIET) |
                     (command->groups & LINEAL_GROUP_SPEED ? TAKES(FLAG_CONFIG) : 0);
    for (int flag = 0; flag < FLAG_COUNT; flag++)
        if (flags & TAKES(flag))
            add_option(list, flag_options[flag]);
    list->options[list->count++] =
        (struct argp_option){"help", HELP_KEY, .doc = "Show the common options", -1};
    list->options[list->count++] =
        (struct argp_option){"help-all", HELP_ALL_KEY, .doc = "Show every option"};
    list->options[list->count++] =
        (struct argp_option){"usage", USAGE_KEY, .doc = "Show only their names"};
}

/* One line for each, which argp would wrap. */
static void print_common_options(const Command *command, const struct argp_option *options) {
    printf("Usage: lineal %s [OPTION...] %s\n%s.\n\n", command->name, command->arguments,
           command->summary);
    for (const char *const *name = command->common; *name; name++) {
        const struct argp_option *option = options;
        while (!option->name || strcmp(option->name, *name) != 0)
            option++;
        printf("  --%-20s %s\n", PHRASE("%s %s", *name, option->arg ? option->arg : "").text,
               option->doc);
    }
    printf("  --%-20s Show every option\n\nExamples:\n%s\n", "help-all", command->examples);
}

static void take_setting(Invocation *invocation, const char *name, const char *value,
                         struct argp_state *state) {
    lineal_error error;
    char guesses[2 * SETTING_TEXT_SIZE];
    const bool adds = !strcmp(name, "guess") && *invocation->settings->guess;
    snprintf(guesses, sizeof guesses, "%s; %s", invocation->settings->guess, value);
    if (lineal_settings_set(invocation->settings, name, adds ? guesses : value, &error))
        argp_error(state, "%s", error.message);
    invocation->given[invocation->given_count++] = (GivenFlag){name, value};
}

static void take_flag(Invocation *invocation, Flag flag, const char *value,
                      struct argp_state *state) {
    if (value && !*value)
        argp_error(state, "--%s: the value is empty", flag_name(flag));
    invocation->given[invocation->given_count++] = (GivenFlag){flag_name(flag), value};
    if (value && flag_role(flag) == ROLE_OUTPUT && !strcmp(value, "-"))
        value = "/dev/stdout";
    invocation->flags[flag] = value ? value : "";
}

static error_t take(int key, char *value, struct argp_state *state) {
    Invocation *invocation = state->input;
    const Command *command = invocation->command;
    if (key == HELP_KEY && command->common) {
        print_common_options(command, state->root_argp->options);
        exit(EXIT_SUCCESS);
    } else if (key == HELP_KEY || key == HELP_ALL_KEY || key == USAGE_KEY) {
        argp_state_help(state, stdout,
                        key == USAGE_KEY ? ARGP_HELP_USAGE | ARGP_HELP_EXIT_OK
                                         : ARGP_HELP_STD_HELP);
    } else if (key == ARGP_KEY_ARG) {
        if ((int)state->arg_num >= command->most_arguments)
            argp_error(state, "'%s' is one argument too many", value);
        invocation->arguments[invocation->argument_count++] = value;
    } else if (key == ARGP_KEY_END) {
        if ((int)state->arg_num + (invocation->flags[FLAG_RANDOM] != NULL) <
            command->least_arguments)
            argp_error(state, "it needs %s", command->arguments);
    } else if (key >= FIRST_FLAG_KEY && key < FIRST_FLAG_KEY + FLAG_COUNT) {
        take_flag(invocation, key - FIRST_FLAG_KEY, value, state);
    } else if (key >= FIRST_SETTING_KEY && key < FIRST_SETTING_KEY + MOST_OPTIONS) {
        take_setting(invocation, lineal_setting_at(key - FIRST_SETTING_KEY)->name, value, state);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

void invocation_parse(Invocation *invocation, const Command *command, int argc, char **argv) {
    static OptionList list;
    static char name[32], description[2048];
    *invocation = (Invocation){.command = command,
                               .settings = lineal_settings_create(NULL),
                               .arguments = calloc(argc + 1, sizeof *invocation->arguments),
                               .given = calloc(argc, sizeof *invocation->given)};
    list_options(&list, command);
    snprintf(name, sizeof name, "lineal %s", command->name);
    snprintf(description, sizeof description, "%s.\vExamples:\n%s", command->summary,
             command->examples);
    argv[0] = name;
    argp_err_exit_status = EXIT_USAGE;
    const struct argp parser = {.options = list.options,
                                .parser = take,
                                .args_doc = command->arguments,
                                .doc = description};
    if (!invocation->settings || !invocation->arguments || !invocation->given ||
        argp_parse(&parser, argc, argv, ARGP_NO_HELP, NULL, invocation) ||
        !(invocation->typed = lineal_settings_create(invocation->settings))) {
        fputs("lineal: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
}

void invocation_clear(Invocation *invocation) {
    lineal_settings_destroy(invocation->settings);
    lineal_settings_destroy(invocation->typed);
    free(invocation->arguments);
    free(invocation->given);
    workload_clear(&invocation->workload);
    lineal_machine_destroy(invocation->machine);
}

lineal_status flag_count(const Invocation *invocation, Flag flag, size_t *value,
                         lineal_error *error) {
    const char *text = invocation->flags[flag];
    int64_t count;
    if (!text)
        return LINEAL_OK;
    if (!number_parse_count(text, &count) || count < 1)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--%s: cannot use '%s'; it takes a whole number from 1", flag_name(flag), text);
    *value = (size_t)count;
    return LINEAL_OK;
}

lineal_status flag_repeats(const Invocation *invocation, size_t most, size_t *value,
                           lineal_error *error) {
    TRY(flag_count(invocation, FLAG_REPEATS, value, error));
    return *value > most ? FAIL(error, LINEAL_BAD_SETTING, "--repeats: at most %zu", most)
                         : LINEAL_OK;
}

lineal_status flag_threads(const Invocation *invocation, int64_t *threads, size_t *count,
                           lineal_error *error) {
    const char *list = invocation->flags[FLAG_THREAD_LIST];
    lineal_settings trial = *invocation->settings;
    *count = !list;
    *threads = trial.threads;
    for (; list; list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL) {
        if (*count == MOST_THREAD_COUNTS)
            return FAIL(error, LINEAL_BAD_SETTING, "--threads: at most %d counts",
                        MOST_THREAD_COUNTS);
        TRY(lineal_settings_set(&trial, "threads",
                                PHRASE("%.*s", (int)strcspn(list, ","), list).text, error));
        threads[(*count)++] = trial.threads;
    }
    return LINEAL_OK;
}

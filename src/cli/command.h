/* What a command declares, and what it is called with. */
#pragma once

#include "base/common.h"
#include "base/error.h"
#include "cli/workload.h"
#include "settings/settings.h"

enum { EXIT_USAGE = 2, EXIT_INTERRUPTED = 130 };

/* Flags that belong to the command line. All others are the library's settings. */
typedef enum {
    FLAG_RANDOM,
    FLAG_TEST,
    FLAG_HOLDOUT,
    FLAG_RESUME,
    FLAG_FORMULA,
    FLAG_FROM,
    FLAG_START,
    FLAG_FIX,
    FLAG_BOUND,
    FLAG_SHARED,
    FLAG_ROW,
    FLAG_THREAD_LIST, /* takes the place of the setting */
    FLAG_FORECAST,
    FLAG_TOPOLOGY,
    FLAG_CONFIG,
    FLAG_SAVE,
    FLAG_EVENTS,
    FLAG_FUNCTION,
    FLAG_LINE,
    FLAG_LINES,
    FLAG_SELF,
    FLAG_OUTPUT,
    FLAG_VERIFY,
    FLAG_COMMANDS,
    FLAG_FULL,
    FLAG_REPEATS,
    FLAG_REPORT,
    FLAG_COZ,
    FLAG_CSV,
    FLAG_OUTPUTS,
    FLAG_HISTORY,
    FLAG_MODEL,
    FLAG_PICK,
    FLAG_CHECKPOINT,
    FLAG_TO,
    FLAG_PROBABILITIES,
    FLAG_INTERVAL,
    FLAG_VERBOSE,
    FLAG_JSON,
    FLAG_QUIET,
    FLAG_COUNT
} Flag;

_Static_assert(FLAG_COUNT <= 64, "Command.flags has a bit for each");

typedef enum { ROLE_NONE, ROLE_INPUT, ROLE_OUTPUT } FileRole;

const char *flag_name(Flag flag);
/* Whether the flag names a file, and to what end. */
FileRole flag_role(Flag flag);

#define TAKES(flag) (UINT64_C(1) << (flag))
#define WORKLOAD_FLAGS                                                                             \
    (TAKES(FLAG_RANDOM) | TAKES(FLAG_TEST) | TAKES(FLAG_HOLDOUT) | TAKES(FLAG_RESUME))
#define ALL_GROUPS                                                                                 \
    (LINEAL_GROUP_TABLE | LINEAL_GROUP_SCORING | LINEAL_GROUP_SEARCH | LINEAL_GROUP_SPEED)

typedef struct {
    const char *name;
    const char *arguments; /* files that it reads, but for a first one in lower case: a word */
    const char *summary, *examples;
    int least_arguments, most_arguments;
    unsigned groups;             /* of settings */
    const char *const *settings; /* NULL, or the only ones in those groups, ending with NULL */
    uint64_t flags;              /* besides --json, --quiet and --config */
    const char *const *common;   /* NULL, or the flags that --help shows, ending with NULL */
    const char *time_limit;      /* its help, where it does not limit a search */
    const char *partial;         /* what is left after an interrupt that sets study_cancelled */
    bool needs_machine;          /* even without a flag that records it */
    lineal_status (*run)(Invocation *invocation, lineal_error *error);
} Command;

typedef struct {
    const char *name, *value; /* NULL for a flag that takes none */
} GivenFlag;

struct Invocation {
    const Command *command;
    lineal_settings *settings;
    lineal_settings *typed; /* without those that a config or a checkpoint adds */
    const char **arguments; /* followed by two NULLs, which stand for those left out */
    size_t argument_count;
    const char *flags[FLAG_COUNT]; /* NULL where left out; "" for a flag that takes no value */
    GivenFlag *given;              /* flags and settings in their order, to replay them */
    size_t given_count;
    Workload workload;       /* empty until the command loads it */
    lineal_machine *machine; /* NULL unless the command or one of its flags needs it */
};

extern const Command run_command, fit_command, predict_command, export_command, eval_command,
    trace_command, profile_command, whatif_command, render_command, tune_command, compare_command,
    bench_command, topology_command;

/* argv[0] is the command's name. Exits after --help, and on bad usage. */
void invocation_parse(Invocation *invocation, const Command *command, int argc, char **argv);
void invocation_clear(Invocation *invocation);

/* Reads a flag that is a whole number from 1, leaving `value` alone if it was not given. */
lineal_status flag_count(const Invocation *invocation, Flag flag, size_t *value,
                         lineal_error *error);
lineal_status flag_repeats(const Invocation *invocation, size_t most, size_t *value,
                           lineal_error *error);

enum { MOST_THREAD_COUNTS = 32 };

/* Reads the list of --threads, or else the one setting. A count may be AUTO. */
lineal_status flag_threads(const Invocation *invocation, int64_t *threads, size_t *count,
                           lineal_error *error);

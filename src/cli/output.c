/* Files that a command writes, and its JSON object. */
#include "cli/output.h"

#include "base/common.h"
#include "base/error.h"
#include "base/replace.h"
#include "cli/build.h"
#include "cli/json_memory.h"
#include "cli/replay.h"
#include "cli/warnings.h"
#include <time.h>

static Replacement outputs[FLAG_COUNT];
static bool failed;

void print_failure(const lineal_error *error) {
    fputs("lineal: ", stderr);
    print_text(stderr, error->message);
    fputc('\n', stderr);
}

void output_failed(const lineal_error *error) {
    print_failure(error);
    failed = true;
}

bool any_output_failed(void) {
    return failed;
}

FILE *output_open(const Invocation *invocation, Flag flag) {
    assert(flag_role(flag) == ROLE_OUTPUT && !outputs[flag].stream);
    lineal_error error;
    fflush(stdout); /* which the file may be */
    if (invocation->flags[flag] &&
        replacement_open(&outputs[flag], invocation->flags[flag], &error))
        output_failed(&error);
    return outputs[flag].stream;
}

/* What was written while jansson went without memory may have gaps. */
void output_close(Flag flag) {
    lineal_error error;
    if (outputs[flag].stream && !json_starved() && replacement_commit(&outputs[flag], &error))
        output_failed(&error);
    replacement_close(&outputs[flag]);
}

void output_abandon(Flag flag) {
    replacement_close(&outputs[flag]);
}

lineal_status write_report(const Invocation *invocation, int64_t generations,
                           const Workload *workload, PageWriter *writer, const void *context,
                           lineal_error *error) {
    if (!invocation->flags[FLAG_REPORT])
        return LINEAL_OK;
    lineal_machine *machine;
    lineal_status status = lineal_machine_describe(NULL, &machine, error);
    char *replay = replay_command(invocation, generations);
    if (!status && !replay)
        status = OUT_OF_MEMORY(error);
    FILE *page = status ? NULL : output_open(invocation, FLAG_REPORT);
    if (page)
        writer(page, context,
               &(Provenance){replay, workload ? workload->name : NULL,
                             workload ? workload->train : NULL, machine});
    output_close(FLAG_REPORT);
    free(replay);
    lineal_machine_destroy(machine);
    return status;
}

static void add_warnings(json_t *body) {
    json_t *warnings = json_of_warnings();
    json_array_extend(warnings, json_object_get(body, "warnings"));
    json_object_set_new(body, "warnings", warnings);
}

/* The machine, this build of the command, and the time. */
static json_t *json_of_record(const lineal_machine *machine) {
    char date[32];
    strftime(date, sizeof date, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    json_t *record = json_of_machine(machine);
    json_object_update_new(record, json_pack("{ss ss ss ss}", "compiler", build_compiler, "flags",
                                             build_flags, "commit", build_commit, "date", date));
    return record;
}

lineal_status print_json(const Invocation *invocation, int64_t generations, json_t *body,
                         lineal_error *error) {
    lineal_machine *machine;
    lineal_status status = lineal_machine_describe(NULL, &machine, error);
    char *replay = replay_command(invocation, generations);
    add_warnings(body);
    json_t *whole = status ? NULL
                           : json_pack("{si ss ss so}", "version", 1, "release", lineal_version(),
                                       "command", replay, "machine", json_of_record(machine));
    char *text =
        whole && !json_object_update(whole, body) ? json_dumps(whole, JSON_INDENT(2)) : NULL;
    if (!status && (!text || json_starved()))
        status = OUT_OF_MEMORY(error);
    if (!status)
        puts(text);
    free(text);
    json_decref(whole);
    json_decref(body);
    free(replay);
    lineal_machine_destroy(machine);
    return status;
}

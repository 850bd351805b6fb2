/* Files that a command writes, and its JSON object. */
#include "cli/output.h"

#include "base/replace.h"
#include "cli/build.h"
#include "cli/warnings.h"
#include <time.h>

static Replacement outputs[FLAG_COUNT];
static bool failed, starved;

static void *watched_malloc(size_t size) {
    void *memory = malloc(size);
    starved = starved || !memory;
    return memory;
}

void json_watch_memory(void) {
    json_set_alloc_funcs(watched_malloc, free);
}

bool json_starved(void) {
    return starved;
}

void output_failed(const lineal_error *error) {
    print_complaint("", error->message);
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

static Provenance provenance_of(const Invocation *invocation, const char *replay) {
    return (Provenance){replay, invocation->workload.name, invocation->workload.train,
                        invocation->machine};
}

static void end_page(const Invocation *invocation, int64_t generations, FILE *page) {
    char *replay = replay_command(invocation, generations);
    const Provenance provenance = provenance_of(invocation, replay);
    starved = starved || !replay;
    if (replay)
        html_close(page, &provenance);
    output_close(FLAG_REPORT);
    free(replay);
}

bool next_document(const Invocation *invocation, const char *title, int64_t generations,
                   Document *document) {
    const Provenance provenance = provenance_of(invocation, NULL);
    if (document->stream == stdout)
        return false;
    if (!document->stream && (document->stream = output_open(invocation, FLAG_REPORT))) {
        html_open(document->stream, title, &provenance);
        return document->html = true;
    }
    if (document->html)
        end_page(invocation, generations, document->stream);
    if (invocation->flags[FLAG_JSON])
        return false;
    *document = (Document){stdout};
    if (provenance.table)
        print_table(stdout, provenance.data_name, provenance.table);
    return true;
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
    if (!invocation->flags[FLAG_JSON]) {
        json_decref(body);
        return LINEAL_OK;
    }
    char *replay = replay_command(invocation, generations);
    add_warnings(body);
    json_t *whole = json_pack("{si ss ss so}", "version", 1, "release", lineal_version(), "command",
                              replay, "machine", json_of_record(invocation->machine));
    char *text = json_object_update_new(whole, body) ? NULL : json_dumps(whole, JSON_INDENT(2));
    const bool made = text && !starved;
    if (made)
        puts(text);
    free(text);
    json_decref(whole);
    free(replay);
    return made ? LINEAL_OK : OUT_OF_MEMORY(error);
}

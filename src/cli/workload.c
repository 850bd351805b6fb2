/* The tables that a command line names. */
#include "cli/workload.h"

#include "base/input.h"
#include "base/number.h"
#include "cli/files.h"
#include "cli/output.h"
#include "cli/warnings.h"
#include <stdlib.h>
#include <string.h>

static lineal_status generate(Invocation *invocation, const char *shape, lineal_error *error) {
    const size_t split = strcspn(shape, "xX");
    int64_t rows, features;
    if (!shape[split] || !number_parse_count(PHRASE("%.*s", (int)split, shape).text, &rows) ||
        !number_parse_count(shape + split + 1, &features) || !rows || !features)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--random: cannot use '%s'; it takes ROWSxFEATURES, such as 4096x10", shape);
    const lineal_settings *settings = invocation->settings;
    if (*settings->target || *settings->ignore || settings->task == TASK_CLASSIFY)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--target, --ignore and --task classify need a DATA file; generated data is a "
                    "regression problem");
    return lineal_table_generate(rows, features, &invocation->workload.train, error);
}

static lineal_status hold_out(Invocation *invocation, double fraction, lineal_error *error) {
    Workload *workload = &invocation->workload;
    lineal_table *whole = workload->train;
    lineal_status status = lineal_table_split(whole, fraction, (uint64_t)invocation->settings->seed,
                                              &workload->train, &workload->test, error);
    lineal_table_destroy(whole);
    return status;
}

typedef struct {
    const char *path, *shape, *test, *holdout;
} Sources;

static lineal_status load(Invocation *invocation, Sources sources, const char *default_shape,
                          lineal_error *error) {
    Workload *workload = &invocation->workload;
    const char *path = sources.path, *shape = sources.shape, *test = sources.test;
    const char *holdout = sources.holdout;
    double fraction = 0;
    snprintf(workload->name, sizeof workload->name, "%s",
             path ? input_name(path) : "Built-in problem");
    make_utf8(workload->name);
    if (holdout && !(number_parse_real(holdout, &fraction) && fraction >= 0 && fraction < 1))
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--holdout: cannot use '%s'; it takes a number from 0 to below 1", holdout);
    if (path && shape)
        return FAIL(error, LINEAL_BAD_SETTING, "give either DATA or --random, not both");
    if (test && fraction > 0)
        return FAIL(error, LINEAL_BAD_SETTING, "give either --test or --holdout, not both");

    TRY(path ? lineal_table_read(path, invocation->settings, NULL, &workload->train, error)
             : generate(invocation, shape ? shape : default_shape, error));
    warn_of_lines(lineal_table_notes(workload->train), "Warning: ");
    if (test)
        return lineal_table_read(test, invocation->settings, workload->train, &workload->test,
                                 error);
    if (!path)
        notify_of(invocation, FOR_GENERATED_TABLE);
    return fraction > 0 ? hold_out(invocation, fraction, error) : LINEAL_OK;
}

/* Absolute, so that a run can be resumed from another folder. A path that is not UTF-8, and so
 * cannot be a JSON string, is the list of its bytes. */
static json_t *json_of_path(const char *path) {
    char absolute[PATH_MAX];
    if (!path)
        return NULL;
    if (strcmp(path, "-") != 0 && realpath(path, absolute))
        path = absolute;
    json_t *text = json_string(path), *bytes = text ? NULL : json_array();
    for (; bytes && *path; path++)
        json_array_append_new(bytes, json_integer((unsigned char)*path));
    return text ? text : bytes;
}

/* The path belongs to `note`, in which it takes the place of a list of bytes. */
static const char *path_in(json_t *note, const char *key) {
    const json_t *bytes = json_object_get(note, key);
    char path[PATH_MAX] = "";
    for (size_t i = 0; i < json_array_size(bytes) && i + 1 < sizeof path; i++)
        path[i] = (char)json_integer_value(json_array_get(bytes, i));
    if (*path)
        json_object_set_new(note, key, json_string_nocheck(path));
    return json_string_value(json_object_get(note, key));
}

static lineal_status recall(Invocation *invocation, Sources *sources, lineal_error *error) {
    Workload *workload = &invocation->workload;
    TRY(lineal_checkpoint_read(invocation->flags[FLAG_RESUME], &workload->start, error));
    json_t *stored = workload->sources =
        json_loads(lineal_checkpoint_note(workload->start), 0, NULL);
    const char *data = path_in(stored, "data"), *test = path_in(stored, "test");
    if (json_starved())
        return OUT_OF_MEMORY(error);
    if (!sources->path && !sources->shape) {
        sources->path = data;
        sources->shape = json_string_value(json_object_get(stored, "random"));
    }
    if (!sources->test && !sources->holdout) {
        sources->test = test;
        sources->holdout = json_string_value(json_object_get(stored, "holdout"));
    }
    TRY(files_protect(invocation, data, "the checkpoint's data", error));
    TRY(files_protect(invocation, test, "the checkpoint's test data", error));
    return lineal_checkpoint_settings(workload->start, invocation->settings, error);
}

lineal_status workload_load(Invocation *invocation, const char *path, const char *default_shape,
                            lineal_error *error) {
    Sources sources = {path, invocation->flags[FLAG_RANDOM], invocation->flags[FLAG_TEST],
                       invocation->flags[FLAG_HOLDOUT]};
    if (invocation->flags[FLAG_RESUME])
        TRY(recall(invocation, &sources, error));
    TRY(load(invocation, sources, default_shape, error));
    json_t *note =
        json_pack("{so* ss* so* ss*}", "data", json_of_path(sources.path), "random", sources.shape,
                  "test", json_of_path(sources.test), "holdout", sources.holdout);
    invocation->workload.note = json_dumps(note, JSON_COMPACT);
    json_decref(note);
    return invocation->workload.note && !json_starved() ? LINEAL_OK : OUT_OF_MEMORY(error);
}

void workload_clear(Workload *workload) {
    lineal_checkpoint_destroy(workload->start);
    json_decref(workload->sources);
    free(workload->note);
    lineal_table_destroy(workload->train);
    lineal_table_destroy(workload->test);
}

lineal_status workload_load_programs(Invocation *invocation, lineal_programs **programs,
                                     lineal_error *error) {
    *programs = NULL;
    TRY(workload_load(invocation, invocation->arguments[1], BUILT_IN_SHAPE, error));
    return lineal_programs_read(invocation->arguments[0],
                                lineal_table_features(invocation->workload.train),
                                invocation->settings, programs, error);
}

lineal_status workload_load_for_study(Invocation *invocation, lineal_error *error) {
    lineal_settings *settings = invocation->settings;
    if (invocation->flags[FLAG_RESUME] && !setting_given(settings, "generations"))
        lineal_settings_set(settings, "generations", "unlimited", NULL);
    TRY(workload_load(invocation, invocation->arguments[0], BUILT_IN_SHAPE, error));
    lineal_run *run; /* only to see what its settings resolve to */
    TRY(lineal_run_create(invocation->workload.train, settings, &run, error));
    notify_of_run(invocation, run);
    lineal_run_destroy(run);
    return LINEAL_OK;
}

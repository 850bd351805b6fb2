/* Config files. A change to their form takes a new version, and the old ones must still open. */
#include "cli/config.h"

#include "cli/output.h"
#include "cli/warnings.h"
#include "exec/backend.h"
#include "report/json.h"
#include "report/terminal.h"
#include "settings/table.h"

enum { CONFIG_VERSION = 1 };

lineal_status config_save(const Invocation *invocation, const lineal_settings *settings,
                          lineal_error *error) {
    if (!invocation->flags[FLAG_SAVE])
        return LINEAL_OK;
    json_t *config = json_pack("{ss si so so}", "format", "lineal-config", "version",
                               CONFIG_VERSION, "machine", json_of_machine(invocation->machine),
                               "settings", json_of_settings(settings, LINEAL_GROUP_SPEED));
    if (!config)
        return OUT_OF_MEMORY(error);
    FILE *stream = output_open(invocation, FLAG_SAVE);
    if (stream) {
        json_dumpf(config, stream, JSON_INDENT(2));
        fputc('\n', stream);
    }
    output_close(FLAG_SAVE);
    json_decref(config);
    return LINEAL_OK;
}

static lineal_status read_setting(const char *key, const json_t *value, lineal_settings *from_file,
                                  lineal_error *error) {
    char name[64], number[32];
    snprintf(name, sizeof name, "%s", key);
    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';
    const SettingRow *row = setting_row_named(name);
    if (!row || row->info.group != LINEAL_GROUP_SPEED)
        return FAIL(error, LINEAL_BAD_DATA,
                    "'%s' is not a speed setting, and a config holds only those", key);
    if (!json_is_string(value) && !json_is_integer(value))
        return FAIL(error, LINEAL_BAD_DATA, "'%s' must be a word or a whole number: %s", key,
                    row->info.values);
    snprintf(number, sizeof number, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return lineal_settings_set(from_file, name,
                               json_is_string(value) ? json_string_value(value) : number, error)
               ? LINEAL_BAD_DATA
               : LINEAL_OK;
}

static lineal_status read_settings(json_t *config, lineal_settings *from_file,
                                   lineal_error *error) {
    const char *key;
    json_t *values = json_object_get(config, "settings"), *value;
    lineal_status status = stored_check(json_is_object(values) ? config : NULL, "config",
                                        CONFIG_VERSION, "lineal tune --save", error);
    json_object_foreach(values, key, value) {
        status = status ? status : read_setting(key, value, from_file, error);
    }
    return status;
}

static void fit_to_machine(const char *path, const json_t *tuned_on, const lineal_machine *machine,
                           lineal_settings *from_file) {
    json_t *here = json_of_machine(machine);
    if (tuned_on && !json_same_machine(tuned_on, here)) {
        warn("%s: it was tuned on another machine; 'lineal tune' may find better settings here",
             path);
        if (from_file->threads > (int64_t)machine->worker_count) {
            warn("%s: it has more threads than there are CPUs; using --threads auto", path);
            from_file->threads = AUTO;
        }
        if (from_file->cache_memory > (int64_t)(machine->memory / 2)) {
            warn("%s: its cache would take over half of the memory; using --cache-memory auto",
                 path);
            from_file->cache_memory = AUTO;
        }
    }
    if (from_file->isa > widest_isa()) {
        warn("%s: this processor lacks its instruction set; using --isa auto", path);
        from_file->isa = AUTO;
    }
    json_decref(here);
}

lineal_status config_apply(const char *path, const lineal_machine *machine,
                           lineal_settings *settings, lineal_error *error) {
    json_t *config;
    TRY(json_read(path, &config, error));
    lineal_settings from_file = settings_or_defaults(NULL);
    const lineal_status status = read_settings(config, &from_file, error);
    if (!status)
        fit_to_machine(path, json_object_get(config, "machine"), machine, &from_file);
    const lineal_setting_info *info;
    for (size_t index = 0; !status && (info = lineal_setting_at(index)); index++) {
        Phrase value = phrase_setting(&from_file, info->name);
        if (info->group == LINEAL_GROUP_SPEED && strcmp(value.text, info->initial) != 0 &&
            !setting_given(settings, info->name))
            lineal_settings_set(settings, info->name, value.text, NULL);
    }
    json_decref(config);
    return WITHIN(status, error, "%s: ", path);
}

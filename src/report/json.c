/* The parts of JSON output that commands share. */
#include "report/json.h"

#include "report/terminal.h"
#include <math.h>
#include <string.h>

bool json_same_machine(const json_t *a, const json_t *b) {
    static const char *const keys[] = {"processor", "isa",       "nodes", "cores",
                                       "cpus",      "cpu_quota", NULL};
    for (const char *const *key = keys; *key; key++)
        if (!json_equal(json_object_get(a, *key), json_object_get(b, *key)))
            return false;
    const json_t *models[] = {json_object_get(a, "model"), json_object_get(b, "model")};
    return !models[0] || !models[1] || json_equal(models[0], models[1]);
}

double json_number_at(const json_t *object, const char *name) {
    const json_t *value = json_object_get(object, name);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *json_text_at(const json_t *object, const char *name) {
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

json_t *json_series(const double *values, size_t count) {
    json_t *series = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(series, json_finite(values[i]));
    return series;
}

/* Instruction counts can pass what a signed integer holds. */
static json_t *json_count(uint64_t count) {
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

static json_t *json_if_known(const char *text) {
    return *text ? json_string(text) : json_null();
}

json_t *json_of_machine(const lineal_machine *machine) {
    const uint64_t *caches = machine->cache_bytes;
    return json_pack("{ss ss si si si si so so s[ooo] sb so so so so si so}", "processor",
                     machine->processor, "isa", machine->isa, "packages", machine->packages,
                     "nodes", machine->nodes, "cores", machine->cores, "cpus", machine->cpus,
                     "cpu_quota", json_finite(machine->cpu_quota > 0 ? machine->cpu_quota : NAN),
                     "memory", json_count(machine->memory), "cache_bytes", json_count(caches[0]),
                     json_count(caches[1]), json_count(caches[2]), "simulated", machine->simulated,
                     "model", json_if_known(machine->model), "core_kinds",
                     json_if_known(machine->core_kinds), "megahertz",
                     json_finite(machine->megahertz > 0 ? machine->megahertz : NAN), "governor",
                     json_if_known(machine->governor), "threads_per_core",
                     machine->threads_per_core, "kernel", json_if_known(machine->kernel));
}

json_t *json_of_table(const lineal_table *table) {
    json_t *features = json_array(), *labels = json_array();
    for (size_t feature = 0; feature < lineal_table_features(table); feature++)
        json_array_append_new(features, json_string(lineal_table_feature_name(table, feature)));
    for (size_t label = 0; label < lineal_table_classes(table); label++)
        json_array_append_new(labels, json_string(lineal_table_label(table, label)));
    const lineal_table_gaps *gaps = lineal_table_gap_counts(table);
    return json_pack(
        "{ss ss so so so so ss ss so so}", "origin", lineal_table_origin(table), "notes",
        lineal_table_notes(table), "missing_cells", json_count(gaps->missing_cells),
        "other_categories", json_count(gaps->other_categories), "rows_without_target",
        json_count(gaps->rows_without_target), "rows", json_count(lineal_table_rows(table)), "task",
        lineal_table_classes(table) ? "classify" : "regress", "target",
        lineal_table_target_name(table), "features", features, "classes", labels);
}

json_t *json_with_estimate(json_t *object, const char *key, lineal_estimate estimate) {
    json_object_update_new(object, json_pack("{so so so}", key, json_finite(estimate.value), "low",
                                             json_finite(estimate.low), "high",
                                             json_finite(estimate.high)));
    return object;
}

json_t *json_of_saving(lineal_estimate estimate) {
    return json_with_estimate(json_pack("{sI}", "pairs", (json_int_t)estimate.samples), "saved",
                              estimate);
}

static json_t *json_of_setting(const lineal_settings *settings, const lineal_setting_info *info) {
    char text[4096];
    lineal_settings_get(settings, info->name, text, sizeof text);
    json_t *number =
        info->group == LINEAL_GROUP_TABLE ? NULL : json_loads(text, JSON_DECODE_ANY, NULL);
    return number ? number : json_string(text);
}

json_t *json_of_settings(const lineal_settings *settings, unsigned groups) {
    json_t *object = json_object();
    const lineal_setting_info *info;
    for (size_t index = 0; (info = lineal_setting_at(index)); index++) {
        char key[32];
        snprintf(key, sizeof key, "%s", info->name);
        for (char *dash = key; (dash = strchr(dash, '-'));)
            *dash = '_';
        if (info->group & groups)
            json_object_set_new(object, key, json_of_setting(settings, info));
    }
    return object;
}

/* As in a profile, a share is of the time that workers had work. */
static json_t *json_of_parts(const lineal_work *work) {
    json_t *parts = json_object();
    for (int part = PHASE_COUNT; part < PHASE_AND_PART_COUNT; part++) {
        const double seconds = *phase_seconds(work, part);
        json_object_set_new(parts, phase_names[part],
                            json_pack("{ss sf so}", "phase", phase_names[phase_parents[part]],
                                      "seconds", seconds, "cpu_share",
                                      json_finite(seconds / (accounts_total(work) - work->wait))));
    }
    return parts;
}

#define COUNT(object, field) json_object_set_new(object, #field, json_count(work->field))

json_t *json_of_work(const lineal_work *work) {
    json_t *instructions = json_object(), *cache = json_object(), *readout = json_object();
    COUNT(instructions, nominal);
    COUNT(instructions, executed);
    COUNT(instructions, saved_by_introns);
    COUNT(instructions, saved_by_memo);
    COUNT(instructions, saved_by_traces);
    COUNT(instructions, saved_by_sharing);
    COUNT(instructions, saved_by_speculation);
    COUNT(instructions, rolled_back);
    COUNT(instructions, varied_nominal);
    COUNT(instructions, varied_saved_by_traces);
    COUNT(cache, programs);
    COUNT(cache, memo_hits);
    COUNT(cache, memo_evictions);
    COUNT(cache, memo_bytes);
    COUNT(cache, trace_hits);
    COUNT(cache, snapshots_stored);
    COUNT(cache, snapshots_evicted);
    COUNT(cache, snapshots_declined);
    COUNT(cache, snapshot_bytes_saved);
    COUNT(cache, snapshot_bytes_restored);
    COUNT(cache, arena_bytes);
    COUNT(readout, screened);
    COUNT(readout, fitted);
    COUNT(readout, products_computed);
    COUNT(readout, products_inherited);
    json_t *phases = json_object();
    for (int account = 0; account < accounts_shown(work); account++)
        json_object_set_new(phases, account_names[account],
                            json_real(account_seconds(work, account)));
    return json_pack("{so so so so so s{so so} so so sf}", "instructions", instructions, "phases",
                     phases, "parts", json_of_parts(work), "cache", cache, "readout", readout,
                     "speculation", "tiles", json_count(work->speculated_tiles), "misses",
                     json_count(work->speculation_misses), "steals", json_count(work->steals),
                     "trials", json_count(work->trials), "serial_seconds", work->serial);
}

json_t *json_of_stages(const lineal_run *run) {
    json_t *stages = json_array();
    const lineal_stage *stage;
    for (size_t index = 0; (stage = lineal_run_stage(run, index)); index++)
        json_array_append_new(
            stages,
            json_pack("{so so sf ss si si sb sb si ss}", "first", json_count(stage->first),
                      "generations", json_count(stage->count), "seconds", stage->seconds, "backend",
                      stage->backend, "threads", stage->threads, "tile", stage->tile, "sharing",
                      stage->sharing, "speculating", stage->speculating, "cache_points",
                      stage->cache_points, "reason", stage->reason));
    return stages;
}

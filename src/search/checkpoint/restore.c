/* Taking a run up again from a checkpoint. */
#include "search/checkpoint/format.h"

#include "base/error.h"
#include "program/instruction.h"
#include "settings/table.h"

static bool is_limit(const char *name) {
    return !strcmp(name, "generations") || !strcmp(name, "time-limit");
}

/* Table settings need not agree: the table's fingerprint shows whether they read the same rows. */
static lineal_status adopt(lineal_settings *settings, const char *name, const char *stored,
                           lineal_error *error) {
    const SettingRow *row = setting_row_named(name);
    if (!row || !stored || row->info.group == LINEAL_GROUP_SPEED)
        return FAIL(error, LINEAL_BAD_DATA, "it has an unknown setting, '%.40s'", name);
    char given[SETTING_TEXT_SIZE];
    lineal_settings_get(settings, name, given, sizeof given);
    if (setting_given(settings, name) && row->info.group == LINEAL_GROUP_TABLE)
        return LINEAL_OK;
    if (setting_given(settings, name) && strcmp(given, stored) != 0 && strcmp(given, "auto") != 0)
        return FAIL(error, LINEAL_BAD_SETTING, "it was made with --%s %s, and cannot go on with %s",
                    name, stored, given);
    if (row->info.group == LINEAL_GROUP_TABLE && !strcmp(stored, row->info.initial))
        return LINEAL_OK;
    return lineal_settings_set(settings, name, stored, error) ? LINEAL_BAD_DATA : LINEAL_OK;
}

lineal_status lineal_checkpoint_settings(const lineal_checkpoint *checkpoint,
                                         lineal_settings *settings, lineal_error *error) {
    lineal_settings merged = *settings;
    const bool new_limits =
        setting_given(settings, "generations") || setting_given(settings, "time-limit");
    json_t *stored = json_object_get(checkpoint->header, "settings"), *value;
    const char *name;
    json_object_foreach(stored, name, value) {
        lineal_status status = new_limits && is_limit(name)
                                   ? LINEAL_OK
                                   : adopt(&merged, name, json_string_value(value), error);
        if (status) {
            error_prefix(error, "%s: ", checkpoint->name);
            return status;
        }
    }
    *settings = merged;
    return LINEAL_OK;
}

static lineal_status read_program(Checkpointer *saved, const char **at, const char *end,
                                  Record *record, lineal_instruction *code, lineal_error *error) {
    if ((size_t)(end - *at) < sizeof *record)
        return FAIL(error, LINEAL_BAD_DATA, "it has too few programs");
    memcpy(record, *at, sizeof *record);
    *at += sizeof *record;
    const size_t bytes = record->length * sizeof *code;
    if (record->length > saved->language->longest || (size_t)(end - *at) < bytes)
        return FAIL(error, LINEAL_BAD_DATA, "a program is too long");
    memcpy(code, *at, bytes);
    *at += bytes;
    size_t registers = 0;
    return program_import(code, record->length, saved->language->features,
                          saved->language->registers, &saved->islands->settings->own, code,
                          &registers, error);
}

/* Reads into the place of island number `island` here. */
static lineal_status read_island(Checkpointer *saved, Population *population, const char **at,
                                 const char *end, uint32_t island, lineal_error *error) {
    lineal_status status = LINEAL_OK;
    Record record;
    for (uint32_t slot = island * saved->islands->size;
         !status && slot < (island + 1) * saved->islands->size; slot++) {
        status = read_program(saved, at, end, &record, code_at(population, slot), error);
        if (!status && (population->lengths[slot] = record.length) < saved->language->shortest)
            status = FAIL(error, LINEAL_BAD_DATA, "a program is too short");
    }
    Front *front = &saved->islands->fronts[island];
    front_empty(front);
    for (uint32_t band = 0; !status && band < SIZE_BANDS; band++) {
        lineal_instruction *code = front->bands[band].code;
        status = read_program(saved, at, end, &record, code, error);
        if (status || record.generation < 0)
            continue;
        if (!(record.loss >= 0) ||
            (saved->islands->settings->readout && record.length < saved->language->shortest))
            return FAIL(error, LINEAL_BAD_DATA, "its front is malformed");
        front_put(front, band,
                  &(FrontEntry){code, record.length, record.size, record.loss, record.generation,
                                saved->islands->first + island});
    }
    return status;
}

/* Islands of earlier ranks pass through the first place. */
static lineal_status read_programs(Checkpointer *saved, Population *population,
                                   const lineal_checkpoint *checkpoint, lineal_error *error) {
    const char *at = checkpoint->records;
    lineal_status status = LINEAL_OK;
    for (uint32_t island = 0; !status && island < saved->islands->first + saved->islands->count;
         island++)
        status = read_island(saved, population, &at, checkpoint->end,
                             MAX(island, saved->islands->first) - saved->islands->first, error);
    return status;
}

static void read_milestones(Front *front, const json_t *milestones) {
    for (size_t i = 0; i < MIN(json_array_size(milestones), GENERATION_BANDS); i++) {
        json_int_t generation, size;
        double loss;
        if (!json_unpack(json_array_get(milestones, i), "[I F I]", &generation, &loss, &size))
            front_add_milestone(front, (lineal_milestone){generation, loss, (size_t)size});
    }
}

static lineal_status restore(Checkpointer *saved, Population *population,
                             const lineal_checkpoint *checkpoint, lineal_error *error) {
    const char *fingerprint;
    json_int_t generation;
    if (json_unpack(checkpoint->header, "{ss sI}", "table", &fingerprint, "generation",
                    &generation) ||
        generation > INT64_MAX / 2)
        return FAIL(error, LINEAL_BAD_DATA, "its header lacks the table or the generation");
    if (strcmp(fingerprint, table_fingerprint(saved)) != 0)
        return FAIL(error, LINEAL_BAD_DATA, "it was made on other rows or columns than these");
    json_t *operators = json_of_own_operators(&saved->islands->settings->own);
    if (!operators)
        return OUT_OF_MEMORY(error);
    const bool same_operators =
        json_equal(operators, json_object_get(checkpoint->header, "operators"));
    json_decref(operators);
    if (!same_operators)
        return FAIL(error, LINEAL_BAD_DATA, "it was made with other operators of the caller's own");
    if (generation < 0)
        return LINEAL_OK;
    lineal_status status = read_programs(saved, population, checkpoint, error);
    if (status)
        return status;
    read_milestones(&saved->islands->front, json_object_get(checkpoint->header, "milestones"));
    population->generation = generation;
    return LINEAL_OK;
}

lineal_status checkpoint_restore(Checkpointer *saved, Population *population,
                                 const lineal_checkpoint *checkpoint, lineal_error *error) {
    lineal_status status = restore(saved, population, checkpoint, error);
    if (status)
        error_prefix(error, "%s: ", checkpoint->name);
    return status;
}

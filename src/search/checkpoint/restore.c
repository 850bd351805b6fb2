/* Taking a run up again from a checkpoint. */
#include "search/checkpoint/format.h"

#include "base/error.h"
#include "program/instruction.h"
#include "settings/table.h"

static bool is_limit(const char *name) {
    return !strcmp(name, "generations") || !strcmp(name, "time-limit") || !strcmp(name, "stop-at");
}

/* Table settings need not agree: the table's fingerprint shows whether they read the same rows. */
static lineal_status take_setting(lineal_settings *settings, const char *name, const char *stored,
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
    REQUIRE(checkpoint, error);
    REQUIRE(settings, error);
    lineal_settings merged = *settings;
    const bool new_limits =
        setting_given(settings, "generations") || setting_given(settings, "time-limit");
    json_t *stored = json_object_get(checkpoint->header, "settings"), *value;
    const char *name;
    json_object_foreach(stored, name, value) {
        if (!is_limit(name) || !(new_limits || setting_given(settings, name)))
            TRY_WITHIN(take_setting(&merged, name, json_string_value(value), error), error,
                       "%s: ", checkpoint->name);
    }
    merged.verbatim = json_is_true(json_object_get(checkpoint->header, "verbatim"));
    *settings = merged;
    return LINEAL_OK;
}

/* The records of a checkpoint that are yet to be read. */
typedef struct {
    const Language *language;
    const char *at, *end;
    lineal_error *error;
    int version;
} Reader;

static lineal_status read_program(Reader *reader, Record *record, lineal_instruction *code) {
    const Language *language = reader->language;
    if ((size_t)(reader->end - reader->at) < sizeof *record)
        return FAIL(reader->error, LINEAL_BAD_DATA, "it has too few programs");
    memcpy(record, reader->at, sizeof *record);
    const size_t bytes = record->length * sizeof *code, left = reader->end - reader->at;
    if (record->length > language->longest || left < sizeof *record + bytes)
        return FAIL(reader->error, LINEAL_BAD_DATA, "a program is too long");
    memcpy(code, reader->at + sizeof *record, bytes);
    reader->at += sizeof *record + bytes;
    return program_import(code, record->length, language->features, language->registers,
                          language->own, code, &(size_t){0}, reader->error);
}

/* Reads into the place of island number `island` here. */
static lineal_status read_island(Reader *reader, Islands *islands, Population *population,
                                 uint32_t island) {
    const uint32_t shortest = reader->language->shortest;
    Record record;
    for (uint32_t slot = island * islands->size; slot < (island + 1) * islands->size; slot++) {
        TRY(read_program(reader, &record, code_at(population, slot)));
        if ((population->lengths[slot] = record.length) < shortest)
            return FAIL(reader->error, LINEAL_BAD_DATA, "a program is too short");
    }
    Front *front = &islands->fronts[island];
    front_empty(front);
    for (uint32_t band = 0; band < SIZE_BANDS; band++) {
        lineal_instruction *code = front->bands[band].code;
        TRY(read_program(reader, &record, code));
        if (record.generation < 0)
            continue;
        if (!(record.loss >= 0) || (islands->settings->readout && record.length < shortest))
            return FAIL(reader->error, LINEAL_BAD_DATA, "its front is malformed");
        front_put(front, band,
                  &(FrontEntry){code, record.length, record.size, record.loss, record.generation,
                                islands->first + island});
    }
    if (reader->version == 1)
        return LINEAL_OK;
    if ((size_t)(reader->end - reader->at) < sizeof(Payoff))
        return FAIL(reader->error, LINEAL_BAD_DATA, "its front is malformed");
    memcpy(&front->payoff, reader->at, sizeof(Payoff));
    reader->at += sizeof(Payoff);
    return LINEAL_OK;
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
        return FAIL(
            error, LINEAL_BAD_DATA, "it was made on other rows or columns than these%s",
            checkpoint->version > 1
                ? ""
                : "; if the file is the same, the release that made it told rows of totals, "
                  "headers or gaps differently, so remove such lines or start a new run");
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
    Islands *islands = saved->islands;
    Reader reader = {saved->language, checkpoint->records, checkpoint->end, error,
                     checkpoint->version};
    /* Islands of earlier ranks pass through the first place. */
    for (uint32_t island = 0; island < islands->first + islands->count; island++)
        TRY(read_island(&reader, islands, population,
                        MAX(island, islands->first) - islands->first));
    read_milestones(&islands->front, json_object_get(checkpoint->header, "milestones"));
    population->generation = generation;
    return LINEAL_OK;
}

lineal_status checkpoint_restore(Checkpointer *saved, Population *population,
                                 const lineal_checkpoint *checkpoint, lineal_error *error) {
    lineal_status status = restore(saved, population, checkpoint, error);
    return WITHIN(status, error, "%s: ", checkpoint->name);
}

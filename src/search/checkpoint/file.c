/* Writing and opening checkpoint files. */
#include "search/checkpoint/format.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/input.h"
#include "base/replace.h"

static void hash_column(XXH128_hash_t *hash, const float *values, size_t rows) {
    if (values)
        *hash = XXH3_128bits_withSeed(values, rows * sizeof *values, hash->low64 ^ hash->high64);
}

/* What float32 loses of a column with an offset, whose further digits the search reads. */
static void hash_residues(XXH128_hash_t *hash, const lineal_table *table, size_t column) {
    if (!table->info[column].exact || table->info[column].offset == 0)
        return;
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset_withSeed(&state, hash->low64 ^ hash->high64);
    float residues[256];
    for (size_t row = 0; row < table->rows; row++) {
        const float value = table->columns[column][row];
        const size_t at = row % COUNT_OF(residues);
        residues[at] =
            isfinite(value) ? flush_denormal((float)(table_exact(table, column, row) - value)) : 0;
        if (at + 1 == COUNT_OF(residues) || row + 1 == table->rows)
            XXH3_128bits_update(&state, residues, (at + 1) * sizeof *residues);
    }
    *hash = XXH3_128bits_digest(&state);
}

const char *table_fingerprint(Checkpointer *saved) {
    const lineal_table *table = saved->table;
    if (*saved->fingerprint)
        return saved->fingerprint;
    XXH128_hash_t hash = {table->classes, 0};
    for (size_t column = 0; column <= table->features; column++) {
        hash_column(&hash, table->columns[column], table->rows);
        hash_residues(&hash, table, column);
    }
    hash_column(&hash, table->weights, table->rows);
    hash_to_text(hash, saved->fingerprint);
    return saved->fingerprint;
}

json_t *json_of_own_operators(const Extensions *own) {
    json_t *names = json_array();
    for (size_t i = 0; i < COUNT_OF(own->operators); i++)
        if (json_array_append_new(names, json_string(own->operators[i].name))) {
            json_decref(names);
            return NULL;
        }
    return names;
}

static json_t *header_of(Checkpointer *saved, const Population *population, const char *note) {
    json_t *settings = json_object(), *milestones = json_array();
    int failed = 0;
    const lineal_setting_info *info;
    for (size_t index = 0; (info = lineal_setting_at(index)); index++) {
        char value[SETTING_TEXT_SIZE];
        lineal_settings_get(saved->islands->settings, info->name, value, sizeof value);
        if (info->group != LINEAL_GROUP_SPEED)
            failed |= json_object_set_new(settings, info->name, json_string(value));
    }
    for (const lineal_milestone *at = saved->islands->front.milestones;
         at < saved->islands->front.milestones + saved->islands->front.milestone_count; at++)
        if (isfinite(at->loss))
            failed |=
                json_array_append_new(milestones, json_pack("[I f I]", (json_int_t)at->generation,
                                                            at->loss, (json_int_t)at->size));
    json_t *header = json_pack(
        "{ss si ss so sb so ss ss sI so}", "format", "lineal-checkpoint", "version",
        CHECKPOINT_VERSION, "release", lineal_version(), "settings", settings, "verbatim",
        saved->table->verbatim, "operators", json_of_own_operators(&saved->islands->settings->own),
        "table", table_fingerprint(saved), "note", note ? note : "", "generation",
        (json_int_t)population->generation, "milestones", milestones);
    if (failed)
        json_decref(header);
    return failed ? NULL : header;
}

static bool write_program(FILE *stream, Record record, const lineal_instruction *code) {
    return fwrite(&record, sizeof record, 1, stream) &&
           fwrite(code, sizeof *code, record.length, stream) == record.length;
}

static bool write_island(FILE *stream, const Islands *islands, const Population *population,
                         uint32_t island) {
    for (uint32_t slot = island * islands->size; slot < (island + 1) * islands->size; slot++)
        if (!write_program(stream, (Record){population->lengths[slot]}, code_at(population, slot)))
            return false;
    const FrontEntry *bands = islands->fronts[island].bands;
    for (const FrontEntry *at = bands; at < bands + SIZE_BANDS; at++)
        if (!write_program(stream, (Record){at->length, at->size, at->loss, at->generation},
                           at->code))
            return false;
    return fwrite(&islands->fronts[island].payoff, sizeof(Payoff), 1, stream);
}

/* The first rank's part starts with the header, and the last one's ends with room for the checksum.
 * NULL without memory. */
static char *own_part(Checkpointer *saved, const Population *population, const char *note,
                      size_t *size) {
    const Islands *islands = saved->islands;
    char *bytes = NULL;
    FILE *stream = open_memstream(&bytes, size);
    if (!stream)
        return NULL;
    bool written = true;
    if (!islands->first) {
        json_t *header = header_of(saved, population, note);
        written = header && !json_dumpf(header, stream, JSON_COMPACT) && fputc('\n', stream) != EOF;
        json_decref(header);
    }
    for (uint32_t island = 0; population->generation >= 0 && island < islands->count; island++)
        written = written && write_island(stream, islands, population, island);
    const XXH128_canonical_t room = {{0}};
    if (islands->first + islands->count == islands->settings->islands)
        written = written && fwrite(&room, sizeof room, 1, stream);
    if (!fclose(stream) && written)
        return bytes;
    free(bytes);
    return NULL;
}

static XXH128_canonical_t checksum_of(const char *bytes, size_t size) {
    XXH128_canonical_t checksum;
    XXH128_canonicalFromHash(&checksum, XXH3_128bits(bytes, size));
    return checksum;
}

lineal_status checkpoint_write(Checkpointer *saved, const Population *population, const char *path,
                               const char *note, lineal_error *error) {
    size_t size = 0;
    char *bytes = own_part(saved, population, note, &size);
    if (has_ranks(saved->islands))
        ranks_join(saved->islands, &bytes, &size);
    if (!bytes)
        return OUT_OF_MEMORY(error);
    const XXH128_canonical_t checksum = checksum_of(bytes, size - sizeof checksum);
    memcpy(bytes + size - sizeof checksum, &checksum, sizeof checksum);
    lineal_status status =
        saved->islands->first ? LINEAL_OK : file_replace(path, bytes, size, error);
    free(bytes);
    return status;
}

/* Version 1 named the rules that its table was read by, or else had the first. Those before the
 * third kept every column of numbers, and the first knew no dates and compared texts byte for byte.
 * False without memory. */
static bool migrate_table_rules(json_t *header) {
    json_t *settings = json_object_get(header, "settings");
    const char *named = json_string_value(json_object_get(settings, "table-rules"));
    const long rules = named ? strtol(named, NULL, 10) : 1;
    json_object_del(settings, "table-rules");
    if (rules < 3 && json_object_set_new(settings, "keep", json_string("all")))
        return false;
    return rules > 1 || (!json_object_set_new(settings, "dates", json_string("off")) &&
                         !json_object_set_new(header, "verbatim", json_true()));
}

/* The version is read first, since a later one may be checked in another way. */
static lineal_status open_bytes(lineal_checkpoint *checkpoint, size_t size, lineal_error *error) {
    static const char start[] = "{\"format\":\"lineal-checkpoint\"";
    const char *bytes = checkpoint->bytes, *newline = memchr(bytes, '\n', size);
    checkpoint->header = newline ? json_loadb(bytes, (size_t)(newline - bytes), 0, NULL) : NULL;
    if (checkpoint->header || size < sizeof start || memcmp(bytes, start, sizeof start - 1) != 0)
        TRY(stored_check(checkpoint->header, "checkpoint", CHECKPOINT_VERSION,
                         "lineal run --checkpoint", error));
    const size_t body = size - sizeof(XXH128_canonical_t);
    if (!checkpoint->header || newline >= bytes + body ||
        memcmp(checksum_of(bytes, body).digest, bytes + body, sizeof(XXH128_canonical_t)) != 0)
        return FAIL(error, LINEAL_BAD_DATA, "it is damaged or cut short: its checksum is wrong");
    checkpoint->records = newline + 1;
    checkpoint->end = bytes + body;
    json_t *settings;
    if (json_unpack(checkpoint->header, "{si so}", "version", &checkpoint->version, "settings",
                    &settings) ||
        !json_is_object(settings))
        return FAIL(error, LINEAL_BAD_DATA, "its header lacks the settings");
    return checkpoint->version > 1 || migrate_table_rules(checkpoint->header)
               ? LINEAL_OK
               : OUT_OF_MEMORY(error);
}

static lineal_status read_file(lineal_checkpoint *checkpoint, const char *path,
                               lineal_error *error) {
    if (!checkpoint || !(checkpoint->name = strdup(input_name(path))))
        return OUT_OF_MEMORY(error);
    size_t size;
    TRY(input_read_bytes(path, memory_available(cgroup_limits("")), &checkpoint->bytes, &size,
                         error));
    lineal_status status = open_bytes(checkpoint, size, error);
    return WITHIN(status, error, "%s: ", checkpoint->name);
}

lineal_status lineal_checkpoint_read(const char *path, lineal_checkpoint **checkpoint,
                                     lineal_error *error) {
    REQUIRE(checkpoint, error);
    *checkpoint = NULL;
    REQUIRE(path, error);
    *checkpoint = calloc(1, sizeof **checkpoint);
    lineal_status status = read_file(*checkpoint, path, error);
    return KEEP_OR_DESTROY(status, checkpoint, lineal_checkpoint_destroy);
}

void lineal_checkpoint_destroy(lineal_checkpoint *checkpoint) {
    if (!checkpoint)
        return;
    json_decref(checkpoint->header);
    free(checkpoint->name);
    free(checkpoint->bytes);
    free(checkpoint);
}

const char *lineal_checkpoint_note(const lineal_checkpoint *checkpoint) {
    if (!checkpoint)
        return NULL;
    const char *note = json_string_value(json_object_get(checkpoint->header, "note"));
    return note ? note : "";
}

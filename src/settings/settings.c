/* The settings handle. */
#include "settings/settings.h"

#include "base/error.h"
#include "settings/table.h"
#include <stdlib.h>

lineal_settings settings_or_defaults(const lineal_settings *settings) {
    if (settings)
        return *settings;
    lineal_settings defaults = {0};
    const SettingRow *row;
    for (size_t index = 0; (row = setting_row_at(index)); index++)
        settings_suggest(&defaults, row->info.name, row->info.initial);
    return defaults;
}

bool setting_given(const lineal_settings *settings, const char *name) {
    return settings->given & setting_bit(setting_row_named(name));
}

void settings_suggest(lineal_settings *settings, const char *name, const char *value) {
    const SettingRow *row = setting_row_named(name);
    if (!(settings->given & setting_bit(row)))
        setting_parse(row, value, (char *)settings + row->offset, NULL);
}

lineal_settings *lineal_settings_create(const lineal_settings *original) {
    lineal_settings *settings = malloc(sizeof *settings);
    if (settings)
        *settings = settings_or_defaults(original);
    return settings;
}

void lineal_settings_destroy(lineal_settings *settings) {
    free(settings);
}

lineal_status lineal_settings_set(lineal_settings *settings, const char *name, const char *value,
                                  lineal_error *error) {
    REQUIRE(settings, error);
    REQUIRE(name, error);
    REQUIRE(value, error);
    const SettingRow *row = setting_row_named(name);
    if (!row)
        return FAIL(error, LINEAL_BAD_SETTING, "there is no setting called '%s'", name);
    lineal_status status = setting_parse(row, value, (char *)settings + row->offset, error);
    if (!status)
        settings->given |= setting_bit(row);
    return status;
}

int lineal_settings_get(const lineal_settings *settings, const char *name, char *text,
                        size_t size) {
    const SettingRow *row = name ? setting_row_named(name) : NULL;
    if (!row)
        return -1;
    if (!settings) {
        const lineal_settings defaults = settings_or_defaults(NULL);
        return lineal_settings_get(&defaults, name, text, size);
    }
    return setting_format(row, (const char *)settings + row->offset, text, text ? size : 0);
}

/* Settings, by the names and values of the command's flags: ("threads", "4"), ("ops", "add,mul").
 */
#ifndef LINEAL_SETTINGS_H
#define LINEAL_SETTINGS_H

#include "status.h"
#include <stddef.h>

typedef struct lineal_settings lineal_settings;

typedef enum lineal_setting_group {
    LINEAL_GROUP_TABLE = 1,   /* how a file becomes a table */
    LINEAL_GROUP_SCORING = 2, /* how a program is scored */
    LINEAL_GROUP_SEARCH = 4,  /* how a population evolves */
    LINEAL_GROUP_SPEED = 8    /* never changes a result */
} lineal_setting_group;

typedef struct lineal_setting_info {
    const char *name;
    const char *values; /* what it takes, such as "auto|N" */
    const char *initial;
    const char *help;
    lineal_setting_group group;
} lineal_setting_info;

/* The defaults, or a copy of `original` unless that is NULL. Returns NULL without memory.
 * Whatever takes settings copies them, and takes NULL for the defaults. */
LINEAL_API lineal_settings *lineal_settings_create(const lineal_settings *original);
LINEAL_API void lineal_settings_destroy(lineal_settings *settings);

/* Fails with LINEAL_BAD_SETTING, and changes nothing, if the name or the value is unknown. */
LINEAL_API lineal_status lineal_settings_set(lineal_settings *settings, const char *name,
                                             const char *value, lineal_error *error);

/* Writes the value as lineal_settings_set takes it, or for NULL settings the default. Returns its
 * length as snprintf does, or -1 for an unknown name. */
LINEAL_API int lineal_settings_get(const lineal_settings *settings, const char *name, char *text,
                                   size_t size);

/* Describes the settings one by one; NULL past the last. */
LINEAL_API const lineal_setting_info *lineal_setting_at(size_t index);

#endif

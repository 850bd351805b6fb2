/* The table of settings, which drives parsing, printing and the command's help. */
#pragma once

#include "settings/settings.h"

typedef enum {
    KIND_TEXT,
    KIND_CHOICE, /* one of the words in `values` */
    KIND_COUNT,  /* a whole number, or a word in `values` */
    KIND_BYTES,  /* "auto", or a number with K, M, G or T */
    KIND_REAL,
    KIND_LENGTH,
    KIND_OPERATORS
} SettingKind;

typedef struct {
    lineal_setting_info info;
    SettingKind kind;
    size_t offset; /* in lineal_settings */
    int64_t least, most;
} SettingRow;

/* NULL past the last, or for an unknown name. */
const SettingRow *setting_row_at(size_t index);
const SettingRow *setting_row_named(const char *name);

/* The row's bit in lineal_settings.given. */
uint64_t setting_bit(const SettingRow *row);

/* Leaves `field` alone on failure. */
lineal_status setting_parse(const SettingRow *row, const char *text, void *field,
                            lineal_error *error);
int setting_format(const SettingRow *row, const void *field, char *text, size_t size);

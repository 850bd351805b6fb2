/* Settings as the library reads them. */
#pragma once

#include "operators/table.h"
#include <lineal/settings.h>
#include <stdbool.h>
#include <stdint.h>

enum { AUTO = -1, UNLIMITED = -1, OFF = 0, ON = 1 };
enum {
    MAX_THREADS = 1024,
    MAX_ISLANDS = 4096,
    MAX_POPULATION = 100000000,
    SETTING_TEXT_SIZE = 4096
};

/* Each choice is numbered in the order of its words in settings/table.c; "auto" is AUTO. */
enum { TASK_REGRESS, TASK_CLASSIFY };
enum { DELIMITER_TAB, DELIMITER_SEMICOLON, DELIMITER_COMMA, DELIMITER_BAR, DELIMITER_SPACE };
enum { DECIMAL_POINT, DECIMAL_COMMA };
enum { DATES_DAY_FIRST, DATES_MONTH_FIRST, DATES_OFF };
enum {
    LOSS_SQUARED,
    LOSS_ABSOLUTE,
    LOSS_ERROR_RATE,
    LOSS_BALANCED,
    LOSS_LOG,
    LOSS_RELATIVE,
    LOSS_HUBER,
    LOSS_OWN,
    LOSS_HAMMING
};
enum { SELECTION_TOURNAMENT, SELECTION_LEXICASE };
enum { STOP_AT_EXACT = -2, STOP_NEVER = -3 };
enum { PRESET_NONE, PRESET_THESIS };
enum { PLACEMENT_SPREAD, PLACEMENT_COMPACT };
enum { BACKEND_SCALAR, BACKEND_VECTOR, BACKEND_NATIVE, BACKEND_COUNT };
enum { ISA_BASELINE, ISA_AVX2, ISA_AVX512 };

static inline bool is_class_loss(int64_t loss) {
    return loss >= LOSS_ERROR_RATE && loss <= LOSS_LOG;
}

typedef struct {
    int64_t least, most;
} LengthRange;

typedef struct {
    uint32_t own, count; /* 0 and 0 for a process on its own */
    lineal_gather_function *gather;
    void *context;
} Ranks;

/* A forecast's workers run in virtual time (pool/virtual.h). */
typedef struct {
    double transfer_seconds; /* 0 for real workers */
    const char *topology;    /* as lineal_study_forecast takes it */
} Forecasting;

struct lineal_settings {
    char target[SETTING_TEXT_SIZE], ignore[SETTING_TEXT_SIZE], categorical[SETTING_TEXT_SIZE];
    char keep[SETTING_TEXT_SIZE], by[SETTING_TEXT_SIZE];
    char weights[SETTING_TEXT_SIZE], sigma[SETTING_TEXT_SIZE];
    int64_t task, delimiter, header, decimal, dates;
    bool verbatim; /* as in a table; no flag sets it, but a checkpoint may */

    int64_t loss, registers;

    int64_t preset, population, generations, tournament, seed;
    LengthRange length;
    uint32_t ops; /* a bit for each operator */
    int64_t selection, down_sample;
    double epsilon; /* as lineal_lexicase takes it */
    double elitism, crossover, mutation;
    int64_t readout, noise, sample, islands, migration, migrants;
    double validation, parsimony, refinement, formulas;
    int64_t max_size;
    char guess[SETTING_TEXT_SIZE], units[SETTING_TEXT_SIZE];
    char increasing[SETTING_TEXT_SIZE], decreasing[SETTING_TEXT_SIZE];
    double stop_at;    /* a loss, AUTO, or one of the two below */
    double time_limit; /* seconds; 0 for none */

    int64_t threads, placement, pin, backend, isa, tile, skip_introns, memo, speculate;
    int64_t cache;        /* AUTO, OFF or a number of cache points */
    int64_t cache_memory; /* bytes */

    Extensions own;
    Ranks ranks;
    Forecasting forecast;

    uint64_t given; /* a bit for each row of the table that the user set */
};

/* A copy of `settings`, or the defaults for NULL. */
lineal_settings settings_or_defaults(const lineal_settings *settings);

bool setting_given(const lineal_settings *settings, const char *name);

/* Sets a value that is known to be valid, unless the user chose one. */
void settings_suggest(lineal_settings *settings, const char *name, const char *value);

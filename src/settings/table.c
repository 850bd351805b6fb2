/* Every setting: its name, values, default, help and limits. */
#include "settings/table.h"

#include "base/common.h"
#include <lineal/program.h>
#include <string.h>

#define LISTED(op, name, ...) " " #name
#define ROW(group, field, name, kind, values, initial, least, most, help)                          \
    {                                                                                              \
        {name, values, initial, help, LINEAL_GROUP_##group}, KIND_##kind,                          \
            offsetof(lineal_settings, field), least, most                                          \
    }

static const SettingRow rows[] = {
    ROW(TABLE, target, "target", TEXT, "NAME|NUMBER", "", 0, 0,
        "Column to predict, counted from 1; the last one unless given"),
    ROW(TABLE, task, "task", CHOICE, "auto|regress|classify", "auto", 0, 0,
        "Predict a number or a class"),
    ROW(TABLE, ignore, "ignore", TEXT, "COLS", "", 0, 0,
        "Columns to leave out: names or numbers, with commas between"),
    ROW(TABLE, keep, "keep", TEXT, "COLS", "", 0, 0,
        "Columns to use although they seem only to number the rows; all is every named one"),
    ROW(TABLE, categorical, "categorical", TEXT, "COLS", "", 0, 0,
        "Columns whose numbers are only names of categories"),
    ROW(TABLE, weights, "weights", TEXT, "COLUMN", "", 0, 0,
        "Column that says how much each row counts; it is then no feature"),
    ROW(TABLE, sigma, "sigma", TEXT, "COLUMN", "", 0, 0,
        "Column of the target's error bars; a row then counts as 1 over its square"),
    ROW(TABLE, by, "by", TEXT, "COLUMN", "", 0, 0,
        "One formula, with constants for each group that this column names"),
    ROW(TABLE, delimiter, "delimiter", CHOICE, "auto|tab|semicolon|comma|bar|space", "auto", 0, 0,
        "What separates columns"),
    ROW(TABLE, header, "header", CHOICE, "auto|off|on", "auto", 0, 0,
        "Whether a line names the columns"),
    ROW(TABLE, decimal, "decimal", CHOICE, "auto|point|comma", "auto", 0, 0, "The decimal mark"),
    ROW(TABLE, dates, "dates", CHOICE, "auto|day-first|month-first|off", "auto", 0, 0,
        "How to read a date such as 01/02/2024; off reads dates and times as text"),

    ROW(SCORING, loss, "loss", CHOICE,
        "auto|squared|absolute|error|balanced|log|relative|huber|own|hamming", "auto", 0, 0,
        "Mean squared, absolute, relative or Huber error; for classes the error rate, its mean "
        "over classes, or the log loss; for a truth table, hamming"),
    ROW(SCORING, registers, "registers", COUNT, "auto|N", "auto", 1, LINEAL_MAX_REGISTERS,
        "Registers of a program"),

    ROW(SEARCH, preset, "preset", CHOICE, "none|thesis", "none", 0, 0,
        "thesis: plain LGP with add,sub,mul,div, 2 registers, length 100 and 400 generations, "
        "unless other flags differ"),
    ROW(SEARCH, population, "population", COUNT, "N", "200", 1, MAX_POPULATION,
        "Programs in a generation"),
    ROW(SEARCH, generations, "generations", COUNT, "unlimited|N", "80", 0, INT64_MAX - 1,
        "Generations to breed after the random one"),
    ROW(SEARCH, time_limit, "time-limit", REAL, "SECONDS", "0", 0, INT32_MAX,
        "Stop after this long; alone, it lifts --generations; 0 is never"),
    ROW(SEARCH, stop_at, "stop-at", REAL, "auto|exact|never|LOSS", "auto", 0, INT64_MAX,
        "Stop once the search loss is this low; exact, once a law leaves only noise; auto is that "
        "for a regression with no other limit"),
    ROW(SEARCH, max_size, "max-size", COUNT, "unlimited|N", "unlimited", 1, LINEAL_MAX_LENGTH,
        "The largest model, by the size that reports print"),
    ROW(SEARCH, guess, "guess", TEXT, "FORMULA", "", 0, 0,
        "Start from this formula of the columns, and fit its constants; repeatable"),
    ROW(SEARCH, units, "units", TEXT, "COL=UNIT,...", "", 0, 0,
        "Only formulas whose units agree, such as 'length=m,period=s'"),
    ROW(SEARCH, increasing, "increasing", TEXT, "COLS", "", 0, 0,
        "Only models that are proved never to fall as these columns rise"),
    ROW(SEARCH, decreasing, "decreasing", TEXT, "COLS", "", 0, 0,
        "Only models that are proved never to rise as these columns rise"),
    ROW(SEARCH, length, "length", LENGTH, "auto|N|MIN:MAX", "auto", 1, LINEAL_MAX_LENGTH,
        "Instructions in a program, before its readout; auto is up to 8 for each term"),
    ROW(SEARCH, ops, "ops", OPERATORS, "LIST",
        "add,sub,mul,div,aq,min,max,square,sqrt,exp,log,sin,cos,tanh,pow,if,asin", 0, 0,
        "Operators, from" ASSIGNMENT_OPERATORS(LISTED) " if"),
    ROW(SEARCH, selection, "selection", CHOICE, "tournament|lexicase", "tournament", 0, 0,
        "How parents are picked: by their loss, or in plain LGP by one row after another"),
    ROW(SEARCH, epsilon, "epsilon", REAL, "auto|population|ERROR", "auto", 0, INT64_MAX,
        "How far behind the best a program may be on a row and pass, under lexicase"),
    ROW(SEARCH, down_sample, "down-sample", COUNT, "unlimited|ROWS", "1024", 1, INT32_MAX,
        "The most rows that lexicase looks at, drawn afresh in each generation"),
    ROW(SEARCH, tournament, "tournament", COUNT, "N", "5", 1, 1000000, "Programs in a tournament"),
    ROW(SEARCH, elitism, "elitism", REAL, "SHARE", "0.1", 0, 1,
        "Share of the population that survives unchanged"),
    ROW(SEARCH, crossover, "crossover", REAL, "SHARE", "0.3", 0, 1, "Share bred by crossover"),
    ROW(SEARCH, mutation, "mutation", REAL, "SHARE", "0.6", 0, 1, "Share bred by mutation"),
    ROW(SEARCH, readout, "readout", COUNT, "auto|off|N", "auto", 0, 64,
        "Terms that least squares combines into the model; off is plain LGP on all rows, with 1000 "
        "programs, 500 generations and length 8:100"),
    ROW(SEARCH, validation, "validation", REAL, "SHARE", "0.1", 0, 1,
        "Share of the rows that picks a model from the front, and that the search does not see"),
    ROW(SEARCH, noise, "noise", CHOICE, "auto|off|on", "auto", 0, 0,
        "Find outliers, and whether noise grows with the value; auto is on unless --loss is given"),
    ROW(SEARCH, sample, "sample", COUNT, "unlimited|ROWS", "8192", 1, INT32_MAX,
        "The most rows that a search with a readout uses"),
    ROW(SEARCH, parsimony, "parsimony", REAL, "FACTOR", "1", 0, 1000,
        "Pressure against size; more gives smaller models"),
    ROW(SEARCH, refinement, "refinement", REAL, "SHARE", "0.02", 0, 1,
        "Share of the offspring whose constants take a least-squares step"),
    ROW(SEARCH, formulas, "formulas", REAL, "FACTOR", "1", 0, 100,
        "Effort on the search for whole formulas, which finds laws; 0 leaves only sums of terms"),
    ROW(SEARCH, islands, "islands", COUNT, "N", "1", 1, MAX_ISLANDS,
        "Populations that evolve apart; mpirun spreads them over its ranks"),
    ROW(SEARCH, migration, "migration", COUNT, "N", "50", 1, INT32_MAX,
        "Generations between migrations"),
    ROW(SEARCH, migrants, "migrants", COUNT, "N", "4", 0, MAX_POPULATION,
        "Programs that each island then sends to the next"),
    ROW(SEARCH, seed, "seed", COUNT, "N", "1", 0, INT64_MAX, "Seed of every random choice"),

    ROW(SPEED, threads, "threads", COUNT, "auto|N", "auto", 1, MAX_THREADS,
        "Workers; auto is one for each CPU that is allowed, or fewer for a small job"),
    ROW(SPEED, placement, "placement", CHOICE, "spread|compact", "spread", 0, 0,
        "Deal workers over all NUMA nodes, or fill one node after another"),
    ROW(SPEED, pin, "pin", CHOICE, "auto|off|on", "auto", 0, 0, "Bind each worker to its CPU"),
    ROW(SPEED, backend, "backend", CHOICE, "auto|scalar|vector|native", "auto", 0, 0,
        "How programs are executed"),
    ROW(SPEED, isa, "isa", CHOICE, "auto|baseline|avx2|avx512", "auto", 0, 0,
        "Instruction set of the vector and native back ends"),
    ROW(SPEED, tile, "tile", COUNT, "auto|ROWS", "auto", 1, INT32_MAX,
        "Rows that an instruction handles at once; rounded to a multiple of 64, at most 4096"),
    ROW(SPEED, cache, "cache", COUNT, "auto|off|N", "auto", 0, INT32_MAX,
        "Reuse of relatives' execution; in plain LGP, N stores traces with N cache points"),
    ROW(SPEED, cache_memory, "cache-memory", BYTES, "auto|SIZE", "auto", 0, 0,
        "Memory for all arenas and the memo, such as 256M"),
    ROW(SPEED, skip_introns, "skip-introns", CHOICE, "off|on", "on", 0, 0,
        "Leave out instructions that cannot reach the output"),
    ROW(SPEED, memo, "memo", CHOICE, "off|on", "on", 0, 0,
        "Remember the losses of programs seen before"),
    ROW(SPEED, speculate, "speculate", CHOICE, "auto|off|on", "auto", 0, 0,
        "Leave out work under conditions that never change, and roll back if one does"),
};

_Static_assert(COUNT_OF(rows) <= 64, "lineal_settings.given has a bit for each row");

const SettingRow *setting_row_at(size_t index) {
    return index < COUNT_OF(rows) ? &rows[index] : NULL;
}

const SettingRow *setting_row_named(const char *name) {
    for (size_t index = 0; index < COUNT_OF(rows); index++)
        if (!strcmp(rows[index].info.name, name))
            return &rows[index];
    return NULL;
}

uint64_t setting_bit(const SettingRow *row) {
    return (uint64_t)1 << (row - rows);
}

const lineal_setting_info *lineal_setting_at(size_t index) {
    return index < COUNT_OF(rows) ? &rows[index].info : NULL;
}

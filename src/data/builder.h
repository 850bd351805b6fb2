/* Building a table from cells, whether they come from a file or from typed columns. */
#pragma once

#include "data/roles.h"
#include "data/times.h"
#include <jansson.h>
#include <stdio.h>

/* What has been seen of one column so far. */
typedef struct {
    /* Each text's number, which stands in the table for now; NULL before the first. The first
     * `known` are the categories of `like`. */
    json_t *codes;
    size_t known;
    bool too_many; /* texts to keep them */
    Times times;
} Seen;

/* Start from zero, with the first group of fields set. A `column` is an index into roles->list. */
typedef struct {
    const lineal_table *like; /* may be NULL */
    const lineal_settings *settings;
    Roles *roles;
    bool all_rows; /* those without a target too */
    bool from_file;
    char decimal_mark;

    lineal_table *table; /* with a feature for each input until builder_finish */
    Seen *seen;
    size_t capacity;
    size_t line;        /* of the cells being added; from typed columns, their row from 1 */
    size_t error_cells; /* a spreadsheet's, taken as missing */
} Builder;

/* False without memory. Call builder_clear in either case; it leaves the table to the caller. */
bool builder_begin(Builder *builder);
void builder_clear(Builder *builder);

/* Names a column that is not like another table's. An empty name is replaced. */
lineal_status builder_name(Builder *builder, size_t column, const char *name, lineal_error *error);

lineal_status builder_reserve(Builder *builder, size_t rows, lineal_error *error);

/* Whether the cell is a missing value in this column. */
bool builder_lacks(const Builder *builder, size_t column, const char *cell);

/* Reads the cell as what its column holds. */
lineal_status builder_add_cell(Builder *builder, size_t column, size_t row, const char *cell,
                               lineal_error *error);

/* NaN is a missing value, in a column of any kind. */
void builder_add_number(Builder *builder, size_t column, size_t row, double value);

lineal_status builder_add_time(Builder *builder, size_t column, size_t row, TimeKind kind,
                               double seconds, lineal_error *error);

/* Moves the last row up to be row number `place`. */
void builder_move_last_row(Builder *builder, size_t place);

/* Puts the column's number and name before a failure's message. */
void builder_blame(const Builder *builder, size_t column, lineal_error *error);

/* Turns dates and texts into features, and finds the medians. The table's notes start with
 * `first_notes`. */
lineal_status builder_finish(Builder *builder, const char *first_notes, lineal_error *error);

/* ---- Its steps: categories.c ---- */

enum { MOST_CATEGORIES = 32 }; /* features from one column */

/* A column with more different texts holds identifiers. */
enum { MOST_TEXTS = 100000 };

/* Gives the first codes of each column to the categories of `like`. False without memory. */
bool categories_expect(Builder *builder);

/* Finds the number that stands for a cell's text in its column, or gives it the next. */
lineal_status categories_code(Builder *builder, size_t input, const char *cell, size_t *code,
                              lineal_error *error);

/* Replaces the builder's table by one with its final features: those of `like`, or else the
 * commonest texts of each column. It leaves out columns that are empty or hold identifiers, and
 * says so on a line of `notes`. */
lineal_status categories_encode(Builder *builder, FILE *notes, lineal_error *error);

/* ---- groups.c ---- */

/* As categories_code, for a column in which each cell must name a group: one of `like`, if any. */
lineal_status groups_code(Builder *builder, size_t input, const char *cell, size_t *code,
                          lineal_error *error);

/* Numbers the groups in the order of their names, for the column at this position in the file.
 * False without memory. */
bool groups_finish(lineal_table *table, json_t *codes, size_t position);

/* ---- numbering.c ---- */

/* Sets *left_out for such an input unless it is `alone`, or may be a time step, and notes what
 * became of it. False without memory. */
bool numbering_judge(const Builder *builder, size_t input, bool alone, bool *left_out, FILE *notes);

/* ---- notes.c ---- */

/* A line for each policy that applied to the builder's final table. False without memory. */
bool notes_write(FILE *notes, const Builder *builder);

/* The line that counts missing numbers by column, if there are any. */
void notes_on_missing_numbers(FILE *notes, const lineal_table *table);

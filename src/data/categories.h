/* Turning columns of text into features of 0 and 1. */
#pragma once

#include "data/builder.h"

enum { MOST_CATEGORIES = 32 }; /* features from one column */

/* Gives the first codes of each column to the categories of `like`. False without memory. */
bool categories_expect(Builder *builder);

/* Finds the number that stands for a cell's text in its column, or gives it the next. */
lineal_status categories_code(Builder *builder, size_t input, const char *cell, size_t *code,
                              lineal_error *error);

/* Replaces the builder's table by one with its final features: those of `like`, or else the
 * commonest texts of each column. It leaves out columns that are empty or hold identifiers, and
 * says so on a line of `notes`. */
lineal_status categories_encode(Builder *builder, FILE *notes, lineal_error *error);

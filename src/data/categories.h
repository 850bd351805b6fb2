/* Turning columns of text into features of 0 and 1. */
#pragma once

#include "data/rows.h"

enum { MOST_CATEGORIES = 32 }; /* features from one column */

/* Replaces the builder's table by one with its final features: those of `like`, or else the
 * commonest texts of each column. It leaves out columns that are empty or hold identifiers, and
 * says so on a line of `notes`. */
lineal_status categories_encode(RowBuilder *builder, FILE *notes, lineal_error *error);

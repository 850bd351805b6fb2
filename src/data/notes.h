/* Telling what became of a table's texts, dates and missing values. */
#pragma once

#include "data/builder.h"

/* A line for each policy that applied to the builder's final table. False without memory. */
bool notes_write(FILE *notes, const Builder *builder);

/* The line that counts missing numbers by column, if there are any. */
void notes_on_missing_numbers(FILE *notes, const lineal_table *table);

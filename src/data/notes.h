/* Telling what became of a table's texts and missing values. */
#pragma once

#include "data/table.h"
#include <stdio.h>

/* A line for each policy that applied. A `fresh` table chose its categories and medians itself. */
void notes_write(FILE *notes, const lineal_table *table, bool fresh, bool all_rows);

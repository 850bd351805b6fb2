/* Class labels: their order, and the numbers that stand for them in a table. */
#pragma once

#include "data/table.h"

/* The index of the same text or else the same number, such as 1.0 for 1; `count` if there is none.
 */
size_t labels_find(char *const *labels, size_t count, const char *label);

/* Sorts the table's labels, by value if all are numbers and by bytes otherwise. */
void labels_sort(lineal_table *table);

/* The copy of a table that programs run on: one for each NUMA node, padded to whole tiles. */
#pragma once

#include "data/table.h"
#include "pool/pool.h"
#include "pool/region.h"

/* Tiles are multiples of this many rows: four of the widest vectors. */
enum { ROW_GRAIN = 64 };

typedef struct {
    float least, most;
} FloatRange;

/* Column c starts at values + c * stride, so a tile of any size is one run of memory. The target
 * follows the features. Padding rows have features 0 and the target NO_CLASS. */
typedef struct {
    const float *values;
    size_t rows, features, stride;
    const float *weights;  /* with a mean of 1; NULL for equal ones */
    const float *balance;  /* for classes: weights under which each class counts the same */
    float threshold;       /* of Huber's loss */
    uint32_t more_targets; /* columns after the first target */
    /* If not 0, the table has this many rows of truth values. Each row here is then the bits of
     * CASES_IN_ROW of them, the first in the lowest. */
    size_t cases;
    const FloatRange *bounds; /* NULL, or for each feature what no row of it passes */
} Columns;

enum { CASES_IN_ROW = 32 };

/* The rows of the table that they stand for. */
static inline size_t columns_cases(const Columns *columns) {
    return columns->cases ? columns->cases : columns->rows;
}

/* An odd number of grains, so that columns do not compete for the same cache sets. */
static inline size_t stride_for(size_t rows) {
    return (howmany(rows, ROW_GRAIN) | 1) * ROW_GRAIN;
}

/* Copies `count` chosen rows, or all for NULL, into `region`. Fills in one Columns for each worker.
 * With `packed`, they must be truth values. Where a copy for each node would not fit, there is one,
 * interleaved. */
lineal_status columns_copy(const lineal_table *table, const size_t *rows, size_t count, bool packed,
                           Pool *pool, Region *region, Columns *by_worker, lineal_error *error);

/* The copy of a table that programs run on: one for each NUMA node, padded to whole tiles. */
#include "data/columns.h"

#include "base/error.h"
#include <float.h>
#include <lineal/program.h>
#include <string.h>

/* With `targets`, each class gets the same total. */
static void weigh(float *weights, const lineal_table *table, const size_t *rows, size_t count,
                  const float *targets) {
    double totals[LINEAL_MAX_REGISTERS + 1] = {0}, groups = 0;
    for (size_t row = 0; row < count; row++) {
        weights[row] = table_weight(table, rows ? rows[row] : row);
        totals[targets ? (size_t)(targets[row] - NO_CLASS) : 0] += weights[row];
    }
    for (size_t group = 0; group < COUNT_OF(totals); group++)
        groups += totals[group] > 0;
    for (size_t row = 0; row < count; row++)
        weights[row] = (float)(weights[row] * (double)count /
                               (groups * totals[targets ? (size_t)(targets[row] - NO_CLASS) : 0]));
}

static void fill(float *values, Columns *shape, const lineal_table *table, const size_t *rows) {
    for (size_t column = 0; column < table_value_count(table); column++) {
        float *to = values + column * shape->stride;
        for (size_t row = 0; row < shape->rows; row++)
            to[row] = table_value(table, column, rows ? rows[row] : row);
    }
    float *targets = values + shape->features * shape->stride;
    for (size_t row = shape->rows; row < shape->stride; row++)
        targets[row] = NO_CLASS;
    float *next = values + table_value_count(table) * shape->stride;
    shape->values = values;
    if (table->classes) {
        weigh(next, table, rows, shape->rows, targets);
        shape->balance = next;
        next += shape->stride;
    }
    if (table->weights) {
        weigh(next, table, rows, shape->rows, NULL);
        shape->weights = next;
    }
}

static const FloatRange *bound_features(const Columns *columns, Region *region) {
    FloatRange *bounds = region_take(region, ANY_NODE, columns->features, sizeof *bounds);
    for (size_t feature = 0; bounds && feature < columns->features; feature++) {
        const float *values = columns->values + feature * columns->stride;
        FloatRange found = {FLT_MAX, -FLT_MAX};
        for (size_t row = 0; row < columns->rows; row++)
            found = (FloatRange){MIN(values[row], found.least), MAX(values[row], found.most)};
        bounds[feature] = found;
    }
    return bounds;
}

static void pack(float *values, Columns *shape, const lineal_table *table, const size_t *rows) {
    for (size_t column = 0; column < table_value_count(table); column++)
        for (size_t first = 0; first < shape->cases; first += CASES_IN_ROW) {
            uint32_t bits = 0;
            for (size_t row = first; row < MIN(first + CASES_IN_ROW, shape->cases); row++)
                bits |= (uint32_t)table_value(table, column, rows ? rows[row] : row)
                        << (row - first);
            memcpy(&values[column * shape->stride + first / CASES_IN_ROW], &bits, sizeof bits);
        }
    shape->values = values;
}

/* Copies may take half of each node, and half of all that the process may use. */
static bool fits_on_each_node(Pool *pool, double bytes) {
    const Topology *topology = pool_topology(pool);
    for (uint32_t index = 0; index < pool_size(pool); index++)
        if (2 * bytes > (double)topology_node_memory(topology, pool_worker(pool, index)->node))
            return false;
    return 2 * bytes * MIN(topology->machine.nodes, pool_size(pool)) <=
           (double)topology->machine.memory;
}

lineal_status columns_copy(const lineal_table *table, const size_t *rows, size_t count, bool packed,
                           Pool *pool, Region *region, Columns *by_worker, lineal_error *error) {
    const size_t length = packed ? howmany(count, CASES_IN_ROW) : count;
    const Columns shape = {NULL,
                           length,
                           table->features,
                           stride_for(length),
                           .threshold = huber_threshold(table),
                           (uint32_t)table->more_targets,
                           packed ? count : 0};
    size_t column_bytes = shape.stride * sizeof(float);
    size_t columns = table_value_count(table) + (table->classes > 0) + (table->weights != NULL);
    const double needed = (double)column_bytes * (double)columns +
                          (double)table->rows * (double)(table->features + 1) * sizeof(float);
    const double memory = (double)pool_topology(pool)->machine.memory;
    if (needed > memory)
        return FAIL(error, LINEAL_NO_MEMORY,
                    "the table and its working copy need %.1f GiB, and there are %.1f",
                    needed / 0x1p30, memory / 0x1p30);
    bool replicate = fits_on_each_node(pool, (double)column_bytes * (double)columns);
    for (uint32_t index = 0; index < pool_size(pool); index++) {
        int node = pool_worker(pool, index)->node;
        uint32_t owner = 0;
        while (replicate && pool_worker(pool, owner)->node != node)
            owner++;
        if (owner < index) {
            by_worker[index] = by_worker[owner];
            continue;
        }
        float *values = region_take(region, replicate ? node : INTERLEAVED, columns, column_bytes);
        if (!values)
            return OUT_OF_MEMORY(error);
        by_worker[index] = shape;
        (packed ? pack : fill)(values, &by_worker[index], table, rows);
        if (!packed)
            by_worker[index].bounds = index ? by_worker->bounds : bound_features(by_worker, region);
    }
    return region->failed ? OUT_OF_MEMORY(error) : LINEAL_OK;
}

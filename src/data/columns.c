/* The copy of a table that programs run on: one for each NUMA node, padded to whole tiles. */
#include "data/columns.h"

#include "base/error.h"

/* An odd number of grains, so that columns do not compete for the same cache sets. */
static size_t stride_for(size_t rows) {
    return (howmany(rows, ROW_GRAIN) | 1) * ROW_GRAIN;
}

static void fill(float *values, const Columns *shape, const lineal_table *table,
                 const size_t *rows) {
    for (size_t column = 0; column <= shape->features; column++) {
        float *to = values + column * shape->stride;
        const float *from = table->columns[column];
        for (size_t row = 0; row < shape->rows; row++)
            to[row] = from[rows ? rows[row] : row];
    }
    for (size_t row = shape->rows; row < shape->stride; row++)
        values[shape->features * shape->stride + row] = NO_CLASS;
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

lineal_status columns_copy(const lineal_table *table, const size_t *rows, size_t count, Pool *pool,
                           Region *region, Columns *by_worker, lineal_error *error) {
    const Columns shape = {NULL, count, table->features, stride_for(count)};
    size_t column_bytes = shape.stride * sizeof(float);
    bool replicate = fits_on_each_node(pool, (double)column_bytes * (double)(shape.features + 1));
    for (uint32_t index = 0; index < pool_size(pool); index++) {
        int node = pool_worker(pool, index)->node;
        uint32_t owner = 0;
        while (replicate && pool_worker(pool, owner)->node != node)
            owner++;
        if (owner < index) {
            by_worker[index] = by_worker[owner];
            continue;
        }
        float *values =
            region_take(region, replicate ? node : INTERLEAVED, shape.features + 1, column_bytes);
        if (!values)
            return OUT_OF_MEMORY(error);
        fill(values, &shape, table, rows);
        by_worker[index] = shape;
        by_worker[index].values = values;
    }
    return LINEAL_OK;
}

/* How much of the machine's memory bandwidth a run uses. */
#include "measure/bandwidth.h"

#include "base/clock.h"
#include <math.h>

enum { LINE_BYTES = 64, STREAM_PASSES = 3 };

/* A written line is first read. */
enum { WRITE_COST = 2 };

static size_t last_cache_bytes(const Pool *pool) {
    const uint64_t *caches = pool_topology(pool)->machine.cache_bytes;
    return caches[2] ? caches[2] : caches[1] ? caches[1] : 32 * MIB;
}

bool add_memory_traffic(double bytes[PHASE_COUNT], lineal_run *run, const lineal_work *before,
                        uint64_t generations) {
    double reads, columns;
    if (!engine_column_reads(run_engine(run), &reads, &columns))
        return false;
    const lineal_work *work = lineal_run_work(run);
    double cache = (double)last_cache_bytes(run_pool(run)),
           rows = (double)engine_columns(run_engine(run), 0)->rows;
    if (columns * rows * sizeof(float) > cache)
        bytes[PHASE_INTERPRET] += reads * rows * sizeof(float) * (double)generations;
    if ((double)work->arena_bytes > cache)
        bytes[PHASE_INTERPRET] +=
            (double)(work->snapshot_bytes_restored - before->snapshot_bytes_restored) +
            (double)(work->snapshot_bytes_saved - before->snapshot_bytes_saved) * WRITE_COST;
    double code = (double)(work->nominal - before->nominal) / rows * sizeof(lineal_instruction);
    if (2 * code > cache * (double)generations)
        bytes[PHASE_COPY] += code * (1 + WRITE_COST);
    return true;
}

/* Under a readout a product reads a term, and a round of screening all the parent's. */
double column_traffic(lineal_run *run, uint64_t generations) {
    double reads, columns;
    if (!engine_column_reads(run_engine(run), &reads, &columns))
        return NAN;
    const lineal_work *work = lineal_run_work(run);
    const double terms =
        (double)work->products_computed +
        (double)work->screened * (1 + (double)lineal_run_settings(run)->readout / SCREEN_WIDTH);
    return (reads * (double)generations + terms) * sizeof(float) *
               (double)engine_columns(run_engine(run), 0)->rows +
           (double)work->snapshot_bytes_restored + (double)work->snapshot_bytes_saved * WRITE_COST;
}

void read_words(const void *block, size_t bytes, size_t stride) {
    enum { AT_ONCE = 4 };
    const volatile uint64_t *words = block;
    const size_t step = stride / sizeof *words, count = bytes / sizeof *words;
    for (size_t at = 0; at + AT_ONCE * step <= count; at += AT_ONCE * step)
        for (size_t k = 0; k < AT_ONCE; k++)
            (void)words[at + k * step];
}

typedef struct {
    char *block;
    size_t bytes_each;
    uint64_t mark, least;
} Stream;

static void lap(Worker *worker, void *context) {
    (void)worker;
    Stream *stream = context;
    uint64_t now = monotonic_now();
    stream->least = MIN(stream->least, now - stream->mark);
    stream->mark = now;
}

static void stream_through(Worker *worker, void *context) {
    Stream *stream = context;
    char *own = stream->block + worker->index * stream->bytes_each;
    memset(own, 1, stream->bytes_each);
    pool_sync(worker, lap, stream);
    for (int pass = 0; pass < STREAM_PASSES; pass++) {
        read_words(own, stream->bytes_each, LINE_BYTES);
        pool_sync(worker, lap, stream);
    }
}

double stream_rate(Pool *pool) {
    const lineal_machine *machine = &pool_topology(pool)->machine;
    Region region = {.topology = pool_topology(pool)};
    size_t bytes =
        MIN(MAX(4 * last_cache_bytes(pool), 16 * MIB * pool_active(pool)), machine->memory / 8);
    Stream stream = {.bytes_each = roundup(bytes / pool_active(pool), LINE_BYTES),
                     .least = UINT64_MAX};
    region.huge_pages = true;
    stream.block = region_take(&region, ANY_NODE, pool_active(pool), stream.bytes_each);
    if (!stream.block)
        return NAN;
    pool_run(pool, stream_through, &stream);
    region_release(&region);
    return (double)bytes / ((double)stream.least * 1e-9);
}

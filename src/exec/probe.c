/* Running one program for its outputs, on the calling thread. */
#include "exec/probe.h"

enum { TILE_ROWS = 256 };

Probe probe_open(const Backend *interpreter, uint32_t length, uint32_t registers, Region *region,
                 int node) {
    const BatchLimits limits = {1, length + 1, registers, registers};
    return (Probe){interpreter, interpreter->open(limits, region, node)};
}

void probe_score(const Probe *probe, const Scoring *scoring, const Columns *columns, Job program,
                 float *outputs, float *errors) {
    Tally unused = {0};
    program.slot = 0;
    const Batch batch = {scoring, columns, &program, &unused, 1, TILE_ROWS, outputs, errors};
    probe->backend->compile(probe->workspace, &batch);
    for (size_t first = 0; first < columns->rows; first += SEGMENT_ROWS)
        probe->backend->run(probe->workspace, &batch, first,
                            MIN(SEGMENT_ROWS, columns->rows - first));
}

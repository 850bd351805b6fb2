/* Running one program for its outputs, on the calling thread. */
#include "exec/probe.h"

enum { TILE_ROWS = 256 };

Probe probe_open(const Backend *interpreter, const Extensions *own, uint32_t length,
                 uint32_t registers, Region *region, int node) {
    const BatchLimits limits = {1, length + 1, registers, registers};
    return (Probe){interpreter, interpreter->open(limits, region, node), own};
}

Columns columns_part(const Columns *columns, size_t first, size_t rows) {
    return (Columns){columns->values + first, roundup(rows, ROW_GRAIN), columns->features,
                     columns->stride};
}

void probe_run(const Probe *probe, const Columns *columns, Job program, uint32_t registers,
               uint32_t width, float *outputs) {
    Scoring scoring = {
        .loss = LOSS_NONE, .registers = registers, .width = width, .own = probe->own};
    for (uint32_t output = 0; output < width; output++)
        scoring.outputs[output] = output;
    probe_score(probe, &scoring, columns, program, outputs, NULL);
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

/* Next-use analysis, in one backward sweep. */
#include "exec/jit/uses.h"

Numbering numbering_for(const Plan *plan, const Batch *batch, Compiled compiled) {
    size_t tile_bytes = batch->tile * sizeof(float);
    size_t tiles = batch->shared_bytes ? compiled.shared_bytes / tile_bytes
                                       : batch->scoring->registers + EXTRA_TILES;
    return (Numbering){batch->shared_bytes ? (Place)batch->shared : (Place)plan->tiles,
                       howmany((uint64_t)1 << 32, tile_bytes), (uint32_t)tiles + 1};
}

static inline void note_read(TileUses *tile, uint32_t step) {
    *tile = (TileUses){step, MAX(tile->last, step)};
}

void find_uses(const Plan *plan, uint32_t width, Numbering numbering, Uses *uses,
               TileUses *scratch) {
    const TileUses unused = {NEVER, 0};
    for (uint32_t number = 0; number < numbering.count; number++)
        scratch[number] = unused;
    for (uint32_t i = plan->count; i--;) {
        const Step *step = &plan->steps[i];
        if (step->code / FORMS == STEP_FINISH) {
            const Place *outputs = plan->outputs + (size_t)step->job * width;
            for (uint32_t output = 0; output < width; output++)
                note_read(&scratch[tile_number(numbering, outputs[output])], i);
            continue;
        }
        TileUses *result = &scratch[tile_number(numbering, step->to)],
                 *a = &scratch[tile_number(numbering, step->a)],
                 *b = &scratch[tile_number(numbering, step->b)],
                 *condition = &scratch[tile_number(numbering, step->condition)];
        const TileUses written = *result;
        *result = unused;
        uses[i] = (Uses){{a->next, b->next, condition->next, written.next}, written.last};
        note_read(a, i);
        note_read(b, i);
        note_read(condition, i);
    }
}

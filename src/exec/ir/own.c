/* The caller's own operators on tiles. */
#include "exec/ir/plan.h"

/* Rows at a time, so that the copies fit on the stack. */
enum { STRETCH = 1024 };

static const float *values_at(Place place, size_t first, size_t done, size_t count, float *spare) {
    if (!(place & PLACE_CONSTANT))
        return place_address(place, first) + done;
    for (size_t row = 0; row < count; row++)
        spare[row] = place_constant(place);
    return spare;
}

void plan_call_own(const Batch *batch, const Step *step, size_t first, size_t rows) {
    float a[STRETCH], b[STRETCH], results[STRETCH];
    for (size_t done = 0; done < rows; done += STRETCH) {
        const size_t count = MIN(STRETCH, rows - done);
        own_operate(batch->scoring->own, step->code / FORMS, results,
                    values_at(step->a, first, done, count, a),
                    values_at(step->b, first, done, count, b), count);
        memcpy(place_address(step->to, first) + done, results, count * sizeof *results);
    }
}

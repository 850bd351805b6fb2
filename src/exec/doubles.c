/* What operators in double precision need apart from their vector code. */
#include "exec/doubles.h"

#include "base/common.h"
#include "base/float_mode.h"

const Doubles *doubles_for(const lineal_settings *resolved) {
    static const Doubles *const by_isa[] = {
        [ISA_BASELINE] = &doubles_baseline,
#ifdef __x86_64__
        [ISA_AVX2] = &doubles_avx2,
        [ISA_AVX512] = &doubles_avx512,
#endif
    };
    return by_isa[!resolved                                ? widest_isa()
                  : backend_table[resolved->backend].tiled ? resolved->isa
                                                           : ISA_BASELINE];
}

double double_operate(unsigned op, double a, double b) {
    return doubles_for(NULL)->operate(op, a, b);
}

void double_call_own(const Extensions *own, unsigned op, double *to, const double *a, size_t a_step,
                     const double *b, size_t b_step, size_t rows) {
    enum { MOST_ROWS = 256 };
    float left[MOST_ROWS], right[MOST_ROWS], results[MOST_ROWS];
    for (size_t first = 0; first < rows; first += MOST_ROWS) {
        const size_t count = MIN(rows - first, MOST_ROWS);
        for (size_t i = 0; i < count; i++) {
            left[i] = flush_denormal((float)a[(first + i) * a_step]);
            right[i] = flush_denormal((float)b[(first + i) * b_step]);
        }
        own_operate(own, op, results, left, right, count);
        for (size_t i = 0; i < count; i++)
            to[first + i] = results[i];
    }
}

/* Choosing a back end for the settings and the processor. */
#include "backend/backend.h"

#include "backend/scalar/scalar.h"
#include "backend/vector/vector.h"
#include "base/error.h"
#include <math.h>

/* Registers, features and target of a typical program then just fit L1. Sharing reuses a few tiles
 * where plain execution has one for each register, so it can afford longer ones. */
enum { PLAIN_TILE_ROWS = 512, SHARING_TILE_ROWS = 1024 };

static const Backend *const vector_backends[] = {
    [ISA_BASELINE] = &vector_baseline,
#ifdef __x86_64__
    [ISA_AVX2] = &vector_avx2,
    [ISA_AVX512] = &vector_avx512,
#endif
};

int64_t widest_isa(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return ISA_AVX512;
    if (__builtin_cpu_supports("avx2"))
        return ISA_AVX2;
#endif
    return ISA_BASELINE;
}

lineal_status backend_resolve(lineal_settings *settings, lineal_error *error) {
    if (settings->isa > widest_isa()) {
        char name[16];
        lineal_settings_get(settings, "isa", name, sizeof name);
        return FAIL(error, LINEAL_SYSTEM, "--isa: this processor does not have %s", name);
    }
    if (settings->isa == AUTO)
        settings->isa = widest_isa();
    if (settings->backend == AUTO)
        settings->backend = BACKEND_VECTOR;
    if (settings->tile != AUTO)
        settings->tile = MIN(roundup(settings->tile, ROW_GRAIN), SEGMENT_ROWS);
    return LINEAL_OK;
}

const Backend *backend_for(const lineal_settings *resolved, bool scalar) {
    return scalar ? &scalar_backend : vector_backends[resolved->isa];
}

uint32_t tile_rows(const lineal_settings *resolved, bool sharing, int shift) {
    if (resolved->tile != AUTO)
        return (uint32_t)resolved->tile;
    double rows = ldexp(sharing ? SHARING_TILE_ROWS : PLAIN_TILE_ROWS, shift);
    return (uint32_t)fmin(fmax(rows, ROW_GRAIN), SEGMENT_ROWS);
}

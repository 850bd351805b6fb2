/* Choosing a back end for the settings and the processor. */
#include "exec/backend.h"

#include "base/error.h"
#include "exec/jit/native.h"
#include "exec/scalar/scalar.h"
#include "exec/vector/vector.h"
#include <math.h>

/* Registers, features and target of a typical program then just fit L1. Sharing reuses a few tiles
 * where plain execution has one for each register, so it can afford longer ones, and so can native
 * code, which leaves most values in vector registers. */
enum { PLAIN_TILE_ROWS = 512, SHARING_TILE_ROWS = 1024, NATIVE_TILE_ROWS = 1024 };

static const Backend *const backends[BACKEND_COUNT][ISA_AVX512 + 1] = {
    [BACKEND_SCALAR] = {&scalar_backend, &scalar_backend, &scalar_backend},
#ifdef __x86_64__
    [BACKEND_VECTOR] = {&vector_baseline, &vector_avx2, &vector_avx512},
    [BACKEND_NATIVE] = {NULL, &native_avx2, &native_avx512},
#else
    [BACKEND_VECTOR] = {&vector_baseline},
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

/* Why native code cannot run, or NULL if it can. */
static const char *native_obstacle(int64_t isa) {
    if (!backends[BACKEND_NATIVE][isa])
        return "needs x86-64 with --isa avx2 or avx512";
    return pages_allowed() ? NULL : "needs executable memory, which the system refuses";
}

lineal_status backend_resolve(lineal_settings *settings, int *fastest, lineal_error *error) {
    if (settings->isa > widest_isa()) {
        char name[16];
        lineal_settings_get(settings, "isa", name, sizeof name);
        return FAIL(error, LINEAL_SYSTEM, "--isa: this processor does not have %s", name);
    }
    if (settings->isa == AUTO)
        settings->isa = widest_isa();
    if (settings->tile != AUTO)
        settings->tile = MIN(roundup(settings->tile, ROW_GRAIN), SEGMENT_ROWS);
    *fastest = (int)settings->backend;
    if (settings->backend != AUTO && settings->backend != BACKEND_NATIVE)
        return LINEAL_OK;
    const char *obstacle = native_obstacle(settings->isa);
    if (obstacle && settings->backend == BACKEND_NATIVE)
        return FAIL(error, LINEAL_SYSTEM, "--backend: native %s; use auto or vector", obstacle);
    *fastest = obstacle ? BACKEND_VECTOR : BACKEND_NATIVE;
    return LINEAL_OK;
}

const Backend *backend_for(const lineal_settings *resolved, int backend) {
    return backends[backend][resolved->isa];
}

uint32_t tile_rows(const lineal_settings *resolved, int backend, bool sharing, int shift) {
    if (resolved->tile != AUTO)
        return (uint32_t)resolved->tile;
    double rows = backend == BACKEND_NATIVE ? NATIVE_TILE_ROWS
                  : sharing                 ? SHARING_TILE_ROWS
                                            : PLAIN_TILE_ROWS;
    return (uint32_t)fmin(fmax(ldexp(rows, shift), ROW_GRAIN), SEGMENT_ROWS);
}

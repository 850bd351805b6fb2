/* Choosing a back end for the settings and the processor. */
#include "exec/backend.h"

#include "base/error.h"
#include "exec/jit/pages.h"
#include <math.h>

#ifdef __x86_64__
#define ON_X86(backend) (&(backend))
#else
#define ON_X86(backend) NULL
#endif

/* In a tile of 512 rows, the registers, features and target of a typical program just fit L1.
 * Sharing reuses a few tiles where plain execution has one for each register, so it can afford
 * longer ones, and so can native code, which leaves most values in vector registers. */
/* clang-format off */
const BackendInfo backend_table[BACKEND_COUNT] = {
    [BACKEND_SCALAR] = {"scalar", NO_BACKEND, BACKEND_VECTOR, BACKEND_SCALAR, false, false,
                        512, 1024, {&scalar_backend, &scalar_backend, &scalar_backend}},
    [BACKEND_VECTOR] = {"vector", BACKEND_SCALAR, BACKEND_NATIVE, BACKEND_VECTOR, true, false,
                        512, 1024, {&vector_baseline, ON_X86(vector_avx2), ON_X86(vector_avx512)}},
    [BACKEND_NATIVE] = {"native", BACKEND_VECTOR, NO_BACKEND, BACKEND_VECTOR, true, true,
                        1024, 1024, {NULL, ON_X86(native_avx2), ON_X86(native_avx512)}}};
/* clang-format on */

int64_t widest_isa(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return ISA_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return ISA_AVX2;
#endif
    return ISA_BASELINE;
}

/* Why a back end cannot run, or NULL if it can. */
static const char *obstacle_to(int backend, int64_t isa) {
    if (!backend_table[backend].by_isa[isa])
        return "needs x86-64 with --isa avx2 or avx512";
    if (backend_table[backend].compiles && !pages_allowed())
        return "needs executable memory, which the system refuses";
    return NULL;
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
    *fastest = settings->backend == AUTO ? BACKEND_NATIVE : (int)settings->backend;
    for (const char *obstacle; (obstacle = obstacle_to(*fastest, settings->isa));) {
        if (settings->backend != AUTO)
            return FAIL(error, LINEAL_SYSTEM, "--backend: %s %s; use auto or vector",
                        backend_table[*fastest].name, obstacle);
        *fastest = backend_table[*fastest].simpler;
    }
    return LINEAL_OK;
}

const Backend *backend_for(const lineal_settings *resolved, int backend) {
    assert(backend != NO_BACKEND && resolved->isa != AUTO);
    return backend_table[backend].by_isa[resolved->isa];
}

uint32_t tile_rows(const lineal_settings *resolved, int backend, bool sharing, int shift) {
    if (resolved->tile != AUTO)
        return (uint32_t)resolved->tile;
    double rows = sharing ? backend_table[backend].sharing_tile : backend_table[backend].plain_tile;
    return (uint32_t)fmin(fmax(ldexp(rows, shift), ROW_GRAIN), SEGMENT_ROWS);
}

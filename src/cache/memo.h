/* A direct-mapped memo from a program's effective code to its loss, shared by all workers. Lookups
 * and stores belong to different phases, so only stores can meet. */
#pragma once

#include <lineal/program.h>
#include <lineal/work.h>
#include <stdatomic.h>
#include <stdbool.h>

/* 128 bits of XXH3: among a trillion programs, the odds of one collision are about 1 in 10^15. */
typedef struct {
    uint64_t low, high;
} MemoKey;

typedef struct {
    MemoKey key;
    double loss;
    _Atomic uint64_t generation; /* of the last store; 0 while empty */
} MemoEntry;

typedef struct {
    MemoEntry *entries;
    size_t count; /* a power of two, or 0 */
} Memo;

MemoKey memo_key(const lineal_instruction *code, uint32_t length);

static inline bool memo_keys_equal(MemoKey a, MemoKey b) {
    return a.low == b.low && a.high == b.high;
}

/* How many entries to give a population, within `bytes`. */
size_t memo_size_for(size_t population, size_t bytes);

bool memo_find(const Memo *memo, MemoKey key, double *loss);
void memo_store(Memo *memo, MemoKey key, double loss, uint64_t generation, lineal_work *work);
void memo_clear(Memo *memo);

/* A bounded memo from a program's effective code to its loss. */
#include "cache/memo.h"

#include "base/hash.h"
#include <string.h>

/* Repeats come from the last few generations. */
enum { ENTRIES_PER_PROGRAM = 8 };

MemoKey memo_key(const lineal_instruction *code, uint32_t length) {
    XXH128_hash_t hash = XXH3_128bits(code, length * sizeof *code);
    return (MemoKey){hash.low64, hash.high64};
}

size_t memo_size_for(size_t population, size_t bytes) {
    size_t count = 1;
    while (count < population * ENTRIES_PER_PROGRAM)
        count *= 2;
    while (count * sizeof(MemoEntry) > bytes)
        count /= 2;
    return count;
}

bool memo_find(const Memo *memo, MemoKey key, double *loss) {
    if (!memo->count)
        return false;
    MemoEntry *entry = &memo->entries[key.low & (memo->count - 1)];
    if (!memo_keys_equal(entry->key, key) || !entry->generation)
        return false;
    *loss = entry->loss;
    return true;
}

/* The first store of a generation owns the entry, and later ones are dropped. */
void memo_store(Memo *memo, MemoKey key, double loss, uint64_t generation, lineal_work *work) {
    if (!memo->count)
        return;
    MemoEntry *entry = &memo->entries[key.low & (memo->count - 1)];
    uint64_t before =
        atomic_exchange_explicit(&entry->generation, generation, memory_order_relaxed);
    if (before == generation)
        return;
    work->memo_evictions += before != 0;
    entry->key = key;
    entry->loss = loss;
}

void memo_clear(Memo *memo) {
    if (memo->count)
        memset(memo->entries, 0, memo->count * sizeof *memo->entries);
}

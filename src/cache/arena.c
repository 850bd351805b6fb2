/* A worker's arena, laid out as snapshots of equal size. */
#include "cache/arena.h"

#include "base/common.h"

Arena arena_over(void *memory, size_t bytes, size_t snapshot_floats) {
    size_t each = snapshot_floats * sizeof(float) + sizeof(Snapshot);
    size_t capacity = bytes > CACHE_LINE_PAIR ? (bytes - CACHE_LINE_PAIR) / each : 0;
    size_t records = roundup(capacity * sizeof(Snapshot), CACHE_LINE_PAIR);
    return (Arena){.snapshots = memory,
                   .values = (float *)((char *)memory + records),
                   .snapshot_floats = snapshot_floats,
                   .capacity = capacity};
}

void snapshot_keep(Snapshot *snapshot, uint64_t generation) {
    for (; snapshot && atomic_load_explicit(&snapshot->stamp, memory_order_relaxed) != generation;
         snapshot = snapshot->earlier)
        atomic_store_explicit(&snapshot->stamp, generation, memory_order_relaxed);
}

Snapshot *arena_take(Arena *arena, uint64_t generation, lineal_work *work) {
    if (arena->generation != generation) {
        arena->generation = generation;
        arena->cursor = 0;
    }
    while (arena->cursor < arena->used && arena->snapshots[arena->cursor].stamp == generation)
        arena->cursor++;
    if (arena->cursor == arena->capacity) {
        work->snapshots_declined++;
        return NULL;
    }
    Snapshot *snapshot = &arena->snapshots[arena->cursor];
    work->snapshots_stored++;
    work->snapshots_evicted += arena->cursor < arena->used;
    snapshot->values = arena->values + arena->cursor * arena->snapshot_floats;
    atomic_store_explicit(&snapshot->stamp, generation, memory_order_relaxed);
    snapshot->born = generation;
    arena->cursor++;
    arena->used = MAX(arena->used, arena->cursor);
    work->arena_bytes = MAX(work->arena_bytes, arena_bytes_used(arena));
    return snapshot;
}

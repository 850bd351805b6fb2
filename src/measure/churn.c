/* Synthetic loads on a real arena. */
#include "measure/churn.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/random.h"
#include "cache/arena.h"
#include <stdlib.h>

/* In lifetimes of a mean object: lists take long to reach their steady lengths. */
enum { WARM_UP = 200, MEASURED = 100 };

typedef struct {
    Arena arena;
    lineal_work work;
    Random random;
    Snapshot **tails; /* of the lists; `earlier` leads to the head */
    uint64_t *births; /* by snapshot, in steps */
    size_t lists;
    uint64_t step, generation;
} Heap;

static void add_object(Heap *heap, double new_list) {
    Snapshot *object = arena_take(&heap->arena, heap->generation, &heap->work);
    if (!object)
        return;
    heap->births[object - heap->arena.snapshots] = heap->step;
    bool alone = !heap->lists || random_unit(&heap->random) < new_list;
    Snapshot **tail =
        &heap->tails[alone ? heap->lists++ : random_below(&heap->random, heap->lists)];
    object->earlier = alone ? NULL : *tail;
    *tail = object;
}

/* Returns how many steps the object outlived. */
static uint64_t free_a_head(Heap *heap) {
    Snapshot **tail = &heap->tails[random_below(&heap->random, heap->lists)], **link = tail;
    while ((*link)->earlier)
        link = &(*link)->earlier;
    uint64_t lifetime = heap->step - heap->births[*link - heap->arena.snapshots];
    *link = NULL;
    if (link == tail)
        *tail = heap->tails[--heap->lists];
    return lifetime;
}

static void count_chains(const Heap *heap, Churn *churn) {
    for (size_t list = 0; list < heap->lists; list++) {
        size_t length = 0;
        for (const Snapshot *object = heap->tails[list]; object; object = object->earlier)
            length++;
        if (length && length <= CHAIN_LENGTHS)
            churn->chains[length - 1]++;
    }
}

static void next_generation(Heap *heap) {
    heap->generation++;
    for (size_t list = 0; list < heap->lists; list++)
        snapshot_keep(heap->tails[list], heap->generation);
}

static void simulate(Heap *heap, Churn *churn, size_t objects, double new_list,
                     size_t steps_per_generation) {
    for (size_t i = 0; i < objects; i++)
        add_object(heap, new_list);
    double deaths = 0, lists = 0;
    uint64_t start = monotonic_now();
    while (heap->lists && heap->step < (WARM_UP + MEASURED) * objects) {
        bool measuring = heap->step >= WARM_UP * objects;
        if (heap->step % steps_per_generation == 0) {
            next_generation(heap);
            if (measuring)
                count_chains(heap, churn);
            lists += measuring ? (double)heap->lists : 0;
        }
        uint64_t lifetime = free_a_head(heap);
        heap->step++;
        add_object(heap, new_list);
        for (size_t age = 0; measuring && age < AGES && age * steps_per_generation <= lifetime;
             age++)
            churn->survival[age]++;
        churn->mean_lifetime += measuring ? (double)lifetime : 0;
        deaths += measuring;
    }
    churn->nanoseconds = (double)(monotonic_now() - start) / (double)heap->step;
    churn->mean_lifetime /= deaths;
    churn->peak = (double)heap->arena.used / (double)objects;
    for (size_t age = 0; age < AGES; age++)
        churn->survival[age] /= deaths;
    for (size_t length = 0; length < CHAIN_LENGTHS; length++)
        churn->chains[length] /= lists;
}

bool churn_simulate(Churn *churn, size_t objects, double new_list, size_t steps_per_generation) {
    size_t most = objects + steps_per_generation, bytes = most * sizeof(Snapshot) + CACHE_LINE_PAIR;
    void *memory = malloc(bytes);
    Heap heap = {.tails = calloc(most, sizeof(Snapshot *)),
                 .births = calloc(most, sizeof(uint64_t)),
                 .generation = 1};
    bool possible = memory && heap.tails && heap.births;
    *churn = (Churn){0};
    if (possible) {
        heap.arena = arena_over(memory, bytes, 0);
        simulate(&heap, churn, objects, new_list, steps_per_generation);
    }
    free(memory);
    free(heap.tails);
    free(heap.births);
    return possible;
}

/* Noticing when jansson goes without memory. */
#include "cli/json_memory.h"

#include <jansson.h>

static bool starved;

static void *watched_malloc(size_t size) {
    void *memory = malloc(size);
    starved = starved || !memory;
    return memory;
}

void json_watch_memory(void) {
    json_set_alloc_funcs(watched_malloc, free);
}

bool json_starved(void) {
    return starved;
}

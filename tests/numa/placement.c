/* Asks the kernel where each worker's pages lie. tests/numa/boot runs it on two nodes. */
#include "eval/state.h"
#include "measure/replica.h"
#include "search/experiment.h"

#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };

/* Returns whether some pages have been touched, and all of those lie on the node. */
static bool lies_on(int node, const char *what, const void *memory, size_t bytes) {
    size_t own = 0, other = 0;
    for (uintptr_t page = (uintptr_t)memory & -PAGE_BYTES; page < (uintptr_t)memory + bytes;
         page += PAGE_BYTES) {
        int found = -1;
        syscall(SYS_move_pages, 0, 1, &page, NULL, &found, 0);
        own += found == node;
        other += found >= 0 && found != node;
    }
    printf("  %s: %zu pages on node %d, %zu elsewhere\n", what, own, node, other);
    return own && !other;
}

static void note_node(Worker *worker, void *nodes) {
    unsigned cpu;
    getcpu(&cpu, (unsigned *)nodes + worker->index);
}

static bool check(lineal_run *run) {
    const Engine *engine = run_engine(run);
    unsigned running_on[MAX_THREADS], seen = 0;
    pool_run(engine->pool, note_node, running_on);
    bool right = true;
    for (uint32_t index = 0; index < pool_size(engine->pool); index++) {
        const int node = (int)running_on[index];
        const Columns *columns = &engine->columns[index];
        printf("worker %u runs on node %d\n", index, node);
        seen |= 1U << node;
        right &= node == pool_worker(engine->pool, index)->node;
        right &= lies_on(node, "arena", engine->locals[index].memory, engine->arena_bytes);
        right &= lies_on(node, "data", columns->values,
                         (columns->features + 1) * columns->stride * sizeof(float));
    }
    puts("control: the first worker's data must not pass for the other node's");
    return right && seen == 3 &&
           !lies_on(!running_on[0], "data", engine->columns->values, PAGE_BYTES);
}

int main(void) {
    lineal_error error;
    lineal_table *table;
    lineal_run *run;
    lineal_settings settings = settings_or_defaults(NULL);
    if (settings_apply(
            &settings,
            "preset thesis population 100 length 20 generations 2 cache 2 threads 4 backend vector",
            &error) ||
        lineal_table_generate(8192, 10, &table, &error) ||
        lineal_run_create(table, &settings, &run, &error))
        return puts(error.message), 1;
    lineal_run_advance(run, 0, 0);
    const bool right = check(run);
    puts(right ? "placement is right" : "placement is WRONG");
    lineal_run_destroy(run);
    lineal_table_destroy(table);
    return !right;
}

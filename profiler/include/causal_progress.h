/* Points for `lineal whatif`. There is no library to link, and without Lineal they do nothing.
 *
 *     CAUSAL_PROGRESS;                   where a unit of work is done, such as a frame
 *
 *     uint64_t begun = CAUSAL_NOW();     where a request starts
 *     CAUSAL_LATENCY("request", begun);  where it ends, in any thread or process
 */
#ifndef CAUSAL_PROGRESS_H
#define CAUSAL_PROGRESS_H

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

static union {
    void *address;
    void (*progress)(void);
    uint64_t (*now)(void);
    void (*latency)(const char *name, uint64_t begun);
} causal_hooks[3];

/* Before main, so that the points are safe in a signal handler and leave dlerror alone. */
__attribute__((constructor)) static void causal_find_hooks(void) {
    causal_hooks[0].address = dlsym(NULL, "causal_sampler_progress");
    causal_hooks[1].address = dlsym(NULL, "causal_sampler_now");
    causal_hooks[2].address = dlsym(NULL, "causal_sampler_latency");
    (void)dlerror();
}

#define CAUSAL_PROGRESS (causal_hooks[0].address ? causal_hooks[0].progress() : (void)0)

/* The value is only for CAUSAL_LATENCY. Without Lineal it is 0. */
#define CAUSAL_NOW() (causal_hooks[1].address ? causal_hooks[1].now() : (uint64_t)0)

#define CAUSAL_LATENCY(name, begun)                                                                \
    (causal_hooks[2].address ? causal_hooks[2].latency(name, begun) : (void)(begun))

#endif

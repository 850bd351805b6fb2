/* A progress point for `lineal whatif`. Put CAUSAL_PROGRESS; where a unit of work is done, such as
 * a request or a frame. There is no library to link, and without Lineal it does nothing. */
#ifndef CAUSAL_PROGRESS_H
#define CAUSAL_PROGRESS_H

#include <dlfcn.h>
#include <stddef.h>

static inline void causal_progress_point(void) {
    static void *found;
    static int sought;
    if (!__atomic_load_n(&sought, __ATOMIC_ACQUIRE)) {
        __atomic_store_n(&found, dlsym(NULL, "causal_sampler_progress"), __ATOMIC_RELAXED);
        __atomic_store_n(&sought, 1, __ATOMIC_RELEASE);
    }
    union {
        void *address;
        void (*function)(void);
    } hook = {__atomic_load_n(&found, __ATOMIC_RELAXED)};
    if (hook.address)
        hook.function();
}

#define CAUSAL_PROGRESS causal_progress_point()

#endif

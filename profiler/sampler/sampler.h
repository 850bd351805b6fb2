/* The library that `lineal whatif` preloads into a program. */
#pragma once

#include "shared.h"
#include "ticks.h"
#include <dlfcn.h>

/* The C library's function of a name that the sampler defines too. Another library's constructor
 * may call one before ours has run. */
#define NEXT(function)                                                                             \
    __extension__({                                                                                \
        static void *_Atomic next;                                                                 \
        if (!next)                                                                                 \
            next = dlsym(RTLD_NEXT, #function);                                                    \
        (__typeof__(&(function)))(void *)next;                                                     \
    })

/* NULL in a process that no study has started. */
extern Shared *shared;

/* What CAUSAL_PROGRESS calls. */
CAUSAL_API void causal_sampler_progress(void);
/* Sets `shared`, if it can. */
bool sampling_attach(void);
/* Samples the calling thread until it ends. */
void sampling_start(void);
/* Books the thread's time since its last sample, and serves the delay that it owes for it. */
void take_sample(void *program_counter);
/* The factor by which all is slowed just now. */
double slowdown(void);

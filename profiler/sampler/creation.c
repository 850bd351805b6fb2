/* Having each new thread sampled before it runs the program's function. */
#include "sampler.h"

/* Not from malloc, which the program may have replaced with one that starts threads. */
typedef struct {
    atomic_bool taken;
    void *function, *argument;
} ThreadStart;

static ThreadStart *prepare_start(void *function, void *argument) {
    static ThreadStart starts[MOST_THREADS];
    for (ThreadStart *start = starts; is_studied() && start < starts + MOST_THREADS; start++)
        if (!atomic_exchange(&start->taken, true)) {
            start->function = function;
            start->argument = argument;
            return start;
        }
    return NULL;
}

static int finish_start(ThreadStart *start, int failure) {
    if (failure)
        start->taken = false;
    signal_take();
    return failure;
}

#define START_FUNCTION(name, result)                                                               \
    static result name(void *given) {                                                              \
        ThreadStart *start = given;                                                                \
        result (*function)(void *) = start->function;                                              \
        void *argument = start->argument;                                                          \
        start->taken = false;                                                                      \
        sample_this_thread(false);                                                                 \
        return function(argument);                                                                 \
    }

START_FUNCTION(start_posix_thread, void *)
START_FUNCTION(start_c11_thread, int)

CAUSAL_API int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                              void *(*function)(void *), void *argument) {
    ThreadStart *start = prepare_start(function, argument);
    return start ? finish_start(start,
                                NEXT(pthread_create)(thread, attributes, start_posix_thread, start))
                 : NEXT(pthread_create)(thread, attributes, function, argument);
}

CAUSAL_API int thrd_create(thrd_t *thread, thrd_start_t function, void *argument) {
    ThreadStart *start = prepare_start(function, argument);
    return start ? finish_start(start, NEXT(thrd_create)(thread, start_c11_thread, start))
                 : NEXT(thrd_create)(thread, function, argument);
}

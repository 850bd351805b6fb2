/* Following new threads, and sharing the sampler's signal with a program that uses it too. */
#include "sampler.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* What the program has asked to happen on the sampler's signal. */
static struct sigaction own_action;

static void on_signal(int number, siginfo_t *info, void *context) {
    if (is_tick(info)) {
        const int saved = errno;
        const mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
#ifdef __x86_64__
        take_sample((void *)machine->gregs[REG_RIP]);
#else
        take_sample((void *)machine->pc);
#endif
        errno = saved;
    } else if (own_action.sa_handler == SIG_DFL || own_action.sa_handler == SIG_IGN) {
        shared->dropped_signal = true;
    } else if (own_action.sa_flags & SA_SIGINFO) {
        own_action.sa_sigaction(number, info, context);
    } else {
        own_action.sa_handler(number);
    }
}

static void sample_this_thread(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SAMPLE_SIGNAL);
    NEXT(pthread_sigmask)(SIG_UNBLOCK, &set, NULL);
    sampling_start();
}

__attribute__((constructor)) static void start(void) {
    const int saved = errno;
    if (sampling_attach()) {
        const struct sigaction action = {.sa_sigaction = on_signal,
                                         .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
        NEXT(sigaction)(SAMPLE_SIGNAL, &action, &own_action);
        sample_this_thread();
    }
    errno = saved;
}

typedef struct {
    void *(*function)(void *);
    void *argument;
} ThreadStart;

static void *start_thread(void *given) {
    const ThreadStart own = *(ThreadStart *)given;
    free(given);
    sample_this_thread();
    return own.function(own.argument);
}

CAUSAL_API int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                              void *(*function)(void *), void *argument) {
    ThreadStart *own = shared ? malloc(sizeof *own) : NULL;
    if (!own)
        return NEXT(pthread_create)(thread, attributes, function, argument);
    *own = (ThreadStart){function, argument};
    const int failure = NEXT(pthread_create)(thread, attributes, start_thread, own);
    if (failure)
        free(own);
    return failure;
}

CAUSAL_API int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (!shared || number != SAMPLE_SIGNAL)
        return NEXT(sigaction)(number, action, old);
    const struct sigaction before = own_action;
    own_action = action ? *action : before;
    if (old)
        *old = before;
    return 0;
}

static sighandler_t set_handler(sighandler_t next(int, sighandler_t), int number,
                                sighandler_t handler) {
    struct sigaction old;
    if (!shared || number != SAMPLE_SIGNAL)
        return next(number, handler);
    sigaction(number, &(struct sigaction){.sa_handler = handler}, &old);
    return old.sa_handler;
}

CAUSAL_API sighandler_t signal(int number, sighandler_t handler) {
    return set_handler(NEXT(signal), number, handler);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): what signal() is in strict ISO C */
CAUSAL_API sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return set_handler(NEXT(__sysv_signal), number, handler);
}

static const sigset_t *without_ours(const sigset_t *set, sigset_t *copy) {
    if (!shared || !set)
        return set;
    *copy = *set;
    sigdelset(copy, SAMPLE_SIGNAL);
    return copy;
}

CAUSAL_API int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    return NEXT(pthread_sigmask)(how, without_ours(set, &(sigset_t){0}), old);
}

CAUSAL_API int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    return NEXT(sigprocmask)(how, without_ours(set, &(sigset_t){0}), old);
}

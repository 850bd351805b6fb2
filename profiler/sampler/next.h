/* The C library's functions that the sampler stands in front of. All are looked up before any other
 * code of the program runs, since dlsym takes a lock and clears the program's dlerror. */
#pragma once

#include <mqueue.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/sem.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <threads.h>
#include <unistd.h>

/* clang-format off */
#define EACH_NEXT(X)                                                                               \
    X(pthread_create) X(thrd_create) X(sigaltstack) X(prctl)                                       \
    X(clock_gettime) X(gettimeofday) X(syscall) X(poll) X(epoll_wait)                              \
    X(clock_nanosleep) X(ppoll) X(select) X(pselect) X(epoll_pwait) X(epoll_pwait2)                \
    X(sigtimedwait) X(semtimedop) X(sem_timedwait) X(sem_clockwait)                                \
    X(mq_timedsend) X(mq_timedreceive) X(cnd_timedwait) X(mtx_timedlock)                           \
    X(pthread_cond_timedwait) X(pthread_cond_clockwait)                                            \
    X(pthread_mutex_timedlock) X(pthread_mutex_clocklock)                                          \
    X(pthread_rwlock_timedrdlock) X(pthread_rwlock_clockrdlock)                                    \
    X(pthread_rwlock_timedwrlock) X(pthread_rwlock_clockwrlock)                                    \
    X(pthread_timedjoin_np) X(pthread_clockjoin_np)                                                \
    X(timerfd_settime) X(timerfd_gettime) X(timer_settime) X(timer_gettime) X(timer_delete)
/* clang-format on */

#define NEXT_MEMBER(name) __typeof__(&(name)) name;

typedef struct {
    EACH_NEXT(NEXT_MEMBER)
    __typeof__(&clock_gettime) own_clock; /* the library's own, which no sanitizer wraps */
} NextFunctions;

extern NextFunctions next_functions;
void find_next_functions(void);

/* Only a library that also asks to be initialised first can call before they are known. */
#define NEXT(name) (next_functions.name ? (void)0 : find_next_functions(), next_functions.name)

/* Clocks that misbehave, chosen by the environment:
 *
 *   RESET_TSC=N   the time-stamp counter returns to its start every N ms, as after a deep sleep
 *   CPU_CLOCK     the monotonic clock runs only while the process does, so that no other load
 * counts
 *
 * The kernel traps each reading of the counter, and a signal handler supplies the value. */
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static clockid_t monotonic = CLOCK_MONOTONIC;

/* The C library's own would read the counter. */
int clock_gettime(clockid_t clock, struct timespec *now) {
    return (int)syscall(SYS_clock_gettime, clock == CLOCK_MONOTONIC ? monotonic : clock, now);
}

#ifdef __x86_64__
static uint64_t period; /* nanoseconds */

static void read_counter(int number, siginfo_t *info, void *context) {
    (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const uint8_t *code = (const uint8_t *)registers[REG_RIP];
    const int rdtsc = code[0] == 0x0f && code[1] == 0x31;
    if (!rdtsc && !(code[0] == 0x0f && code[1] == 0x01 && code[2] == 0xf9 /* rdtscp */)) {
        signal(number, SIG_DFL);
        return;
    }
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const uint64_t ticks = 3 * (((uint64_t)now.tv_sec * 1000000000U + now.tv_nsec) % period) + 1;
    registers[REG_RAX] = (uint32_t)ticks;
    registers[REG_RDX] = (uint32_t)(ticks >> 32);
    registers[REG_RIP] += rdtsc ? 2 : 3;
}

/* Workers block every signal, and must still take this one. */
int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    sigset_t allowed;
    if (set) {
        allowed = *set;
        sigdelset(&allowed, SIGSEGV);
    }
    return ((__typeof__(&pthread_sigmask))dlsym(RTLD_NEXT, "pthread_sigmask"))(
        how, set ? &allowed : NULL, old);
}

__attribute__((constructor)) static void trap_counter(void) {
    const char *milliseconds = getenv("RESET_TSC");
    if (!milliseconds)
        return;
    period = strtoull(milliseconds, NULL, 10) * 1000000;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = read_counter, .sa_flags = SA_SIGINFO},
              NULL);
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
}
#endif

__attribute__((constructor)) static void choose_clock(void) {
    if (getenv("CPU_CLOCK"))
        monotonic = CLOCK_PROCESS_CPUTIME_ID;
}

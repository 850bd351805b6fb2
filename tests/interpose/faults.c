/* Faults, chosen by the environment:
 *
 *   FAIL_ALLOCATION=N   the Nth allocation or mapping fails; the counts are printed at exit
 *   FAIL_THREAD=N       the Nth thread cannot start
 *   FAIL_SYNC=N         from the Nth on, files find the disk full when they are synced
 *   KILL_AT_SYNC=N      the process is killed while it writes the Nth
 *   REFUSE_EVENTS       perf_event_open is refused
 *
 * hwloc does not survive a failed allocation while it loads or unloads, so those are spared. */
#include <dlfcn.h>
#include <errno.h>
#include <hwloc.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names for its allocator */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *memory);
/* NOLINTEND(bugprone-reserved-identifier) */

static atomic_long allocations, live, syncs, threads;
static atomic_bool armed;

static long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : -1;
}

__attribute__((constructor)) static void arm(void) {
    armed = true;
}

__attribute__((destructor)) static void report(void) {
    if (getenv("FAIL_ALLOCATION"))
        fprintf(stderr, "allocations %ld live %ld\n", allocations, live);
}

static bool granted(void) {
    if (!armed || ++allocations != setting("FAIL_ALLOCATION"))
        return true;
    errno = ENOMEM;
    return false;
}

static void *counted(void *memory) {
    live += memory != NULL;
    return memory;
}

void *malloc(size_t size) {
    return granted() ? counted(__libc_malloc(size)) : NULL;
}

void *calloc(size_t count, size_t size) {
    return granted() ? counted(__libc_calloc(count, size)) : NULL;
}

void *aligned_alloc(size_t alignment, size_t size) {
    return granted() ? counted(__libc_memalign(alignment, size)) : NULL;
}

void *realloc(void *memory, size_t size) {
    return !memory ? malloc(size) : granted() ? __libc_realloc(memory, size) : NULL;
}

void free(void *memory) {
    live -= memory != NULL;
    __libc_free(memory);
}

void *mmap(void *at, size_t size, int protection, int flags, int file, off_t offset) {
    return granted() ? counted(NEXT(mmap)(at, size, protection, flags, file, offset)) : MAP_FAILED;
}

int munmap(void *at, size_t size) {
    live--;
    return NEXT(munmap)(at, size);
}

#define SPARED(function, parameter)                                                                \
    int function(parameter topology) {                                                             \
        armed = false;                                                                             \
        int result = NEXT(function)(topology);                                                     \
        armed = true;                                                                              \
        return result;                                                                             \
    }
SPARED(hwloc_topology_init, hwloc_topology_t *)
SPARED(hwloc_topology_load, hwloc_topology_t)

void hwloc_topology_destroy(hwloc_topology_t topology) {
    armed = false;
    NEXT(hwloc_topology_destroy)(topology);
    armed = true;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument) {
    return ++threads == setting("FAIL_THREAD")
               ? EAGAIN
               : NEXT(pthread_create)(thread, attributes, start, argument);
}

int fsync(int file) {
    if (++syncs == setting("KILL_AT_SYNC") && !ftruncate(file, 100))
        raise(SIGKILL);
    errno = ENOSPC;
    return getenv("FAIL_SYNC") && syncs >= setting("FAIL_SYNC") ? -1 : 0;
}

long syscall(long number, ...) {
    if (number == SYS_perf_event_open && getenv("REFUSE_EVENTS")) {
        errno = EACCES;
        return -1;
    }
    long arguments[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);
    return NEXT(syscall)(number, arguments[0], arguments[1], arguments[2], arguments[3],
                         arguments[4], arguments[5]);
}

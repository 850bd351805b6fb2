/* Joining the study, before any other code of the process runs. */
#include "sampler.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>

Shared *shared;
char executable[sizeof shared->modules->path];
NextFunctions next_functions;

/* Before glibc 2.36, RTLD_NEXT finds the oldest version of a function, and on x86-64 those of
 * conditions and timers take other types. */
#ifdef __x86_64__
#define TAKE_VERSION(name, version)                                                                \
    if (next_functions.name == dlvsym(RTLD_NEXT, #name, "GLIBC_2.2.5"))                            \
    next_functions.name = dlvsym(RTLD_NEXT, #name, version)
#else
#define TAKE_VERSION(name, version)
#endif

#define FIND(name) next_functions.name = dlsym(RTLD_NEXT, #name);

void find_next_functions(void) {
    EACH_NEXT(FIND)
    TAKE_VERSION(pthread_cond_timedwait, "GLIBC_2.3.2");
    TAKE_VERSION(timer_settime, "GLIBC_2.34");
    TAKE_VERSION(timer_gettime, "GLIBC_2.34");
    TAKE_VERSION(timer_delete, "GLIBC_2.34");
    next_functions.own_clock = dlvsym(RTLD_NEXT, "clock_gettime", "GLIBC_2.17");
}

/* The C library has not yet set up getenv. */
static const char *shared_path(char **environment) {
    for (; *environment; environment++) {
        const char *given = *environment, *wanted = SHARED_VARIABLE "=";
        while (*wanted && *given == *wanted)
            given++, wanted++;
        if (!*wanted)
            return given;
    }
    return NULL;
}

__attribute__((constructor)) static void start(int count, char **arguments, char **environment) {
    (void)count, (void)arguments;
    find_next_functions();
    const char *path = shared_path(environment);
    const long file = path ? KERNEL(openat, AT_FDCWD, (long)path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    const long memory = KERNEL(mmap, 0, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file);
    KERNEL(close, file);
    if (memory < 0)
        return;
    shared = (Shared *)memory;
    if (!is_studied())
        return;
    KERNEL(madvise, memory, sizeof *shared, MADV_DONTDUMP);
    KERNEL(readlinkat, AT_FDCWD, (long)"/proc/self/exe", (long)executable, sizeof executable - 1);
    python_start();
    shared->processes += threads_start();
}

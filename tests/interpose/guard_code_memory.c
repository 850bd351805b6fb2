/* For LD_PRELOAD: aborts if memory is asked to be writable and executable at once, and refuses
 * executable memory after the first EXECUTABLE_GRANTS requests, saying so. */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int refused(int protection) {
    static atomic_long requests;
    const char *grants = getenv("EXECUTABLE_GRANTS");
    if (!(protection & PROT_EXEC))
        return 0;
    if (protection & PROT_WRITE)
        abort();
    if (!grants || requests++ < strtol(grants, NULL, 10))
        return 0;
    fputs("executable memory refused\n", stderr);
    errno = EACCES;
    return 1;
}

int mprotect(void *at, size_t bytes, int protection) {
    return refused(protection) ? -1 : (int)syscall(SYS_mprotect, at, bytes, protection);
}

void *mmap(void *at, size_t bytes, int protection, int flags, int file, off_t offset) {
    return refused(protection)
               ? MAP_FAILED
               : (void *)syscall(SYS_mmap, at, bytes, protection, flags, file, offset);
}

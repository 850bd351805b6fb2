/* For LD_PRELOAD: counts the calls that allocate. */
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

static atomic_long calls;

void *malloc(size_t size) {
    calls++;
    return real_malloc(size);
}

void *calloc(size_t count, size_t size) {
    calls++;
    return real_calloc(count, size);
}

void *realloc(void *block, size_t size) {
    calls++;
    return real_realloc(block, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    calls++;
    return real_memalign(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    *block = aligned_alloc(alignment, size);
    return !*block;
}

void *mmap64(void *at, size_t size, int protection, int flags, int file, off64_t offset) {
    calls++;
    return (void *)syscall(SYS_mmap, at, size, protection, flags, file, offset);
}

long allocations_so_far(void);
long allocations_so_far(void) {
    return calls;
}

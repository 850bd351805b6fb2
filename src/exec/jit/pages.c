/* Memory for native code, in a writable view and an executable one. */
#include "exec/jit/pages.h"

#include "base/common.h"
#include <pthread.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096 };

static uint32_t forks; /* between the first process and this one */

static void count_fork(void) {
    forks++;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, count_fork);
}

/* Remapping no bytes of a shared mapping duplicates it. Unlike a memfd, that needs no descriptor
 * and is not bound by the limit on file sizes. The executable view comes first, because some
 * systems refuse only to make writable memory executable. */
static bool map_views(uint8_t *writable, size_t bytes) {
    void *executable = mmap(writable + bytes, bytes, PROT_READ | PROT_EXEC,
                            MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    return executable != MAP_FAILED &&
           mremap(executable, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, writable) != MAP_FAILED &&
           !mprotect(writable, bytes, PROT_READ | PROT_WRITE);
}

bool pages_allowed(void) {
    Region region = {0};
    const bool allowed = pages_take(&region, PAGE_BYTES).granted;
    region_release(&region);
    return allowed;
}

/* The views replace the inside of a block of the region. The worker that writes a page is the first
 * to touch it, which puts it on that worker's node. */
Pages pages_take(Region *region, size_t bytes) {
    assert(bytes % PAGE_BYTES == 0);
    uint8_t *block = region_take(region, ANY_NODE, 1, 2 * bytes + PAGE_BYTES);
    if (!block)
        return (Pages){0};
    uint8_t *writable = block + -(uintptr_t)block % PAGE_BYTES;
    return (Pages){writable, bytes, forks, map_views(writable, bytes)};
}

/* A fork does not copy shared memory. A child that went on with the same views would overwrite the
 * code that its parent is running, so it maps its own in their place. */
bool pages_ready(Pages *pages) {
    if (pages->granted && pages->forks != forks) {
        pages->forks = forks;
        pages->granted = map_views(pages->writable, pages->capacity);
    }
    return pages->granted;
}

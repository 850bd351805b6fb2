/* Memory for native code, which is either writable or executable and never both. */
#include "exec/jit/pages.h"

#include "base/common.h"
#include <sys/mman.h>

enum { PAGE_BYTES = 4096 };

bool pages_allowed(void) {
    void *page = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return false;
    bool allowed = !mprotect(page, PAGE_BYTES, PROT_READ | PROT_EXEC);
    munmap(page, PAGE_BYTES);
    return allowed;
}

Pages pages_take(Region *region, int node, size_t bytes) {
    uint8_t *memory = region_take(region, node, 1, bytes + PAGE_BYTES);
    if (!memory)
        return (Pages){0};
    Pages pages = {memory + PAGE_BYTES - (uintptr_t)memory % PAGE_BYTES, bytes};
    madvise(pages.start, bytes, MADV_NOHUGEPAGE); /* each seal would split one */
    return pages;
}

bool pages_unseal(Pages *pages) {
    if (pages->sealed && mprotect(pages->start, pages->sealed, PROT_READ | PROT_WRITE))
        return false;
    pages->sealed = 0;
    return true;
}

bool pages_seal(Pages *pages, size_t bytes) {
    pages->sealed = roundup(bytes, PAGE_BYTES);
    return !bytes || !mprotect(pages->start, pages->sealed, PROT_READ | PROT_EXEC);
}

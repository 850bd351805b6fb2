/* Reading the program's memory without trusting any address. */
#include "sampler.h"

#include <sys/uio.h>

bool copy_memory(Thread *thread, uintptr_t from, void *to, size_t size) {
    const struct iovec local = {to, size}, remote = {(void *)from, size};
    return KERNEL(process_vm_readv, thread->id, (long)&local, 1, (long)&remote, 1) == (long)size;
}

void forget_pages(Thread *thread) {
    for (int index = 0; index < COPIED_PAGES; index++)
        thread->pages[index].last_used = 0;
}

static const CopiedPage *page_at(Thread *thread, uintptr_t address) {
    CopiedPage *oldest = thread->pages;
    for (CopiedPage *page = thread->pages; page < thread->pages + COPIED_PAGES; page++) {
        if (page->last_used && page->address == address) {
            page->last_used = ++thread->reads;
            return page;
        }
        oldest = page->last_used < oldest->last_used ? page : oldest;
    }
    oldest->address = address;
    oldest->last_used =
        copy_memory(thread, address, oldest->bytes, PAGE_BYTES) ? ++thread->reads : 0;
    return oldest->last_used ? oldest : NULL;
}

bool read_memory(Thread *thread, uintptr_t from, void *to, size_t size) {
    const CopiedPage *page = NULL;
    for (unsigned char *next = to; size--; from++) {
        if ((!page || from % PAGE_BYTES == 0) &&
            !(page = page_at(thread, from - from % PAGE_BYTES)))
            return false;
        *next++ = page->bytes[from % PAGE_BYTES];
    }
    return true;
}

uintptr_t read_word(Thread *thread, uintptr_t from) {
    uintptr_t word = 0;
    return read_memory(thread, from, &word, sizeof word) ? word : 0;
}

/* Memory for native code: two views of the same pages, one writable and one executable. No mapping
 * is ever both, and no protection changes while programs run. */
#pragma once

#include "pool/region.h"

typedef struct {
    uint8_t *writable;
    size_t capacity; /* bytes of each view */
    uint32_t forks;  /* the count of forks in the process that asked for the views */
    bool granted;
} Pages;

/* Whether the system lets this process have such memory. */
bool pages_allowed(void);

/* They last as long as the region. Not granted if the system refuses, or if region->failed. */
Pages pages_take(Region *region, size_t bytes);

/* Whether code may be written now, over all that was there. */
bool pages_ready(Pages *pages);

static inline const uint8_t *pages_executable(const Pages *pages, const uint8_t *written) {
    return written + pages->capacity;
}

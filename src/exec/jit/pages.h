/* Memory for native code, which is either writable or executable and never both. */
#pragma once

#include "pool/region.h"

typedef struct {
    uint8_t *start;
    size_t capacity;
    size_t sealed; /* bytes that are executable now */
} Pages;

/* Whether the system lets this process make memory executable. */
bool pages_allowed(void);

/* Empty if region->failed. */
Pages pages_take(Region *region, int node, size_t bytes);

/* These return false if the system refuses. */
bool pages_unseal(Pages *pages);
bool pages_seal(Pages *pages, size_t bytes);

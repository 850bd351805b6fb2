/* libFuzzer's way in. LINEAL_READER names the reader. */
#include "readers.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    feed_reader(getenv("LINEAL_READER"), bytes, size);
    return 0;
}

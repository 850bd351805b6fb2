/* The readers of users' files, as fuzz targets. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Feeds bytes to the reader called table, program, model, config or checkpoint, and uses what it
 * makes of them. Returns 1 if it accepted them and otherwise 0. A fault aborts. */
int feed_reader(const char *reader, const uint8_t *bytes, size_t size);

/* Writing a file so that a crash or a full disk leaves either the old one or the new one. */
#pragma once

#include <lineal/status.h>
#include <stddef.h>

/* A pipe or a device is simply written to. */
lineal_status file_replace(const char *path, const void *bytes, size_t size, lineal_error *error);

/* The workloads of the standard suite. */
#pragma once

#include "measure/suite.h"

typedef struct {
    const char *name, *description;
    size_t rows, features;
    const char *settings; /* as settings_apply takes them */
    const char *digest;
} StandardWorkload;

/* bench_standard, for any workloads. Fails with LINEAL_SYSTEM at a wrong digest. */
lineal_status standard_run(Suite *suite, const StandardWorkload workloads[STANDARD_WORKLOADS],
                           lineal_error *error);

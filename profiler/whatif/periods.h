/* How often to sample. A sample takes a microsecond or two on real hardware and can take thirty in
 * a virtual machine, so its cost is measured first. */
#pragma once

#include <stdint.h>

/* In nanoseconds of a thread's CPU time. */
typedef struct {
    uint64_t plain;  /* with no delays, where sampling should go unnoticed */
    uint64_t slowed; /* with delays, which must come more often than threads wait for each other */
    double slowdown; /* the factor on all work that leaves room for those samples */
} Periods;

Periods periods_choose(void);

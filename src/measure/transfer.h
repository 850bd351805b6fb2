/* What it costs workers to talk to each other. */
#pragma once

/* The seconds that a cache line takes from one core to another, from the barrier of two workers.
 * NaN unless two can run at once. */
double measure_transfer(void);

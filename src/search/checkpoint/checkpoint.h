/* Writing a run to a checkpoint, and reading it back. */
#pragma once

#include "search/islands/islands.h"
#include <lineal/checkpoint.h>

/* The parts of a run that a checkpoint holds or is checked against. */
typedef struct {
    const lineal_table *table;
    const Language *language;
    Islands *islands;
    char fingerprint[33]; /* of the table; empty until it is first needed */
} Checkpointer;

lineal_status checkpoint_write(Checkpointer *saved, const Population *population, const char *path,
                               const char *note, lineal_error *error);

/* Fills in the fronts, and the population's generation, code and lengths. */
lineal_status checkpoint_restore(Checkpointer *saved, Population *population,
                                 const lineal_checkpoint *checkpoint, lineal_error *error);

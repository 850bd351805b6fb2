/* Replicas: runs of one workload that take turns, a chunk of generations at a time.
 *
 * Speed settings never change results, so replicas do the same work from the same state in every
 * chunk, and each pair of timings differs only by what the study varies and by noise. */
#pragma once

#include "base/random.h"
#include "search/experiment.h"
#include <lineal/checkpoint.h>

/* Advances by `generations`, or if that is 0 until a generation ends after `seconds`. Then sends
 * the workers to sleep, to leave the CPUs to the next replica. Returns the generations done. */
uint64_t replica_step(lineal_run *replica, uint64_t generations, double seconds);

/* Of all islands. */
uint32_t programs_in(const lineal_run *run);

/* Fails unless both have reached the same population. */
lineal_status replicas_agree(lineal_run *a, lineal_run *b, lineal_error *error);

/* Sets the settings in "name value name value ...". */
lineal_status settings_apply(lineal_settings *settings, const char *pairs, lineal_error *error);

/* The same for valid settings, leaving alone those that were given already. */
void settings_prefer(lineal_settings *settings, const char *pairs);

/* Fills `order` with 0 to count - 1, shuffled. */
void shuffle(size_t *order, size_t count, Random *random);

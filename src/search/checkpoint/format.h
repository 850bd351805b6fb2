/* Checkpoint files, at format version 2:
 *
 *   a line of JSON   format, version, settings, verbatim, operators, table, note, generation,
 *                    milestones
 *   for each island  a Record and its instructions for each program, and then for each of the
 *                    SIZE_BANDS bands of its front; from version 2 on, then that front's Payoff
 *   16 bytes         XXH3-128 of all before it, in xxHash's canonical order
 *
 * Numbers are little-endian. A change to the form takes a new version, and the old ones must still
 * open. */
#pragma once

#include "base/stored.h"
#include "search/checkpoint/checkpoint.h"

enum { CHECKPOINT_VERSION = 2 };

/* Only `length` is set for the population, which is scored afresh. */
typedef struct {
    uint32_t length, size;
    double loss;
    int64_t generation;
} Record;

struct lineal_checkpoint {
    char *name, *bytes;
    int version;
    json_t *header;            /* as the latest version has it */
    const char *records, *end; /* within `bytes` */
};

/* The names of the caller's operators, each in the place of its code. */
json_t *json_of_own_operators(const Extensions *own);

/* Of all that a search reads from the table. */
const char *table_fingerprint(Checkpointer *saved);

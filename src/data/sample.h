/* The first records of a file, split by the delimiter that fits them best. Empty ones and
 * fences are left out. */
#pragma once

#include "data/records.h"
#include "settings/settings.h"

enum { SAMPLE_RECORDS = 1000 };

typedef struct {
    Record records[SAMPLE_RECORDS];
    size_t count;
    int64_t delimiter; /* a DELIMITER_ constant */
    size_t width;      /* the commonest number of cells */
} Sample;

char delimiter_symbol(int64_t delimiter);

/* `delimiter` may be AUTO. `complete` says that `text` is the whole file. Call sample_clear after a
 * failure too. */
lineal_status sample_take(Sample *sample, const char *text, size_t size, bool complete,
                          int64_t delimiter, lineal_error *error);
void sample_clear(Sample *sample);

static inline bool record_has_hash(const Record *record) {
    return record->cells[0][0] == '#';
}

static inline bool record_fits(const Sample *sample, const Record *record) {
    return record->count <= sample->width && record->written >= sample->width;
}

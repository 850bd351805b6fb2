/* The first records of a file, split by the delimiter that fits them best. */
#include "data/sample.h"

#include "base/error.h"
#include "data/cell.h"
#include <string.h>

char delimiter_symbol(int64_t delimiter) {
    return "\t;,| "[delimiter];
}

static lineal_status keep(const Record *record, void *context, lineal_error *error) {
    Sample *sample = context;
    if (sample->count == SAMPLE_RECORDS)
        return LINEAL_INTERRUPTED;
    Record *copy = &sample->records[sample->count++];
    *copy = (Record){calloc(record->count, sizeof *copy->cells), 0, record->line};
    while (copy->cells && copy->count < record->count &&
           (copy->cells[copy->count] = strdup(record->cells[copy->count])))
        copy->count++;
    return copy->count == record->count ? LINEAL_OK : OUT_OF_MEMORY(error);
}

/* A single cell is the width only if no record has more. The wider wins a tie. */
static size_t commonest_width(const Sample *sample) {
    size_t best = 1, best_votes = 0;
    for (size_t i = 0; i < sample->count; i++) {
        size_t width = sample->records[i].count, votes = 0;
        if (width == 1 || (width == best && best_votes))
            continue;
        for (size_t k = 0; k < sample->count; k++)
            votes += sample->records[k].count == width && !record_has_hash(&sample->records[k]);
        if (votes > best_votes || (votes && votes == best_votes && width > best)) {
            best = width;
            best_votes = votes;
        }
    }
    return best;
}

static lineal_status split(Sample *sample, const char *text, size_t size, bool complete,
                           int64_t delimiter, lineal_error *error) {
    sample_clear(sample);
    RecordReader reader;
    records_open(&reader, delimiter_symbol(delimiter), keep, sample, error);
    records_feed(&reader, text, size);
    lineal_status status = records_close(&reader, complete);
    if (status && status != LINEAL_INTERRUPTED)
        return status;
    sample->delimiter = delimiter;
    sample->width = commonest_width(sample);
    return LINEAL_OK;
}

/* The share of cells that are numbers in records of the right width, other cells there counting a
 * little. Under a wrong delimiter either the widths vary or the numbers run together. */
static double fit(const Sample *sample) {
    double points = 0;
    for (size_t i = 0; i < sample->count; i++) {
        const Record *record = &sample->records[i];
        float value;
        for (size_t cell = 0; record->count == sample->width && cell < record->count; cell++)
            points += cell_read(record->cells[cell], 0, &value) == CELL_NUMBER ? 1 : 0.25;
    }
    return sample->width > 1 ? points / (double)(sample->count * sample->width) : 0;
}

lineal_status sample_take(Sample *sample, const char *text, size_t size, bool complete,
                          int64_t delimiter, lineal_error *error) {
    int64_t best = delimiter == AUTO ? DELIMITER_COMMA : delimiter;
    double best_fit = 0;
    for (int64_t trial = 0; delimiter == AUTO && trial <= DELIMITER_SPACE; trial++) {
        /* An open quote may lie past the part that tells the delimiter. */
        lineal_status status = split(sample, text, size, complete, trial, error);
        if (status == LINEAL_BAD_DATA)
            status = split(sample, text, size, false, trial, error);
        if (status)
            return status;
        double trial_fit = fit(sample);
        if (trial_fit > best_fit) {
            best_fit = trial_fit;
            best = trial;
        }
    }
    return split(sample, text, size, complete, best, error);
}

void sample_clear(Sample *sample) {
    for (size_t i = 0; i < sample->count; i++) {
        for (size_t cell = 0; cell < sample->records[i].count; cell++)
            free(sample->records[i].cells[cell]);
        free(sample->records[i].cells);
    }
    sample->count = 0;
}

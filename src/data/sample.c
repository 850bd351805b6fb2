/* The first records of a file, split by the delimiter that fits them best. */
#include "data/sample.h"

#include "base/common.h"
#include "base/error.h"
#include "data/cell.h"

char delimiter_symbol(int64_t delimiter) {
    return "\t;,| "[delimiter];
}

static lineal_status keep(const Record *record, void *context, lineal_error *error) {
    Sample *sample = context;
    if (!record->count || record_is_fence(record))
        return LINEAL_OK;
    if (sample->count == SAMPLE_RECORDS)
        return LINEAL_INTERRUPTED;
    return record_copy(&sample->records[sample->count++], record) ? LINEAL_OK
                                                                  : OUT_OF_MEMORY(error);
}

/* A single cell is the commonest only if no record has more. The wider wins a tie. Columns at the
 * end that are always empty do not count. */
static size_t commonest_width(const Sample *sample) {
    size_t best = 1, best_votes = 0, width = 1;
    for (size_t i = 0; i < sample->count; i++) {
        size_t written = sample->records[i].written, votes = 0;
        if (written == 1 || (written == best && best_votes))
            continue;
        for (size_t k = 0; k < sample->count; k++)
            votes += sample->records[k].written == written && !record_has_hash(&sample->records[k]);
        if (votes > best_votes || (votes && votes == best_votes && written > best)) {
            best = written;
            best_votes = votes;
        }
    }
    for (size_t i = 0; i < sample->count; i++)
        if (sample->records[i].written == best)
            width = MAX(width, sample->records[i].count);
    return width;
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
    size_t fitting = 0;
    for (size_t i = 0; i < sample->count; i++) {
        const Record *record = &sample->records[i];
        if (!record_fits(sample, record))
            continue;
        fitting++;
        points += 0.25 * (double)sample->width;
        for (size_t cell = 0; cell < record->count; cell++)
            points += cell_kind(record->cells[cell]) == CELL_NUMBER ? 0.75 : 0;
    }
    /* In a file of one column, the header alone may hold the symbol. */
    bool lone = fitting == 1 && sample->count > 1 && record_fits(sample, sample->records);
    return sample->width > 1 && !lone ? points / (double)(sample->count * sample->width) : 0;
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
    while (sample->count)
        record_clear(&sample->records[--sample->count]);
}

/* Searching for the fastest speed settings of a workload. */
#pragma once

#include "measure/contest.h"

enum { MOST_THREAD_ROWS = 6, CACHE_COLUMNS = 6, MOST_OTHER_TRIALS = 16 };

typedef struct {
    char change[48]; /* "name value", made to the best settings until then */
    double speed;
} OtherTrial;

/* Speeds are multiples of that of the defaults. NaN is a setting that was given up in generation 0,
 * or that the time did not reach. */
typedef struct {
    size_t rows, columns;
    int64_t threads[MOST_THREAD_ROWS], caches[CACHE_COLUMNS];
    double speeds[MOST_THREAD_ROWS][CACHE_COLUMNS];
    OtherTrial others[MOST_OTHER_TRIALS];
    size_t other_count;

    lineal_settings winner;       /* the defaults unless `better` */
    causal_estimate confirmation; /* the search's best against the defaults, in fresh trials */
    bool better;
    char verdict[SENTENCE_SIZE];
} Tuning;

/* Speed settings that the request gives are kept, and count as the defaults. */
lineal_status tune_search(Tuning *tuning, const StudyRequest *request, lineal_error *error);

/* The memory mountain of one core, and from it the cost k of copying a register. */
#include "measure/suite.h"

#include "base/error.h"
#include "cache/copy_cost.h"
#include "measure/bandwidth.h"
#include "measure/replica.h"
#include <assert.h>

enum {
    SMALLEST_BYTES = 16 * KIB,
    LARGEST_BYTES = 256 * MIB,
    BYTES_PER_SAMPLE = 8 * MIB,
    REPEATS = 5
};
enum { STRIDES = 6, FIRST_STRIDE_BYTES = 8 };
enum { SCALAR, VECTOR, BACKENDS };

/* Of arithmetic programs on one thread, for one row. They run under plain LGP, since a readout
 * would take most of the time. */
static lineal_status instruction_seconds(const Suite *suite, double seconds[BACKENDS],
                                         lineal_error *error) {
    lineal_settings settings = settings_or_defaults(suite->settings);
    settings_apply(&settings,
                   "readout off ops add,sub,mul,div length 100 population 50 generations 3 threads "
                   "1 cache off memo off skip-introns off",
                   NULL);
    lineal_table *table;
    lineal_status status = lineal_table_generate(SEGMENT_ROWS, 10, &table, error);
    Replicas replicas = {
        .table = table, .settings = &settings, .repeats = 3, .without_generation_0 = true};
    replicas_add(&replicas, "backend scalar");
    replicas_add(&replicas, "backend vector");
    if (!status)
        status = replicas_repeat(&replicas, error);
    for (size_t index = 0; !status && index < BACKENDS; index++) {
        const lineal_work *work = &replicas.at[index].work;
        assert(!work->fitted && work->executed == work->nominal);
        seconds[index] = work->interpret / (double)work->executed;
    }
    lineal_table_destroy(table);
    return status;
}

static size_t passes_over(size_t bytes) {
    return MAX(BYTES_PER_SAMPLE / bytes, 1);
}

static void sample_reads(Datum *row, const void *block, size_t bytes) {
    read_words(block, bytes, FIRST_STRIDE_BYTES);
    for (size_t column = 0; column < STRIDES; column++) {
        size_t stride = (size_t)FIRST_STRIDE_BYTES << column,
               words = bytes / stride * passes_over(bytes);
        uint64_t start = monotonic_now();
        for (size_t pass = 0; pass < passes_over(bytes); pass++)
            read_words(block, bytes, stride);
        datum_add(&row[column],
                  (double)(words * sizeof(uint64_t)) / (double)(monotonic_now() - start));
    }
}

static void sample_copies(Datum *row, float *block, size_t bytes,
                          const double instruction[BACKENDS]) {
    double seconds[2] = {0};
    for (int and_back = 0; and_back < 2; and_back++)
        for (size_t pass = 0; pass < passes_over(bytes); pass++)
            seconds[and_back] +=
                copy_seconds(block, bytes / sizeof(float), and_back) / (double)passes_over(bytes);
    datum_add(&row[0], 1e-9 / seconds[0]);
    datum_add(&row[1], 1e-9 / seconds[1]);
    datum_add(&row[2], (seconds[0] + seconds[1]) / 2 / instruction[SCALAR]);
    datum_add(&row[3], (seconds[0] + seconds[1]) / 2 / instruction[VECTOR]);
}

static void climb(Suite *suite, float *block, size_t largest, const double instruction[BACKENDS]) {
    Figure *mountain = suite_figure(suite, "size", "GB/s of 8-byte words read",
                                    (Heading[]){{"stride 8"},
                                                {"stride 16"},
                                                {"stride 32"},
                                                {"stride 64"},
                                                {"stride 128"},
                                                {"stride 256"},
                                                {NULL}},
                                    "Memory mountain: one core reading at strides in bytes");
    Figure *cost = suite_figure(suite, "size", "k, in instructions for each register moved",
                                (Heading[]){{"G/s restored", NOT_PLOTTED},
                                            {"G/s saved", NOT_PLOTTED},
                                            {"k scalar"},
                                            {"k vector"},
                                            {NULL}},
                                "Copying registers through an arena of each size");
    mountain->x_is_bytes = cost->x_is_bytes = true;
    for (size_t bytes = SMALLEST_BYTES; bytes <= largest; bytes *= 2) {
        figure_row(mountain, (double)bytes);
        figure_row(cost, (double)bytes);
    }
    size_t repeats = suite->repeats ? suite->repeats : REPEATS;
    for (size_t repeat = 0; repeat < repeats; repeat++) {
        for (size_t row = 0; row < mountain->rows; row++) {
            sample_reads(mountain->data[row], block, (size_t)mountain->x[row]);
            sample_copies(cost->data[row], block, (size_t)cost->x[row], instruction);
        }
        if (suite_progress(suite, (double)(repeat + 1) / (double)repeats))
            break;
    }
    const Datum *first = cost->data[0], *last = cost->data[cost->rows - 1];
    double k = datum_median(&last[3]).value;
    phrase_add(
        &cost->finding,
        "An instruction takes %.2f ns a row on the scalar back end and %.3f on the vector one. "
        "There, k rises from %.1f in the smallest arena to %.1f in the largest, where stored "
        "traces break even only at 8kr = %.0f effective instructions for each register. On the "
        "scalar back end memory adds at most %.2f to the one instruction that a move takes.",
        instruction[SCALAR] * 1e9, instruction[VECTOR] * 1e9, datum_median(&first[3]).value, k,
        8 * k, datum_median(&last[2]).value);
}

lineal_status bench_memory(Suite *suite, lineal_error *error) {
    double instruction[BACKENDS];
    TRY(instruction_seconds(suite, instruction, error));
    size_t largest = MAX(MIN(suite->full ? 4 * LARGEST_BYTES : LARGEST_BYTES,
                             memory_available(cgroup_limits("")) / 4),
                         SMALLEST_BYTES);
    Region region = {.topology = &(Topology){0}, .huge_pages = true};
    float *block = region_take(&region, ANY_NODE, largest, 1);
    if (!block)
        return OUT_OF_MEMORY(error);
    memset(block, 1, largest);
    climb(suite, block, largest, instruction);
    region_release(&region);
    return suite_progress(suite, 1);
}

/* The speed of each operator on each back end, beside what the core can do at most. */
#include "measure/suite.h"

#include "base/error.h"
#include "measure/replica.h"

enum {
    USUAL_REPEATS = 7,
    PROGRAMS = 8,
    LENGTH = 128,
    REGISTERS = 4,
    FEATURES = 4,
    PEAK = BACKEND_COUNT
};

/* The scalar back end is as fast on few rows as on many. Native code needs many to repay compiling.
 */
static const size_t rows_for[BACKEND_COUNT] = {256, 16384, 16384};

typedef struct {
    lineal_table *tables[BACKEND_COUNT];
    lineal_evaluator *evaluators[BACKEND_COUNT]; /* NULL where one cannot run */
    const Backend *interpreter;
    lineal_instruction code[PROGRAMS * LENGTH];
} Bench;

/* Four chains, each fed with features. A condition guards an addition, and both count. A function
 * takes a feature, since on its own results it would take a shortcut. */
static void write_programs(Bench *bench, unsigned op) {
    for (uint32_t i = 0; i < PROGRAMS * LENGTH; i++) {
        const uint32_t chain = i % REGISTERS;
        const bool fresh = i % LENGTH < REGISTERS || operator_has(op, OPERATOR_FUNCTION);
        bench->code[i] =
            (lineal_instruction){is_condition(op) && i % 2 ? LINEAL_ADD : op,
                                 chain,
                                 {fresh ? LINEAL_FEATURE : LINEAL_REGISTER, LINEAL_FEATURE},
                                 {{chain}, {i / REGISTERS % FEATURES}}};
    }
}

/* G values a second. */
static lineal_status time_once(Bench *bench, size_t column, Datum *datum, lineal_error *error) {
    size_t offsets[PROGRAMS + 1];
    for (size_t p = 0; p <= PROGRAMS; p++)
        offsets[p] = p * LENGTH;
    lineal_status status = LINEAL_OK;
    double values = 0;
    const uint64_t start = monotonic_now();
    do
        if (column == PEAK) {
            values += bench->interpreter->add_in_registers();
        } else {
            status = lineal_evaluate(bench->evaluators[column], bench->code, offsets, PROGRAMS,
                                     NULL, NULL, NULL, NULL, error);
            values += (double)rows_for[column] * PROGRAMS * LENGTH;
        }
    while (!status && monotonic_now() - start < 5000000);
    datum_add(datum, values / (double)(monotonic_now() - start));
    return status;
}

static lineal_status open_bench(Bench *bench, const Suite *suite, lineal_error *error) {
    lineal_settings settings = settings_or_defaults(suite->settings);
    settings_apply(
        &settings,
        "threads 1 backend auto cache off memo off skip-introns off loss auto registers auto",
        NULL);
    int fastest = 0;
    lineal_status status = backend_resolve(&settings, &fastest, error);
    bench->interpreter = status ? NULL : backend_for(&settings, BACKEND_VECTOR);
    for (int backend = fastest; !status && backend != NO_BACKEND;
         backend = backend_table[backend].simpler) {
        settings.backend = backend;
        status = lineal_table_generate(rows_for[backend], FEATURES, &bench->tables[backend], error);
        for (size_t feature = 0; !status && feature < FEATURES; feature++)
            bench->tables[backend]->columns[feature][0] = -2e6F; /* beyond every shortcut */
        status = status ? status
                        : lineal_evaluator_create(bench->tables[backend], &settings,
                                                  &bench->evaluators[backend], error);
    }
    return status;
}

static lineal_status time_operator(Bench *bench, const Suite *suite, Datum *row, Random *random,
                                   lineal_error *error) {
    lineal_status status = LINEAL_OK;
    for (size_t repeat = 0; repeat < (suite->repeats ? suite->repeats : USUAL_REPEATS); repeat++) {
        size_t order[PEAK + 1];
        shuffle(order, PEAK + 1, random);
        for (const size_t *column = order; !status && column <= order + PEAK; column++)
            if (*column == PEAK || bench->evaluators[*column])
                status = time_once(bench, *column, &row[*column], error);
    }
    return status;
}

lineal_status bench_kernels(Suite *suite, lineal_error *error) {
    Bench bench = {0};
    Figure *figure = suite_figure(
        suite, "operator", "G executed instructions times rows a second, on one thread",
        (Heading[]){{"scalar"}, {"vector"}, {"native"}, {"peak"}, {NULL}}, "Operators by back end");
    Random random = {monotonic_now()};
    lineal_status status = open_bench(&bench, suite, error);
    for (unsigned op = 0; !status && op < BUILT_IN_OPERATORS; op++) {
        if (op == LINEAL_IF_GREATER) /* the same code as its mirror image */
            continue;
        write_programs(&bench, op);
        figure->row_names[figure->rows] = operator_table[op].name;
        status = time_operator(&bench, suite, figure_row(figure, op), &random, error);
        status = status ? status : suite_progress(suite, (op + 1.0) / BUILT_IN_OPERATORS);
    }
    const Datum *add = figure->data[LINEAL_ADD];
    const Datum *best = &add[bench.evaluators[BACKEND_NATIVE] ? BACKEND_NATIVE : BACKEND_VECTOR];
    phrase_add(&figure->finding,
               "The peak is this core adding vectors in registers, with no loads or stores. "
               "The fastest back end "
               "adds at %.0f%% of it, compiling and the loss included.",
               100 * datum_median(best).value / datum_median(&add[PEAK]).value);
    for (int backend = 0; backend < BACKEND_COUNT; backend++) {
        lineal_evaluator_destroy(bench.evaluators[backend]);
        lineal_table_destroy(bench.tables[backend]);
    }
    return status;
}

/* Every fast path gives the bits of the scalar reference, on lineages of random programs. */
#include "support.h"

enum { FEATURES = 3, GENERATIONS = 4 };

static const char *const paths[] = {
    "isa baseline threads 1 cache off memo off skip-introns off",
    "backend vector isa avx2 threads 1 cache off memo off skip-introns off",
    "backend vector isa avx512 threads 1 cache off memo off skip-introns off",
    "isa baseline threads 2 tile 64",
    "isa avx2 threads 3 cache 3 tile 192",
    "threads 2",
    "threads 1 skip-introns off memo off",
    "threads 3 cache-memory 40K",
    "threads 1 cache-memory 3K memo off tile 64",
    "threads 2 cache 1000 skip-introns off memo off tile 4096",
    "threads 2 cache 4 cache-memory 100K",
    "backend native isa avx2 threads 1 cache off memo off skip-introns off",
    "backend native isa avx512 threads 1 cache off memo off skip-introns off",
    "backend native isa avx2 threads 2 tile 192 speculate on",
    "backend native isa avx512 threads 1 cache-memory 40K tile 64 speculate on",
    "backend native isa avx2 threads 2 cache 3",
    "backend native isa avx512 threads 3 cache 5 skip-introns off",
    "backend vector threads 2 tile 128 speculate on",
    "isa baseline threads 1 cache off speculate on",
    "backend scalar threads 2 cache 3",
    "backend scalar threads 3",
};

typedef struct {
    size_t rows, classes, programs;
    uint32_t registers, longest, rarity;
} Shape;

typedef struct {
    double *losses;
    float *outputs, *errors;
} Results;

static Results evaluate(lineal_evaluator *evaluator, Shape shape, const lineal_programs *programs,
                        const int32_t *parents, bool with_rows) {
    size_t cells = with_rows ? shape.programs * shape.rows : 0;
    Results results = {calloc(shape.programs, sizeof(double)),
                       cells ? calloc(cells * MAX(shape.classes, 1), sizeof(float)) : NULL,
                       cells ? calloc(cells, sizeof(float)) : NULL};
    assert_ok(lineal_evaluate(evaluator, programs->instructions, programs->offsets, programs->count,
                              parents, results.losses, results.outputs, results.errors,
                              &test_error));
    return results;
}

static void release(Results results) {
    free(results.losses);
    free(results.outputs);
    free(results.errors);
}

static void assert_same(const char *path, const void *got, const void *expected, size_t bytes) {
    if (got && memcmp(got, expected, bytes) != 0)
        fail_msg("'%s' differs from the reference", path);
}

static void compare_paths(Shape shape, uint64_t seed) {
    Random random = {seed};
    lineal_table *table = awkward_table(shape.rows, FEATURES, shape.classes, shape.rarity, &random);
    lineal_evaluator *reference =
        evaluator_for(table, "backend scalar threads 1 cache off memo off skip-introns off");
    lineal_evaluator *evaluators[COUNT_OF(paths)] = {0};
    for (size_t path = 0; path < COUNT_OF(paths); path++)
        if (settings_of("%s", paths[path])->isa <= widest_isa()) {
            evaluators[path] = evaluator_for(table, paths[path]);
            force_sharing(evaluators[path]->engine);
        }

    int32_t *parents = calloc(shape.programs, sizeof *parents);
    lineal_programs *programs =
        random_programs(shape.programs, shape.longest, shape.registers, FEATURES, &random);
    size_t row_bytes = shape.programs * shape.rows * sizeof(float);
    for (int generation = 0; generation < GENERATIONS; generation++) {
        bool with_rows = generation % 2; /* without them, the memo is in use */
        Results expected = evaluate(reference, shape, programs, NULL, with_rows);
        for (size_t path = 0; path < COUNT_OF(paths); path++) {
            if (!evaluators[path])
                continue;
            Results got = evaluate(evaluators[path], shape, programs, parents, with_rows);
            assert_same(paths[path], got.outputs, expected.outputs,
                        row_bytes * MAX(shape.classes, 1));
            assert_same(paths[path], got.errors, expected.errors, row_bytes);
            assert_same(paths[path], got.losses, expected.losses, shape.programs * sizeof(double));
            release(got);
        }
        release(expected);
        lineal_programs *offspring =
            random_offspring(programs, shape.registers, FEATURES, parents, &random);
        lineal_programs_destroy(programs);
        programs = offspring;
    }
    for (size_t path = 0; path < COUNT_OF(paths); path++)
        lineal_evaluator_destroy(evaluators[path]);
    lineal_evaluator_destroy(reference);
    lineal_programs_destroy(programs);
    lineal_table_destroy(table);
    free(parents);
}

static const size_t awkward_rows[] = {1, 15, 17, 1000};

TEST(regression_agrees_on_awkward_rows_and_values) {
    for (size_t i = 0; i < COUNT_OF(awkward_rows); i++)
        compare_paths((Shape){awkward_rows[i], 0, i < 3 ? 1500 : 100, 3, 24, 4}, i);
}

TEST(classes_agree_on_awkward_rows_and_values) {
    for (size_t i = 0; i < COUNT_OF(awkward_rows); i++)
        compare_paths((Shape){awkward_rows[i], 3, i < 3 ? 500 : 60, 4, 24, 4}, 10 + i);
}

TEST(finite_losses_agree_over_several_segments) {
    compare_paths((Shape){2 * SEGMENT_ROWS + 77, 0, 30, 2, 10, UINT32_MAX}, 20);
}

TEST(rows_split_among_workers_agree) {
    compare_paths((Shape){5 * SEGMENT_ROWS + 1, 0, 3, 2, 16, UINT32_MAX}, 21);
    compare_paths((Shape){3 * SEGMENT_ROWS, 2, 2, 2, 16, 50}, 22);
}

TEST(long_programs_with_many_registers_agree) {
    compare_paths((Shape){70, 0, 10, 100, 5000, 50}, 23);
}

RUN_TESTS(CASE(regression_agrees_on_awkward_rows_and_values),
          CASE(classes_agree_on_awkward_rows_and_values),
          CASE(finite_losses_agree_over_several_segments), CASE(rows_split_among_workers_agree),
          CASE(long_programs_with_many_registers_agree))

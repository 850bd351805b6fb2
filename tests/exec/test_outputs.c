/* Several outputs and packed truth values give what one plain output at a time does. */
#include "support.h"

enum { FEATURES = 5, REGISTERS = 6, PROGRAMS = 24, MOST_OUTPUTS = 3 };

static const char *const paths[] = {"backend scalar threads 1 cache 2",
                                    "isa baseline threads 2 tile 64",
                                    "backend vector threads 1 cache off skip-introns off",
                                    "backend vector isa avx2 threads 3 cache 3",
                                    "backend native isa avx2 threads 1",
                                    "backend native isa avx512 threads 2 tile 4096",
                                    "backend native isa avx512 threads 8 cache off speculate on"};

typedef struct {
    double losses[PROGRAMS];
    float *outputs, *errors;
} Results;

static Results evaluate(const lineal_table *table, const char *loss, const char *path,
                        const lineal_programs *programs, uint32_t first_output) {
    const size_t cells = PROGRAMS * table->rows;
    Results results = {.outputs = calloc(cells * MOST_OUTPUTS, sizeof(float)),
                       calloc(cells, sizeof(float))};
    lineal_evaluator *evaluator;
    assert_ok(lineal_evaluator_create(table, settings_of("loss %s %s", loss, path), &evaluator,
                                      &test_error));
    force_sharing(evaluator->engine);
    assert_ok(
        lineal_evaluator_set_initial_registers(evaluator, (float[]){0, 1, 1}, 3, &test_error));
    if (first_output)
        assert_ok(lineal_evaluator_set_output_registers(evaluator, &first_output, 1, &test_error));
    assert_ok(lineal_evaluate(evaluator, programs->instructions, programs->offsets, PROGRAMS, NULL,
                              results.losses, results.outputs, results.errors, &test_error));
    lineal_evaluator_destroy(evaluator);
    return results;
}

static void release(Results results) {
    free(results.outputs);
    free(results.errors);
}

/* On truth values all sums are exact, so the order of adding them makes no difference. */
static lineal_programs *logical_programs(Random *random) {
    lineal_programs *programs = random_programs(PROGRAMS, 30, REGISTERS, FEATURES, random);
    for (size_t i = 0; i < programs->offsets[PROGRAMS]; i++) {
        lineal_instruction *instruction = &programs->instructions[i];
        while (!is_boolean(instruction->op))
            instruction->op = random_below(random, BUILT_IN_OPERATORS);
        for (int k = 0; k < 2; k++)
            if (instruction->kinds[k] == LINEAL_CONSTANT)
                instruction->operands[k].constant = (float)random_below(random, 2);
    }
    return programs;
}

static Results one_by_one(lineal_table *table, const float *targets, size_t width,
                          const lineal_programs *programs) {
    const size_t rows = MAX(table->rows, 1);
    Results all = {.outputs = calloc(PROGRAMS * rows * width, sizeof(float)),
                   calloc(PROGRAMS * rows, sizeof(float))};
    for (uint32_t output = 0; output < width; output++) {
        for (size_t row = 0; row < rows; row++)
            table->columns[FEATURES][row] = targets[row * width + output];
        const Results own =
            evaluate(table, "absolute", "backend scalar threads 1", programs, output);
        for (size_t cell = 0; cell < PROGRAMS * rows; cell++) {
            all.outputs[(cell / rows * width + output) * rows + cell % rows] = own.outputs[cell];
            all.errors[cell] += own.errors[cell];
            all.losses[cell / rows] += own.errors[cell];
        }
        release(own);
    }
    for (size_t cell = 0; cell < PROGRAMS * rows; cell++)
        all.errors[cell] /= (float)width;
    for (size_t program = 0; program < PROGRAMS; program++)
        all.losses[program] /= (double)(rows * width);
    return all;
}

static void compare(const char *loss, size_t rows, size_t width) {
    Random random = {rows};
    float *values = calloc(rows, (FEATURES + width) * sizeof *values),
          *targets = values + rows * FEATURES;
    for (size_t i = 0; i < rows * (FEATURES + width); i++)
        values[i] = (float)random_below(&random, 2);
    lineal_table *table;
    assert_ok(lineal_table_create(values, NULL, rows, FEATURES, 0, &table, &test_error));
    lineal_programs *programs = logical_programs(&random);
    const Results expected = one_by_one(table, targets, width, programs);
    assert_ok(lineal_table_set_targets(table, targets, width, &test_error));
    for (size_t path = 0; path < COUNT_OF(paths); path++) {
        if (settings_of("%s", paths[path])->isa > widest_isa())
            continue;
        const Results got = evaluate(table, loss, paths[path], programs, 0);
        assert_memory_equal(got.losses, expected.losses, sizeof got.losses);
        assert_memory_equal(got.outputs, expected.outputs, PROGRAMS * rows * width * sizeof(float));
        assert_memory_equal(got.errors, expected.errors, PROGRAMS * rows * sizeof(float));
        release(got);
    }
    release(expected);
    lineal_programs_destroy(programs);
    lineal_table_destroy(table);
    free(values);
}

TEST(packed_truth_values_agree_with_plain_ones) {
    const size_t rows[] = {1, 31, 32, 33, 2049, (size_t)SEGMENT_ROWS * CASES_IN_ROW + 545};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        compare("hamming", rows[i], 1 + (i + 1) % MOST_OUTPUTS);
}

TEST(several_numeric_outputs_have_the_mean_of_their_losses) {
    compare("absolute", 77, 2);
    compare("squared", SEGMENT_ROWS + 3, 2);
}

TEST(what_is_not_boolean_is_refused) {
    lineal_table *table = generated_table(4, 2);
    lineal_evaluator *evaluator;
    assert_refused(
        lineal_evaluator_create(table, settings_of("loss hamming"), &evaluator, &test_error),
        LINEAL_BAD_DATA, "row 1 of 'f1'");
    lineal_table_destroy(table);
    assert_ok(lineal_table_create((float[]){0, 1}, NULL, 2, 1, 0, &table, &test_error));
    evaluator = evaluator_for(table, "loss hamming");
    lineal_programs *sum = programs_of("r[1] = f1 + f1");
    assert_refused(lineal_evaluate(evaluator, sum->instructions, sum->offsets, 1, NULL, NULL, NULL,
                                   NULL, &test_error),
                   LINEAL_BAD_DATA, "but not add");
    assert_refused(lineal_evaluator_set_loss(evaluator, "squared", &test_error), LINEAL_BAD_SETTING,
                   "when an evaluator is made");
    lineal_programs_destroy(sum);
    lineal_evaluator_destroy(evaluator);
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(packed_truth_values_agree_with_plain_ones),
          CASE(several_numeric_outputs_have_the_mean_of_their_losses),
          CASE(what_is_not_boolean_is_refused))

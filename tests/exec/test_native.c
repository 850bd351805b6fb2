/* Native code against the scalar reference. LINEAL_PROGRAMS=1000000 makes the sample a long run. */
#include "support.h"

#include "exec/jit/stencil.h"
#include <sys/wait.h>
#include <unistd.h>

enum { FEATURES = 4, ROWS = 83, POPULATION = 500, MOST_CLASSES = 24 };

static void assert_agreement(const lineal_table *table, const lineal_programs *programs,
                             const char *settings) {
    static float outputs[2][POPULATION * ROWS * MOST_CLASSES];
    static double losses[2][POPULATION];
    static const char *const backends[] = {"scalar", "native isa avx2", "native isa avx512"};
    for (int64_t isa = ISA_BASELINE; isa <= ISA_AVX512 && isa <= widest_isa(); isa++) {
        char text[160];
        snprintf(text, sizeof text, "threads 1 memo off %s backend %s", settings, backends[isa]);
        lineal_evaluator *evaluator = evaluator_for(table, text);
        force_sharing(evaluator->engine);
        assert_ok(lineal_evaluate(evaluator, programs->instructions, programs->offsets,
                                  programs->count, NULL, losses[isa > 0], outputs[isa > 0], NULL,
                                  &test_error));
        lineal_evaluator_destroy(evaluator);
        size_t bytes = programs->count * table->rows * MAX(table->classes, 1) * sizeof(float);
        if (isa &&
            (memcmp((char *)outputs[0], (char *)outputs[1], bytes) != 0 ||
             memcmp((char *)losses[0], (char *)losses[1], programs->count * sizeof(double)) != 0))
            fail_msg("'%s' differs from the reference", text);
    }
}

/* Without stencils, AVX2 interleaves fewer vectors and keeps more values. */
static void remove_stencils(lineal_programs *programs, Random *random) {
    for (size_t i = 0; i < programs->offsets[programs->count]; i++) {
        uint8_t *op = &programs->instructions[i].op;
        while (!step_code()->recipes[*op].is_chain)
            *op = random_below(random, BUILT_IN_OPERATORS);
    }
}

TEST(random_programs_agree) {
    if (widest_isa() < ISA_AVX2)
        skip();
    const char *wanted = getenv("LINEAL_PROGRAMS");
    size_t rounds = howmany(wanted ? strtoul(wanted, NULL, 10) : 12000, POPULATION);
    const char *const settings[] = {"cache off skip-introns off", "cache auto", "cache 2"};
    for (size_t round = 0; round < rounds; round++) {
        Random random = {round};
        uint32_t registers = random_between(&random, 2, MOST_CLASSES);
        size_t classes = round % 4 < 2 ? 0 : registers;
        lineal_table *table = awkward_table(ROWS, FEATURES, classes, round % 5 ? 1000 : 8, &random);
        lineal_programs *programs = random_programs(POPULATION, 120, registers, FEATURES, &random);
        if (round % 2)
            remove_stencils(programs, &random);
        char text[80];
        snprintf(text, sizeof text, "%s %s", settings[round % COUNT_OF(settings)],
                 !classes && round % 8 < 4 ? "loss absolute" : "");
        assert_agreement(table, programs, text);
        lineal_programs_destroy(programs);
        lineal_table_destroy(table);
    }
    print_message("%zu programs agree\n", rounds * POPULATION);
}

TEST(a_program_that_overflows_the_code_memory_agrees) {
    if (widest_isa() < ISA_AVX2)
        skip();
    Random random = {7};
    lineal_table *table = awkward_table(ROWS, FEATURES, 0, UINT32_MAX, &random);
    lineal_programs *programs = random_programs(1, LINEAL_MAX_LENGTH, 12, FEATURES, &random);
    programs->offsets[1] = LINEAL_MAX_LENGTH;
    for (size_t i = 0; i < LINEAL_MAX_LENGTH; i++)
        programs->instructions[i] = (lineal_instruction){
            LINEAL_AQ, 0, {LINEAL_FEATURE, LINEAL_REGISTER}, {{i % FEATURES}, {0}}};
    assert_agreement(table, programs, "cache off");
    lineal_programs_destroy(programs);
    lineal_table_destroy(table);
}

/* One job with one register, on one grain of rows. */
static Batch batch_of(const Job *job, const Columns *columns, Tally *tally) {
    static const Scoring scoring = {LOSS_SQUARED, 1, .width = 1};
    return (Batch){&scoring, columns, job, tally, 1, ROW_GRAIN};
}

/* Only the pages that are read exist. */
TEST(columns_more_than_two_gigabytes_away_are_reached) {
    if (widest_isa() < ISA_AVX2)
        skip();
    Region region = {0};
    Columns columns = {NULL, ROW_GRAIN, 2, GIB / 2};
    float *values = region_take(&region, ANY_NODE, 2 * columns.stride + ROW_GRAIN, sizeof(float));
    if (!values) {
        skip();
        return;
    }
    columns.values = values;
    for (size_t row = 0; row < ROW_GRAIN; row++) {
        values[columns.stride + row] = 3;
        values[2 * columns.stride + row] = 5;
    }
    lineal_programs *programs = programs_of("r[1] = f2 * f2");
    Tally tally = {0};
    const Batch batch = batch_of(&(Job){programs->instructions, 1}, &columns, &tally);
    void *workspace = native_avx2.open((BatchLimits){1, 1, 1, 1}, &region, ANY_NODE);
    native_avx2.compile(workspace, &batch);
    native_avx2.run(workspace, &batch, 0, ROW_GRAIN);
    for (size_t lane = 0; lane < LOSS_LANES; lane++)
        assert_between(tally.lanes[lane], 64, 64);
    lineal_programs_destroy(programs);
    region_release(&region);
}

TEST(a_forked_child_leaves_the_code_of_its_parent_alone) {
    if (widest_isa() < ISA_AVX2)
        skip();
    static _Alignas(64) float values[2 * ROW_GRAIN];
    for (size_t row = 0; row < ROW_GRAIN; row++)
        values[row] = 3;
    const Columns columns = {values, ROW_GRAIN, 1, ROW_GRAIN};
    lineal_programs *programs = programs_of("r[1] = f1 * f1\n\nr[1] = f1 + f1");
    Tally tally = {0};
    const Batch product = batch_of(&(Job){programs->instructions, 1}, &columns, &tally);
    const Batch sum = batch_of(&(Job){programs->instructions + 1, 1}, &columns, &tally);
    Region region = {0};
    void *workspace = native_avx2.open((BatchLimits){1, 1, 1, 1}, &region, ANY_NODE);
    native_avx2.compile(workspace, &product);
    const pid_t child = fork();
    if (!child)
        native_avx2.compile(workspace, &sum);
    int status = 0;
    if (child)
        assert_int_equal(waitpid(child, &status, 0), child);
    native_avx2.run(workspace, child ? &product : &sum, 0, ROW_GRAIN);
    const double loss = tally.lanes[0] * LOSS_LANES / ROW_GRAIN;
    if (!child)
        _exit(loss != 36);
    assert_int_equal(status, 0);
    assert_between(loss, 81, 81);
    lineal_programs_destroy(programs);
    region_release(&region);
}

RUN_TESTS(CASE(random_programs_agree), CASE(a_program_that_overflows_the_code_memory_agrees),
          CASE(columns_more_than_two_gigabytes_away_are_reached),
          CASE(a_forked_child_leaves_the_code_of_its_parent_alone))

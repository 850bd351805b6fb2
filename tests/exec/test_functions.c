/* The functions give one result on every instruction set. LINEAL_SPACING=1 tries every float, with
 * the baseline's vectors for the reference, which takes over 15 minutes. */
#include "support.h"

enum { ROWS = 1 << 16, FUNCTIONS = 6 };

static void outputs_by(const lineal_table *table, const char *settings, float *outputs) {
    lineal_programs *programs =
        programs_of("r[1] = exp(f1)\n\nr[1] = log(f1)\n\nr[1] = sin(f1)\n\nr[1] = cos(f1)\n\n"
                    "r[1] = tanh(f1)\n\nr[1] = pow(f1, f2)");
    lineal_evaluator *evaluator = evaluator_for(table, settings);
    assert_ok(lineal_evaluate(evaluator, programs->instructions, programs->offsets, FUNCTIONS, NULL,
                              NULL, outputs, NULL, &test_error));
    lineal_evaluator_destroy(evaluator);
    lineal_programs_destroy(programs);
}

TEST(floats_of_every_size_agree) {
    static const char *const paths[] = {"backend vector isa baseline", "backend vector isa avx2",
                                        "backend vector isa avx512"};
    static float expected[FUNCTIONS * ROWS], found[FUNCTIONS * ROWS];
    const char *wanted = getenv("LINEAL_SPACING");
    const uint64_t spacing = wanted ? strtoul(wanted, NULL, 10) : 16411;
    lineal_table *table = generated_table(ROWS, 2);
    for (uint64_t bits = 0; bits <= UINT32_MAX;) {
        for (size_t row = 0; row < ROWS; row++, bits += spacing)
            table->columns[0][row] = flush_denormal((lineal_operand){(uint32_t)bits}.constant);
        outputs_by(table, wanted ? *paths : "backend scalar", expected);
        for (int64_t isa = wanted != NULL; isa <= widest_isa(); isa++) {
            outputs_by(table, paths[isa], found);
            if (memcmp((char *)found, (char *)expected, sizeof found) != 0)
                fail_msg("'%s' differs just below %a", paths[isa], table->columns[0][ROWS - 1]);
        }
    }
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(floats_of_every_size_agree))

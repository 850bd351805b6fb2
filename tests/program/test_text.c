/* The text form of programs. */
#include "support.h"

#include "program/instruction.h"

static void assert_prints_as(const char *text, const char *expected) {
    lineal_programs *programs = programs_of(text);
    char line[128];
    lineal_instruction_format(programs->instructions, NULL, line, sizeof line);
    assert_string_equal(line, expected);
    lineal_programs_destroy(programs);
}

TEST(spellings_that_people_use_are_read) {
    assert_prints_as("r[1]=3.1+f1", "r[1] = 3.1 + f1;");
    assert_prints_as("\xef\xbb\xbf  r[ 2 ] = r[1] -1.5 ; # note\r\n", "r[2] = r[1] - 1.5;");
    assert_prints_as("r[1] = r[1] - -1e-3", "r[1] = r[1] - -0.001;");
    assert_prints_as("if (r[3]>f2);", "if r[3] > f2");
    assert_prints_as("r[256] = pow ( 2,f1 )", "r[256] = pow(2, f1);");
    assert_prints_as("r[1] = add(f1, 100)", "r[1] = f1 + 100;");
    assert_prints_as("r[1] = -f1", "r[1] = neg(f1);");
    assert_prints_as("r[1] = -2", "r[1] = -2;");
}

TEST(any_instruction_round_trips_exactly) {
    Random random = {1};
    lineal_programs *programs = random_programs(200, 50, 256, 100, &random);
    for (size_t i = 0; i < programs->offsets[programs->count]; i++) {
        lineal_instruction original = programs->instructions[i];
        if (original.kinds[0] == LINEAL_CONSTANT)
            original.operands[0].index = (uint32_t)random_bits(&random) & ~(1U << 23);
        char line[128];
        lineal_instruction_format(&original, NULL, line, sizeof line);
        lineal_programs *read = programs_of(line);
        assert_int_equal(read->instructions->operands[0].index, original.operands[0].index);
        instruction_make_canonical(&original);
        instruction_make_canonical(read->instructions);
        assert_true(instructions_equal(read->instructions, &original));
        lineal_programs_destroy(read);
    }
    lineal_programs_destroy(programs);
}

TEST(blank_lines_separate_programs_and_comments_do_not) {
    lineal_programs *programs =
        programs_of("# a\n\nr[1] = 1\n# b\nr[1] = 2\r\n \t\r\n\r\nr[1] = 3");
    assert_int_equal(programs->count, 2);
    assert_int_equal(programs->offsets[1], 2);
    assert_int_equal(programs->offsets[2], 3);
    lineal_programs_destroy(programs);
}

TEST(a_bad_program_names_its_line_and_cause) {
    const char *const cases[][2] = {
        {"r[1] = 1\r\nr[1] = f3", ":2: f3 does not exist"},
        {"r[5] = 1", ":1: r[5] is past the last register"},
        {"r[0] = 1", "register number from 1"},
        {"r[1] = f0", "feature number from 1"},
        {"r[1] = 1e39", "finite"},
        {"r[1] = nan + 1", "finite"},
        {"\n\nr[1] = foo(f1)", ":3: unknown function 'foo'"},
        {"r[1] = pow(f1)", "expected ','"},
        {"r[1] = sin(f1, f2)", "expected ')'"},
        {"r[1] = f1 + f2 + 1", "one operation a line"},
        {"r[1] = f1 +", "the line ends"},
        {"if f1 = f2", "'<' or '>'"},
        {"x = 1", "'r[N] = ...' or 'if'"},
        {"# nothing\n", "no program"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lineal_programs *programs;
        assert_refused(lineal_programs_parse(cases[i][0], 2, settings_of("registers 4"), &programs,
                                             &test_error),
                       LINEAL_BAD_DATA, cases[i][1]);
        assert_null(programs);
    }
}

RUN_TESTS(CASE(spellings_that_people_use_are_read), CASE(any_instruction_round_trips_exactly),
          CASE(blank_lines_separate_programs_and_comments_do_not),
          CASE(a_bad_program_names_its_line_and_cause))

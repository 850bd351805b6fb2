/* Introns. */
#include "support.h"

#include "program/instruction.h"

static void assert_effective(const char *text, const char *expected_text) {
    lineal_programs *program = programs_of(text), *expected = programs_of(expected_text);
    lineal_instruction kept[16];
    RegisterSet live = registers_first(1);
    uint32_t count =
        keep_effective(program->instructions, program->offsets[1], 256, &live, kept + 16);
    assert_int_equal(count, expected->offsets[1]);
    assert_int_equal(first_changed(kept + 16 - count, expected->instructions, count), count);
    lineal_programs_destroy(program);
    lineal_programs_destroy(expected);
}

TEST(overwritten_and_unread_values_are_introns) {
    assert_effective("r[1] = f1\nr[2] = f2\nr[3] = f3\nr[1] = sin(r[2])\nr[2] = 1",
                     "r[2] = f2\nr[1] = sin(r[2])");
}

TEST(a_guarded_assignment_keeps_the_old_value_and_its_conditions) {
    const char *all = "r[1] = f1\nr[2] = f2\nif r[2] < 0\nif f1 > 0\nr[1] = 5";
    assert_effective(all, all);
}

TEST(conditions_go_with_an_intron_and_at_the_end) {
    assert_effective("r[3] = f1\nif r[3] < 0\nr[2] = 1\nr[1] = f2\nif r[3] > 1", "r[1] = f2");
}

TEST(registers_past_64_do_not_alias_the_first) {
    assert_effective("r[2] = 1\nr[66] = 2\nr[65] = 3\nr[1] = r[66]\nr[129] = 4",
                     "r[66] = 2\nr[1] = r[66]");
}

RUN_TESTS(CASE(overwritten_and_unread_values_are_introns),
          CASE(a_guarded_assignment_keeps_the_old_value_and_its_conditions),
          CASE(conditions_go_with_an_intron_and_at_the_end),
          CASE(registers_past_64_do_not_alias_the_first))

/* Stored traces and the memo: what they save, and the traps that they must avoid. */
#include "support.h"

enum { ROWS = 100 };

typedef struct {
    uint64_t executed; /* instructions of the child */
    lineal_work work;
} Outcome;

/* Scores the parent and then the child, whose loss must be what it is without a parent. */
static Outcome breed(const char *settings, const char *parent_text, const char *child_text) {
    lineal_table *table = generated_table(ROWS, 3);
    lineal_evaluator *cached = evaluator_for(table, settings), *fresh = evaluator_for(table, "");
    lineal_programs *parent = programs_of(parent_text), *child = programs_of(child_text);
    double loss, expected;
    assert_ok(lineal_evaluate(cached, parent->instructions, parent->offsets, 1, NULL, &loss, NULL,
                              NULL, &test_error));
    uint64_t before = lineal_evaluator_work(cached)->executed;
    assert_ok(lineal_evaluate(cached, child->instructions, child->offsets, 1, (int32_t[]){0}, &loss,
                              NULL, NULL, &test_error));
    assert_ok(lineal_evaluate(fresh, child->instructions, child->offsets, 1, NULL, &expected, NULL,
                              NULL, &test_error));
    assert_true(loss == expected);
    Outcome outcome = {.work = *lineal_evaluator_work(cached)};
    outcome.executed = (outcome.work.executed - before) / ROWS;
    lineal_programs_destroy(parent);
    lineal_programs_destroy(child);
    lineal_evaluator_destroy(cached);
    lineal_evaluator_destroy(fresh);
    lineal_table_destroy(table);
    return outcome;
}

#define ONE_THREAD "threads 1 registers 3 "
#define HEAD "r[1] = f1 + 1\nr[1] = r[1] * f2\n"
#define MIDDLE "r[1] = r[1] - f3\nr[1] = r[1] * 3\n"
#define TAIL "r[1] = r[1] + f1\nr[1] = r[1] / 2\n"

TEST(an_offspring_resumes_at_the_last_point_before_its_change) {
    const char *parent = HEAD MIDDLE TAIL;
    assert_int_equal(
        breed(ONE_THREAD "cache 2", parent, HEAD MIDDLE "r[1] = r[1] + f1\nr[1] = r[1] / 4")
            .executed,
        2);
    assert_int_equal(
        breed(ONE_THREAD "cache 2", parent, HEAD "r[1] = r[1] - f3\nr[1] = r[1] * 3.5\n" TAIL)
            .executed,
        4);
    assert_int_equal(
        breed(ONE_THREAD "cache 2", parent, "r[1] = f1 + 2\nr[1] = r[1] * f2\n" MIDDLE TAIL)
            .executed,
        6);
    assert_int_equal(breed(ONE_THREAD "cache 2 backend scalar", parent, HEAD TAIL).executed, 2);
}

TEST(a_register_that_was_dead_in_the_parent_is_computed_again) {
    const char *parent = "r[2] = f2 * 7\nr[1] = f1 + 1\nr[1] = r[1] * 2\nr[1] = r[1] + 1";
    const char *child = "r[2] = f2 * 7\nr[1] = f1 + 1\nr[1] = r[1] * 2\nr[1] = r[1] + r[2]";
    assert_int_equal(breed(ONE_THREAD "cache 1", parent, child).executed, 4);
    assert_int_equal(breed(ONE_THREAD "cache 1 skip-introns off", parent, child).executed, 2);
}

TEST(no_point_falls_between_a_condition_and_what_it_guards) {
    const char *parent =
        "r[1] = f1\nif f2 < 0\nif f3 < 0\nr[1] = 5\nr[1] = r[1] * 2\nr[1] = r[1] + 1";
    const char *child =
        "r[1] = f1\nif f2 < 0\nif f3 < 0\nr[1] = 6\nr[1] = r[1] * 2\nr[1] = r[1] + 1";
    assert_int_equal(breed(ONE_THREAD "cache 5", parent, child).executed, 5);
}

TEST(a_full_arena_costs_speed_only) {
    Outcome outcome =
        breed(ONE_THREAD "cache 2 cache-memory 1K", HEAD MIDDLE TAIL, HEAD MIDDLE MIDDLE);
    assert_int_equal(outcome.executed, 6);
    assert_int_equal(outcome.work.snapshots_declined, 4);
    assert_int_equal(outcome.work.arena_bytes, 0);
}

TEST(the_memo_sees_through_introns_but_not_through_constants) {
    assert_int_equal(breed(ONE_THREAD "cache off", HEAD "r[2] = 1", HEAD "r[3] = 2").executed, 0);
    assert_int_equal(breed(ONE_THREAD "cache off memo off", HEAD, HEAD).executed, 2);
    assert_int_equal(
        breed(ONE_THREAD "cache off", "r[1] = f1 + 1", "r[1] = f1 + 1.0000001").executed, 1);
}

TEST(the_best_number_of_points_follows_the_square_root_rule) {
    assert_int_equal(best_cache_points(200, 2, 1), 6);
    assert_int_equal(best_cache_points(200, 2, 12.5), 1);
    assert_int_equal(best_cache_points(10, 8, 1), 0);
}

RUN_TESTS(CASE(an_offspring_resumes_at_the_last_point_before_its_change),
          CASE(a_register_that_was_dead_in_the_parent_is_computed_again),
          CASE(no_point_falls_between_a_condition_and_what_it_guards),
          CASE(a_full_arena_costs_speed_only),
          CASE(the_memo_sees_through_introns_but_not_through_constants),
          CASE(the_best_number_of_points_follows_the_square_root_rule))

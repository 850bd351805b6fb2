/* Columns that number the rows. */
#include "tables.h"

#include "base/phrase.h"

static const int in_order[] = {1, 2, 3, 4, 5, 6};

static lineal_table *numbered(const char *name, const int *numbers, const char *settings) {
    Phrase text = PHRASE("%s,x,y\n", name);
    for (int row = 0; row < 6; row++)
        phrase_add(&text, "%d,%d.5,%c\n", numbers[row], row % 4, "ab"[row / 3]);
    return table_of(text.text, settings, NULL);
}

static void assert_outcome(lineal_table *table, size_t features, const char *note) {
    assert_int_equal(table->features, features);
    if (*note)
        assert_noted(table, note);
    else
        assert_string_equal(lineal_table_notes(table), "");
    lineal_table_destroy(table);
}

TEST(an_identifier_is_left_out_and_can_be_kept) {
    const char *const names[] = {"Id",         "PassengerId", "user_id", "index",
                                 "Serial No.", "Unnamed: 0",  "Nr"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_outcome(numbered(names[i], in_order, ""), 1, PHRASE("Left out '%s'", names[i]).text);
    assert_outcome(numbered("Id", (int[]){104, 101, 109, 102, 106, 107}, ""), 1, "pass --keep Id.");
    assert_outcome(numbered("Row ID", in_order, ""), 1, "pass --keep 1.");
    assert_outcome(numbered("Id", in_order, "keep Id"), 2, "");
    assert_outcome(numbered("", in_order, "keep 1"), 2, "");
    assert_outcome(numbered("Id", in_order, "keep all"), 2, "");
    assert_outcome(numbered("", in_order, "keep all"), 1, "");
    assert_outcome(numbered("Id", in_order, "ignore x"), 1, "Warning: 'Id' seems only to number");
}

TEST(any_other_counter_is_used_with_a_note) {
    const char *const names[] = {"step",          "acid",         "GRID",
                                 "atomic number", "No. of rooms", "Week No."};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_outcome(numbered(names[i], in_order, ""), 2, "counts the rows, and is used");
    assert_outcome(numbered("step", in_order, ""), 2, "pass --ignore step.");
    assert_outcome(numbered("step", in_order, "ignore x"), 1, "");
}

TEST(numbers_that_repeat_or_spread_are_plain_features) {
    assert_outcome(numbered("Id", (int[]){1, 2, 2, 4, 5, 6}, ""), 2, "");
    assert_outcome(numbered("ID", (int[]){10, 15, 20, 25, 32, 40}, ""), 2, "");
}

RUN_TESTS(CASE(an_identifier_is_left_out_and_can_be_kept),
          CASE(any_other_counter_is_used_with_a_note),
          CASE(numbers_that_repeat_or_spread_are_plain_features))

/* What compare says of two commands, given their times. */
#include "support.h"

#include "report/compare.h"

enum { ROUNDS = 128 };

static double seconds[2][MOST_ROUNDS];

/* Empty for no change. */
static Phrase change_found(void) {
    json_t *found = json_of_command_comparison(
        &(CommandTimes){.count = 2, .rounds = ROUNDS, .seconds = seconds}, 1);
    const char *change = json_string_value(json_object_get(found, "change"));
    const Phrase text = PHRASE("%s", change ? change : "");
    json_decref(found);
    return text;
}

/* The second command is `spread` above its ratio for half of the time, and as far below after. */
static Phrase change_with(double ratio, double spread) {
    for (size_t round = 0; round < ROUNDS; round++) {
        seconds[0][round] = 1;
        seconds[1][round] = ratio + (round < ROUNDS / 2 ? spread : -spread);
    }
    return change_found();
}

TEST(a_change_needs_its_whole_interval_beyond_one_percent) {
    assert_string_equal(change_with(1.05, 0.035).text, "slower");
    assert_string_equal(change_with(0.95, 0.035).text, "faster");
    assert_string_equal(change_with(1.05, 0.045).text, "");
    assert_string_equal(change_with(1.005, 0).text, "");
}

TEST(interruptions_of_most_rounds_neither_hide_a_change_nor_make_one) {
    for (size_t round = 0; round < ROUNDS; round++) {
        seconds[0][round] = round % 4 == 0 ? 1 : 1.3;
        seconds[1][round] = round % 4 == 1 ? 1.05 : 1.2;
    }
    assert_string_equal(change_found().text, "slower");
    for (size_t round = 1; round < ROUNDS; round += 4)
        seconds[1][round] = 1;
    assert_string_equal(change_found().text, "");
}

RUN_TESTS(CASE(a_change_needs_its_whole_interval_beyond_one_percent),
          CASE(interruptions_of_most_rounds_neither_hide_a_change_nor_make_one))

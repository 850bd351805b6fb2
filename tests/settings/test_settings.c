/* Settings to and from text. */
#include "support.h"

#include "search/representation.h"

static void assert_setting(const lineal_settings *settings, const char *name,
                           const char *expected) {
    char text[256];
    lineal_settings_get(settings, name, text, sizeof text);
    assert_string_equal(text, expected);
}

TEST(every_default_reads_back_as_it_is_listed) {
    const lineal_setting_info *info;
    for (size_t index = 0; (info = lineal_setting_at(index)); index++)
        assert_setting(settings_of("%s", ""), info->name, info->initial);
}

TEST(values_print_in_their_plain_form) {
    const char *const cases[][3] = {{"cache", "0", "off"},
                                    {"cache", "7", "7"},
                                    {"cache-memory", "1.5GiB", "1536M"},
                                    {"cache-memory", "100", "100"},
                                    {"length", "9:9", "9"},
                                    {"ops", "if,mul,add", "add,mul,if"},
                                    {"isa", "avx2", "avx2"},
                                    {"generations", "0", "0"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_setting(settings_of("%s %s", cases[i][0], cases[i][1]), cases[i][0], cases[i][2]);
}

TEST(a_bad_value_is_named_and_changes_nothing) {
    const char *const cases[][2] = {{"threads", "0"},       {"threads", "-1"},
                                    {"threads", "2x"},      {"threads", "N"},
                                    {"length", "5:4"},      {"length", "5:"},
                                    {"elitism", "nan"},     {"elitism", "1.1"},
                                    {"cache-memory", "1Q"}, {"cache-memory", "M"},
                                    {"ops", "plus"},        {"ops", "if"},
                                    {"memo", "auto"},       {"seed", "99999999999999999999"}};
    lineal_settings settings = settings_or_defaults(NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(lineal_settings_set(&settings, cases[i][0], cases[i][1], &test_error),
                       LINEAL_BAD_SETTING, cases[i][1]);
    assert_int_equal(settings.threads, AUTO);
    assert_int_equal(settings.given, 0);
}

static lineal_settings resolved(const char *pairs, size_t classes) {
    lineal_settings settings = *settings_of("%s", pairs);
    static ColumnInfo info[4];
    const lineal_table table = {.features = 3, .classes = classes, .info = info};
    assert_ok(parameters_resolve(&settings, &table, &test_error));
    return settings;
}

TEST(given_settings_beat_the_preset_and_the_defaults_give_way) {
    lineal_settings settings = resolved("preset thesis length 200", 0);
    assert_setting(&settings, "length", "200");
    assert_setting(&settings, "registers", "2");
    assert_setting(&settings, "ops", "add,sub,mul,div");
    assert_int_equal(resolved("preset thesis", 10).registers, 10);
    assert_int_equal(resolved("time-limit 1 preset thesis", 0).generations, UNLIMITED);
    assert_int_equal(resolved("time-limit 1 generations 5", 0).generations, 5);
    settings = resolved("readout off crossover 0.8", 0);
    assert_setting(&settings, "mutation", "0.15");
    settings = *settings_of("crossover 0.8 mutation 0.3");
    lineal_table *table = generated_table(5, 1);
    assert_refused(parameters_resolve(&settings, table, &test_error), LINEAL_BAD_SETTING,
                   "more than 1");
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(every_default_reads_back_as_it_is_listed), CASE(values_print_in_their_plain_form),
          CASE(a_bad_value_is_named_and_changes_nothing),
          CASE(given_settings_beat_the_preset_and_the_defaults_give_way))

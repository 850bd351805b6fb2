/* Each reader takes its fixture, and survives what fuzzing has found. A case is named READER-WHAT.
 */
#include "support.h"

#include "base/input.h"
#include "readers.h"
#include <glob.h>

static int feed_file(const char *path) {
    char *bytes, reader[16];
    size_t size;
    const char *name = strrchr(path, '/') + 1;
    snprintf(reader, sizeof reader, "%.*s", (int)strcspn(name, "-"), name);
    assert_ok(input_read_bytes(path, MIB, &bytes, &size, &test_error));
    const int accepted = feed_reader(reader, (const uint8_t *)bytes, size);
    free(bytes);
    return accepted;
}

TEST(the_seeds_are_accepted) {
    const char *const seeds[] = {FIXTURES "/table-1.csv", FIXTURES "/program-1.txt",
                                 FIXTURES "/model-1.json", FIXTURES "/config-1.json",
                                 FIXTURES "/checkpoint-1"};
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        assert_true(feed_file(seeds[i]));
}

TEST(found_cases_do_no_harm) {
    glob_t cases;
    assert_int_equal(glob(FIXTURES "/fuzzed/*", 0, NULL, &cases), 0);
    for (size_t i = 0; i < cases.gl_pathc; i++)
        feed_file(cases.gl_pathv[i]);
    globfree(&cases);
}

RUN_TESTS(CASE(the_seeds_are_accepted), CASE(found_cases_do_no_harm))

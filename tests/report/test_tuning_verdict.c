/* What a tuning that ran out of time asks for. */
#include "support.h"

#include "report/profile.h"

static Phrase verdict_for(double time_limit, double run_seconds, double seconds_needed) {
    const lineal_tuning tuning = {.measured = true,
                                  .seconds_needed = seconds_needed,
                                  .run_seconds = run_seconds,
                                  .seconds_worth = 20 * run_seconds};
    return describe_tuning(&(TuningResult){&tuning, time_limit, 0.75});
}

TEST(it_asks_for_no_more_time_than_the_run_is_worth) {
    assert_non_null(strstr(verdict_for(12, 0.6, 891).text, "would hardly pay"));
    assert_non_null(strstr(verdict_for(1, 0.6, 891).text, "up to 12 seconds"));
    assert_non_null(strstr(verdict_for(30, 3600, 891).text, "about 1188 seconds"));
    assert_null(strstr(verdict_for(12, 0.6, 0).text, "too short"));
}

RUN_TESTS(CASE(it_asks_for_no_more_time_than_the_run_is_worth))

/* The standard suite, on small workloads. */
#include "support.h"

#include "measure/standard.h"

static void ignore_progress(void *context, double done) {
    (void)context;
    (void)done;
}

TEST(a_wrong_digest_fails_the_suite_and_gives_no_score) {
    static const lineal_machine machine = {.worker_count = 2};
    static Suite suite = {.machine = &machine, .repeats = 1, .on_progress = ignore_progress};
    StandardWorkload workloads[STANDARD_WORKLOADS];
    for (size_t i = 0; i < STANDARD_WORKLOADS; i++)
        workloads[i] = (StandardWorkload){"small", "", 8, 2, "population 8 generations 2", "0123"};
    assert_int_equal(standard_run(&suite, workloads, &test_error), LINEAL_SYSTEM);
    assert_non_null(strstr(test_error.message, "the small workload"));
    assert_non_null(strstr(test_error.message, "in place of 0123"));
    assert_true(isnan(suite.standard.score));
}

RUN_TESTS(CASE(a_wrong_digest_fails_the_suite_and_gives_no_score))

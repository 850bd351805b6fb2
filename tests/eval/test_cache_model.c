/* What --cache auto chooses, from made-up observations. */
#include "support.h"

/* A vector generation whose run time grows with its rows. */
static Observation vector_generation(double rows, double shared_share, bool sharing) {
    double left = sharing ? 1 - shared_share : 1;
    return (Observation){.use = {sharing},
                         .can_share = true,
                         .rows = rows,
                         .population = 1000,
                         .executed = 5e4 * left,
                         .shared = 5e4 * (1 - left),
                         .compile_seconds = sharing ? 5e-4 : 2e-4,
                         .run_seconds = 5e4 * left * rows / 3e10};
}

/* The share of 1,000 generations in which it shares. */
static double time_sharing(double rows, double shared_share) {
    double belief = CACHE_MODEL_START;
    CacheUse use = {0};
    int count = 0;
    for (int generation = 0; generation < 1000; generation++) {
        const Observation seen = vector_generation(rows, shared_share, use.sharing);
        use = cache_model_choose(&belief, &seen);
        assert_int_equal(use.points, 0);
        count += use.sharing;
    }
    return count / 1000.0;
}

TEST(sharing_runs_where_it_pays_and_is_only_probed_where_it_might) {
    assert_true(time_sharing(4096, 0.35) == 1);
    assert_true(time_sharing(100, 0.35) == 0);
    assert_between(time_sharing(4096, 0.01), 0.005, 0.12);
}

static uint32_t scalar_points(double length, double rows, double k, double snapshots) {
    const Observation seen = {.rows = rows,
                              .registers = 2,
                              .population = 1000,
                              .length = length,
                              .effective_length = length,
                              .executed = 1e5,
                              .run_seconds = 1e5 * rows * 1e-9,
                              .copy_seconds = (k - 1) * 1e-9,
                              .snapshots = snapshots};
    double belief = CACHE_MODEL_START;
    CacheUse use = cache_model_choose(&belief, &seen);
    assert_false(use.sharing);
    return use.points;
}

TEST(scalar_points_follow_length_copy_cost_budget_and_rows) {
    assert_int_equal(scalar_points(200, 1000, 1, 1e6), 6);
    assert_int_equal(scalar_points(200, 1000, 3, 1e6), 3);
    assert_int_equal(scalar_points(10, 1000, 1, 1e6), 0);
    assert_int_equal(scalar_points(200, 1000, 1, 2500), 2);
    assert_int_equal(scalar_points(200, 1000, 1, 100), 0);
    assert_int_equal(scalar_points(200, 2, 1, 1e6), 0);
}

RUN_TESTS(CASE(sharing_runs_where_it_pays_and_is_only_probed_where_it_might),
          CASE(scalar_points_follow_length_copy_cost_budget_and_rows))

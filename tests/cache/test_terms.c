/* Terms' values and inner products, kept across generations. */
#include "support.h"

#define WORKLOAD "population 60 generations 60 "

static lineal_table *wavy_table(size_t rows) {
    lineal_table *table = generated_table(rows, 5);
    for (size_t row = 0; row < rows; row++)
        table->columns[5][row] += sinf(40 * table->columns[0][row] * table->columns[3][row]);
    return table;
}

static lineal_work work_of(const lineal_table *table, const char *speed, lineal_run *reference) {
    lineal_run *run = finished_run(table, settings_of(WORKLOAD "%s", speed));
    const lineal_work work = *lineal_run_work(run);
    assert_ok(replicas_agree(reference, run, &test_error));
    lineal_run_destroy(run);
    return work;
}

TEST(an_offspring_pays_for_what_changed_on_any_number_of_workers) {
    lineal_table *table = wavy_table(200);
    lineal_run *uncached = finished_run(table, settings_of(WORKLOAD "cache off threads 1"));
    const lineal_work afresh = *lineal_run_work(uncached);
    const lineal_work one = work_of(table, "threads 1", uncached),
                      many = work_of(table, "threads 16", uncached);
    assert_true(!afresh.products_inherited && !afresh.saved_by_traces && !afresh.arena_bytes);
    assert_true(one.products_inherited && one.saved_by_traces && one.screened == afresh.screened);
    assert_true(2 * one.products_computed < afresh.products_computed);
    assert_true(one.screened > 10 * one.fitted);
    assert_between((double)(many.executed + many.rolled_back) /
                       (double)(one.executed + one.rolled_back),
                   0.9, 1.1);
    lineal_run_destroy(uncached);
    lineal_table_destroy(table);
}

TEST(a_full_arena_costs_speed_only) {
    lineal_table *table = wavy_table(200);
    lineal_run *roomy = finished_run(table, settings_of(WORKLOAD "threads 1"));
    const lineal_work tight = work_of(table, "threads 3 cache-memory 200K", roomy);
    assert_true(tight.snapshots_stored && tight.snapshots_declined && tight.products_inherited);
    assert_true(tight.arena_bytes <= 200 * KIB && !lineal_run_work(roomy)->snapshots_declined);
    lineal_run_destroy(roomy);
    lineal_table_destroy(table);
}

static double leave_one_out_of_a_line(const float *x, const float *y, size_t rows) {
    double mean_x = 0, mean_y = 0, xx = 0, xy = 0, loss = 0, n = (double)rows;
    for (size_t row = 0; row < rows; row++) {
        mean_x += x[row] / n;
        mean_y += y[row] / n;
    }
    for (size_t row = 0; row < rows; row++) {
        xx += (x[row] - mean_x) * (x[row] - mean_x);
        xy += (x[row] - mean_x) * (y[row] - mean_y);
    }
    for (size_t row = 0; row < rows; row++)
        loss += pow((y[row] - mean_y - xy / xx * (x[row] - mean_x)) /
                        (1 - 1 / n - pow(x[row] - mean_x, 2) / xx),
                    2);
    return loss / n;
}

/* A fit for each 4,096 rows would differ by some 4e-4. */
TEST(one_readout_is_fitted_to_all_rows) {
    lineal_table *table = generated_table(9000, 1);
    for (size_t row = 0; row < table->rows; row++)
        table->columns[1][row] = 2 * table->columns[0][row] + (row % 2 ? 1.0F : -1.0F);
    lineal_run *run = finished_run(
        table,
        settings_of("readout 1 ops add population 8 generations 1 validation 0 sample unlimited"));
    assert_int_equal(front_of(run)->search_rows, 9000);
    const double expected = leave_one_out_of_a_line(table->columns[0], table->columns[1], 9000);
    assert_between(lineal_run_progress(run)->best_loss / expected, 1 - 2e-5, 1 + 2e-5);
    lineal_run_destroy(run);
    lineal_table_destroy(table);
}

TEST(memory_is_flat_over_ten_thousand_generations) {
    lineal_table *table = wavy_table(30);
    lineal_run *run;
    assert_ok(lineal_run_create(
        table, settings_of("population 4 readout 3 generations 10000 threads 1 memo off"), &run,
        &test_error));
    lineal_run_advance(run, 1000, 0);
    const lineal_work early = *lineal_run_work(run);
    lineal_run_advance(run, 0, 0);
    const lineal_work *late = lineal_run_work(run);
    assert_true(late->snapshots_stored > 5 * early.snapshots_stored && !late->snapshots_declined);
    assert_true(late->arena_bytes < 1.5 * (double)early.arena_bytes);
    lineal_run_destroy(run);
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(an_offspring_pays_for_what_changed_on_any_number_of_workers),
          CASE(a_full_arena_costs_speed_only), CASE(one_readout_is_fitted_to_all_rows),
          CASE(memory_is_flat_over_ten_thousand_generations))

/* Forecasts of work whose schedule is known. It is booked in hours, beside which the real time of a
 * test is nothing, however busy the machine. */
#include "support.h"

enum { ITEMS_EACH = 32 };

static const double hour = 3600;
static const uint32_t worker_counts[] = {2, 6, 16, 64, 256};

static void spend(Worker *worker, int phase, double hours) {
    virtual_spend(pool_virtual_time(worker->pool), phase, hours * hour);
}

static Ledger ledger_of(PoolJob *job, uint32_t workers) {
    lineal_settings settings = *settings_of("threads %u", workers);
    settings.forecast = (Forecasting){80e-9};
    Pool *pool;
    assert_ok(pool_create(&settings, &pool, &test_error));
    pool_deal(pool, ITEMS_EACH * workers);
    pool_run(pool, job, NULL);
    const Ledger ledger = *virtual_ledger(pool_virtual_time(pool));
    pool_destroy(pool);
    return ledger;
}

static void assert_hours(double seconds, double hours) {
    assert_between(seconds / hour, hours - 1e-3, hours + 1e-3);
}

static void claim_all(Worker *worker) {
    uint64_t steals = 0;
    for (Range range; pool_claim(worker, 1, &range, &steals);)
        spend(worker, PHASE_INTERPRET, range.end - range.begin);
}

static void select_alone(Worker *worker, void *context) {
    (void)context;
    spend(worker, PHASE_SELECT, 8);
}

static void with_a_serial_part(Worker *worker, void *context) {
    claim_all(worker);
    pool_sync(worker, select_alone, context);
}

TEST(a_serial_part_follows_amdahls_law) {
    for (size_t i = 0; i < COUNT_OF(worker_counts); i++) {
        const Ledger ledger = ledger_of(with_a_serial_part, worker_counts[i]);
        assert_hours(ledger.elapsed, ITEMS_EACH + 8);
        assert_hours(ledger.serial, 8);
        assert_hours(ledger.worked, ITEMS_EACH * worker_counts[i] + 8);
        assert_hours(ledger.saved[PHASE_SELECT][5], 4);
        assert_hours(ledger.saved[PHASE_INTERPRET][5], ITEMS_EACH / 2.0);
    }
}

static void with_a_long_task(Worker *worker, void *context) {
    (void)context;
    if (!worker->index)
        spend(worker, PHASE_COPY, 100);
    claim_all(worker);
}

/* The others steal its slice meanwhile, so their own work comes to count for nothing. */
TEST(one_long_task_sets_the_time_and_is_the_only_gain) {
    for (size_t i = 0; i < COUNT_OF(worker_counts); i++) {
        const Ledger ledger = ledger_of(with_a_long_task, worker_counts[i]);
        assert_hours(ledger.elapsed, 100);
        assert_hours(ledger.saved[PHASE_COPY][2], 20);
        assert_hours(ledger.saved[PHASE_INTERPRET][5], 0);
    }
}

static void with_uneven_shares(Worker *worker, void *context) {
    (void)context;
    spend(worker, PHASE_INTERPRET, 1 + worker->index);
}

TEST(uneven_shares_wait_for_the_largest) {
    for (size_t i = 0; i < COUNT_OF(worker_counts); i++) {
        const double workers = worker_counts[i];
        const Ledger ledger = ledger_of(with_uneven_shares, worker_counts[i]);
        assert_hours(ledger.elapsed, workers);
        assert_hours(ledger.worked, workers * (workers + 1) / 2);
    }
}

static void with_every_other_slice_empty(Worker *worker, void *context) {
    (void)context;
    uint64_t steals = 0;
    for (Range range; pool_claim(worker, 1, &range, &steals);)
        spend(worker, PHASE_INTERPRET, range.begin / ITEMS_EACH % 2 ? 0 : range.end - range.begin);
}

TEST(stealing_evens_out_uneven_slices) {
    for (size_t i = 0; i < COUNT_OF(worker_counts); i++)
        assert_hours(ledger_of(with_every_other_slice_empty, worker_counts[i]).elapsed,
                     ITEMS_EACH / 2.0);
}

RUN_TESTS(CASE(a_serial_part_follows_amdahls_law),
          CASE(one_long_task_sets_the_time_and_is_the_only_gain),
          CASE(uneven_shares_wait_for_the_largest), CASE(stealing_evens_out_uneven_slices))

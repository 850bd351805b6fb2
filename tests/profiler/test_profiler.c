/* The profiler on its own. Checks of time are one-sided or very wide, so that noise cannot fail
 * them. */
#include "support.h"

#include <jansson.h>
#include <sys/mman.h>

enum { FIRST, SECOND, PHASES };
static const char *const names[PHASES] = {"first", "second"};

static void work(causal_thread *thread, int phase, uint64_t nanoseconds) {
    causal_phase(thread, phase);
    for (uint64_t end = causal_now() + nanoseconds; causal_now() < end;) {
    }
    causal_phase(thread, CAUSAL_OTHER);
}

/* A delay that is interrupted overshoots, and shortens the next one. So only most attempts must
 * last long enough; without the delay, only those that were interrupted would. */
enum { ATTEMPTS = 50 };

TEST(a_trial_delays_all_work_but_the_target_and_never_waiting) {
    causal_profiler *profiler = causal_create(names, PHASES, 1);
    double least_excess = INFINITY;
    int delayed = 0;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        causal_begin(profiler, FIRST, 0.75);
        causal_thread *thread = causal_join(profiler, 0);
        assert_true(causal_stretch(thread) == 4);
        causal_progress(thread);
        work(thread, FIRST, 300000);
        work(thread, SECOND, 100000);
        for (uint64_t end = causal_wait(thread) + 300000; causal_now() < end;) {
        }
        causal_resume(thread, 0);
        causal_progress(thread);
        causal_leave(thread);
        causal_trial trial;
        causal_end(profiler, &trial);
        assert_int_equal(trial.units, 1);
        delayed += trial.seconds >= 1e-3;
        least_excess = fmin(least_excess, trial.seconds - 300e-6 - trial.worked[FIRST] -
                                              4 * (trial.worked[SECOND] + trial.other));
    }
    assert_true(delayed > ATTEMPTS / 2);
    assert_true(least_excess < 250e-6); /* stretching the wait or the target would add 900 us */
    causal_destroy(profiler);
}

TEST(the_latency_of_waking_is_stretched) {
    causal_profiler *profiler = causal_create(names, PHASES, 1);
    causal_begin(profiler, FIRST, 0.9);
    int delayed = 0;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        causal_thread *thread = causal_join(profiler, 0);
        uint64_t released_at = causal_wait(thread);
        while (causal_now() < released_at + 100000) {
        }
        causal_resume(thread, released_at);
        causal_leave(thread);
        delayed += causal_now() - released_at > 900000;
    }
    assert_true(delayed > ATTEMPTS / 2);
    causal_destroy(profiler);
}

TEST(a_prediction_takes_out_a_change_in_the_speed_of_work) {
    const causal_trial baseline = {.units = 2, .seconds = 10, .worked = {6, 4}};
    const causal_trial steady = {FIRST, 0.5, 2, 14, 0, {6, 4}};
    const causal_trial sluggish = {FIRST, 0.5, 1, 14, 0, {6, 4}};
    assert_true(causal_predict_seconds(NULL, &baseline, &steady) == 7);
    assert_true(causal_predict_seconds(NULL, &baseline, &sluggish) == 7);
    assert_true(causal_predict_seconds(NULL, &(causal_trial){.units = 2}, &sluggish) == 14);
}

TEST(intervals_cover_the_truth_through_stalls_and_uneven_pairs) {
    enum { TRIES = 2000, PAIRS = 30 };
    Random random = {7};
    int covered = 0;
    double half_width = 0;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        double seconds[2][PAIRS];
        for (int pair = 0; pair < PAIRS; pair++) {
            double length = 1 + random_unit(&random);
            for (int arm = 0; arm < 2; arm++)
                seconds[arm][pair] = length * (arm ? 0.7 : 1) * (1 + 0.1 * random_unit(&random)) *
                                     (random_below(&random, 30) ? 1 : 5);
        }
        causal_estimate saving = causal_saving(seconds[0], seconds[1], PAIRS);
        covered += saving.low <= 0.3 && saving.high >= 0.3;
        half_width += (saving.high - saving.value) / TRIES;
    }
    assert_between(covered / (double)TRIES, 0.93, 0.98);
    assert_between(half_width, 0.005, 0.02);
    assert_true(isnan(causal_saving((double[]){1, 1}, (double[]){1, 1}, 2).value));
}

typedef struct {
    causal_profiler *profiler;
    atomic_bool stop;
} Loop;

static void *run_freely(void *context) {
    Loop *loop = context;
    causal_thread *thread = causal_join(loop->profiler, 0);
    while (!loop->stop) {
        work(thread, FIRST, 10000);
        work(thread, SECOND, 90000);
        causal_progress(thread);
    }
    causal_leave(thread);
    return NULL;
}

/* By the estimates alone, since on a busy machine their intervals may never part. */
static bool second_leads(const causal_study *study) {
    causal_estimate second = causal_study_saving(study, SECOND, CAUSAL_SPEEDUPS / 2);
    return second.pairs >= 5 && causal_study_share(study, SECOND) > 0.5 &&
           second.value > causal_study_saving(study, FIRST, CAUSAL_SPEEDUPS / 2).value;
}

TEST(a_study_can_watch_threads_that_run_on_their_own) {
    Loop loop = {causal_create(names, PHASES, 1), false};
    causal_study *study = causal_study_create(loop.profiler, NULL, NULL);
    char warning[256];
    assert_true(causal_study_warning(study, 0, warning, sizeof warning));
    assert_non_null(strstr(warning, "Too short"));
    assert_int_equal(causal_study_limit(study), -1);

    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_freely, &loop), 0);
    for (int slice = 0; slice < 120 && !second_leads(study); slice++)
        assert_true(causal_study_run(study, 0.5));
    loop.stop = true;
    pthread_join(thread, NULL);
    assert_true(second_leads(study));
    causal_study_destroy(study);
    causal_destroy(loop.profiler);
}

TEST(a_study_ends_with_its_threads_and_is_written_whole) {
    Loop loop = {causal_create(names, PHASES, 4096), false};
    causal_study *study = causal_study_create(loop.profiler, NULL, NULL);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_freely, &loop), 0);
    while (isnan(causal_study_saving(study, SECOND, 1).value))
        causal_study_run(study, 0.2);
    loop.stop = true;
    pthread_join(thread, NULL);
    assert_false(causal_study_run(study, 1e6));

    /* Only one of all those threads ran. */
    causal_doubt doubt;
    for (int index = 0; causal_study_doubt(study, index, &doubt); index++)
        assert_int_not_equal(doubt.kind, CAUSAL_OVERSUBSCRIBED);

    FILE *file = tmpfile();
    assert_true(causal_study_write_json(study, file));
    rewind(file);
    json_t *result = json_loadf(file, 0, NULL), *curve;
    assert_int_equal(json_unpack(result, "{s{s{so}}}", "phases", "second", "curve", &curve), 0);
    assert_true(json_number_value(json_object_get(json_array_get(curve, 5), "saved")) ==
                causal_study_saving(study, SECOND, 5).value);
    json_decref(result);
    fclose(file);
    causal_study_destroy(study);
    causal_destroy(loop.profiler);
}

TEST(counts_and_spans_fall_in_the_right_phase) {
    enum { PAGES = 64, PAGE_BYTES = 65536 };
    causal_profiler *profiler = causal_create(names, PHASES, 2);
    assert_true(causal_count_events(profiler, "page-faults, no-such-event") &&
                causal_record(profiler, 3));
    volatile char *pages = mmap(NULL, (size_t)PAGES * PAGE_BYTES, PROT_READ | PROT_WRITE,
                                MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    causal_thread *thread = causal_join(profiler, 1);
    causal_phase(thread, SECOND);
    for (size_t page = 0; page < PAGES; page++)
        pages[page * PAGE_BYTES] = 1;
    work(thread, FIRST, 1000);
    causal_leave(thread);

    size_t count;
    const causal_span *spans = causal_timeline(profiler, 1, &count);
    assert_int_equal(count, 3);
    assert_true(spans[1].phase == SECOND && spans[2].phase == FIRST &&
                spans[1].end == spans[2].start);
    const char *unavailable;
    assert_string_equal(causal_event(profiler, 1, &unavailable), "no-such-event");
    assert_non_null(unavailable);
    assert_true(isnan(causal_event_count(profiler, 1, -1, FIRST)));
    causal_event(profiler, 0, &unavailable);
    double faults[] = {causal_event_count(profiler, 0, 1, SECOND),
                       causal_event_count(profiler, 0, 1, FIRST),
                       causal_event_count(profiler, 0, 0, SECOND)};
    causal_destroy(profiler);
    if (unavailable)
        skip();
    assert_true(faults[0] >= PAGES && faults[1] < PAGES && faults[2] == 0);
}

RUN_TESTS(CASE(a_trial_delays_all_work_but_the_target_and_never_waiting),
          CASE(the_latency_of_waking_is_stretched),
          CASE(a_prediction_takes_out_a_change_in_the_speed_of_work),
          CASE(intervals_cover_the_truth_through_stalls_and_uneven_pairs),
          CASE(a_study_can_watch_threads_that_run_on_their_own),
          CASE(a_study_ends_with_its_threads_and_is_written_whole),
          CASE(counts_and_spans_fall_in_the_right_phase))

/* Counters on machines that this one need not be: the mock is compiled in. */
#include "../interpose/fake_counters.c" // NOLINT(bugprone-suspicious-include)

#include "checks.h"

#include <fcntl.h>
#include <sys/resource.h>

enum { WHOLE, PART, PHASES };
static const char *const names[PHASES] = {"whole", "part"};

static causal_profiler *counting(const char *mode, const char *events, int threads) {
    setenv("FAKE_COUNTERS", mode, 1);
    causal_profiler *profiler =
        causal_create_nested(names, (int[]){CAUSAL_OTHER, WHOLE}, PHASES, threads);
    assert_true(causal_count_events(profiler, events));
    return profiler;
}

static void spend(causal_thread *thread, int phase) {
    causal_phase(thread, phase);
    for (uint64_t start = causal_now(); causal_now() == start;) {
    }
}

/* One read falls in the part, and one in the rest of its parent. */
static void visit(causal_thread *thread) {
    spend(thread, PART);
    spend(thread, WHOLE);
    causal_leave(thread);
}

static const char *unavailable(const causal_profiler *profiler, int event) {
    const char *reason;
    assert_non_null(causal_event(profiler, event, &reason));
    return reason;
}

TEST(a_parent_includes_the_counts_of_its_part_and_events_have_units) {
    causal_profiler *profiler = counting("plain", "", 1);
    visit(causal_join(profiler, 0));
    const char *const units[] = {"cycles", "instructions", "misses",  "misses",
                                 "ns",     "faults",       "switches"};
    for (int event = 0; event < 7; event++) {
        assert_string_equal(causal_event_unit(profiler, event), units[event]);
        assert_null(causal_event_note(profiler, event));
        assert_true(causal_event_count(profiler, event, -1, PART) == 100);
        assert_true(causal_event_count(profiler, event, -1, WHOLE) == 200);
    }
    assert_null(causal_event_unit(profiler, 7));
    causal_destroy(profiler);
}

TEST(a_hybrid_processor_counts_on_each_kind_of_core_and_adds_up_unscaled) {
    setenv("FAKE_PMUS", FIXTURES "/../profiler/pmus", 1);
    for (int kinds = 1; kinds <= 2; kinds++) {
        causal_profiler *profiler =
            counting(kinds == 1 ? "efficient" : "hybrid", "cycles,L1-dcache-load-misses", 1);
        visit(causal_join(profiler, 0));
        assert_true(causal_event_count(profiler, 0, -1, PART) == 100 * kinds);
        assert_null(causal_event_note(profiler, 0));
        if (!unavailable(profiler, 1)) /* libpfm4 lists cache events only where it finds some */
            assert_true(causal_event_count(profiler, 1, -1, PART) == 100 * kinds);
        causal_destroy(profiler);
    }
    unsetenv("FAKE_PMUS");
}

TEST(a_thread_that_never_counted_does_not_hide_the_total) {
    causal_profiler *profiler = counting("plain", "cycles", 2);
    visit(causal_join(profiler, 0));
    setenv("FAKE_COUNTERS", "efficient", 1);
    visit(causal_join(profiler, 1));
    assert_true(isnan(causal_event_count(profiler, 0, 1, PART)));
    assert_near(causal_event_count(profiler, 0, -1, PART) / 100 *
                    causal_seconds(profiler, 0, PART) / causal_seconds(profiler, -1, PART),
                1, 1e-6);
    causal_destroy(profiler);
}

TEST(eight_events_take_turns_on_four_counters) {
    causal_profiler *profiler = counting("crowded",
                                         "cycles,instructions,cache-references,cache-misses,"
                                         "branches,branch-misses,bus-cycles,ref-cycles",
                                         1);
    for (int stay = 0; stay < 2; stay++)
        visit(causal_join(profiler, 0));
    for (int event = 0; event < 8; event++) {
        assert_true(causal_event_count(profiler, event, -1, PART) == 200);
        assert_string_equal(causal_event_note(profiler, event), "scaled up from part of the time");
    }
    causal_destroy(profiler);
}

TEST(many_threads_keep_within_the_limit_on_descriptors_which_close_on_exec) {
    enum { THREADS = 146, LIMIT = 1024 };
    struct rlimit before, limit;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &before), 0);
    limit = (struct rlimit){LIMIT, before.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
    causal_profiler *profiler = counting("plain", "", THREADS);
    causal_thread *threads[THREADS];
    for (int index = 0; index < THREADS; index++)
        threads[index] = causal_join(profiler, index);
    assert_int_equal(open_counters, LIMIT / 2);
    for (int file = 0; file < LIMIT; file++)
        assert_true(!is_counter[file] || fcntl(file, F_GETFD) == FD_CLOEXEC);
    for (int index = 0; index < THREADS; index++)
        visit(threads[index]);
    assert_int_equal(open_counters, 0);
    for (int event = 0; event < 7; event++) {
        assert_null(unavailable(profiler, event));
        assert_true(causal_event_count(profiler, event, -1, PART) > 100.0 * THREADS / 4);
    }
    causal_destroy(profiler);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &before), 0);
}

TEST(without_privilege_user_mode_is_labelled_and_kernel_events_are_unavailable) {
    causal_profiler *profiler =
        counting("unprivileged", "cycles,task-clock,cycles:u,cycles:k,context-switches", 1);
    visit(causal_join(profiler, 0));
    assert_string_equal(causal_event_note(profiler, 0), "user mode only");
    for (int event = 1; event <= 2; event++)
        assert_true(!unavailable(profiler, event) && !causal_event_note(profiler, event));
    for (int event = 3; event <= 4; event++) {
        assert_non_null(strstr(unavailable(profiler, event), "perf_event_paranoid"));
        assert_true(isnan(causal_event_count(profiler, event, -1, PART)));
    }
    causal_destroy(profiler);
}

static void *visit_while_cancelled(void *profiler) {
    pthread_cancel(pthread_self());
    errno = EDOM;
    visit(causal_join(profiler, 0));
    return errno == EDOM ? profiler : NULL;
}

TEST(the_hooks_neither_cancel_a_thread_nor_change_its_errno) {
    causal_profiler *profiler = counting("unprivileged", "cycles,context-switches", 1);
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, NULL, visit_while_cancelled, profiler), 0);
    pthread_join(thread, &result);
    assert_ptr_equal(result, profiler);
    causal_destroy(profiler);
}

RUN_TESTS(CASE(the_hooks_neither_cancel_a_thread_nor_change_its_errno),
          CASE(a_parent_includes_the_counts_of_its_part_and_events_have_units),
          CASE(a_hybrid_processor_counts_on_each_kind_of_core_and_adds_up_unscaled),
          CASE(a_thread_that_never_counted_does_not_hide_the_total),
          CASE(eight_events_take_turns_on_four_counters),
          CASE(many_threads_keep_within_the_limit_on_descriptors_which_close_on_exec),
          CASE(without_privilege_user_mode_is_labelled_and_kernel_events_are_unavailable))

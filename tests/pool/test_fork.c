/* A forked child has none of its parent's workers, and starts its own. */
#include "support.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 120 };

/* cmocka's assertions would go on with the other tests in a child. */
#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s\n", #condition), _exit(1)))

static lineal_table *table;
static lineal_programs *programs;
static lineal_evaluator *evaluator;
static lineal_run *run;
static double expected_loss;
static char expected_digest[33];

static pid_t start_child(void (*checks)(void)) {
    const pid_t child = fork();
    if (child)
        return child;
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    signal(SIGSEGV, SIG_DFL);
    alarm(PATIENCE_SECONDS);
    checks();
    _exit(0);
}

static bool succeeds(pid_t child) {
    int ending;
    return waitpid(child, &ending, 0) == child && !ending;
}

static lineal_status score(double *loss) {
    return lineal_evaluate(evaluator, programs->instructions, programs->offsets, 1, NULL, loss,
                           NULL, NULL, &test_error);
}

static void destroy_both(void) {
    lineal_evaluator_destroy(evaluator);
    lineal_run_destroy(run);
    evaluator = NULL;
    run = NULL;
}

static void go_on(void) {
    double loss;
    lineal_model *model;
    EXPECT(!lineal_run_model(run, LINEAL_CHOSEN, &model, &test_error));
    lineal_model_destroy(model);
    EXPECT(!score(&loss) && loss == expected_loss);
    EXPECT(!lineal_run_advance(run, 0, 0) && !strcmp(lineal_run_digest(run), expected_digest));
    EXPECT(pool_active(run_pool(run)) == lineal_run_settings(run)->threads);
    destroy_both();
}

static void fork_again(void) {
    EXPECT(!lineal_run_advance(run, 1, 0) && succeeds(start_child(go_on)));
}

static void make_new_ones(void) {
    const lineal_settings settings = *lineal_run_settings(run);
    destroy_both();
    EXPECT(!lineal_evaluator_create(table, &settings, &evaluator, &test_error));
    EXPECT(!lineal_run_create(table, &settings, &run, &test_error) &&
           !lineal_run_advance(run, 1, 0));
    go_on();
}

TEST(parent_and_children_go_on_at_once_to_the_same_results) {
    const char *const workloads[] = {"threads 1", "threads 3", "threads 2 readout off"};
    table = generated_table(4200, 2);
    programs = programs_of("r[1] = f1 * f2");
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        const lineal_settings *settings =
            settings_of("%s population 20 generations 6 memo off", workloads[i]);
        run = finished_run(table, settings);
        memcpy(expected_digest, lineal_run_digest(run), sizeof expected_digest);
        lineal_run_destroy(run);
        assert_ok(lineal_evaluator_create(table, settings, &evaluator, &test_error));
        assert_ok(lineal_run_create(table, settings, &run, &test_error));
        assert_ok(score(&expected_loss));
        assert_ok(lineal_run_advance(run, 2, 0));
        const pid_t children[] = {start_child(go_on), start_child(fork_again),
                                  start_child(make_new_ones)};
        go_on();
        for (size_t child = 0; child < COUNT_OF(children); child++)
            assert_true(succeeds(children[child]));
    }
    lineal_programs_destroy(programs);
    lineal_table_destroy(table);
}

static bool refused(lineal_status status) {
    const bool says_why = strstr(test_error.message, "forked during a call");
    *test_error.message = 0;
    return status == LINEAL_SYSTEM && says_why;
}

static void evaluator_is_refused(void) {
    EXPECT(refused(score(NULL)));
    EXPECT(refused(lineal_evaluator_set_rows(evaluator, NULL, 0, &test_error)));
    EXPECT(refused(lineal_evaluator_set_table(evaluator, table, &test_error)));
    destroy_both();
}

static void run_is_refused(void) {
    EXPECT(lineal_run_advance(run, 1, 0) == LINEAL_SYSTEM);
    EXPECT(refused(lineal_run_model(run, LINEAL_CHOSEN, &(lineal_model *){0}, &test_error)));
    EXPECT(refused(lineal_run_save(run, "/dev/null", NULL, &test_error)));
    EXPECT(lineal_run_model(run, LINEAL_CHOSEN, &(lineal_model *){NULL}, NULL) == LINEAL_SYSTEM &&
           !lineal_run_digest(run));
    destroy_both();
}

static void (*_Atomic next_checks)(void);
static pid_t last_child;

static void forking_loss(double *losses, const float *const *outputs, size_t width,
                         const float *targets, size_t count, void *context) {
    (void)outputs, (void)width, (void)targets, (void)context;
    void (*checks)(void) = atomic_exchange(&next_checks, NULL);
    if (checks)
        last_child = start_child(checks);
    memset(losses, 0, count * sizeof *losses);
}

TEST(a_fork_during_a_call_leaves_the_child_only_destroying) {
    table = generated_table(100, 2);
    programs = programs_of("r[1] = f1 * f2");
    lineal_settings settings = *settings_of("threads 2 population 20");
    lineal_settings_set_loss(&settings, forking_loss, NULL);
    assert_ok(lineal_evaluator_create(table, &settings, &evaluator, &test_error));
    assert_ok(lineal_run_create(table, &settings, &run, &test_error));
    next_checks = evaluator_is_refused;
    assert_ok(score(NULL));
    assert_true(succeeds(last_child));
    next_checks = run_is_refused;
    assert_ok(lineal_run_advance(run, 2, 0));
    assert_true(succeeds(last_child));
    destroy_both();
    lineal_programs_destroy(programs);
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(parent_and_children_go_on_at_once_to_the_same_results),
          CASE(a_fork_during_a_call_leaves_the_child_only_destroying))

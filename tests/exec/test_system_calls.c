/* A steady generation makes no system call. A child process runs some under a filter that ends it
 * at the first. One worker only, since several may sleep at a barrier on a busy machine. */
#include "support.h"

#include "exec/backend.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GENERATIONS = 10, UNFINISHED = 1, NO_FILTER = 77 };

/* The clock is allowed, because some machines can read it only through the kernel. */
static bool forbid_system_calls(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_gettime, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    return !setrlimit(RLIMIT_CORE, &(struct rlimit){0}) &&
           !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
           !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                  &(struct sock_fprog){COUNT_OF(rules), rules});
}

static int evolve(const char *backend, bool with_a_call) {
    lineal_run *run;
    if (lineal_run_create(generated_table(4096, 3),
                          settings_of("readout off population 50 threads 1 backend %s", backend),
                          &run, NULL))
        return UNFINISHED;
    lineal_run_advance(run, 1, 0);
    if (!forbid_system_calls())
        return NO_FILTER;
    lineal_run_advance(run, GENERATIONS, 0);
    if (with_a_call)
        syscall(SYS_getppid);
    return lineal_run_progress(run)->generation == GENERATIONS ? 0 : UNFINISHED;
}

/* As waitpid gives it. The child leaves by a bare call, since a sanitizer's _exit makes others. */
static int status_of(const char *backend, bool with_a_call) {
    const pid_t child = fork();
    if (!child)
        syscall(SYS_exit_group, evolve(backend, with_a_call));
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NO_FILTER)
        skip();
    return status;
}

TEST(the_filter_sees_a_system_call) {
    assert_int_equal(WTERMSIG(status_of("vector", true)), SIGSYS);
}

TEST(generations_of_plain_lgp_make_none) {
    assert_int_equal(status_of("auto", false), 0);
    assert_int_equal(status_of("vector", false), 0);
    if (widest_isa() >= ISA_AVX2)
        assert_int_equal(status_of("native", false), 0);
}

RUN_TESTS(CASE(the_filter_sees_a_system_call), CASE(generations_of_plain_lgp_make_none))

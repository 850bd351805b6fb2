/* Starting, feeding, awaiting and ending the runs of a program. */
#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { VISIT_POLL_MILLISECONDS = 4, POLL_MILLISECONDS = 50, GRACE_MILLISECONDS = 3000 };

extern const char sampler_image[], sampler_image_end[];

bool process_fail(Process *process, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!*process->message)
        vsnprintf(process->message, WHATIF_MESSAGE_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

/* Both files are reached through /proc, which the program's children can do too. */
static bool make_environment(Process *process) {
    size_t count = 0;
    while (environ[count])
        count++;
    const char *preloaded = getenv("LD_PRELOAD");
    char **next = process->environment = calloc(count + 3, sizeof *next), *text;
    if (!next || asprintf(&text, "LD_PRELOAD=%s%s/proc/%d/fd/%d", preloaded ? preloaded : "",
                          preloaded ? ":" : "", getpid(), process->sampler_file) < 0)
        return false;
    *next++ = process->settings[0] = text;
    if (asprintf(&text, SHARED_VARIABLE "=/proc/%d/fd/%d", getpid(), process->shared_file) < 0)
        return false;
    *next++ = process->settings[1] = text;
    for (char **given = environ; *given; given++)
        if (strstr(*given, "LD_PRELOAD=") != *given &&
            strstr(*given, SHARED_VARIABLE "=") != *given)
            *next++ = *given;
    return true;
}

bool process_open(Process *process, const WhatifRequest *request, char *message) {
    *process = (Process){request,
                         message,
                         .shared_file = memfd_create("causal-samples", MFD_CLOEXEC),
                         .sampler_file = memfd_create("causal-sampler", MFD_CLOEXEC),
                         .errors = memfd_create("causal-errors", MFD_CLOEXEC),
                         .watched_at = monotonic_now()};
    void *memory = ftruncate(process->shared_file, sizeof(Shared))
                       ? MAP_FAILED
                       : mmap(NULL, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED,
                              process->shared_file, 0);
    process->shared = memory == MAP_FAILED ? NULL : memory;
    const size_t size = (size_t)(sampler_image_end - sampler_image);
    signal(SIGCHLD, SIG_DFL); /* an ignored one would leave no exit status */
    return (stdin_open(&process->input) && process->shared && process->errors >= 0 &&
            !prctl(PR_SET_CHILD_SUBREAPER, 1) &&
            write(process->sampler_file, sampler_image, size) == (ssize_t)size &&
            make_environment(process)) ||
           process_fail(process, "cannot prepare the sampler: %s", strerror(errno));
}

void process_close(Process *process) {
    process_terminate(process);
    stdin_close(&process->input);
    if (process->shared)
        munmap(process->shared, sizeof(Shared));
    close(process->shared_file);
    close(process->sampler_file);
    close(process->errors);
    free(process->settings[0]);
    free(process->settings[1]);
    free(process->environment);
}

/* In a group of its own, so that its children can be ended with it. */
bool process_start(Process *process) {
    char *const *arguments = process->request->arguments;
    if (process->runs && !stdin_rewind(&process->input))
        return process_fail(process, "cannot keep standard input for another run: %s",
                            strerror(errno));
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&files);
    int failure = posix_spawn_file_actions_adddup2(&files, process->input.file, STDIN_FILENO);
    if (process->runs) {
        failure |=
            ftruncate(process->errors, lseek(process->errors, 0, SEEK_SET)) |
            posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) |
            posix_spawn_file_actions_adddup2(&files, process->errors, STDERR_FILENO);
    } else {
        failure |=
            posix_spawn_file_actions_adddup2(&files, process->request->output, STDOUT_FILENO);
    }
    pid_t pid = 0;
    process->started_at = monotonic_now();
    failure = failure ? ENOMEM
                      : posix_spawnp(&pid, *arguments, &files, &attributes, arguments,
                                     process->environment);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    if (failure)
        return process_fail(process, "cannot run %s: %s", *arguments, strerror(failure));
    process->pid = pid;
    process->runs++;
    process->pid_file = (int)syscall(SYS_pidfd_open, pid, 0);
    return process->pid_file >= 0 ||
           process_fail(process, "cannot watch %s: pidfd_open: %s", *arguments, strerror(errno));
}

static int reap(Process *process) {
    int status = 0;
    process->ended_at = monotonic_now();
    waitpid(process->pid, &status, 0);
    close(process->pid_file);
    process->pid = 0;
    pid_t orphan;
    while ((orphan = waitpid(-1, NULL, WNOHANG)) > 0) {
    }
    process->left_processes |= !orphan && !process->terminated;
    return status;
}

static bool explain_failure(Process *process, int status) {
    char how[64], said[200] = "";
    if (WIFSIGNALED(status))
        snprintf(how, sizeof how, "was ended by a signal (%s)", strsignal(WTERMSIG(status)));
    else
        snprintf(how, sizeof how, "exited with status %d", WEXITSTATUS(status));
    const char *name = *process->request->arguments;
    if (process->runs == 1)
        return process_fail(process, "%s %s, so it was not profiled", name, how);
    const bool spoke = pread(process->errors, said, sizeof said - 1, 0) > 0;
    return process_fail(
        process,
        "%s %s in run %zu, though the first went well; what a run leaves behind may be in "
        "the way of the next%s%.*s",
        name, how, process->runs, spoke ? ". It said: " : "", (int)strcspn(said, "\n"), said);
}

static bool is_wanted(Process *process) {
    const WhatifRequest *request = process->request;
    const uint64_t now = monotonic_now();
    process->cancelled |=
        !request->watch(request->context, (double)(now - process->watched_at) * 1e-9);
    process->watched_at = now;
    return !process->cancelled;
}

/* The visit notes its own time, so it does no harm to see it late. */
Outcome process_await(Process *process, uint64_t visit, uint64_t deadline) {
    Shared *shared = process->shared;
    shared->reached_at = 0;
    shared->awaited = visit;
    Outcome outcome = TIME_IS_UP;
    while (outcome == TIME_IS_UP && is_wanted(process) && monotonic_now() < deadline)
        if (poll(&(struct pollfd){process->pid_file, POLLIN}, 1,
                 visit ? VISIT_POLL_MILLISECONDS : POLL_MILLISECONDS) > 0) {
            const int status = reap(process);
            outcome = !status || explain_failure(process, status) ? RUN_ENDED : RUN_FAILED;
        } else if (shared->reached_at) {
            outcome = VISIT_REACHED;
        }
    shared->awaited = 0;
    return outcome;
}

void process_terminate(Process *process) {
    if (!process->pid)
        return;
    process->shared->expires = 0;
    process->terminated = true;
    kill(-process->pid, SIGTERM);
    poll(&(struct pollfd){process->pid_file, POLLIN}, 1, GRACE_MILLISECONDS);
    kill(-process->pid, SIGKILL);
    reap(process);
}

/* Starting the runs of a program, and judging how they end. */
#include "process.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { VISIT_POLL = SECOND / 250, POLL = SECOND / 20 };

extern const char sampler_image[], sampler_image_end[];

bool process_fail(Process *process, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!*process->result->message)
        vsnprintf(process->result->message, WHATIF_MESSAGE_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

/* Both files are reached through /proc, which the program's children can do too. AddressSanitizer
 * would refuse to come second among the libraries, though that does it no harm here. */
static bool make_environment(Process *process) {
    size_t count = 0;
    while (environ[count])
        count++;
    const char *preloaded = getenv("LD_PRELOAD"), *sanitizer = getenv("ASAN_OPTIONS");
    char **own = process->environment = calloc(count + OWN_VARIABLES + 1, sizeof *own);
    if (!own ||
        asprintf(&own[0], "LD_PRELOAD=%s%s/proc/%d/fd/%d", preloaded ? preloaded : "",
                 preloaded ? ":" : "", getpid(), process->sampler_file) < 0 ||
        asprintf(&own[1], SHARED_VARIABLE "=/proc/%d/fd/%d", getpid(), process->shared_file) < 0 ||
        asprintf(&own[2], "ASAN_OPTIONS=%s%sverify_asan_link_order=0", sanitizer ? sanitizer : "",
                 sanitizer ? ":" : "") < 0)
        return false;
    for (char **given = environ, **next = own + OWN_VARIABLES; *given; given++) {
        bool replaced = false;
        for (int index = 0; index < OWN_VARIABLES; index++)
            replaced |= !strncmp(*given, own[index], strcspn(own[index], "=") + 1);
        if (!replaced)
            *next++ = *given;
    }
    return !unsetenv("DEBUGINFOD_URLS"); /* or libdw would download what it names */
}

/* The study holds descriptors for each thread. */
static bool allow_descriptors(const Process *process, bool all) {
    const struct rlimit most = {process->descriptors.rlim_max, process->descriptors.rlim_max};
    return !setrlimit(RLIMIT_NOFILE, all ? &most : &process->descriptors);
}

double process_cpu(const Process *process) {
    struct rusage used = {0};
    getrusage(RUSAGE_CHILDREN, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) - process->earlier_cpu;
}

bool process_open(Process *process, const WhatifRequest *request, WhatifResult *result) {
    process->request = request;
    process->result = result;
    process->earlier_cpu = process_cpu(process);
    process->watched_at = monotonic_now();
    process->deadline = after(request->seconds);
    process->shared_file = memfd_create("causal-samples", MFD_CLOEXEC);
    process->sampler_file = memfd_create("causal-sampler", MFD_CLOEXEC);
    void *memory = ftruncate(process->shared_file, sizeof(Shared))
                       ? MAP_FAILED
                       : mmap(NULL, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED,
                              process->shared_file, 0);
    process->shared = memory == MAP_FAILED ? NULL : memory;
    const size_t size = (size_t)(sampler_image_end - sampler_image);
    return (stdin_open(&process->input) && process->shared && family_open(&process->family) &&
            write(process->sampler_file, sampler_image, size) == (ssize_t)size &&
            make_environment(process) && !getrlimit(RLIMIT_NOFILE, &process->descriptors) &&
            service_start(&process->service, process->shared)) ||
           process_fail(process, "cannot prepare the sampler: %s", strerror(errno));
}

void process_close(Process *process) {
    process_terminate(process);
    family_close(&process->family);
    service_stop(&process->service);
    stdin_close(&process->input);
    output_discard(&process->output);
    if (process->shared)
        munmap(process->shared, sizeof(Shared));
    close(process->shared_file);
    close(process->sampler_file);
    for (int index = 0; process->environment && index < OWN_VARIABLES; index++)
        free(process->environment[index]);
    free(process->environment);
}

/* Each run starts with its clocks at the real time. */
static void set_clock(Process *process, double factor, bool afresh) {
    static const clockid_t slowed[] = {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW,
                                       CLOCK_BOOTTIME, CLOCK_TAI};
    SlowClock *clock = &process->shared->clock;
    clock->version++;
    for (const clockid_t *id = slowed; id < slowed + COUNT_OF(slowed); id++) {
        const int64_t now = nanoseconds_on(*id);
        clock->lag[*id] = afresh ? 0 : lag_at(clock, *id, now);
        clock->start[*id] = now;
    }
    if (afresh)
        clock->skipped = 0;
    clock->factor = factor;
    clock->length = clamp(process->deadline - monotonic_now(), 0, INT64_MAX);
    clock->version++;
}

void process_slow_down(Process *process, double factor) {
    if (factor != process->shared->clock.factor)
        set_clock(process, factor, !is_running(process));
}

/* In a group of its own, so that its children can be ended with it. Returns an errno. */
static int spawn(Process *process, pid_t *leader) {
    char *const *arguments = process->request->arguments;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&files);
    const int streams[] = {process->input.file, fileno(process->output.output),
                           fileno(process->output.errors)};
    int failure = 0;
    for (int stream = 0; !failure && stream < (process->runs ? 3 : 2); stream++)
        failure = posix_spawn_file_actions_adddup2(&files, streams[stream], stream);
    allow_descriptors(process, false);
    if (!failure)
        failure =
            posix_spawnp(leader, *arguments, &files, &attributes, arguments, process->environment);
    allow_descriptors(process, true);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

bool process_start(Process *process) {
    const double factor = process->shared->clock.factor;
    if (!output_prepare(&process->output) || !stdin_prepare(&process->input, factor))
        return process_fail(process, "cannot keep the program's input and output: %s",
                            strerror(errno));
    set_clock(process, factor, true);
    process->started_at = monotonic_now();
    pid_t leader;
    if ((errno = spawn(process, &leader)) || !family_follow(&process->family, leader))
        return process_fail(process, "cannot run %s: %s", program_name(process), strerror(errno));
    process->runs++;
    return true;
}

static bool tidy_up(Process *process) {
    stdin_release(&process->input);
    service_sweep(&process->service);
    return process->runs > 1 ||
           output_deliver(&process->output, process->request->output, &process->withheld_bytes) ||
           process_fail(process, "cannot keep the program's output: %s", strerror(errno));
}

/* Many programs report what they found by their status, so any will do that stays the same. */
static bool judge_end(Process *process) {
    const int status = process->family.status;
    char how[64], said[200];
    if (process->runs == 1) {
        process->first_status = status;
        process->result->has_output = WIFEXITED(status);
    }
    if (WIFEXITED(status) && status == process->first_status)
        return true;
    if (WIFSIGNALED(status))
        snprintf(how, sizeof how, "was ended by a signal (%s)", strsignal(WTERMSIG(status)));
    else
        snprintf(how, sizeof how, "exited with status %d", WEXITSTATUS(status));
    if (process->runs == 1)
        return process_fail(process, "%s %s, so it was not profiled", program_name(process), how);
    output_first_error(&process->output, said, sizeof said);
    return process_fail(process,
                        "%s %s in run %zu, though the first exited with %d; what a run leaves "
                        "behind may be in the way of the next%s%s",
                        program_name(process), how, process->runs,
                        WEXITSTATUS(process->first_status), *said ? ". It said: " : "", said);
}

static bool is_wanted(Process *process) {
    const WhatifRequest *request = process->request;
    const int64_t now = monotonic_now();
    process->cancelled |=
        !request->watch(request->context, (double)(now - process->watched_at) / SECOND);
    process->watched_at = now;
    return !process->cancelled;
}

/* The visit notes its own time, so it does no harm to see it late. */
Outcome process_await(Process *process, uint64_t visit, int64_t deadline) {
    Shared *shared = process->shared;
    shared->reached_at = 0;
    shared->awaited = visit;
    Outcome outcome = TIME_IS_UP;
    while (outcome == TIME_IS_UP && is_wanted(process) && monotonic_now() < deadline)
        if (family_await(&process->family, visit ? VISIT_POLL : POLL))
            outcome = tidy_up(process) && judge_end(process) ? RUN_ENDED : RUN_FAILED;
        else if (shared->reached_at)
            outcome = VISIT_REACHED;
    shared->awaited = 0;
    return outcome;
}

void process_terminate(Process *process) {
    if (!is_running(process))
        return;
    process_slow_down(process, 1);
    process->terminated = true;
    family_terminate(&process->family);
    tidy_up(process);
}

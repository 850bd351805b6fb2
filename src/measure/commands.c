/* Timing shell commands in turn. */
#include "measure/commands.h"

#include "base/common.h"
#include "base/error.h"
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS_FOR_INTERVAL = 6, ROUNDS_BEFORE_STOPPING = 20 };

/* Noise only adds time, so the fastest of a few rounds varies less than one round does. Rounds are
 * grouped only as far as enough groups remain for a narrow interval. */
enum { GROUP_ROUNDS = 4, LEAST_GROUPS = 16 };

/* An interval this narrow tells a change of 5% from one of 1%. */
static const double wanted_width = 0.02;

/* Returns the status that waitpid gives, or -1 with errno set. */
static int run_shell(const char *command, bool shows_errors) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream <= (shows_errors ? STDOUT_FILENO : STDERR_FILENO); stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    pid_t child;
    int status = -1;
    const int failure = posix_spawn(&child, "/bin/sh", &actions, NULL,
                                    (char *[]){"sh", "-c", (char *)command, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    return failure || waitpid(child, &status, 0) < 0 ? -1 : status;
}

static lineal_status check_ending(const char *command, int status, lineal_error *error) {
    if (status < 0)
        return FAIL(error, LINEAL_SYSTEM, "cannot run the shell: %s", strerror(errno));
    if (WIFSIGNALED(status))
        return FAIL(error, LINEAL_SYSTEM, "a command was ended by signal %d: %s", WTERMSIG(status),
                    command);
    return status ? FAIL(error, LINEAL_SYSTEM, "a command failed with status %d: %s",
                         WEXITSTATUS(status), command)
                  : LINEAL_OK;
}

static double fastest(const double *seconds, size_t first, size_t end) {
    double least = INFINITY;
    for (size_t round = first; round < end; round++)
        least = fmin(least, seconds[round]);
    return least;
}

lineal_estimate commands_ratio(const CommandTimes *times, size_t command) {
    const size_t rounds = times->rounds,
                 groups = MAX(rounds / GROUP_ROUNDS, MIN(rounds, (size_t)LEAST_GROUPS));
    double ratios[MOST_ROUNDS];
    for (size_t group = 0; group < groups; group++) {
        const size_t first = group * rounds / groups, end = (group + 1) * rounds / groups;
        ratios[group] =
            fastest(times->seconds[command], first, end) / fastest(times->seconds[0], first, end);
    }
    const lineal_estimate ratio = median_of(ratios, groups);
    return times->rounds >= ROUNDS_FOR_INTERVAL
               ? ratio
               : (lineal_estimate){ratio.value, NAN, NAN, ratio.samples};
}

static bool has_enough(const CommandTimes *times) {
    if (times->wanted_rounds)
        return times->rounds >= times->wanted_rounds;
    bool precise = times->rounds >= ROUNDS_BEFORE_STOPPING;
    for (size_t command = 1; precise && command < times->count; command++) {
        const lineal_estimate ratio = commands_ratio(times, command);
        precise = ratio.high - ratio.low <= wanted_width * ratio.value;
    }
    return precise;
}

/* A first round is not timed. It fills the caches, and shows what the commands complain of. */
static lineal_status play_rounds(CommandTimes *times, size_t *order, lineal_error *error) {
    Random random = {monotonic_now()};
    for (bool first = true; times->rounds < MOST_ROUNDS && !has_enough(times); first = false) {
        shuffle(order, times->count, &random);
        for (const size_t *command = order; command < order + times->count; command++) {
            const uint64_t start = monotonic_now();
            const int ending = run_shell(times->commands[*command], first);
            const double seconds = times->seconds[*command][times->rounds] = seconds_since(start);
            const lineal_status status = check_ending(times->commands[*command], ending, error);
            if (!times->may_go_on(times->context, seconds))
                return LINEAL_OK;
            TRY(status);
        }
        times->rounds += !first;
    }
    return LINEAL_OK;
}

lineal_status commands_time(CommandTimes *times, lineal_error *error) {
    times->seconds = calloc(times->count, sizeof *times->seconds);
    size_t *order = calloc(times->count, sizeof *order);
    const lineal_status status =
        times->seconds && order ? play_rounds(times, order, error) : OUT_OF_MEMORY(error);
    free(order);
    return status;
}

/* Awaiting and ending a run's processes. */
#include "family.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int64_t grace = 3L * SECOND;

static bool is_stranger(const Family *family, pid_t process) {
    EACH_ITEM (stranger, family->strangers)
        if (*stranger == process)
            return true;
    return false;
}

static Processes children_of(const Family *family, pid_t parent) {
    Processes children = {0};
    char pattern[64];
    glob_t lists = {0};
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/children", parent);
    glob(pattern, GLOB_NOSORT, NULL, &lists);
    for (size_t index = 0; index < lists.gl_pathc; index++) {
        FILE *list = fopen(lists.gl_pathv[index], "re");
        for (pid_t child; list && fscanf(list, "%d", &child) == 1;)
            if (!is_stranger(family, child))
                APPEND(children, child);
        if (list)
            fclose(list);
    }
    globfree(&lists);
    return children;
}

bool family_open(Family *family) {
    signal(SIGCHLD, SIG_DFL); /* an ignored one would leave no exit status */
    family->strangers = children_of(family, getpid());
    return !sem_init(&family->ended, 0, 0) && !prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static bool is_any_left(const Family *family) {
    if (!family->leader_ended || !family->strangers.count)
        return true; /* waitpid will tell */
    const Processes children = children_of(family, getpid());
    free(children.items);
    return children.count;
}

static void *reap(void *context) {
    Family *family = context;
    for (int status; is_any_left(family);) {
        const pid_t process = waitpid(-1, &status, 0);
        if (process < 0 && errno != EINTR)
            break;
        family->ended_at = monotonic_now();
        if (process == family->leader) {
            family->status = status;
            family->leader_ended = true;
        }
    }
    sem_post(&family->ended);
    return NULL;
}

bool family_follow(Family *family, pid_t leader) {
    family->leader = leader;
    family->leader_ended = false;
    const int failure = pthread_create(&family->reaper, NULL, reap, family);
    if (failure) {
        kill(-leader, SIGKILL);
        family->leader = 0;
    }
    errno = failure;
    return !failure;
}

bool family_await(Family *family, int64_t nanoseconds) {
    const struct timespec deadline = timespec_of(monotonic_now() + nanoseconds);
    while (sem_clockwait(&family->ended, CLOCK_MONOTONIC, &deadline))
        if (errno != EINTR)
            return false;
    pthread_join(family->reaper, NULL);
    family->leader = 0;
    return true;
}

/* Those of the leader's group get theirs at once, with it. */
static void signal_strays(const Family *family, pid_t parent, int number) {
    const Processes children = children_of(family, parent);
    EACH_ITEM (child, children) {
        signal_strays(family, *child, number);
        if (getpgid(*child) != family->leader)
            kill(*child, number);
    }
    free(children.items);
}

void family_terminate(Family *family) {
    for (int number = SIGTERM, tries = 0; family->leader && tries < 10; number = SIGKILL, tries++) {
        signal_strays(family, getpid(), number);
        kill(-family->leader, number);
        family_await(family, number == SIGTERM ? grace : grace / 10);
    }
}

void family_close(Family *family) {
    if (family->leader) { /* one of them may not be signalled */
        pthread_cancel(family->reaper);
        pthread_join(family->reaper, NULL);
    }
    free(family->strangers.items);
}

/* The kernel's record of each thread's time on a CPU and in its queue. */
#include "measure/scheduling.h"

#include "base/input.h"
#include <glob.h>
#include <math.h>
#include <stdlib.h>

/* Threads can queue for this many seconds on an idle machine, until they are first placed. */
static const double startup_queueing = 0.02;

Scheduled scheduled_so_far(void) {
    Scheduled total = {0};
    glob_t threads = {0};
    glob("/proc/self/task/*/schedstat", GLOB_NOSORT, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        const Phrase line = input_line(threads.gl_pathv[i], "");
        char *rest; /* nanoseconds run, then nanoseconds queued */
        total.running += strtod(line.text, &rest) * 1e-9;
        total.queued += strtod(rest, NULL) * 1e-9;
    }
    globfree(&threads);
    return total;
}

void scheduled_add_since(Scheduled *total, Scheduled *last) {
    const Scheduled now = scheduled_so_far();
    total->running += fmax(now.running - last->running, 0);
    total->queued += fmax(now.queued - last->queued, 0);
    *last = now;
}

double cpu_granted(Scheduled scheduled) {
    return scheduled.running / (scheduled.running + fmax(scheduled.queued - startup_queueing, 0));
}

/* Running a program again and again under the sampler. */
#pragma once

#include "family.h"
#include "input.h"
#include "output.h"
#include "service.h"
#include <causal_whatif.h>
#include <sys/resource.h>

enum { OWN_VARIABLES = 3 };

/* Start from zero. */
typedef struct {
    const WhatifRequest *request;
    WhatifResult *result; /* has the first failure */
    Shared *shared;
    int shared_file, sampler_file;
    char **environment;
    struct rlimit descriptors; /* as the study found it, and as the program gets it */
    Input input;
    Output output;
    Family family;
    Service service;

    double earlier_cpu; /* seconds, of children that ended before the study */
    size_t runs;
    int first_status;
    long withheld_bytes; /* of binary output */
    int64_t started_at, watched_at, deadline;
    bool cancelled, terminated;
} Process;

/* Notes a failure unless there is one, and returns false. */
bool process_fail(Process *process, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Call process_close after a failure too. */
bool process_open(Process *process, const WhatifRequest *request, WhatifResult *result);
void process_close(Process *process);

/* From now until the deadline, the program's clock and all that is not spared are this slow. */
void process_slow_down(Process *process, double factor);

bool process_start(Process *process);

typedef enum { RUN_ENDED, VISIT_REACHED, TIME_IS_UP, RUN_FAILED } Outcome;

/* Waits until the program ends, its progress point has had `visit` visits (0 for never), or it is
 * `deadline`. A cancelled study counts as out of time. */
Outcome process_await(Process *process, uint64_t visit, int64_t deadline);

/* Ends the run, if one is under way. */
void process_terminate(Process *process);

/* The seconds that the runs which have ended used, as the kernel counts them. */
double process_cpu(const Process *process);

static inline bool is_running(const Process *process) {
    return process->family.leader;
}

static inline const char *program_name(const Process *process) {
    return *process->request->arguments;
}

/* Calls a function again and again, each time with one argument wrong, in a process of its own. */
#include "variation.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FUNCTIONS = 512, PATIENCE_SECONDS = 60 };

/* Shared with the child, so that it outlives a crash. */
typedef struct {
    size_t variations; /* that the line has */
    const char *argument, *value, *fault;
    Outcome outcome;
} Report;

char text_room[LINEAL_NOTICES_SIZE];
static lineal_error error;
lineal_error *call_error = &error;

static const char *functions[MOST_FUNCTIONS];
static size_t function_count;

static Report *report;
static const char *called;  /* NULL while the functions are being listed */
static size_t variation;    /* 0 leaves all arguments right */
static size_t tried_so_far; /* in this call */

bool is_called_now(const char *function) {
    if (!called && function_count < MOST_FUNCTIONS)
        functions[function_count++] = function;
    return called && !strcmp(called, function);
}

bool try_now(const char *argument, const char *value, Outcome outcome) {
    report->variations = ++tried_so_far;
    if (tried_so_far == variation)
        *report = (Report){.argument = argument, .value = value, .outcome = outcome};
    return tried_so_far == variation;
}

void note_failure(bool failed) {
    if (failed && !variation)
        report->fault = "it refuses arguments that are right";
    if (!failed && report->outcome == MUST_FAIL)
        report->fault = "it is accepted";
}

bool note_status(lineal_status status) {
    note_failure(status);
    if (!status || !call_error)
        return false;
    if (!variation)
        fprintf(stderr, "%s\n", error.message);
    if (error.status != status || !*error.message)
        report->fault = "it fails without a message";
    call_error = NULL;
    tried_so_far = 0;
    return true;
}

static void list_functions(void (*calls)(void)) {
    called = NULL;
    function_count = 0;
    calls();
}

static void call_in_child(void (*calls)(void)) {
    *report = (Report){.argument = "nothing", .value = "changed"};
    const pid_t child = fork();
    if (!child) {
        const int caught_by_cmocka[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
        for (size_t i = 0; i < sizeof caught_by_cmocka / sizeof(int); i++)
            signal(caught_by_cmocka[i], SIG_DFL);
        alarm(PATIENCE_SECONDS);
        calls();
        _exit(EXIT_SUCCESS);
    }
    int ending;
    if (child < 0 || waitpid(child, &ending, 0) != child)
        report->fault = "it could not be tried";
    else if (ending)
        report->fault = WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "it exits";
}

size_t vary_arguments(void (*calls)(void)) {
    report = mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    list_functions(calls);
    size_t faults = 0;
    for (size_t function = 0; function < function_count; function++) {
        called = functions[function];
        size_t variations = 0;
        for (variation = 0; variation <= variations; variation++) {
            call_in_child(calls);
            variations = variation ? variations : report->variations;
            if (report->fault)
                fprintf(stderr, "%s, %s -> %s: %s\n", called, report->argument, report->value,
                        report->fault);
            faults += report->fault != NULL;
        }
    }
    munmap(report, sizeof *report);
    return faults;
}

/* Progress on standard error, and the signals that stop it. */
#include "cli/progress.h"

#include "report/run.h"
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 10, LEAST_COLUMNS = 80 };
static const double seconds_between_bars = 0.05, seconds_between_lines = 5;

ProgressBar progress_open(const Invocation *invocation) {
    return (ProgressBar){.quiet = invocation->flags[FLAG_QUIET], .live = isatty(STDERR_FILENO)};
}

bool progress_is_due(const ProgressBar *bar, double seconds) {
    return !bar->quiet &&
           seconds - bar->shown_at >= (bar->live ? seconds_between_bars : seconds_between_lines);
}

void progress_show(ProgressBar *bar, double done, double seconds, const char *format, ...) {
    if (!progress_is_due(bar, seconds))
        return;
    char whole[sizeof(Phrase)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(whole, sizeof whole, format, arguments);
    va_end(arguments);
    struct winsize window = {.ws_col = 2 * LEAST_COLUMNS};
    if (bar->live && ioctl(STDERR_FILENO, TIOCGWINSZ, &window))
        window.ws_col = 0;
    const Phrase start = phrase_start(
        whole, (window.ws_col ? MIN(MAX(window.ws_col, LEAST_COLUMNS / 2), 2 * LEAST_COLUMNS)
                              : LEAST_COLUMNS) -
                   BAR_WIDTH - 9);
    const char *note = start.text;
    done = MIN(done, 1);
    if (bar->live)
        fprintf(stderr, "\r[%-*.*s] %3.0f%% %s\033[K", BAR_WIDTH, (int)(done * BAR_WIDTH),
                "##########", 100 * done, note);
    else
        fprintf(stderr, "%3.0f%% %s\n", 100 * done, note);
    bar->drawn = bar->live;
    bar->shown_at = seconds;
}

void progress_close(ProgressBar *bar) {
    if (bar->drawn)
        fputs("\r\033[K", stderr);
    bar->drawn = false;
}

void on_interrupt(void (*handler)(int)) {
    const struct sigaction once = {.sa_handler = handler, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);

    /* A hang-up comes from the shell and again from the kernel, and the CPU limit's signal every
     * second, so a second one is no sign of impatience. nohup's wish is respected. MPI's launchers
     * pass SIGUSR1 on, and then wait for the result. */
    const int repeated[] = {SIGHUP, SIGXCPU, SIGUSR1};
    for (size_t i = 0; i < COUNT_OF(repeated); i++) {
        struct sigaction before;
        if (!sigaction(repeated[i], NULL, &before) && before.sa_handler != SIG_IGN)
            sigaction(repeated[i],
                      &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
    }
}

atomic_bool study_cancelled;

static void cancel(int signal_number) {
    (void)signal_number;
    study_cancelled = true;
}

StudyProgress study_progress_open(const Invocation *invocation, double seconds,
                                  const char *activity) {
    const double limit = invocation->settings->time_limit;
    on_interrupt(cancel);
    return (StudyProgress){progress_open(invocation), activity, limit > 0 ? limit : seconds, 0};
}

bool study_progress_add(void *context, double seconds_more) {
    StudyProgress *progress = context;
    progress->spent += seconds_more;
    progress_show(&progress->bar, progress->spent / progress->seconds, progress->spent, "%s",
                  progress->activity);
    return !study_cancelled;
}

void study_progress_close(StudyProgress *progress) {
    if (!study_cancelled) /* or a hang-up's second signal would end it before it writes */
        on_interrupt(SIG_DFL);
    progress_close(&progress->bar);
}

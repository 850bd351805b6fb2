/* The standard output and error of a program's runs. Every run writes its output to a plain file,
 * since programs do other work for a terminal or for /dev/null. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Start from zero. */
typedef struct {
    FILE *output, *errors; /* of the latest run; the first one's errors are shown as they come */
} Output;

/* These two set errno when they fail. Call output_discard in any case. */
bool output_prepare(Output *output);
/* Copies the run's output to `kept`. Without that, text goes to standard error. */
bool output_deliver(const Output *output, FILE *kept, long *withheld_bytes);
void output_discard(Output *output);

/* The first line of the run's errors. */
void output_first_error(const Output *output, char *line, int size);

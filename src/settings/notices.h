/* Which of the settings that a user gave cannot apply, and why. */
#pragma once

#include "settings/settings.h"

typedef enum { FOR_RUN, FOR_EVALUATOR, FOR_TRACE, FOR_MACHINE, FOR_GENERATED_TABLE } Purpose;

typedef struct {
    Purpose purpose;
    const lineal_settings *given;    /* NULL for none */
    const lineal_settings *resolved; /* what is in force; `given` again if nothing resolves them */
    size_t validation_rows;          /* of a run that was given "validation" */
} Circumstances;

/* Writes a line for each, and returns their length as snprintf does. */
int settings_notices(const Circumstances *circumstances, char *text, size_t size);

/* Keeping a command's outputs off its inputs, and off each other. */
#include "cli/files.h"

#include "base/phrase.h"
#include "base/replace.h"
#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

void files_hold_standard_descriptors(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static const char *output_path(const Invocation *invocation, Flag flag) {
    return flag_role(flag) == ROLE_OUTPUT ? invocation->flags[flag] : NULL;
}

static lineal_status refuse(const Invocation *invocation, Flag flag, const char *what,
                            lineal_error *error) {
    return FAIL(error, LINEAL_BAD_SETTING, "--%s %s: this command already uses that file, as %s",
                flag_name(flag), invocation->flags[flag], what);
}

/* Only the output `excused` may be the input. */
static lineal_status protect(const Invocation *invocation, const char *input, const char *what,
                             Flag excused, lineal_error *error) {
    struct stat read, written;
    if (!input || (strcmp(input, "-") ? stat(input, &read) : fstat(STDIN_FILENO, &read)))
        return LINEAL_OK;
    for (Flag flag = 0; flag < FLAG_COUNT; flag++) {
        const char *path = output_path(invocation, flag);
        if (path && flag != excused && !stat(path, &written) && same_regular_file(&read, &written))
            return refuse(invocation, flag, what, error);
    }
    if (!fstat(STDOUT_FILENO, &written) && same_regular_file(&read, &written))
        return FAIL(error, LINEAL_BAD_SETTING,
                    "standard output: this command already uses that file, as %s", what);
    return LINEAL_OK;
}

lineal_status files_protect(const Invocation *invocation, const char *input, const char *what,
                            lineal_error *error) {
    return protect(invocation, input, what, FLAG_COUNT, error);
}

static lineal_status protect_inputs(const Invocation *invocation, lineal_error *error) {
    const char *usage = invocation->command->arguments;
    const bool starts_with_word = usage && islower((unsigned char)*usage);
    for (size_t i = starts_with_word; i < invocation->argument_count; i++)
        TRY(files_protect(invocation, invocation->arguments[i], "an input", error));
    for (Flag flag = 0; flag < FLAG_COUNT; flag++)
        if (flag_role(flag) == ROLE_INPUT)
            TRY(protect(invocation, invocation->flags[flag],
                        PHRASE("its --%s", flag_name(flag)).text,
                        flag == FLAG_RESUME ? FLAG_CHECKPOINT : FLAG_COUNT, error));
    return LINEAL_OK;
}

static bool replaces_descriptor(const Destination *destination, int descriptor) {
    struct stat file;
    return destination->exists && !destination->stream && !fstat(descriptor, &file) &&
           same_regular_file(&destination->file, &file);
}

/* Against the standard streams, and the outputs before it. */
static lineal_status keep_apart(const Invocation *invocation, Flag flag, lineal_error *error) {
    Destination own, other;
    TRY(destination_find(&own, invocation->flags[flag], error));
    if (replaces_descriptor(&own, STDOUT_FILENO))
        return refuse(invocation, flag, "its standard output", error);
    if (replaces_descriptor(&own, STDERR_FILENO))
        return refuse(invocation, flag, "its standard error", error);
    for (Flag earlier = 0; earlier < flag; earlier++) {
        const char *path = output_path(invocation, earlier);
        if (path && !destination_find(&other, path, NULL) && destinations_collide(&own, &other))
            return refuse(invocation, flag, PHRASE("its --%s", flag_name(earlier)).text, error);
    }
    return LINEAL_OK;
}

lineal_status files_check(const Invocation *invocation, lineal_error *error) {
    TRY(protect_inputs(invocation, error));
    for (Flag flag = 0; flag < FLAG_COUNT; flag++)
        if (output_path(invocation, flag)) {
            TRY(keep_apart(invocation, flag, error));
            TRY(replacement_try(invocation->flags[flag], error));
        }
    return LINEAL_OK;
}

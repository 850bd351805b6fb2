/* The command line that repeats an invocation. */
#include "cli/output.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

/* For a POSIX shell. Bytes that are not UTF-8 are escaped, since JSON could not hold them. */
static void print_word(FILE *stream, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-=.,:/@%";
    if (*word && !word[strspn(word, plain)]) {
        fprintf(stream, " %s", word);
        return;
    }
    json_t *text = json_string(word);
    fputs(text ? " '" : " $'", stream);
    for (; *word; word++)
        if (!text)
            fprintf(stream, "\\x%02x", (unsigned char)*word);
        else if (*word == '\'')
            fputs("'\\''", stream);
        else
            fputc(*word, stream);
    fputc('\'', stream);
    json_decref(text);
}

static bool any_argument_looks_like_a_flag(const Invocation *invocation) {
    for (const char *const *argument = invocation->arguments; *argument; argument++)
        if (**argument == '-' && (*argument)[1])
            return true;
    return false;
}

static void print_arguments(FILE *stream, const Invocation *invocation) {
    for (const char *const *argument = invocation->arguments; *argument; argument++)
        print_word(stream, *argument);
}

char *replay_command(const Invocation *invocation, int64_t generations) {
    char *line = NULL;
    size_t size;
    FILE *stream = open_memstream(&line, &size);
    if (!stream)
        return NULL;
    fprintf(stream, "lineal %s", invocation->command->name);
    const bool arguments_last = any_argument_looks_like_a_flag(invocation);
    if (!arguments_last)
        print_arguments(stream, invocation);
    for (size_t i = 0; i < invocation->given_count; i++) {
        const GivenFlag *flag = &invocation->given[i];
        if (generations >= 0 &&
            (!strcmp(flag->name, "generations") || !strcmp(flag->name, "time-limit")))
            continue;
        fprintf(stream, " --%s", flag->name);
        if (flag->value)
            print_word(stream, flag->value);
    }
    if (generations >= 0)
        fprintf(stream, " --generations %" PRId64, generations);
    if (arguments_last) {
        fputs(" --", stream);
        print_arguments(stream, invocation);
    }
    if (!fclose(stream))
        return line;
    free(line);
    return NULL;
}

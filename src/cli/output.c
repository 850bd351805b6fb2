/* Files that a command writes, and its JSON object. */
#include "cli/output.h"

#include "base/error.h"
#include "cli/json_memory.h"
#include <csv.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool same_file(const char *a, const char *b) {
    struct stat left, right;
    return a && !stat(a, &left) && !stat(b, &right) && S_ISREG(left.st_mode) &&
           left.st_dev == right.st_dev && left.st_ino == right.st_ino;
}

lineal_status output_open(Output *output, const Invocation *invocation, Flag flag,
                          lineal_error *error) {
    const char *path = invocation->flags[flag];
    *output = (Output){.path = path};
    if (!path)
        return LINEAL_OK;
    bool taken =
        same_file(invocation->arguments[0], path) || same_file(invocation->arguments[1], path);
    for (Flag other = 0; other < FLAG_COUNT; other++)
        if (other != flag && !(flag == FLAG_CHECKPOINT && other == FLAG_RESUME))
            taken = taken || same_file(invocation->flags[other], path);
    if (taken)
        return FAIL(error, LINEAL_BAD_SETTING, "%s: this command already uses that file", path);

    output->created = access(path, F_OK) != 0;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    output->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!output->stream)
        return FAIL(error, LINEAL_SYSTEM, "%s: cannot write: %s", path, strerror(errno));
    return LINEAL_OK;
}

lineal_status output_try(Output *output, const Invocation *invocation, Flag flag,
                         lineal_error *error) {
    struct stat file;
    const char *path = invocation->flags[flag];
    return path && !stat(path, &file) && S_ISFIFO(file.st_mode)
               ? LINEAL_OK
               : output_open(output, invocation, flag, error);
}

lineal_status output_close(Output *output, lineal_status status, lineal_error *error) {
    if (!output->stream)
        return status;
    bool failed = fflush(output->stream) || ferror(output->stream);
    off_t written = ftello(output->stream);
    /* Pipes and devices cannot be cut, and need not be. */
    if (!failed && written > 0 && ftruncate(fileno(output->stream), written))
        failed = errno != EINVAL;
    failed = fclose(output->stream) || failed;
    if (failed && (!status || status == LINEAL_INTERRUPTED))
        status = FAIL(error, LINEAL_SYSTEM, "%s: cannot write: %s", output->path, strerror(errno));
    if (!written && output->created)
        unlink(output->path);
    return status;
}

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

static char *replay_command(const Invocation *invocation, int64_t generations) {
    char *line = NULL;
    size_t size;
    FILE *stream = open_memstream(&line, &size);
    if (!stream)
        return NULL;
    fprintf(stream, "lineal %s", invocation->command->name);
    for (int i = 0; i < 2 && invocation->arguments[i]; i++)
        print_word(stream, invocation->arguments[i]);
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
    if (!fclose(stream))
        return line;
    free(line);
    return NULL;
}

lineal_status write_report(FILE *page, const Invocation *invocation, int64_t generations,
                           const Workload *workload, PageWriter *writer, const void *context,
                           lineal_error *error) {
    if (!page)
        return LINEAL_OK;
    lineal_machine *machine;
    lineal_status status = lineal_machine_describe(NULL, &machine, error);
    char *replay = replay_command(invocation, generations);
    if (!status && !replay)
        status = OUT_OF_MEMORY(error);
    if (!status)
        writer(page, context,
               &(Provenance){replay, workload ? workload->name : NULL,
                             workload ? workload->train : NULL, machine});
    free(replay);
    lineal_machine_destroy(machine);
    return status;
}

lineal_status print_json(const Invocation *invocation, int64_t generations, json_t *body,
                         lineal_error *error) {
    lineal_machine *machine;
    lineal_status status = lineal_machine_describe(NULL, &machine, error);
    char *replay = replay_command(invocation, generations);
    json_t *whole = status ? NULL
                           : json_pack("{si ss ss so}", "version", 1, "release", lineal_version(),
                                       "command", replay, "machine", json_of_machine(machine));
    char *text =
        whole && !json_object_update(whole, body) ? json_dumps(whole, JSON_INDENT(2)) : NULL;
    if (!status && (!text || json_starved()))
        status = OUT_OF_MEMORY(error);
    if (!status)
        puts(text);
    free(text);
    json_decref(whole);
    json_decref(body);
    free(replay);
    lineal_machine_destroy(machine);
    return status;
}

void write_cell(FILE *stream, const char *text) {
    if (strpbrk(text, ",\"\r\n"))
        csv_fwrite(stream, text, strlen(text));
    else
        fputs(text, stream);
}

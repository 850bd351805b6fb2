/* The file of --history. */
#include "cli/history.h"

#include "cli/output.h"
#include "cli/warnings.h"
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char header[] = "generation,seconds,best_loss,best_size\n";

/* A later release may score a checkpoint's programs with other rounding. */
static const double loss_tolerance = 1e-3;

/* False for a line that a full disk cut short. */
static bool parse_line(const char *line, lineal_progress *progress) {
    char *at;
    progress->generation = strtoll(line, &at, 10);
    progress->seconds = strtod(at + (*at == ','), &at);
    progress->best_loss = strtod(at + (*at == ','), &at);
    return *at == ',' && strchr(at, '\n');
}

static bool leads_to(const lineal_progress *last, const lineal_progress *now) {
    return last->generation == now->generation &&
           !(fabs(last->best_loss - now->best_loss) > loss_tolerance * now->best_loss);
}

/* Lines past the checkpoint are left out, since their generations are about to be bred again. */
static lineal_status keep_earlier(History *history, const lineal_progress *now,
                                  lineal_error *error) {
    const char *path = history->file.name;
    FILE *old = fopen(path, "re");
    if (!old)
        return cannot_write(path, errno, error);
    char line[256];
    lineal_progress last = {.generation = -1}, next;
    const bool is_history =
        fgets(line, sizeof line, old) && !strncmp(line, header, strlen(header) - 1);
    while (is_history && fgets(line, sizeof line, old) && parse_line(line, &next) &&
           next.generation <= now->generation) {
        fputs(line, history->file.stream);
        last = next;
    }
    const int cause = ferror(old) ? errno : 0;
    fclose(old);
    if (cause)
        return cannot_write(path, cause, error);
    history->earlier_seconds = last.seconds;
    if (last.generation >= 0 && !leads_to(&last, now))
        warn("%s: its lines up to generation %" PRId64 " are kept, but they do not lead to the "
             "checkpoint, of generation %" PRId64,
             path, last.generation, now->generation);
    return LINEAL_OK;
}

static void give_up(History *history, const lineal_error *error) {
    output_failed(error);
    history_close(history);
}

void history_open(History *history, const Invocation *invocation, const lineal_progress *progress) {
    const char *path = invocation->flags[FLAG_HISTORY];
    const Destination *destination = &history->file.destination;
    *history = (History){0};
    if (!path)
        return;
    lineal_error error;
    lineal_status status = replacement_open(&history->file, path, &error);
    if (!status)
        fputs(header, history->file.stream);
    if (!status && progress->generation >= 0 && destination->exists && !destination->stream)
        status = keep_earlier(history, progress, &error);
    if (status || replacement_commit(&history->file, &error))
        give_up(history, &error);
}

void history_add(History *history, const lineal_progress *progress) {
    if (!history->file.stream)
        return;
    fprintf(history->file.stream, "%" PRId64 ",%.6f,%.17g,%zu\n", progress->generation,
            history->earlier_seconds + progress->seconds, progress->best_loss, progress->best_size);
    lineal_error error;
    if (replacement_commit(&history->file, &error))
        give_up(history, &error);
}

void history_close(History *history) {
    replacement_close(&history->file);
}

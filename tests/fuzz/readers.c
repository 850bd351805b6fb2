/* The readers of users' files, as fuzz targets. */
#include "readers.h"

#include "cli/config.h"
#include "measure/replica.h"
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static lineal_error error;

static void require(bool condition) {
    if (!condition)
        abort();
}

static const lineal_table *fixture(void) {
    static lineal_table *table;
    require(table || !lineal_table_read(FIXTURES "/table-1.csv", NULL, NULL, &table, &error));
    return table;
}

/* Whatever passed a reader's checks must be safe to compile, and give the reference's loss. */
static void run_everywhere(const lineal_instruction *code, const size_t *offsets, size_t count) {
    static lineal_evaluator *evaluators[2];
    double losses[2][8];
    count = MIN(count, COUNT_OF(*losses));
    for (int i = 0; i < 2; i++) {
        lineal_settings settings = settings_or_defaults(NULL);
        settings_apply(&settings, "threads 1 memo off skip-introns off", NULL);
        settings.backend = !i                            ? BACKEND_SCALAR
                           : widest_isa() > ISA_BASELINE ? BACKEND_NATIVE
                                                         : BACKEND_VECTOR;
        require(evaluators[i] ||
                !lineal_evaluator_create(fixture(), &settings, &evaluators[i], &error));
        if (lineal_evaluate(evaluators[i], code, offsets, count, NULL, losses[i], NULL, NULL,
                            &error))
            return;
    }
    for (size_t p = 0; p < count; p++)
        require(losses[0][p] == losses[1][p]);
}

static bool read_table(const char *path) {
    lineal_table *table, *other;
    if (!table_read(path, NULL, fixture(), true, &other, &error))
        lineal_table_destroy(other);
    if (lineal_table_read(path, NULL, NULL, &table, &error))
        return false;
    for (size_t column = 0; column <= table->features; column++)
        for (size_t row = 0; row < table->rows; row++)
            require(isfinite(table_value(table, column, row)));
    if (!lineal_table_read(path, NULL, table, &other, &error))
        lineal_table_destroy(other);
    lineal_table_destroy(table);
    return true;
}

static bool read_program(const char *path) {
    lineal_programs *programs;
    if (lineal_programs_read(path, fixture()->features, NULL, &programs, &error))
        return false;
    run_everywhere(programs->instructions, programs->offsets, programs->count);
    lineal_programs_destroy(programs);
    return true;
}

static void use_model(const lineal_model *model) {
    static const char *const forms[] = {"program", "c",   "python", "sympy",
                                        "latex",   "dot", "text",   "json"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        char *text;
        lineal_model_export(model, forms[i], &text, &error);
        free(text);
    }
    lineal_table *table;
    lineal_score score;
    if (!lineal_model_read_table(model, FIXTURES "/table-1.csv", NULL, &table, &error))
        require(!lineal_model_predict(model, table, NULL, NULL, &score, &error));
    lineal_table_destroy(table);
}

static bool read_model(const char *path) {
    lineal_model *model;
    if (lineal_model_read(path, NULL, &model, &error))
        return false;
    use_model(model);
    lineal_model_destroy(model);
    return true;
}

static bool read_config(const char *path) {
    lineal_settings settings = settings_or_defaults(NULL);
    static lineal_machine *machine;
    if (!machine && lineal_machine_describe(NULL, &machine, &error))
        abort();
    return !config_apply(path, machine, &settings, &error);
}

/* A large search is a fair thing to ask for, and only slow. */
static bool is_small(const lineal_settings *settings) {
    return settings->population * settings->islands <= 100 && settings->length.most <= 1000 &&
           settings->tournament <= 100;
}

static bool read_checkpoint(const char *path) {
    lineal_checkpoint *checkpoint;
    lineal_run *run = NULL;
    lineal_model *model = NULL;
    lineal_settings settings = settings_or_defaults(NULL);
    settings_apply(&settings, "threads 1 generations unlimited", NULL);
    const bool accepted = !lineal_checkpoint_read(path, &checkpoint, &error) &&
                          !lineal_checkpoint_settings(checkpoint, &settings, &error) &&
                          is_small(&settings) &&
                          !lineal_run_resume(fixture(), &settings, checkpoint, &run, &error);
    if (accepted && !lineal_run_advance(run, 2, 0) &&
        !lineal_run_model(run, LINEAL_CHOSEN, &model, &error))
        use_model(model);
    lineal_model_destroy(model);
    lineal_run_destroy(run);
    lineal_checkpoint_destroy(checkpoint);
    return accepted;
}

int feed_reader(const char *reader, const uint8_t *bytes, size_t size) {
    static const struct {
        const char *name;
        bool (*read)(const char *path);
    } readers[] = {{"table", read_table},
                   {"program", read_program},
                   {"model", read_model},
                   {"config", read_config},
                   {"checkpoint", read_checkpoint}};
    size_t chosen = 0;
    while (strcmp(readers[chosen].name, reader) != 0)
        require(++chosen < COUNT_OF(readers));
    const int file = memfd_create("input", 0);
    require(write(file, bytes, size) == (ssize_t)size);
    XXH128_canonical_t checksum; /* mended, or nothing would get past it */
    if (readers[chosen].read == read_checkpoint && size > sizeof checksum) {
        XXH128_canonicalFromHash(&checksum, XXH3_128bits(bytes, size - sizeof checksum));
        require(pwrite(file, &checksum, sizeof checksum, (off_t)(size - sizeof checksum)) > 0);
    }
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    *error.message = 0;
    const bool accepted = readers[chosen].read(path);
    close(file);
    return accepted;
}

/* What the benchmark programs share. */
#include "harness.h"

#include "base/error.h"
#include "report/terminal.h"
#include "settings/table.h"
#include <unistd.h>

lineal_error bench_error;

void check(lineal_status status) {
    if (!status)
        return;
    fprintf(stderr, "%s\n", bench_error.message);
    exit(EXIT_FAILURE);
}

lineal_table *bench_table(size_t rows, size_t features) {
    lineal_table *table;
    check(lineal_table_generate(rows, features, &table, &bench_error));
    return table;
}

lineal_settings bench_settings(const char *pairs) {
    lineal_settings settings = settings_or_defaults(NULL);
    settings.readout = OFF;
    settings.given = setting_bit(setting_row_named("readout"));
    check(settings_apply(&settings, pairs, &bench_error));
    return settings;
}

lineal_study *bench_study(const lineal_table *table, const lineal_settings *settings) {
    lineal_study *study;
    check(lineal_study_create(table, settings, NULL, &study, &bench_error));
    return study;
}

const Replicas *bench_race(size_t rows, const char *settings, size_t repeats,
                           const char *const *arms) {
    static Replicas race;
    static lineal_settings common;
    lineal_table *table = bench_table(rows, BENCH_FEATURES);
    common = bench_settings(settings);
    race = (Replicas){.table = table, .settings = &common, .repeats = repeats};
    for (; *arms; arms++)
        replicas_add(&race, *arms);
    check(replicas_repeat(&race, &bench_error));
    lineal_table_destroy(table);
    race.table = NULL;
    return &race;
}

double resident_bytes(void) {
    char line[128] = "", *rest;
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file || !fgets(line, sizeof line, file))
        check(FAIL(&bench_error, LINEAL_SYSTEM, "cannot read /proc/self/statm"));
    if (file)
        fclose(file);
    strtod(line, &rest);
    return strtod(rest, NULL) * (double)sysconf(_SC_PAGESIZE);
}

void print_race(const Replicas *race) {
    for (size_t index = 0; index < race->count; index++) {
        const Replica *arm = &race->at[index];
        double seconds = replica_seconds(race, index).value;
        lineal_estimate speedup = replica_speedup(race, 0, index);
        printf("  %-44s %8s  %6.2f G/s executed (%5.1f%% of nominal)", arm->changes.text,
               phrase_seconds(seconds).text, (double)arm->work.executed / seconds * 1e-9,
               100 * (double)arm->work.executed / (double)arm->work.nominal);
        if (index)
            printf("  %5.2fx [%.2f, %.2f]", speedup.value, speedup.low, speedup.high);
        putchar('\n');
    }
    fflush(stdout);
}

int run_parts(const Part *parts, size_t count, int argc, char **argv) {
    size_t done = 0;
    for (size_t i = 0; i < count; i++)
        if (argc < 2 || !strcmp(argv[1], parts[i].name)) {
            fputs(done++ ? "\n" : "", stdout);
            parts[i].run();
        }
    for (size_t i = 0; !done && i < count; i++)
        fprintf(stderr, "%s%s%s", i ? " " : "The parts are: ", parts[i].name,
                i + 1 < count ? "," : "\n");
    return done ? 0 : 2;
}

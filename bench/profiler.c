/* How far the causal profiler can be trusted: profiler [accuracy|warnings|serial|hooks] */
#include "harness.h"

#include "report/profile.h"
#include <math.h>

#define ENDLESS "generations unlimited "
#define BRIEF_GENERATIONS "population 128 length 16:48 generations 2000 "

static lineal_study *study;

/* The result lasts until the next call. */
static const lineal_profile *profile_of(const lineal_table *table, const lineal_settings *settings,
                                        double seconds) {
    const lineal_profile *profile;
    lineal_study_destroy(study);
    study = bench_study(table, settings);
    check(lineal_study_profile(study, seconds, NULL, &profile, &bench_error));
    return profile;
}

static void print_warnings(const lineal_profile *profile) {
    const Finding finding = {profile, profile->seconds_allowed};
    for (size_t i = 0; i < profile->warning_count; i++)
        print_paragraph(stdout,
                        "    warning: ", describe_warning(&finding, profile->warnings[i]).text);
}

static void verify_one(const char *name, size_t rows, const char *workload, int threads) {
    lineal_table *table = bench_table(rows, 5);
    lineal_settings settings = bench_settings(workload);
    settings.threads = threads;
    const lineal_profile *profile = profile_of(table, &settings, 2);
    check(lineal_study_verify(study, 8, &bench_error));
    for (size_t i = 0; i < profile->verification_count; i++) {
        const lineal_verification *result = profile->verifications[i];
        if ((int)result->threads == threads)
            printf("  %-6s %7d  %-9s %10s %7.1f %6.1f %6.1f +-%3.1f %6.1f +-%3.1f %+6.1f\n", name,
                   threads, result->name, phrase_seconds(result->generation_seconds).text,
                   100 * result->speedup.value, 100 * result->naive, 100 * result->predicted.value,
                   100 * (result->predicted.high - result->predicted.value),
                   100 * result->measured.value,
                   100 * (result->measured.high - result->measured.value),
                   100 * (result->predicted.value - result->measured.value));
    }
    print_warnings(profile);
    fflush(stdout);
    lineal_table_destroy(table);
}

static void accuracy(void) {
    puts("Predicted against measured savings, in points\n"
         "  load   threads  phase     generation speedup  naive    predicted     measured  error");
    for (int threads = 1; threads <= 2; threads++) {
        verify_one("long", 1024, "generations 200 tournament 20", threads);
        verify_one("brief", 256, BRIEF_GENERATIONS, threads);
    }
}

static void show_case(const char *title, size_t rows, size_t features, const char *workload,
                      double seconds) {
    lineal_table *table = bench_table(rows, features);
    lineal_settings settings = bench_settings(workload);
    const lineal_profile *profile = profile_of(table, &settings, seconds);
    printf("%s: %zux%zu, %s\n", title, rows, features, workload);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        printf("    %-9s CPU share %5.1f%%, halving it saves %5.1f%%\n", phase_names[phase],
               100 * profile->phases[phase]->cpu_share,
               100 * profile->phases[phase]->curve[HALF].value);
    printf("    limit: %s\n",
           profile->limiting_phase ? profile->limiting_phase->name : "cannot tell");
    print_warnings(profile);
    fflush(stdout);
    lineal_table_destroy(table);
}

static void warnings(void) {
    show_case("Oversubscribed", 1024, 5, "threads 8", 4);
    show_case("Bandwidth-bound by snapshots", 16384, 5,
              "threads 2 preset thesis population 100 length 20 cache 19 skip-introns off memo off",
              5);
    show_case("Bandwidth-bound by data", 2000000, 40,
              PLAIN "ops add threads 2 population 2 length 20 tile 4096", 10);
    show_case("In cache, for contrast", 10000, 40, PLAIN "threads 2 population 200 length 20", 5);
}

/* One program: its rows are split between the workers, but its one tournament is not. A first
 * profile sizes the tournament, so that on any processor it takes 3/4 of interpret's CPU time. */
static void serial(void) {
    enum { ROWS = 65536, FIRST_TOURNAMENT = 80000 };
    const char *const common = PLAIN ENDLESS "threads 2 population 1 length 100";
    lineal_table *table = bench_table(ROWS, 5);
    lineal_settings settings = bench_settings(common);
    settings.tournament = FIRST_TOURNAMENT;
    const lineal_profile *first = profile_of(table, &settings, 2);
    double ratio =
        first->phases[PHASE_SELECT]->cpu_share / first->phases[PHASE_INTERPRET]->cpu_share;
    lineal_table_destroy(table);
    char workload[256];
    snprintf(workload, sizeof workload, "%s tournament %.0f", common,
             FIRST_TOURNAMENT * 0.75 / ratio);
    show_case("Serial selection", ROWS, 5, workload, 5);
}

static void hooks_cost(const char *name, size_t rows, const char *workload, int threads) {
    enum { CHUNKS = 1000 };
    static double seconds[2][CHUNKS];
    lineal_table *table = bench_table(rows, 5);
    lineal_settings settings = bench_settings(workload);
    settings.threads = threads;
    Replicas replicas = {table, &settings, .profiler = phase_profiler(threads),
                         .chunk_seconds = 0.0015, .count = 2};
    double generation = 0;
    for (int chunk = 0; chunk < CHUNKS && replicas_next_chunk(&replicas); chunk++) {
        size_t hooked = random_below(&replicas.random, 2);
        for (size_t turn = 0; turn < 2; turn++)
            seconds[turn == hooked][chunk] =
                replica_play(&replicas, replicas.order[turn], turn == hooked, INFINITY);
        generation += replicas.generation_seconds / CHUNKS;
    }
    check(replicas_close(&replicas, &bench_error));
    causal_estimate saving = causal_saving(seconds[0], seconds[1], CHUNKS);
    printf("  %s, %zu rows, %d thread%s, generations of %s: %+.2f%% +- %.2f\n", name, rows, threads,
           plural(threads), phrase_seconds(generation).text, -100 * saving.value,
           100 * (saving.high - saving.value));
    causal_destroy(replicas.profiler);
    lineal_table_destroy(table);
}

static void hooks(void) {
    puts("Time added by the hooks, which time the phases and parts of every run");
    for (int threads = 1; threads <= 2; threads++) {
        hooks_cost("default search", 1024, "readout auto", threads);
        hooks_cost("default search", 128, "readout auto", threads);
        hooks_cost("plain LGP", 1024, "generations 200", threads);
        hooks_cost("plain LGP", 256, BRIEF_GENERATIONS, threads);
    }
}

int main(int argc, char **argv) {
    const Part parts[] = {
        {"accuracy", accuracy}, {"warnings", warnings}, {"serial", serial}, {"hooks", hooks}};
    return run_parts(parts, COUNT_OF(parts), argc, argv);
}

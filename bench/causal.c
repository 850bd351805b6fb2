/* libcausal against real speedups of small two-thread programs:
 * causal [workloads|brief|coverage|lengths|hook] */
#include "causal_programs.h"
#include "harness.h"

#include <math.h>

enum { HALF_SPEED = CAUSAL_SPEEDUPS / 2 };

static double half_width(causal_estimate estimate) {
    return estimate.high - estimate.value;
}

static void print_warnings(const causal_study *study) {
    char warning[256];
    for (int index = 0; causal_study_warning(study, index, warning, sizeof warning); index++)
        printf("    warning: %s\n", warning);
}

static void compare_with_real(const Workload *workload, double scale) {
    Player *player = player_create(workload, scale);
    causal_study *study = player_study(player);
    causal_study_aim(study, 0.01);
    uint64_t start = causal_now();
    causal_study_run_until_clear(study, 5);
    double seconds = (double)(causal_now() - start) * 1e-9;
    printf("%s, units of %.1f ms, studied for %.1f s\n", workload->name,
           1e3 * player_unit_seconds(player), seconds);
    double worst_naive = 0, worst_profile = 0;
    for (int phase = 0; phase < workload->phases; phase++)
        for (int step = 2; step < CAUSAL_SPEEDUPS; step += 3) {
            causal_estimate real = real_saving(player, phase, step, 0.4 * scale);
            causal_estimate profile = causal_study_saving(study, phase, step);
            double naive = causal_study_naive(study, phase, step);
            printf("  %-9s %3d%%  real %5.1f +-%4.1f  profile %5.1f +-%4.1f  naive %5.1f\n",
                   workload->names[phase], 10 * step, 100 * real.value, 100 * half_width(real),
                   100 * profile.value, 100 * half_width(profile), 100 * naive);
            worst_naive = fmax(worst_naive, fabs(naive - real.value));
            worst_profile = fmax(worst_profile, fabs(profile.value - real.value));
        }
    printf("  largest miss: share times speedup %.1f points, the profile %.1f\n", 100 * worst_naive,
           100 * worst_profile);
    print_warnings(study);
    causal_study_destroy(study);
    player_destroy(player);
}

static void compare_all(double scale) {
    puts("Points of time saved by a speedup: really, by the profile, and as share times speedup");
    for (int index = 0; index < SMALL_WORKLOADS; index++)
        compare_with_real(&small_workloads[index], scale);
}

static void workloads(void) {
    compare_all(3);
}

/* Threads that sleep and wake every 100 us or so spend a tenth of the time on that. */
static void brief(void) {
    compare_all(1);
}

typedef struct {
    int covered, forecasts_held;
    double error, half_width, seconds, forecast;
} Outcomes;

static void study_once(Player *player, int phase, double truth, Outcomes *sums) {
    causal_study *study = player_study(player);
    uint64_t start = causal_now();
    causal_study_run_until_clear(study, 0.1);
    double forecast = causal_study_needs(study);
    causal_study_run_until_clear(study, 3);
    double seconds = (double)(causal_now() - start) * 1e-9;
    causal_estimate saving = causal_study_saving(study, phase, HALF_SPEED);
    sums->covered += saving.low <= truth && truth <= saving.high;
    sums->forecasts_held += causal_study_clear(study) && causal_study_needs(study) <= forecast;
    sums->error += saving.value - truth;
    sums->half_width += half_width(saving);
    sums->seconds += seconds;
    sums->forecast += forecast;
    causal_study_destroy(study);
}

/* Each interval comes from a study of its own, which samples adaptively and stops when clear. */
static void coverage(void) {
    enum { STUDIES = 100, EACH = STUDIES / SMALL_WORKLOADS };
    puts("Intervals at a 50% speedup against the real saving, and the time forecast after 0.1 s");
    int covered = 0, held = 0;
    for (int index = 0; index < SMALL_WORKLOADS; index++) {
        const Workload *workload = &small_workloads[index];
        Player *player = player_create(workload, 1);
        causal_estimate truth = real_saving(player, workload->telling, HALF_SPEED, 4);
        Outcomes sums = {0};
        for (int study = 0; study < EACH; study++)
            study_once(player, workload->telling, truth.value, &sums);
        printf("  %-14s %-9s real %5.1f +-%3.1f  mean error %+4.1f +-%3.1f  covered %d of %d  "
               "%.2f s, forecast %.2f\n",
               workload->name, workload->names[workload->telling], 100 * truth.value,
               100 * half_width(truth), 100 * sums.error / EACH, 100 * sums.half_width / EACH,
               sums.covered, EACH, sums.seconds / EACH, sums.forecast / EACH);
        covered += sums.covered;
        held += sums.forecasts_held;
        player_destroy(player);
    }
    printf("%d of %d intervals cover the truth; %d forecasts held\n", covered, STUDIES, held);
}

static void verdict_for(double scale) {
    const Workload *workload = &nested_workload;
    Player *player = player_create(workload, scale);
    causal_study *study = player_study(player);
    uint64_t start = causal_now();
    player_end_at(player, start + 10000000000U);
    causal_study_run_until_clear(study, 10);
    double seconds = (double)(causal_now() - start) * 1e-9;
    player_end_at(player, UINT64_MAX);
    int phase = causal_study_limit(study), part = causal_study_limiting_part(study);
    printf("units of %.3g ms: %s, %s after %.1f s%s\n", 1e3 * player_unit_seconds(player),
           phase < 0 ? "no phase" : workload->names[phase],
           part < 0 ? "no part" : workload->names[part], seconds,
           causal_study_clear(study) ? "" : ", not yet clear");
    for (phase = 1; phase < workload->phases; phase++) {
        causal_estimate real = real_saving(player, phase, HALF_SPEED, 1);
        causal_estimate profile = causal_study_saving(study, phase, HALF_SPEED);
        printf("  %-9s real %5.1f +-%4.1f  profile %5.1f +-%4.1f  naive %5.1f\n",
               workload->names[phase], 100 * real.value, 100 * half_width(real),
               100 * profile.value, 100 * half_width(profile),
               100 * causal_study_naive(study, phase, HALF_SPEED));
    }
    print_warnings(study);
    causal_study_destroy(study);
    player_destroy(player);
}

static void lengths(void) {
    puts("A verdict in at most 10 s, and the points saved at a 50% speedup");
    const double scales[] = {0.1, 5, 100, 1000};
    for (size_t i = 0; i < sizeof scales / sizeof *scales; i++)
        verdict_for(scales[i]);
}

enum { PLAIN_HOOK, SAMPLED_HOOKS, ADVANCE_HOOK, HOOK_KINDS };

static double hook_nanoseconds(causal_thread *thread, int kind) {
    enum { CALLS = 100000 };
    uint64_t start = causal_now();
    for (int call = 0; call < CALLS; call++)
        if (kind == PLAIN_HOOK) {
            causal_phase(thread, call & 1);
        } else if (kind == SAMPLED_HOOKS) {
            causal_thread *sampled = causal_sample(thread, 0);
            for (int part = 0; part < 4; part++)
                causal_part(sampled, 2 + part % 2);
        } else {
            causal_advance(thread, 1);
        }
    return (double)(causal_now() - start) / CALLS;
}

static void hook(void) {
    static const char *const kinds[HOOK_KINDS] = {
        "causal_phase", "causal_sample and four causal_part", "causal_advance"};
    causal_profiler *profiler = causal_create_nested(nested_workload.names, nested_workload.parents,
                                                     nested_workload.phases, 1);
    causal_thread *thread = causal_join(profiler, 0);
    double least[HOOK_KINDS] = {INFINITY, INFINITY, INFINITY};
    for (int round = 0; round < 50 * HOOK_KINDS; round++)
        least[round % HOOK_KINDS] =
            fmin(least[round % HOOK_KINDS], hook_nanoseconds(thread, round % HOOK_KINDS));
    puts("Outside a study, the best of 50 interleaved rounds");
    for (int kind = 0; kind < HOOK_KINDS; kind++)
        printf("  %-36s %5.1f ns\n", kinds[kind], least[kind]);
    causal_leave(thread);
    causal_destroy(profiler);
}

int main(int argc, char **argv) {
    const Part parts[] = {{"workloads", workloads},
                          {"brief", brief},
                          {"coverage", coverage},
                          {"lengths", lengths},
                          {"hook", hook}};
    setlinebuf(stdout);
    return run_parts(parts, sizeof parts / sizeof *parts, argc, argv);
}

/* A study as a table, and in the format of Coz's viewer. */
#include "study.h"

#include <inttypes.h>
#include <math.h>

/* Coz's viewer ignores a point that passed fewer units than this. */
enum { LEAST_COZ_UNITS = 5 };

static void print_point(const causal_study *study, int phase, int step, FILE *stream) {
    causal_estimate saving = causal_study_saving(study, phase, step);
    if (isnan(saving.value))
        fprintf(stream, " %15s", "too few pairs");
    else
        fprintf(stream, " %7.1f +-%5.1f", 100 * saving.value, 100 * (saving.high - saving.value));
}

static void print_shares(const causal_study *study, const char *label, double scale,
                         const int *phases, int count, FILE *stream) {
    fprintf(stream, "%-13s", label);
    for (int i = 0; study->pairs && i < count; i++)
        fprintf(stream, "%*s %7.1f", i ? 8 : 0, "",
                100 * scale * causal_study_share(study, phases[i]));
    fputc('\n', stream);
}

/* A column for each child of `parent`, if it has any. */
static void print_table(const causal_study *study, int parent, FILE *stream) {
    const causal_profiler *profiler = study->profiler;
    int phases[CAUSAL_MAX_PHASES], count = 0;
    for (int phase = 0; phase < profiler->phase_count; phase++)
        if (causal_parent(profiler, phase) == parent)
            phases[count++] = phase;
    if (!count)
        return;
    if (parent >= 0)
        fprintf(stream, "\nWithin %s:\n", profiler->phase_names[parent]);
    fprintf(stream, "%-13s", parent < 0 ? "If this phase" : "If this part");
    for (int i = 0; i < count; i++)
        fprintf(stream, " %15s", profiler->phase_names[phases[i]]);
    fputs("\ntook less by     ...the whole would take less by (%, with 95% interval)\n", stream);
    for (int step = 0; step < CAUSAL_SPEEDUPS; step++) {
        fprintf(stream, "%11.0f%% ", 100 * speedup_at(step));
        for (int i = 0; i < count; i++)
            print_point(study, phases[i], step, stream);
        fputc('\n', stream);
    }
    print_shares(study, "CPU share", 1, phases, count, stream);
    print_shares(study, "share x 50%", speedup_at(HALF_SPEED), phases, count, stream);
}

void causal_study_print(const causal_study *study, FILE *stream) {
    for (int parent = CAUSAL_OTHER; study && stream && parent < study->profiler->phase_count;
         parent++)
        print_table(study, parent, stream);
}

/* The viewer compares periods across experiments, and knows nothing of pairs. Each record therefore
 * gives its units at the mean baseline period, less the saving. No float is printed, since the
 * locale could change its form. */
void causal_study_write_coz(const causal_study *study, FILE *stream) {
    if (!study || !stream)
        return;
    const causal_profiler *profiler = study->profiler;
    fputs("startup\ttime=0\n", stream);
    for (int phase = 0; phase < profiler->phase_count; phase++)
        for (int step = 0; step < CAUSAL_SPEEDUPS; step++) {
            const Cell *cell = cell_at(study, phase, step);
            double saved = causal_study_saving(study, phase, step).value;
            if (isnan(saved))
                continue;
            double period =
                study->baseline_seconds / (double)study->baseline_units * (step ? 1 - saved : 1);
            uint64_t units = cell->units > LEAST_COZ_UNITS ? cell->units : LEAST_COZ_UNITS;
            fprintf(stream,
                    "experiment\tselected=%s:%d\tspeedup=0.%d0\tduration=%" PRIu64
                    "\tselected-samples=%zu\n"
                    "throughput-point\tname=progress\tdelta=%" PRIu64 "\n",
                    profiler->phase_names[phase], phase + 1, step,
                    (uint64_t)(fmax(period, 0) * (double)units * 1e9), cell->pairs, units);
        }
    fprintf(stream, "runtime\ttime=%" PRIu64 "\n", (uint64_t)(study->seconds * 1e9));
}

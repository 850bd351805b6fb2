/* A study as a table, and in the format of Coz's viewer. */
#include "study.h"

#include <inttypes.h>
#include <math.h>

void causal_study_print(const causal_study *study, FILE *stream) {
    const causal_profiler *profiler = study->profiler;
    fprintf(stream, "%-13s", "If this phase");
    for (int phase = 0; phase < profiler->phase_count; phase++)
        fprintf(stream, " %15s", profiler->phase_names[phase]);
    fputs("\ntook less by     ...the whole would take less by (%, with 95% interval)\n", stream);
    for (int step = 0; step < CAUSAL_SPEEDUPS; step++) {
        fprintf(stream, "%11.0f%% ", 100 * speedup_at(step));
        for (int phase = 0; phase < profiler->phase_count; phase++) {
            causal_estimate saving = causal_study_saving(study, phase, step);
            if (isnan(saving.value))
                fprintf(stream, " %15s", "too few pairs");
            else
                fprintf(stream, " %7.1f +-%5.1f", 100 * saving.value,
                        100 * (saving.high - saving.value));
        }
        fputc('\n', stream);
    }
    fprintf(stream, "%-13s", "CPU share");
    for (int phase = 0; study->pairs && phase < profiler->phase_count; phase++)
        fprintf(stream, " %7.1f%*s", 100 * causal_study_share(study, phase),
                phase + 1 < profiler->phase_count ? 8 : 0, "");
    fputc('\n', stream);
}

/* The viewer compares periods across experiments, and knows nothing of pairs. Each record therefore
 * gives its units at the mean baseline period, less the saving. No float is printed, since the
 * locale could change its form. */
void causal_study_write_coz(const causal_study *study, FILE *stream) {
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
            fprintf(stream,
                    "experiment\tselected=%s:%d\tspeedup=0.%d0\tduration=%" PRIu64
                    "\tselected-samples=%zu\n"
                    "throughput-point\tname=progress\tdelta=%" PRIu64 "\n",
                    profiler->phase_names[phase], phase + 1, step,
                    (uint64_t)(period * (double)cell->units * 1e9), cell->pairs, cell->units);
        }
    fprintf(stream, "runtime\ttime=%" PRIu64 "\n", (uint64_t)(study->seconds * 1e9));
}

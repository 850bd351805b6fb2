/* A study's whole result as JSON. */
#include "study.h"

#include <math.h>
#include <stdlib.h>

json_t *json_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *json_of_seconds(const double *values, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_number(values[i]));
    return list;
}

json_t *json_of_estimate(causal_estimate saving, int step) {
    return json_pack("{sf so so so sI}", "speedup", speedup_at(step), "saved",
                     json_number(saving.value), "low", json_number(saving.low), "high",
                     json_number(saving.high), "pairs", (json_int_t)saving.pairs);
}

json_t *json_of_curve(const causal_study *study, int phase) {
    json_t *curve = json_array();
    for (int step = 0; step < CAUSAL_SPEEDUPS; step++) {
        const double *before, *after;
        const size_t pairs = causal_study_samples(study, phase, step, &before, &after);
        json_t *point = json_of_estimate(causal_study_saving(study, phase, step), step);
        json_object_set_new(point, "samples",
                            json_pack("{so so}", "baseline", json_of_seconds(before, pairs),
                                      "virtual", json_of_seconds(after, pairs)));
        json_array_append_new(curve, point);
    }
    return curve;
}

/* The top phase that is first by this measure, other than `but`; -1 if there is none. */
static int first_by(const causal_study *study, bool share, int but) {
    int first = -1;
    double most = -INFINITY;
    for (int phase = 0; phase < study->profiler->phase_count; phase++) {
        const double value = share ? causal_study_share(study, phase)
                                   : causal_study_saving(study, phase, HALF_SPEED).value;
        if (phase != but && causal_parent(study->profiler, phase) == CAUSAL_OTHER && value > most) {
            most = value;
            first = phase;
        }
    }
    return first;
}

static void print_saving(const causal_study *study, int phase, FILE *stream) {
    const causal_estimate saving = causal_study_saving(study, phase, HALF_SPEED);
    fprintf(stream, "%ld%% (%ld to %ld%%)", lround(100 * saving.value), lround(100 * saving.low),
            lround(100 * saving.high));
}

static void print_verdict(const causal_study *study, FILE *stream) {
    const char *const *names = study->profiler->phase_names;
    const int best = first_by(study, false, -1), second = first_by(study, false, best),
              busiest = first_by(study, true, -1), part = causal_study_limiting_part(study);
    if (best < 0 || !has_enough_pairs(study)) {
        fputs("There were too few pairs to tell which phase limits this program.", stream);
    } else if (causal_study_limit(study) >= 0) {
        fprintf(stream,
                "%s limits this program: if it took half as long, the whole would take less "
                "time by ",
                names[best]);
        print_saving(study, best, stream);
        fputc('.', stream);
        if (part >= 0)
            fprintf(stream, " Within it, %s matters most.", names[part]);
    } else {
        fprintf(stream, "No one phase clearly limits this program. Halving %s would save ",
                names[best]);
        print_saving(study, best, stream);
        if (second >= 0) {
            fprintf(stream, ", and halving %s ", names[second]);
            print_saving(study, second, stream);
        }
        fputc('.', stream);
    }
    if (causal_study_limit(study) >= 0 && busiest != best) {
        fprintf(stream, " %s has the most CPU time, but halving it would save only ",
                names[busiest]);
        print_saving(study, busiest, stream);
        fputc('.', stream);
    }
}

static json_t *json_of_verdict(const causal_study *study) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    print_verdict(study, stream);
    json_t *verdict = fclose(stream) ? NULL : json_string(text);
    free(text);
    return verdict;
}

static const char *name_of(const causal_study *study, int phase) {
    return phase >= 0 ? study->profiler->phase_names[phase] : NULL;
}

static json_t *json_of_study(const causal_study *study) {
    json_t *phases = json_object(), *warnings = json_array();
    for (int phase = 0; phase < study->profiler->phase_count; phase++)
        json_object_set_new(phases, name_of(study, phase),
                            json_pack("{so ss* so}", "cpu_share",
                                      json_number(causal_study_share(study, phase)), "parent",
                                      name_of(study, causal_parent(study->profiler, phase)),
                                      "curve", json_of_curve(study, phase)));
    char text[512];
    for (int index = 0; causal_study_warning(study, index, text, sizeof text); index++)
        json_array_append_new(warnings, json_string(text));
    return json_pack("{ss si so ss? ss* so so sf so}", "format", "causal-study", "version", 1,
                     "phases", phases, "limiting_phase", name_of(study, causal_study_limit(study)),
                     "limiting_part", name_of(study, causal_study_limiting_part(study)), "verdict",
                     json_of_verdict(study), "warnings", warnings, "seconds", study->seconds,
                     "seconds_needed", json_number(causal_study_needs(study)));
}

bool causal_study_write_json(const causal_study *study, FILE *stream) {
    json_t *result = study && stream ? json_of_study(study) : NULL;
    const bool written = result &&
                         json_object_size(json_object_get(result, "phases")) ==
                             (size_t)study->profiler->phase_count &&
                         !json_dumpf(result, stream, JSON_INDENT(2)) &&
                         fputc('\n', stream) != EOF && !fflush(stream);
    json_decref(result);
    return written;
}

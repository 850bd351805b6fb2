/* What a study of a sampled program found, and how it was made, as JSON. */
#include "whatif.h"

#include <math.h>
#include <string.h>
#include <sys/wait.h>

#define ADD(list, ...) json_array_append_new(list, json_sprintf(__VA_ARGS__))

/* The rows that are worth a warning of their own have this share of the work. */
static const double telling_share = 0.1;

/* The survey's samples count too, since there may have been time for no more. */
double cpu_share_of(const Whatif *whatif, int index, bool self_only) {
    const Row *row = &whatif->rows.all[index];
    return (self_only ? row->self + whatif->all.self[index]
                      : row->within + whatif->all.within[index]) /
           (whatif->rows.work + work_of(&whatif->all));
}

static void warn_of_names(const Whatif *whatif, json_t *warnings) {
    bool unnamed = false, known_lines = false, own = false;
    for (int index = 0; index < whatif->rows.count; index++) {
        const Row *row = &whatif->rows.all[index];
        const Label *label = row_label(&whatif->rows, row);
        const bool telling = row->kind != WAIT_ROW && *row->name != '[' &&
                             cpu_share_of(whatif, index, false) > telling_share;
        unnamed |= telling && label->unnamed;
        own |= telling;
        known_lines |= label->path != NULL;
    }
    if (unnamed)
        ADD(warnings,
            "No symbols: a function shown as FILE+0x... lies in a stripped file, at that "
            "address. Its curve is sound. For names, inlined functions and lines, build with -g "
            "and without stripping, or install the file's debug symbols.");
    else if (own && !known_lines && !whatif->process.request->self_only)
        ADD(warnings,
            "No debug information: inlined functions count as their callers. For those and "
            "for --lines, build with -g, or install the program's debug symbols.");
    if (whatif->process.shared->unknown_python)
        ADD(warnings,
            "Unknown Python: the functions of Python 3.%d cannot be read, so the rows are the "
            "interpreter's. The releases of 3.11 to 3.15 can.",
            whatif->process.shared->unknown_python);
}

static void warn_of_runs(const Whatif *whatif, json_t *warnings) {
    static const double least_work = 0.02, most_change = 2;
    const Process *process = &whatif->process;
    const double first = work_of(&whatif->first),
                 ratio = work_of(&whatif->all) / whatif->all.units / first;
    if (process->service.refusal)
        ADD(warnings,
            "Coarse samples: perf_event_open failed (%s), so samples came only on the scheduler's "
            "ticks. 'sysctl kernel.perf_event_paranoid=2' allows the call, unless a container "
            "forbids it.",
            strerror(process->service.refusal));
    if (!whatif->units && first > least_work && fmax(ratio, 1 / ratio) > most_change)
        ADD(warnings,
            "Runs differ: the later ones did %.2g times the work of the first, perhaps because of "
            "what it left behind. The curves describe the later ones.",
            ratio);
    if (process->request->has_quota)
        ADD(warnings, "CPU quota: if the program reaches its quota, the curves show what saves CPU "
                      "time, and not what would save time without one.");
}

static json_t *json_of_warnings(const Whatif *whatif, const Check *check) {
    json_t *warnings = json_array();
    char text[512];
    if (!check->passed)
        ADD(warnings, "%s", check->reason);
    for (int index = 0;
         check->passed && whatif->phase_count && !has_latencies(whatif->process.shared) &&
         causal_study_warning(whatif->study, index, text, sizeof text);
         index++)
        ADD(warnings, "%s", text);
    warn_of_runs(whatif, warnings);
    warn_of_names(whatif, warnings);
    return warnings;
}

static json_t *json_of_method(const Whatif *whatif) {
    const Process *process = &whatif->process;
    const causal_study *study = whatif->study;
    const size_t pairs = whatif->bounded ? cell_at(study, 0, HALF_SPEED)->pairs : study->pairs;
    const char *plural = pairs == 1 ? "" : "s", *times = process->runs == 1 ? "" : "s";
    char status[64] = "", output[128] = "";
    if (process->first_status)
        snprintf(status, sizeof status, " It exits with status %d.",
                 WEXITSTATUS(process->first_status));
    if (process->withheld_bytes)
        snprintf(output, sizeof output,
                 " Its %ld bytes of output are not text, and were not shown; --output keeps them.",
                 process->withheld_bytes);
    if (!whatif->units)
        return json_sprintf("%zu pair%s of whole runs in %.1f s. The program ran %zu time%s, with "
                            "any side effects each time.%s%s",
                            pairs, plural, study->seconds, process->runs, times, status, output);
    return json_sprintf("%zu pair%s of trials between progress points in %.1f s. The program was "
                        "started %zu time%s%s.%s%s",
                        pairs, plural, study->seconds, process->runs, times,
                        process->terminated ? ", and ended with SIGTERM" : "", status, output);
}

static json_t *json_of_row(const Whatif *whatif, int index, bool with_curve) {
    const Row *row = &whatif->rows.all[index];
    const double waited =
        index == whatif->source_row ? whatif->plains.items->waited[index][UNTIMED_WAIT]
        : whatif->all.units         ? waited_in(whatif, &whatif->all, index) / whatif->all.units
                                    : NAN;
    json_t *curve = NULL,
           *fields =
               row->kind == WAIT_ROW
                   ? json_pack("{ss so sb}", "call", row->call, "seconds", json_number(waited),
                               "pace", row->is_pace || row->is_load || index == whatif->source_row)
                   : json_pack("{so so}", "cpu_share",
                               json_number(
                                   cpu_share_of(whatif, index, whatif->process.request->self_only)),
                               "self_share", json_number(cpu_share_of(whatif, index, true)));
    for (int phase = 0; with_curve && phase < whatif->phase_count; phase++)
        if (whatif->row_of[phase] == index)
            curve = json_of_curve(whatif->study, phase);
    json_object_update_new(fields, json_pack("{so so*}", "curve", curve ? curve : json_array(),
                                             "source", json_of_source(&whatif->rows, row)));
    return fields;
}

/* The callers of other rows come last. */
static json_t *json_of_rows(const Whatif *whatif, RowKind kind, bool with_curves) {
    json_t *rows = json_object();
    for (int callers = 0; callers < 2; callers++)
        for (int index = 0; index < whatif->rows.count; index++) {
            const Row *row = &whatif->rows.all[index];
            if (row->kind == kind && row->delegates == callers &&
                (kind != WAIT_ROW || is_real_wait(whatif, index)))
                json_object_set_new(rows, row->name, json_of_row(whatif, index, with_curves));
        }
    return rows;
}

static json_t *json_of_latency_curve(const Whatif *whatif, int point, int phase, int percentile) {
    causal_estimate curve[CAUSAL_SPEEDUPS];
    json_t *list =
        latency_curve(&whatif->latencies, point, phase, percentile, curve) ? json_array() : NULL;
    for (int step = 0; list && step < CAUSAL_SPEEDUPS; step++)
        json_array_append_new(list, json_of_estimate(curve[step], step));
    return list;
}

/* A wait has its function's name, unless that is a row too. */
static void add_latency(const Whatif *whatif, int point, json_t *result, bool with_curves) {
    char name[sizeof whatif->process.shared->points->name];
    snprintf(name, sizeof name, "%s", whatif->process.shared->points[point].name);
    make_printable(name);
    json_t *rows = json_object();
    for (int phase = 0; with_curves && !whatif->bounded && phase < whatif->phase_count; phase++) {
        char key[NAME_SIZE + 16];
        const char *row = row_of(whatif, phase)->name;
        snprintf(key, sizeof key, json_object_get(rows, row) ? "%s (wait)" : "%s", row);
        json_object_set_new(rows, key,
                            json_pack("{so so}", "p50",
                                      json_of_latency_curve(whatif, point, phase, MEDIAN), "p99",
                                      json_of_latency_curve(whatif, point, phase, TAIL)));
    }
    json_object_set_new(json_object_get(result, "latency"), name, rows);
    if (with_curves)
        json_object_set_new(json_object_get(result, "latency_seconds"), name,
                            json_pack("{so so}", "p50",
                                      json_number(latency_usual(&whatif->latencies, point, MEDIAN)),
                                      "p99",
                                      json_number(latency_usual(&whatif->latencies, point, TAIL))));
}

json_t *whatif_result(const Whatif *whatif, const Check *check) {
    const Process *process = &whatif->process;
    const Usage *pace = whatif->all.units ? &whatif->all : &whatif->first;
    json_t *result = json_pack(
        "{ss si so so so s{} s{} s{sb so} so so sf so sI si sb sb sf}", "format", "causal-study",
        "version", 1, "functions", json_of_rows(whatif, FUNCTION_ROW, check->passed), "lines",
        json_of_rows(whatif, LINE_ROW, check->passed), "waits",
        json_of_rows(whatif, WAIT_ROW, check->passed), "latency", "latency_seconds", "check",
        "passed", check->passed, "stretch", json_number(check->stretch), "warnings",
        json_of_warnings(whatif, check), "method", json_of_method(whatif), "seconds",
        whatif->study->seconds, "seconds_needed", json_number(causal_study_needs(whatif->study)),
        "runs", (json_int_t)process->runs, "status", WEXITSTATUS(process->first_status), "self",
        process->request->self_only, "progress", whatif->units > 0, "unit_seconds",
        pace->seconds / pace->units);
    for (int point = 0; result && point < MOST_POINTS; point++)
        if (process->shared->points[point].key)
            add_latency(whatif, point, result, check->passed);
    if (!json_object_update_new(result, json_of_conclusion(whatif, check)))
        return result;
    json_decref(result);
    return NULL;
}

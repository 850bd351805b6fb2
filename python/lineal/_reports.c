/* The command's JSON and reports, for the package. Each function gives text that the caller frees.
 */
#include "base/error.h"
#include "report/forecast.h"
#include "report/study.h"
#include <stdlib.h>

#define EXPORTED(declaration)                                                                      \
    LINEAL_API declaration;                                                                        \
    declaration

typedef struct {
    FILE *stream;
    size_t size;
} Text;

static lineal_status text_close(Text *text, lineal_status status, lineal_error *error) {
    const bool written = text->stream && !fclose(text->stream);
    return status || written ? status : OUT_OF_MEMORY(error);
}

static lineal_status write_page(const Finding *findings, size_t count,
                                const lineal_forecasts *forecasts, const json_t *study,
                                Provenance provenance, char **html, lineal_error *error) {
    lineal_machine *machine;
    TRY(lineal_machine_describe(NULL, &machine, error));
    provenance.machine = machine;
    Text text;
    if ((text.stream = open_memstream(html, &text.size))) {
        html_open(text.stream, study ? "Causal profile" : "Lineal causal profile", &provenance);
        if (study)
            write_study(&(Document){text.stream, true}, study);
        else
            write_profiles(&(Document){text.stream, true}, findings, count);
        write_forecasts(&(Document){text.stream, true}, forecasts);
        html_close(text.stream, &provenance);
    }
    lineal_machine_destroy(machine);
    return text_close(&text, LINEAL_OK, error);
}

EXPORTED(lineal_status lineal_report_profiles(const Finding *findings, size_t count,
                                              const lineal_forecasts *forecasts,
                                              const lineal_table *table, const char *name,
                                              const char *call, char **html, lineal_error *error)) {
    return write_page(findings, count, forecasts, NULL, (Provenance){call, name, table}, html,
                      error);
}

EXPORTED(lineal_status lineal_report_study(const char *json, const char *call, char **html,
                                           lineal_error *error)) {
    json_t *study = json_loads(json, 0, NULL);
    const lineal_status status =
        study ? write_page(NULL, 0, NULL, study, (Provenance){call}, html, error)
              : OUT_OF_MEMORY(error);
    json_decref(study);
    return status;
}

EXPORTED(lineal_status lineal_json_of_profiles(const Finding *findings, size_t count,
                                               const lineal_forecasts *forecasts,
                                               const lineal_table *table, char **json,
                                               lineal_error *error)) {
    lineal_machine *machine;
    TRY(lineal_machine_describe(NULL, &machine, error));
    json_t *whole = json_with_forecasts(json_of_profiles(findings, count), forecasts);
    const int failed = json_object_update_new(
        whole, json_pack("{si ss so so}", "version", 1, "release", lineal_version(), "machine",
                         json_of_machine(machine), "data", json_of_table(table)));
    *json = failed ? NULL : json_dumps(whole, 0);
    json_decref(whole);
    lineal_machine_destroy(machine);
    return *json ? LINEAL_OK : OUT_OF_MEMORY(error);
}

EXPORTED(lineal_status lineal_json_of_study(const causal_study *study, char **json,
                                            lineal_error *error)) {
    Text text;
    text.stream = open_memstream(json, &text.size);
    return text_close(
        &text, causal_study_write_json(study, text.stream) ? LINEAL_OK : OUT_OF_MEMORY(error),
        error);
}

EXPORTED(lineal_status lineal_coz_of_profile(const lineal_profile *profile, char **coz,
                                             lineal_error *error)) {
    Text text;
    text.stream = open_memstream(coz, &text.size);
    causal_study_write_coz(profile->samples, text.stream);
    return text_close(&text, LINEAL_OK, error);
}

EXPORTED(lineal_status lineal_json_of_work(lineal_evaluator *evaluator, char **json,
                                           lineal_error *error)) {
    json_t *work = json_of_work(lineal_evaluator_work(evaluator));
    *json = json_dumps(work, 0);
    json_decref(work);
    return *json ? LINEAL_OK : OUT_OF_MEMORY(error);
}

EXPORTED(double lineal_profile_seconds(const lineal_profile *profile)) {
    return profile->seconds;
}

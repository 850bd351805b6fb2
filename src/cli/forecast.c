/* --forecast and --topology, for the commands that take them. */
#include "cli/forecast.h"

#include "base/number.h"
#include "cli/progress.h"

enum { USUAL_SECONDS = 30 };

static lineal_status read_counts(const Invocation *invocation, unsigned *threads, size_t *count,
                                 lineal_error *error) {
    const char *list = invocation->flags[FLAG_FORECAST];
    if (!list && invocation->flags[FLAG_TOPOLOGY])
        return FAIL(error, LINEAL_BAD_SETTING, "--topology: it is the machine of a --forecast");
    for (*count = 0; list; list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL) {
        const Phrase word = PHRASE("%.*s", (int)strcspn(list, ","), list);
        int64_t workers;
        if (!number_parse_count(word.text, &workers) || workers < 1 || workers > MAX_THREADS)
            return FAIL(error, LINEAL_BAD_SETTING,
                        "--forecast: cannot use '%s'; it takes numbers of workers from 1 to %d, "
                        "such as 16,64",
                        word.text, MAX_THREADS);
        if (*count == LINEAL_MOST_FORECASTS)
            return FAIL(error, LINEAL_BAD_SETTING, "--forecast: at most %d counts",
                        LINEAL_MOST_FORECASTS);
        size_t place = (*count)++;
        for (; place && threads[place - 1] > workers; place--)
            threads[place] = threads[place - 1];
        threads[place] = (unsigned)workers;
    }
    return LINEAL_OK;
}

lineal_status forecast_check_flags(const Invocation *invocation, lineal_error *error) {
    unsigned threads[LINEAL_MOST_FORECASTS];
    size_t count;
    return read_counts(invocation, threads, &count, error);
}

lineal_status forecast_workload(const Invocation *invocation, const lineal_settings *settings,
                                double seconds, Forecast *forecast, lineal_error *error) {
    unsigned threads[LINEAL_MOST_FORECASTS];
    size_t count;
    TRY(read_counts(invocation, threads, &count, error));
    if (!count || study_cancelled)
        return LINEAL_OK;
    TRY(lineal_study_create(invocation->workload.train, settings, invocation->workload.start,
                            &forecast->study, error));
    StudyProgress progress = study_progress_open(invocation, INFINITY, "forecasting");
    progress.seconds = seconds > 0 ? seconds : USUAL_SECONDS;
    lineal_study_watch(forecast->study, study_progress_add, &progress);
    const lineal_status status =
        lineal_study_forecast(forecast->study, progress.seconds, threads, count,
                              invocation->flags[FLAG_TOPOLOGY], &forecast->found, error);
    study_progress_close(&progress);
    return status == LINEAL_INTERRUPTED ? LINEAL_OK : status;
}

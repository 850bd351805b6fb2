/* Replicas: runs of one workload that take turns. */
#include "measure/replica.h"

#include "base/error.h"

uint64_t replica_step(lineal_run *replica, uint64_t generations, double seconds) {
    int64_t before = lineal_run_progress(replica)->generation;
    lineal_run_advance(replica, generations, generations ? 0 : seconds);
    pool_rest(run_pool(replica));
    return (uint64_t)(lineal_run_progress(replica)->generation - before);
}

uint32_t programs_in(const lineal_run *run) {
    return (uint32_t)(lineal_run_settings(run)->population * lineal_run_settings(run)->islands);
}

lineal_status replicas_agree(lineal_run *a, lineal_run *b, lineal_error *error) {
    if (strcmp(lineal_run_digest(a), lineal_run_digest(b)) != 0)
        return FAIL(error, LINEAL_SYSTEM,
                    "two runs of one workload reached different populations (%s and %s), which is "
                    "a fault in Lineal or in the machine",
                    lineal_run_digest(a), lineal_run_digest(b));
    return LINEAL_OK;
}

static lineal_status set_pairs(lineal_settings *settings, const char *pairs, bool overrule,
                               lineal_error *error) {
    char copy[SETTING_TEXT_SIZE], *rest;
    snprintf(copy, sizeof copy, "%s", pairs);
    lineal_status status = LINEAL_OK;
    for (char *name = strtok_r(copy, " ", &rest); name && !status;
         name = strtok_r(NULL, " ", &rest)) {
        const char *value = strtok_r(NULL, " ", &rest);
        if (overrule || !setting_given(settings, name))
            status = lineal_settings_set(settings, name, value ? value : "", error);
    }
    return status;
}

lineal_status settings_apply(lineal_settings *settings, const char *pairs, lineal_error *error) {
    return set_pairs(settings, pairs, true, error);
}

void settings_prefer(lineal_settings *settings, const char *pairs) {
    set_pairs(settings, pairs, false, NULL);
}

void shuffle(size_t *order, size_t count, Random *random) {
    for (size_t i = 0; i < count; i++) {
        size_t other = random_below(random, i + 1);
        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}

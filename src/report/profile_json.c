/* Profiles as JSON. */
#include "report/profile.h"

#include "settings/settings.h"
#include <math.h>

static json_t *json_of_point(const lineal_profile *profile, int phase, int step) {
    const double *before, *after;
    size_t pairs = causal_study_samples(profile->samples, phase, step, &before, &after);
    json_t *point = json_pack("{sf}", "speedup", (double)step / LINEAL_SPEEDUPS);
    json_object_update_new(point, json_of_saving(profile->phases[phase]->curve[step]));
    json_object_set_new(point, "samples",
                        json_pack("{so so}", "baseline", json_series(before, pairs), "virtual",
                                  json_series(after, pairs)));
    return point;
}

static json_t *json_of_curves(const lineal_profile *profile) {
    json_t *curves = json_object();
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        json_t *curve = json_array();
        for (int step = 0; step < LINEAL_SPEEDUPS; step++)
            json_array_append_new(curve, json_of_point(profile, phase, step));
        json_object_set_new(curves, phase_names[phase], curve);
    }
    return curves;
}

static json_t *json_of_counts(const lineal_profile *profile, int event, int worker) {
    json_t *counts = json_object();
    for (int account = 0; account < ACCOUNT_MIGRATE; account++)
        json_object_set_new(counts, account_names[account],
                            json_finite(causal_event_count(profile->profiler, event, worker,
                                                           causal_account(account))));
    return counts;
}

static json_t *json_of_counters(const lineal_profile *profile) {
    json_t *events = json_array();
    const char *name, *unavailable;
    for (int event = 0; (name = causal_event(profile->profiler, event, &unavailable)); event++) {
        json_t *workers = unavailable ? NULL : json_array();
        for (int worker = 0; workers && worker < profile->settings->threads; worker++)
            json_array_append_new(workers, json_of_counts(profile, event, worker));
        json_array_append_new(
            events,
            json_pack("{ss ss? so? so?}", "name", name, "unavailable", unavailable, "phases",
                      unavailable ? NULL : json_of_counts(profile, event, -1), "workers", workers));
    }
    return json_pack("{sI so}", "generations", (json_int_t)profile->counted_generations, "events",
                     events);
}

static json_t *json_of_verifications(const lineal_profile *profile) {
    json_t *object = json_object();
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        const lineal_verification *check = profile->phases[phase]->verification;
        json_object_set_new(object, phase_names[phase],
                            json_pack("{ss so so so so}", "slower_variant",
                                      describe_slower_variant(profile->phases[phase]).text,
                                      "speedup", json_finite(check->speedup.value), "predicted",
                                      json_of_saving(check->predicted), "measured",
                                      json_of_saving(check->measured), "error",
                                      json_finite(check->predicted.value - check->measured.value)));
    }
    return object;
}

static json_t *json_of_profile(const lineal_profile *profile) {
    json_t *warnings = json_array(), *shares = json_object();
    for (size_t i = 0; *describe_warning(profile, i).text; i++)
        json_array_append_new(warnings, json_string(describe_warning(profile, i).text));
    for (int phase = CAUSAL_OTHER; phase < PHASE_COUNT; phase++)
        json_object_set_new(shares, phase < 0 ? "other" : phase_names[phase],
                            json_finite(causal_study_share(profile->samples, phase)));
    return json_pack(
        "{sI sI sI ss ss? ss so sf so sf so so so* so so}", "threads",
        (json_int_t)profile->settings->threads, "generations", (json_int_t)profile->last_generation,
        "passes", (json_int_t)profile->passes, "digest", profile->digest, "limiting_phase",
        profile->limiting_phase ? profile->limiting_phase->name : NULL, "verdict",
        describe_verdict(profile).text, "warnings", warnings, "seconds", profile->seconds,
        "seconds_needed", json_finite(profile->seconds_needed), "generation_seconds",
        profile->generation_seconds, "settings",
        json_of_settings(profile->settings, ~(unsigned)LINEAL_GROUP_TABLE), "cpu_share", shares,
        "verify", profile->phases[0]->verification ? json_of_verifications(profile) : NULL,
        "counters", json_of_counters(profile), "curves", json_of_curves(profile));
}

json_t *json_of_profiles(const lineal_profile *const *profiles, size_t count) {
    json_t *body = json_of_profile(profiles[count - 1]);
    if (count == 1)
        return body;
    json_t *all = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(all, json_of_profile(profiles[i]));
    json_object_set_new(body, "by_threads", all);
    return body;
}

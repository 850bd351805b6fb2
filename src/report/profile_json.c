/* Profiles as JSON. */
#include "report/profile.h"

#include <math.h>

static json_t *json_of_point(const causal_study *study, int phase, int step) {
    const double *before, *after;
    size_t pairs = causal_study_samples(study, phase, step, &before, &after);
    json_t *point = json_pack("{sf}", "speedup", (double)step / CAUSAL_SPEEDUPS);
    json_object_update_new(point, json_of_saving(causal_study_saving(study, phase, step)));
    json_object_set_new(point, "samples",
                        json_pack("{so so}", "baseline", json_series(before, pairs), "virtual",
                                  json_series(after, pairs)));
    return point;
}

static json_t *json_of_curves(const causal_study *study) {
    json_t *curves = json_object();
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        json_t *curve = json_array();
        for (int step = 0; step < CAUSAL_SPEEDUPS; step++)
            json_array_append_new(curve, json_of_point(study, phase, step));
        json_object_set_new(curves, phase_names[phase], curve);
    }
    return curves;
}

static json_t *json_of_counts(const Profile *profile, int event, int worker) {
    json_t *counts = json_object();
    for (int listed = 0; listed < LISTED_PHASES; listed++)
        json_object_set_new(counts, listed_phase_name(listed),
                            json_finite(causal_event_count(profile->profiler, event, worker,
                                                           listed_phase(listed))));
    return counts;
}

static json_t *json_of_counters(const Profile *profile) {
    json_t *events = json_array();
    const char *name, *unavailable;
    for (int event = 0; (name = causal_event(profile->profiler, event, &unavailable)); event++) {
        json_t *workers = unavailable ? NULL : json_array();
        for (int worker = 0; workers && worker < profile->settings.threads; worker++)
            json_array_append_new(workers, json_of_counts(profile, event, worker));
        json_array_append_new(
            events,
            json_pack("{ss ss? so? so?}", "name", name, "unavailable", unavailable, "phases",
                      unavailable ? NULL : json_of_counts(profile, event, -1), "workers", workers));
    }
    return json_pack("{sI so}", "generations", (json_int_t)profile->counted_generations, "events",
                     events);
}

static json_t *json_of_verifications(const Verification *verifications) {
    json_t *object = json_object();
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        const Verification *check = &verifications[phase];
        json_object_set_new(object, phase_names[phase],
                            json_pack("{ss so so so so}", "slower_variant", check->slower,
                                      "speedup", json_finite(check->achieved.value), "predicted",
                                      json_of_saving(check->predicted), "measured",
                                      json_of_saving(check->measured), "error",
                                      json_finite(check->predicted.value - check->measured.value)));
    }
    return object;
}

static json_t *json_of_finding(const Finding *finding) {
    const Profile *profile = &finding->profile;
    json_t *warnings = json_array(), *shares = json_object();
    for (size_t i = 0; i < profile->warning_count; i++)
        json_array_append_new(warnings, json_string(profile->warnings[i]));
    for (int phase = CAUSAL_OTHER; phase < PHASE_COUNT; phase++)
        json_object_set_new(shares, phase < 0 ? "other" : phase_names[phase],
                            json_finite(causal_study_share(profile->study, phase)));
    return json_pack(
        "{sI sI sI ss ss? ss so sf so sf so so so* so so}", "threads",
        (json_int_t)profile->settings.threads, "generations", (json_int_t)profile->generations,
        "passes", (json_int_t)profile->passes, "digest", profile->digest, "limiting_phase",
        profile->limiting_phase < 0 ? NULL : phase_names[profile->limiting_phase], "verdict",
        profile->verdict, "warnings", warnings, "seconds", profile->seconds, "seconds_needed",
        json_finite(causal_study_needs(profile->study)), "generation_seconds",
        profile->generation_seconds, "settings",
        json_of_settings(&profile->settings, ~(unsigned)LINEAL_GROUP_TABLE), "cpu_share", shares,
        "verify", finding->verified ? json_of_verifications(finding->verifications) : NULL,
        "counters", json_of_counters(profile), "curves", json_of_curves(profile->study));
}

json_t *json_of_findings(const Finding *findings, size_t count) {
    json_t *body = json_of_finding(&findings[count - 1]);
    if (count == 1)
        return body;
    json_t *all = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(all, json_of_finding(&findings[i]));
    json_object_set_new(body, "by_threads", all);
    return body;
}

/* Profiles as JSON. */
#include "report/profile.h"

#include "report/run.h"
#include "settings/settings.h"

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

static json_t *json_of_curve(const lineal_profile *profile, int phase) {
    json_t *curve = json_array();
    for (int step = 0; step < LINEAL_SPEEDUPS; step++)
        json_array_append_new(curve, json_of_point(profile, phase, step));
    return curve;
}

/* "cpu_share", "curves" and "parts". */
static json_t *json_of_phases(const lineal_profile *profile) {
    json_t *curves = json_object(), *parts = json_object();
    json_t *shares =
        json_pack("{so}", "other", json_finite(causal_study_share(profile->samples, CAUSAL_OTHER)));
    for (int index = 0; index < PHASE_AND_PART_COUNT; index++) {
        const lineal_phase *phase = profile->phases[index];
        json_t *share = json_finite(phase->cpu_share), *curve = json_of_curve(profile, index);
        if (phase->parent) {
            json_object_set_new(parts, phase->name,
                                json_pack("{ss so so}", "phase", phase->parent->name, "cpu_share",
                                          share, "curve", curve));
        } else {
            json_object_set_new(shares, phase->name, share);
            json_object_set_new(curves, phase->name, curve);
        }
    }
    return json_pack("{so so so}", "cpu_share", shares, "curves", curves, "parts", parts);
}

static json_t *json_of_held_out(const lineal_profile *profile, const lineal_held_out *held_out) {
    const lineal_estimate change = held_out->change;
    if (!change.samples)
        return json_null();
    json_t *scores =
        json_pack("{ss so so sI so}", "score", score_name(profile->settings->loss, profile->table),
                  "before", json_finite(held_out->before), "after", json_finite(held_out->after),
                  "seeds", (json_int_t)change.samples, "generation",
                  held_out->generation < 0 ? json_null() : json_integer(held_out->generation));
    return json_with_estimate(scores, "change", change);
}

/* Those that help, or those that do not. */
static json_t *json_of_advice(const lineal_profile *profile, bool helps) {
    json_t *list = json_array();
    for (size_t i = 0; i < profile->advice_count; i++) {
        const lineal_advice *advice = profile->advice[i];
        if (advice->helps != helps)
            continue;
        json_t *entry =
            json_pack("{ss sb sI so so}", "flags", describe_flags(advice).text, "changes_result",
                      advice->changes_result, "generations", (json_int_t)advice->last_generation,
                      "loss_ratio", json_finite(advice->loss_ratio), "held_out",
                      json_of_held_out(profile, &advice->held_out));
        json_object_update_new(entry, json_of_saving(advice->saving));
        json_array_append_new(list, entry);
    }
    return list;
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
        json_array_append_new(events,
                              json_pack("{ss ss ss? ss? so? so?}", "name", name, "unit",
                                        causal_event_unit(profile->profiler, event), "note",
                                        causal_event_note(profile->profiler, event), "unavailable",
                                        unavailable, "phases",
                                        unavailable ? NULL : json_of_counts(profile, event, -1),
                                        "workers", workers));
    }
    return json_pack("{sI so}", "generations", (json_int_t)profile->counted_generations, "events",
                     events);
}

/* NULL without --verify. */
static json_t *json_of_verifications(const lineal_profile *profile, size_t first, size_t end) {
    json_t *object = profile->verification_count ? json_object() : NULL;
    for (size_t i = first; i < end && i < profile->verification_count; i++) {
        const lineal_verification *check = profile->verifications[i];
        json_object_set_new(
            object, check->name,
            json_pack("{ss si so so so so so}", "slower_variant",
                      describe_slower_variant(check).text, "threads", (int)check->threads,
                      "speedup", json_finite(check->speedup.value), "naive",
                      json_finite(check->naive), "predicted", json_of_saving(check->predicted),
                      "measured", json_of_saving(check->measured), "error",
                      json_finite(check->predicted.value - check->measured.value)));
    }
    return object;
}

static const char *name_of(const lineal_phase *phase) {
    return phase ? phase->name : NULL;
}

static json_t *json_of_profile(const Finding *finding) {
    const lineal_profile *profile = finding->profile;
    json_t *warnings = json_array();
    for (size_t i = 0; i < finding->profile->warning_count; i++)
        json_array_append_new(
            warnings, json_string(describe_warning(finding, finding->profile->warnings[i]).text));
    json_t *body = json_pack(
        "{sI sI sI ss ss? ss? ss so so so sf so sf so so* so* so}", "threads",
        (json_int_t)profile->settings->threads, "generations", (json_int_t)profile->last_generation,
        "passes", (json_int_t)profile->passes, "digest", profile->digest, "limiting_phase",
        name_of(profile->limiting_phase), "limiting_part", name_of(profile->limiting_part),
        "verdict", describe_verdict(finding).text, "advice", json_of_advice(profile, true),
        "also_tried", json_of_advice(profile, false), "warnings", warnings, "seconds",
        profile->seconds, "seconds_needed",
        json_finite(time_limit_for(finding, profile->seconds_needed)), "generation_seconds",
        profile->generation_seconds, "settings",
        json_of_settings(profile->settings, ~(unsigned)LINEAL_GROUP_TABLE), "verify",
        json_of_verifications(profile, 0, PHASE_COUNT), "verify_steps",
        json_of_verifications(profile, PHASE_COUNT, SIZE_MAX), "counters",
        json_of_counters(profile));
    json_object_update_new(body, json_of_phases(profile));
    return body;
}

json_t *json_of_profiles(const Finding *findings, size_t count) {
    json_t *body = json_of_profile(&findings[count - 1]);
    if (count == 1)
        return body;
    json_t *all = json_array(), *warnings = json_array();
    for (const Finding *finding = findings; finding < findings + count; finding++) {
        const lineal_profile *profile = finding->profile;
        json_array_append_new(all, json_of_profile(finding));
        for (size_t i = 0; i < profile->warning_count; i++)
            json_array_append_new(
                warnings,
                json_string(describe_warning_on_threads(finding, profile->warnings[i]).text));
    }
    json_object_set_new(body, "warnings", warnings);
    json_object_set_new(body, "by_threads", all);
    return body;
}

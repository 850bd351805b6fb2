/* The result of a run, as JSON. */
#include "report/run.h"

#include "report/classes.h"

static json_t *json_of_front(const RunResult *result) {
    json_t *list = json_array();
    for (size_t index = 0; index < result->front->count; index++) {
        json_t *member = json_of_candidate(result->model, index);
        if (json_array_append_new(list, member) ||
            json_object_set_new(member, "test", json_of_score(&result->tests[index]))) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *json_of_constants(const RunResult *result, size_t first, size_t end) {
    json_t *list = json_array();
    for (size_t i = first; i < end; i++)
        json_array_append_new(
            list,
            json_pack("{so so ss* ss*}", "value", json_finite(result->constants[i].value),
                      "standard_error", json_finite(result->constants[i].standard_error), "unit",
                      *lineal_run_settings(result->run)->units ? result->units[i].text : NULL,
                      "kind", i < result->written_count ? NULL : kind_of_plain_value(result, i)));
    return list;
}

static json_t *json_of_baseline(const RunResult *result) {
    return result->table->classes
               ? json_pack("{ss so so}", "class", result->table->labels[result->commonest], "train",
                           json_finite(result->train_baseline), "test",
                           json_finite(result->test_baseline))
               : json_null();
}

json_t *json_of_run(const RunResult *result) {
    lineal_run *run = result->run;
    const lineal_progress *progress = lineal_run_progress(run);
    const lineal_candidate *candidate = result->front->candidates[result->candidate];
    json_t *best =
        json_pack("{ss ss sI sI sI so so}", "program", result->program, "formula", result->formula,
                  "length", (json_int_t)lineal_model_size(result->model), "generation",
                  (json_int_t)candidate->generation, "candidate", (json_int_t)result->candidate + 1,
                  "constants", json_of_constants(result, 0, result->written_count), "plain_values",
                  json_of_constants(result, result->written_count, result->constant_count));
    json_t *body = json_pack(
        "{ss sI sb so so so so so s{sI so} so so}", "digest", lineal_run_digest(run), "generations",
        (json_int_t)MAX(progress->generation, 0), "partial", progress->generation < 0, "settings",
        json_of_settings(lineal_run_settings(run), ~(unsigned)LINEAL_GROUP_TABLE), "data",
        json_of_table(result->table), "train",
        json_with_class_scores(json_of_score(&result->train), result->table,
                               &result->train_classes),
        "validation", json_of_score(&candidate->validation), "test",
        json_with_class_scores(json_of_score(&result->test), result->table, &result->test_classes),
        "search", "rows", (json_int_t)result->front->search_rows, "loss",
        json_finite(candidate->search_loss), "best", best, "front", json_of_front(result));
    json_object_update_new(body, json_of_timings(&result->timings));
    json_object_update_new(body, json_of_work(lineal_run_work(run)));
    size_t freedom;
    const double chi_squared = run_chi_squared(result, &freedom);
    if (!isnan(chi_squared))
        json_object_update_new(body, json_pack("{so sI}", "chi_squared", json_finite(chi_squared),
                                               "degrees_of_freedom", (json_int_t)freedom));
    json_object_set_new(body, "baseline", json_of_baseline(result));
    json_object_set_new(body, "ranks", json_integer(MAX(lineal_run_settings(run)->ranks.count, 1)));
    json_object_set_new(body, "stages", json_of_stages(run));
    return body;
}

/* The front within a model file. */
#include "model/file.h"

#include "base/common.h"
#include "base/error.h"

enum { MOST_MEMBERS = 1000 };

static const char *const origin_names[] = {[LINEAL_SEARCHED] = "search",
                                           [LINEAL_BASELINE] = "constant",
                                           [LINEAL_LINEAR] = "linear",
                                           [LINEAL_EXTENDED_LINEAR] = "extended-linear"};

json_t *json_of_score(const lineal_score *score) {
    return json_pack("{so so so so}", "rows", json_integer((json_int_t)score->rows), "loss",
                     json_finite(score->loss), "score", json_finite(score->score), "not_finite",
                     json_integer((json_int_t)score->not_finite));
}

json_t *json_of_candidate(const lineal_model *model, size_t index) {
    const lineal_candidate *candidate = model->front.candidates[index];
    char *formula;
    if (model_export_member(model, index, "text", &formula, NULL))
        return NULL;
    json_t *object = json_pack(
        "{sI sI so so so ss sb ss}", "size", (json_int_t)candidate->size, "generation",
        (json_int_t)candidate->generation, "search_loss", json_finite(candidate->search_loss),
        "validation", json_of_score(&candidate->validation), "train",
        json_of_score(&candidate->train), "origin", origin_names[candidate->origin], "regular",
        candidate->regular, "formula", formula);
    free(formula);
    return object;
}

json_t *json_of_model_front(const lineal_model *model) {
    json_t *list = json_array();
    int failed = 0;
    for (size_t index = 0; index < model->front.count; index++) {
        json_t *member = json_of_candidate(model, index);
        failed |= json_add_equation(member, &model->members[index].equation, &model->own);
        failed |= json_array_append_new(list, member);
    }
    json_t *front =
        json_pack("{sI sI sI so}", "chosen", (json_int_t)model->front.chosen + 1, "search_rows",
                  (json_int_t)model->front.search_rows, "validation_rows",
                  (json_int_t)model->front.validation_rows, "candidates", list);
    if (failed)
        json_decref(front);
    return failed ? NULL : front;
}

static size_t count_of(const json_t *object, const char *key) {
    return (size_t)MAX(json_integer_value(json_object_get(object, key)), 0);
}

/* Under the balanced loss the score follows from that, and some files hold the plain accuracy. */
static lineal_score score_from_json(const json_t *object, const lineal_model *model) {
    const size_t rows = count_of(object, "rows");
    const double loss = json_number_or(object, "loss", rows ? INFINITY : NAN);
    return (lineal_score){rows, loss,
                          model->loss == LOSS_BALANCED
                              ? 1 - loss
                              : json_number_or(object, "score", rows ? -INFINITY : NAN),
                          count_of(object, "not_finite")};
}

static lineal_status member_from_json(const json_t *object, int version, const lineal_model *model,
                                      Member *member, lineal_error *error) {
    const char *origin = json_string_value(json_object_get(object, "origin"));
    if (!origin)
        return FAIL(error, LINEAL_BAD_DATA, "it needs an origin");
    member->candidate =
        (lineal_candidate){0,
                           (int64_t)count_of(object, "generation"),
                           json_number_or(object, "search_loss", INFINITY),
                           score_from_json(json_object_get(object, "validation"), model),
                           score_from_json(json_object_get(object, "train"), model),
                           .regular = json_is_true(json_object_get(object, "regular"))};
    for (size_t i = 0; i < COUNT_OF(origin_names); i++)
        if (!strcmp(origin, origin_names[i]))
            member->candidate.origin = i;
    return equation_from_json(object, version, model, &member->equation, error);
}

lineal_status front_from_json(json_t *front, int version, lineal_model *model,
                              lineal_error *error) {
    const json_t *list = json_object_get(front, "candidates");
    const size_t count = json_array_size(list), chosen = count_of(front, "chosen");
    if (!chosen || chosen > count || count > MOST_MEMBERS)
        return FAIL(error, LINEAL_BAD_DATA,
                    "it needs up to %d candidates, and a chosen one of them", MOST_MEMBERS);
    Member *members = calloc(count, sizeof *members);
    lineal_status status = members ? LINEAL_OK : OUT_OF_MEMORY(error);
    for (size_t index = 0; !status && index < count; index++)
        if ((status = member_from_json(json_array_get(list, index), version, model, &members[index],
                                       error)))
            error_prefix(error, "candidate %zu: ", index + 1);
    if (!status)
        status = model_set_front(model, members, count, chosen - 1, error);
    model->front.search_rows = count_of(front, "search_rows");
    model->front.validation_rows = count_of(front, "validation_rows");
    for (size_t index = 0; members && index < count; index++)
        equation_clear(&members[index].equation);
    free(members);
    return status;
}

/* The front that a model carries, and taking another member of it. */
#include "model/model.h"

#include "base/error.h"
#include <stdlib.h>
#include <string.h>

lineal_status model_set_front(lineal_model *model, const Member *members, size_t count,
                              size_t chosen, lineal_error *error) {
    assert(!model->members && chosen < count);
    const lineal_candidate **list = calloc(count, sizeof(lineal_candidate *));
    model->members = calloc(count, sizeof *members);
    model->front = (lineal_front){0, list, chosen, .notes = model->notes.text};
    if (!list || !model->members)
        return OUT_OF_MEMORY(error);
    for (size_t index = 0; index < count; index++) {
        Member *own = &model->members[model->front.count++];
        own->candidate = members[index].candidate;
        list[index] = &own->candidate;
        if (!equation_copy(&own->equation, &members[index].equation, 0))
            return OUT_OF_MEMORY(error);
        own->candidate.size =
            expression_size(&own->equation.expression, own->equation.outputs, own->equation.width);
    }
    return LINEAL_OK;
}

const lineal_front *lineal_model_front(const lineal_model *model) {
    return model ? &model->front : NULL;
}

lineal_status model_of_member(const lineal_model *model, size_t index, lineal_model **picked,
                              lineal_error *error) {
    assert(index < model->front.count);
    TRY(model_create(table_new_like(model->columns, model->columns->features), model->loss,
                     &model->own, picked, error));
    (*picked)->noise = model->noise;
    memcpy((*picked)->class_shares, model->class_shares, sizeof model->class_shares);
    const lineal_status status =
        model_set_equation(*picked, &model->members[index].equation, error);
    return KEEP_OR_DESTROY(status, picked, lineal_model_destroy);
}

lineal_status model_export_member(const lineal_model *model, size_t index, const char *form,
                                  char **text, lineal_error *error) {
    lineal_model *member;
    TRY(model_of_member(model, index, &member, error));
    const lineal_status status = lineal_model_export(member, form, text, error);
    lineal_model_destroy(member);
    return status;
}

static bool are_equal(const Equation *a, const Equation *b) {
    bool equal = a->expression.count == b->expression.count && *a->outputs == *b->outputs;
    for (NodeId id = 0; equal && id < a->expression.count; id++) {
        const Node *own = &a->expression.nodes[id], *other = &b->expression.nodes[id];
        equal =
            own->op == other->op && !memcmp(own->operands, other->operands, sizeof own->operands);
    }
    return equal;
}

lineal_status lineal_model_pick(const lineal_model *model, size_t candidate, lineal_model **picked,
                                lineal_error *error) {
    REQUIRE(picked, error);
    *picked = NULL;
    REQUIRE(model, error);
    const lineal_front *front = &model->front;
    if (!front->count)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "this model was saved without its front, so there is no other to pick");
    candidate = candidate == LINEAL_CHOSEN ? front->chosen : candidate;
    if (candidate >= front->count)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "the front has %zu candidates, so there is no number %zu", front->count,
                    candidate + 1);
    TRY(model_of_member(model, candidate, picked, error));
    lineal_status status =
        model_set_front(*picked, model->members, front->count, front->chosen, error);
    if (!status && are_equal(&model->equation, &(*picked)->equation) &&
        !estimates_copy(&(*picked)->estimates, &model->estimates))
        status = OUT_OF_MEMORY(error);
    (*picked)->front.search_rows = front->search_rows;
    (*picked)->front.validation_rows = front->validation_rows;
    (*picked)->notes = model->notes;
    return KEEP_OR_DESTROY(status, picked, lineal_model_destroy);
}

/* What a model knows of its constants. */
#include "model/model.h"

#include <strings.h>

bool estimates_open(Estimates *estimates, const ParameterNames *names, size_t groups) {
    const size_t count = names->count;
    *estimates =
        (Estimates){*names, .groups = groups, .values = calloc(groups * count + 1, sizeof(double)),
                    .covariances = calloc(groups * count * count + 1, sizeof(double))};
    return estimates->values && estimates->covariances;
}

bool estimates_copy(Estimates *estimates, const Estimates *from) {
    Estimates own = {0};
    const bool made = !from->groups || (estimates_open(&own, &from->names, from->groups) &&
                                        equation_copy(&own.formula, &from->formula, 0));
    const size_t bytes = from->groups * from->names.count * sizeof(double);
    *estimates = *from;
    estimates->formula = own.formula;
    estimates->values = own.values;
    estimates->covariances = own.covariances;
    if (made && own.values && own.covariances) {
        memcpy(own.values, from->values, bytes);
        memcpy(own.covariances, from->covariances, bytes * from->names.count);
    }
    return made;
}

void estimates_clear(Estimates *estimates) {
    equation_clear(&estimates->formula);
    free(estimates->values);
    free(estimates->covariances);
    *estimates = (Estimates){0};
}

NodeId parameter_to_feature(Expression *expression, Node node, const void *features) {
    return node.op == NODE_PARAMETER
               ? expression_leaf(expression, NODE_FEATURE, *(const uint32_t *)features + node.index)
               : expression_make(expression, node);
}

NodeId feature_to_parameter(Expression *expression, Node node, const void *features) {
    const uint32_t first = *(const uint32_t *)features;
    return node.op == NODE_FEATURE && node.index >= first
               ? expression_leaf(expression, NODE_PARAMETER, node.index - first)
               : expression_make(expression, node);
}

bool estimates_set_formula(Estimates *estimates, Expression *from, NodeId root, uint32_t features) {
    expression_rewrite(from, &root, 1, parameter_to_feature, &features);
    return !from->full && equation_extract(&estimates->formula, from, &root, 1);
}

/* Without the letters that could be taken for a number, a function or a part of a formula. */
void name_constants(ParameterNames *names, uint32_t count, char *const *columns, size_t width) {
    static const char letters[] = "abcdghkmnpqrsuvw";
    names->count = 0;
    for (size_t tried = 0; names->count < count; tried++) {
        const size_t round = tried / strlen(letters);
        char *name = names->at[names->count];
        snprintf(name, PARAMETER_NAME_SIZE, round ? "%c%zu" : "%c",
                 letters[tried % strlen(letters)], round + 1);
        size_t column = 0;
        while (column < width && strcasecmp(columns[column], name) != 0)
            column++;
        names->count += column == width;
    }
}

static bool describe_constant(lineal_table *leaves, size_t feature, const Estimates *estimates,
                              size_t index) {
    ColumnInfo *info = &leaves->info[feature];
    *info = (ColumnInfo){.position = leaves->width + index, .least = INFINITY, .most = -INFINITY};
    for (size_t group = 0; group < estimates->groups; group++) {
        info->fill = estimates->values[group * estimates->names.count + index];
        info->least = fmin(info->least, info->fill);
        info->most = fmax(info->most, info->fill);
    }
    return table_describe(leaves, feature, estimates->names.at[index], NULL);
}

bool model_open_view(lineal_model *view, const lineal_model *model) {
    const Estimates *estimates = &model->estimates;
    const size_t features = model->columns->features;
    *view = *model;
    view->group_constants = estimates->names.count;
    view->columns = table_new_wider(model->columns, estimates->names.count);
    bool made = view->columns;
    for (size_t index = 0; made && index < estimates->names.count; index++)
        made = describe_constant(view->columns, features + index, estimates, index);
    return made;
}

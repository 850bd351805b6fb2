/* The estimates and the groups within a model file. */
#include "model/file.h"

#include "base/error.h"
#include "data/unicode.h"

/* A list for each group. */
static json_t *json_of_numbers(const double *numbers, size_t groups, size_t each) {
    json_t *lists = json_array();
    int failed = 0;
    for (size_t group = 0; group < groups; group++) {
        json_t *list = json_array();
        for (size_t i = 0; i < each; i++)
            failed |= json_array_append_new(list, json_finite(*numbers++));
        failed |= json_array_append_new(lists, list);
    }
    if (failed)
        json_decref(lists);
    return failed ? NULL : lists;
}

json_t *json_of_estimates(const lineal_model *model) {
    const Estimates *own = &model->estimates;
    const lineal_table *columns = model->columns;
    const size_t count = own->names.count;
    json_t *names = json_array(), *groups = columns->groups ? json_array() : NULL;
    int failed = 0;
    for (size_t index = 0; index < count; index++)
        failed |= json_array_append_new(names, json_string(own->names.at[index]));
    for (size_t group = 0; columns->groups && group < columns->group_count; group++)
        failed |= json_array_append_new(groups, json_string(columns->groups[group]));
    json_t *object = json_pack(
        "{so si so* so so so so so so ss* sb}", "parameters", names, "rounded", (int)own->rounded,
        "groups", groups, "values", json_of_numbers(own->values, own->groups, count), "covariances",
        json_of_numbers(own->covariances, own->groups, count * count), "variance",
        json_finite(own->variance), "level", json_finite(own->level), "usual_weight",
        json_finite(own->usual_weight), "degrees_of_freedom", json_finite(own->freedom), "weights",
        columns->weighing, "error_bars", columns->has_error_bars);
    if (columns->groups)
        failed |=
            json_object_set_new(object, "by", json_integer((json_int_t)columns->group_feature + 1));
    failed |= json_add_equation(object, &own->formula, &model->own);
    if (failed)
        json_decref(object);
    return failed ? NULL : object;
}

static bool read_numbers(const json_t *lists, double *numbers, size_t groups, size_t each,
                         bool may_lack) {
    bool valid = json_array_size(lists) == groups;
    for (size_t group = 0; valid && group < groups; group++) {
        const json_t *list = json_array_get(lists, group);
        valid = json_array_size(list) == each;
        for (size_t i = 0; valid && i < each; i++) {
            const json_t *number = json_array_get(list, i);
            valid = json_is_number(number) || (may_lack && json_is_null(number));
            *numbers++ = json_is_null(number) ? NAN : json_number_value(number);
        }
    }
    return valid;
}

static lineal_status read_groups(const json_t *object, lineal_table *columns, lineal_error *error) {
    const json_t *list = json_object_get(object, "groups");
    const size_t count = json_array_size(list),
                 feature = (size_t)json_integer_value(json_object_get(object, "by")) - 1;
    if (!list)
        return LINEAL_OK;
    const char **labels = (const char **)calloc(count + 1, sizeof *labels);
    json_t *seen = json_object();
    bool made = labels && seen, valid = true;
    for (size_t group = 0; made && valid && group < count; group++) {
        labels[group] = json_string_value(json_array_get(list, group));
        valid = labels[group] && !json_object_get(seen, labels[group]);
        made = !valid || !json_object_set_new(seen, labels[group], json_null());
    }
    lineal_status status = made ? LINEAL_OK : OUT_OF_MEMORY(error);
    if (made && valid)
        status = lineal_table_set_groups(columns, feature, labels, count, error);
    if (!valid || status == LINEAL_BAD_SETTING)
        status = FAIL(error, LINEAL_BAD_DATA,
                      "groups must be different texts, and 'by' the number of a numeric feature");
    free((void *)labels);
    json_decref(seen);
    return status;
}

static bool read_names(const json_t *list, ParameterNames *names) {
    bool valid = json_is_array(list) && json_array_size(list) <= MOST_NAMED_PARAMETERS;
    for (names->count = 0; valid && names->count < json_array_size(list); names->count++) {
        const char *name = json_string_value(json_array_get(list, names->count));
        valid = name && *name &&
                snprintf(names->at[names->count], PARAMETER_NAME_SIZE, "%s", name) <
                    PARAMETER_NAME_SIZE;
    }
    return valid;
}

lineal_status estimates_from_json(const json_t *object, lineal_model *model, lineal_error *error) {
    lineal_table *columns = model->columns;
    Estimates *own = &model->estimates;
    ParameterNames names;
    if (!read_names(json_object_get(object, "parameters"), &names) || columns->classes)
        return FAIL(error, LINEAL_BAD_DATA, "they need a regression, and up to %d short names",
                    MOST_NAMED_PARAMETERS);
    TRY(read_groups(object, columns, error));
    const size_t count = names.count, groups = MAX(columns->group_count, 1);
    const char *weighing = json_string_value(json_object_get(object, "weights"));
    if (json_array_size(json_object_get(object, "values")) == groups &&
        (!estimates_open(own, &names, groups) ||
         (weighing && !table_print(&columns->weighing, "%s", weighing))))
        return OUT_OF_MEMORY(error);
    if (!read_numbers(json_object_get(object, "values"), own->values, groups, count, false) ||
        !read_numbers(json_object_get(object, "covariances"), own->covariances, groups,
                      count * count, true))
        return FAIL(error, LINEAL_BAD_DATA, "they need values and covariances for each group");
    columns->has_error_bars = json_is_true(json_object_get(object, "error_bars"));
    columns->weight_unit = weighing != NULL;
    own->rounded = (uint32_t)fmin(fmax(json_number_or(object, "rounded", 0), 0), (double)count);
    own->variance = json_number_or(object, "variance", NAN);
    own->level = json_number_or(object, "level", INFINITY);
    own->usual_weight = json_number_or(object, "usual_weight", 1);
    own->freedom = json_number_or(object, "degrees_of_freedom", INFINITY);
    return equation_from_lines(object, model, columns->features + count, &own->formula, error);
}

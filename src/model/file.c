/* Model files. A change to their form takes a new version, and the old ones must still open. */
#include "model/file.h"

#include "base/error.h"
#include "base/input.h"
#include "base/replace.h"
#include "base/stored.h"
#include "exec/results.h"

/* Version 1 compares texts byte for byte, and not in Unicode's normalisation form C. */
enum { FIRST_MODEL_VERSION = 1, MODEL_VERSION = 3 };

static const char *const order_names[] = {"day-first", "month-first"};

/* A table without a target has that column's number as 0. */
static json_t *json_of_column(const ColumnInfo *info, bool numeric) {
    const size_t number = info->position + 1;
    const TimeScale *time = &info->time;
    json_t *column = json_pack("{ss sI}", "column", info->source, "number", (json_int_t)number);
    int failed = numeric ? json_object_set_new(column, "fill", json_real(info->fill))
                 : info->category
                     ? json_object_set_new(column, "category", json_string(info->category))
                     : 0;
    if (numeric && !isnan(info->least))
        failed |= json_object_set_new(column, "least", json_real(info->least));
    if (numeric && !isnan(info->most))
        failed |= json_object_set_new(column, "most", json_real(info->most));
    if (time->kind)
        failed |= json_object_set_new(column, "unit", json_string(time_unit_name(time->unit))) |
                  json_object_set_new(column, "origin", json_string(time_origin_text(time).text));
    if (time->kind && time->order != AUTO)
        failed |= json_object_set_new(column, "order", json_string(order_names[time->order]));
    if (failed)
        json_decref(column);
    return failed ? NULL : column;
}

static json_t *json_of_class_shares(const lineal_model *model) {
    json_t *shares = json_array();
    for (size_t label = 0; label < model->columns->classes; label++)
        if (json_array_append_new(shares, json_real(model->class_shares[label]))) {
            json_decref(shares);
            return NULL;
        }
    return shares;
}

bool model_write_json(const lineal_model *model, FILE *stream) {
    const lineal_table *columns = model->columns;
    json_t *features = json_array(), *classes = json_array();
    int failed = 0;
    char line[32];
    for (const ColumnInfo *info = columns->info; info < columns->info + columns->features; info++)
        failed |= json_array_append_new(features, json_of_column(info, !info->category));
    for (size_t label = 0; label < columns->classes; label++)
        failed |= json_array_append_new(classes, json_string(columns->labels[label]));
    lineal_settings_get(&(lineal_settings){.loss = model->loss}, "loss", line, sizeof line);
    json_t *whole = json_pack("{ss si ss ss sb sI so so so}", "format", "lineal-model", "version",
                              MODEL_VERSION, "release", lineal_version(), "loss", line, "header",
                              columns->named, "columns", (json_int_t)columns->width, "target",
                              json_of_column(&columns->info[columns->features], !columns->classes),
                              "classes", classes, "features", features);
    failed |= json_add_equation(whole, &model->equation, &model->own);
    if (columns->verbatim)
        failed |= json_object_set_new(whole, "verbatim", json_true());
    if (model->noise)
        failed |= json_object_set_new(
            whole, "noise", json_string(model->noise == NOISE_GROWING ? "growing" : "constant"));
    if (model->loss == LOSS_HUBER)
        failed |= json_object_set_new(json_object_get(whole, "target"), "spread",
                                      json_real(columns->info[columns->features].spread));
    if (model_has_class_shares(model))
        failed |= json_object_set_new(whole, "class_shares", json_of_class_shares(model));
    if (model->estimates.groups)
        failed |= json_object_set_new(whole, "estimates", json_of_estimates(model));
    if (model->front.count)
        failed |= json_object_set_new(whole, "front", json_of_model_front(model));
    failed = failed || json_dumpf(whole, stream, JSON_INDENT(2)) || fputc('\n', stream) == EOF;
    json_decref(whole);
    return !failed;
}

lineal_status lineal_model_save(const lineal_model *model, const char *path, lineal_error *error) {
    REQUIRE(model, error);
    REQUIRE(path, error);
    char *text;
    lineal_status status = lineal_model_export(model, "json", &text, error);
    if (!status)
        status = file_replace(path, text, strlen(text), error);
    free(text);
    return status;
}

static lineal_status read_time_scale(const char *unit, const char *origin, const char *order,
                                     TimeScale *scale, lineal_error *error) {
    static const double units[] = {1, HOUR_SECONDS, DAY_SECONDS};
    const TimeCell start = time_read(origin ? origin : "");
    *scale = (TimeScale){start.kind, AUTO, 0, start.seconds[0]};
    for (size_t i = 0; unit && i < COUNT_OF(units); i++)
        scale->unit = strcmp(unit, time_unit_name(units[i])) ? scale->unit : units[i];
    for (int64_t i = 0; order && i < 2; i++)
        scale->order = strcmp(order, order_names[i]) ? scale->order : i;
    if (scale->unit == 0 || !origin || start.seconds[0] != start.seconds[1] ||
        strcmp(time_origin_text(scale).text, origin) != 0 || (order && scale->order == AUTO))
        return FAIL(error, LINEAL_BAD_DATA, "its unit, origin or order of dates is unknown");
    return LINEAL_OK;
}

static lineal_status read_column(json_t *object, lineal_table *columns, size_t column,
                                 lineal_error *error) {
    ColumnInfo *info = &columns->info[column];
    const char *source, *category = NULL, *unit = NULL, *origin = NULL, *order = NULL;
    json_int_t number;
    info->least = info->most = NAN;
    json_error_t fault;
    if (json_unpack_ex(object, &fault, 0, "{ss sI s?s s?F s?F s?F s?F s?s s?s s?s s?F}", "column",
                       &source, "number", &number, "category", &category, "least", &info->least,
                       "fill", &info->fill, "offset", &info->offset, "most", &info->most, "unit",
                       &unit, "origin", &origin, "order", &order, "spread", &info->spread))
        return FAIL(error, LINEAL_BAD_DATA, "%s", fault.text);
    if (number < (column < columns->features) || (size_t)number > columns->width)
        return FAIL(error, LINEAL_BAD_DATA, "its number is not from 1 to %zu", columns->width);
    if (!isfinite((float)info->fill) || !isfinite((float)info->offset))
        return FAIL(error, LINEAL_BAD_DATA, "its fill and offset must be finite in float32");
    if ((unit || origin) && !category && read_time_scale(unit, origin, order, &info->time, error))
        return LINEAL_BAD_DATA;
    info->position = (size_t)number - 1;
    return table_describe(columns, column, source, category) ? LINEAL_OK : OUT_OF_MEMORY(error);
}

/* Inputs stand in the file's order, and each further feature is a category of one of them. */
static lineal_status find_inputs(lineal_table *columns, lineal_error *error) {
    const ColumnInfo *info = columns->info;
    size_t inputs = 1;
    while (inputs < columns->features && info[inputs].position > info[inputs - 1].position)
        inputs++;
    columns->inputs = inputs;
    for (size_t feature = inputs, input = 0; feature < columns->features; feature++) {
        while (input + 1 < inputs && info[input].position != info[feature].position)
            input++;
        if (info[input].position != info[feature].position || !info[input].category ||
            !info[feature].category)
            return FAIL(error, LINEAL_BAD_DATA, "feature %zu: its column's number is out of order",
                        feature + 1);
    }
    return LINEAL_OK;
}

static lineal_status read_columns(lineal_table *columns, json_t *features, json_t *target,
                                  const json_t *classes, lineal_error *error) {
    for (size_t column = 0; column <= columns->features; column++) {
        bool is_target = column == columns->features;
        lineal_status status = read_column(is_target ? target : json_array_get(features, column),
                                           columns, column, error);
        if (status && is_target)
            error_prefix(error, "target: ");
        else if (status)
            error_prefix(error, "feature %zu: ", column + 1);
        if (status)
            return status;
    }
    for (; columns->classes < json_array_size(classes); columns->classes++) {
        const char *label = json_string_value(json_array_get(classes, columns->classes));
        if (!label || columns->classes == LINEAL_MAX_REGISTERS)
            return FAIL(error, LINEAL_BAD_DATA, "classes must be at most %d texts",
                        LINEAL_MAX_REGISTERS);
        if (!table_print(&columns->labels[columns->classes], "%s", label))
            return OUT_OF_MEMORY(error);
    }
    return table_print(&columns->origin, "a model") ? find_inputs(columns, error)
                                                    : OUT_OF_MEMORY(error);
}

static lineal_status read_class_shares(const json_t *shares, lineal_model *model,
                                       lineal_error *error) {
    bool valid = json_array_size(shares) == model->columns->classes;
    for (size_t label = 0; valid && label < model->columns->classes; label++) {
        const json_t *share = json_array_get(shares, label);
        model->class_shares[label] = json_number_value(share);
        valid = json_is_number(share) && model->class_shares[label] >= 0;
    }
    return valid && model_has_class_shares(model)
               ? LINEAL_OK
               : FAIL(error, LINEAL_BAD_DATA,
                      "class_shares must hold a share for each class, none below 0 and not all 0");
}

static lineal_status read_contents(json_t *whole, lineal_model *model, lineal_error *error) {
    const int version = (int)json_integer_value(json_object_get(whole, "version"));
    json_t *front = json_object_get(whole, "front"),
           *shares = json_object_get(whole, "class_shares");
    model->columns->verbatim =
        version == FIRST_MODEL_VERSION || json_is_true(json_object_get(whole, "verbatim"));
    const char *noise = json_string_value(json_object_get(whole, "noise"));
    model->noise = !noise                          ? NOISE_OF_LOSS
                   : strcmp(noise, "growing") != 0 ? NOISE_CONSTANT
                                                   : NOISE_GROWING;
    const json_t *estimates = json_object_get(whole, "estimates");
    if (estimates)
        TRY_WITHIN(estimates_from_json(estimates, model, error), error, "estimates: ");
    if (front && model->columns->groups)
        return FAIL(error, LINEAL_BAD_DATA, "a model with groups has no front");
    Equation equation;
    lineal_status status = equation_from_json(whole, version, model, &equation, error);
    if (!status)
        status = model_set_equation(model, &equation, error);
    equation_clear(&equation);
    if (!status && shares)
        status = read_class_shares(shares, model, error);
    if (!status && front && (status = front_from_json(front, version, model, error)))
        error_prefix(error, "front: ");
    return status;
}

static lineal_status from_json(json_t *whole, const Extensions *own, lineal_model **model,
                               lineal_error *error) {
    TRY(stored_check(whole, "model", MODEL_VERSION, "lineal run --model", error));
    json_t *target, *classes, *features;
    const char *loss;
    int named;
    json_int_t width;
    json_error_t fault;
    if (json_unpack_ex(whole, &fault, 0, "{ss sb sI so so so}", "loss", &loss, "header", &named,
                       "columns", &width, "target", &target, "classes", &classes, "features",
                       &features))
        return FAIL(error, LINEAL_BAD_DATA, "%s", fault.text);
    lineal_settings settings = {0};
    if (!json_array_size(features) || !json_is_array(classes))
        return FAIL(error, LINEAL_BAD_DATA,
                    "features and classes must be lists, the first not empty");
    if (lineal_settings_set(&settings, "loss", loss, NULL) || settings.loss == AUTO ||
        settings.loss >= LOSS_OWN || is_class_loss(settings.loss) != (json_array_size(classes) > 0))
        return FAIL(error, LINEAL_BAD_DATA, "the loss '%.40s' does not fit its task", loss);
    TRY(table_check_size(0, json_array_size(features), error));
    TRY(model_create(table_new(json_array_size(features)), settings.loss, own, model, error));
    (*model)->columns->named = named;
    (*model)->columns->width = (size_t)MAX(width, 0);
    lineal_status status = read_columns((*model)->columns, features, target, classes, error);
    if (!status)
        status = read_contents(whole, *model, error);
    return KEEP_OR_DESTROY(status, model, lineal_model_destroy);
}

static lineal_status parse_named(const char *text, const char *name,
                                 const lineal_settings *settings, lineal_model **model,
                                 lineal_error *error) {
    json_t *whole;
    lineal_status status = json_parse(text, name, &whole, error);
    if (!status && (status = from_json(whole, settings ? &settings->own : NULL, model, error)))
        error_prefix(error, "%s: ", name);
    json_decref(whole);
    return status;
}

lineal_status lineal_model_parse(const char *text, const lineal_settings *settings,
                                 lineal_model **model, lineal_error *error) {
    if (model)
        *model = NULL;
    REQUIRE(text, error);
    REQUIRE(model, error);
    return parse_named(text, "model text", settings, model, error);
}

lineal_status lineal_model_read(const char *path, const lineal_settings *settings,
                                lineal_model **model, lineal_error *error) {
    if (model)
        *model = NULL;
    REQUIRE(path, error);
    REQUIRE(model, error);
    char *text;
    lineal_status status = input_read_text(path, &text, error);
    if (!status)
        status = parse_named(text, input_name(path), settings, model, error);
    free(text);
    return status;
}

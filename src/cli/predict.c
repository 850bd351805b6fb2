/* lineal predict: apply a model to the rows of a table. */
#include "base/error.h"
#include "base/input.h"
#include "base/number.h"
#include "cli/output.h"
#include "cli/warnings.h"
#include "data/table.h"
#include "report/run.h"
#include "report/terminal.h"

#include <math.h>

/* Only a target with an offset has more digits than float32. */
static NumberText format_prediction(double value) {
    return (float)value == value ? number_format_float((float)value)
                                 : number_format_real(number_round(value, EXACT_DIGITS));
}

static void print_predictions(const lineal_table *table, const double *predictions) {
    write_cell(stdout, lineal_table_target_name(table));
    for (size_t row = 0; row < lineal_table_rows(table); row++) {
        putchar('\n');
        write_cell(stdout, lineal_table_classes(table)
                               ? lineal_table_label(table, (size_t)predictions[row])
                               : format_prediction(predictions[row]).text);
    }
    putchar('\n');
}

static json_t *json_of_predictions(const lineal_table *table, const double *predictions,
                                   const lineal_score *score) {
    const size_t rows = lineal_table_rows(table);
    json_t *list = lineal_table_classes(table) ? json_array() : json_series(predictions, rows);
    for (size_t row = 0; lineal_table_classes(table) && row < rows; row++)
        json_array_append_new(list,
                              json_string(lineal_table_label(table, (size_t)predictions[row])));
    json_t *body = json_of_score(score);
    json_object_set_new(body, "data", json_of_table(table));
    json_object_set_new(body, "predictions", list);
    return body;
}

static lineal_status predict(const Invocation *invocation, const lineal_model *model,
                             const lineal_table *table, lineal_error *error) {
    double *predictions = calloc(lineal_table_rows(table), sizeof *predictions);
    lineal_score score;
    lineal_status status =
        predictions ? lineal_model_predict(model, table, predictions, NULL, &score, error)
                    : OUT_OF_MEMORY(error);
    if (!status && score.not_finite)
        warn("%zu of %zu predictions are not finite", score.not_finite, lineal_table_rows(table));
    if (!status && invocation->flags[FLAG_JSON]) {
        status = print_json(invocation, -1, json_of_predictions(table, predictions, &score), error);
    } else if (!status) {
        print_predictions(table, predictions);
        if (!invocation->flags[FLAG_QUIET])
            print_table(stderr, input_name(invocation->arguments[1]), table);
        if (!invocation->flags[FLAG_QUIET] && score.rows)
            print_score(stderr, "score", &score, lineal_table_classes(table),
                        "rows that have a target");
    }
    free(predictions);
    return status;
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    lineal_model *model;
    lineal_table *table = NULL;
    lineal_status status = lineal_model_read(invocation->arguments[0], NULL, &model, error);
    if (!status)
        status = lineal_model_read_table(model, invocation->arguments[1], invocation->settings,
                                         &table, error);
    if (!status)
        status = predict(invocation, model, table, error);
    lineal_table_destroy(table);
    lineal_model_destroy(model);
    return status;
}

const Command predict_command = {
    .name = "predict",
    .arguments = "MODEL DATA",
    .summary = "Apply a model to a table, and print its predictions as CSV",
    .examples = "  lineal predict model.json new.csv > predictions.csv\n"
                "with the model from: lineal run train.csv --model model.json",
    .least_arguments = 2,
    .most_arguments = 2,
    .groups = LINEAL_GROUP_TABLE,
    .settings = (const char *const[]){"delimiter", "header", "decimal", "dates", NULL},
    .run = command};

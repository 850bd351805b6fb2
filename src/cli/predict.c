/* lineal predict: apply a model to the rows of a table. */
#include "base/error.h"
#include "base/input.h"
#include "base/number.h"
#include "cli/model.h"
#include "cli/output.h"
#include "cli/warnings.h"
#include "data/table.h"
#include "model/model.h"
#include "report/classes.h"
#include "report/run.h"
#include "report/terminal.h"

#include <math.h>

typedef struct {
    const lineal_model *model;
    const lineal_table *table;
    double *predictions;
    float *probabilities; /* by row and then class; NULL unless they are asked for */
    double *lows, *highs; /* likewise, of the intervals */
    lineal_score score;
    ClassScores classes;
    size_t outside; /* rows beyond the training ranges */
} Predicted;

static void print_predictions(const Predicted *made) {
    const lineal_table *table = made->table;
    const size_t columns = made->probabilities ? table->classes : 0;
    if (!columns)
        write_cell(stdout, lineal_table_target_name(table));
    fputs(made->lows ? ",low,high" : "", stdout);
    for (size_t k = 0; k < columns; k++) {
        fputs(k ? "," : "", stdout);
        write_cell(stdout, table->labels[k]);
    }
    for (size_t row = 0; row < table->rows; row++) {
        putchar('\n');
        if (!columns)
            write_cell(stdout, table->classes ? table->labels[(size_t)made->predictions[row]]
                                              : number_format_real(made->predictions[row]).text);
        if (made->lows)
            printf(",%s,%s", number_format_real(made->lows[row]).text,
                   number_format_real(made->highs[row]).text);
        for (size_t k = 0; k < columns; k++)
            printf("%s%s", k ? "," : "",
                   number_format_float(made->probabilities[row * columns + k]).text);
    }
    putchar('\n');
}

static json_t *json_of_probabilities(const Predicted *made) {
    const size_t classes = made->table->classes;
    json_t *list = json_array();
    double values[LINEAL_MAX_REGISTERS];
    for (size_t row = 0; row < made->table->rows; row++) {
        for (size_t k = 0; k < classes; k++)
            values[k] = made->probabilities[row * classes + k];
        json_array_append_new(list, json_series(values, classes));
    }
    return list;
}

static json_t *json_of_predictions(const Predicted *made) {
    const lineal_table *table = made->table;
    json_t *list = table->classes ? json_array() : json_series(made->predictions, table->rows);
    for (size_t row = 0; table->classes && row < table->rows; row++)
        json_array_append_new(list, json_string(table->labels[(size_t)made->predictions[row]]));
    json_t *body = json_with_class_scores(json_of_score(&made->score), table, &made->classes);
    json_object_set_new(body, "data", json_of_table(table));
    json_object_set_new(body, "outside_range", json_integer((json_int_t)made->outside));
    json_object_set_new(body, "predictions", list);
    if (made->lows)
        json_object_update_new(body,
                               json_pack("{so so}", "low", json_series(made->lows, table->rows),
                                         "high", json_series(made->highs, table->rows)));
    if (made->probabilities)
        json_object_set_new(body, "probabilities", json_of_probabilities(made));
    return body;
}

static lineal_status report(const Invocation *invocation, const Predicted *made,
                            lineal_error *error) {
    const lineal_table *table = made->table;
    if (made->score.not_finite)
        warn("%zu of %zu predictions are not finite", made->score.not_finite, table->rows);
    if (made->outside)
        warn("%zu of %zu rows lie outside the range of the training rows, where the formula is "
             "untested",
             made->outside, table->rows);
    if (invocation->flags[FLAG_JSON])
        return print_json(invocation, -1, json_of_predictions(made), error);
    print_predictions(made);
    if (!invocation->flags[FLAG_QUIET])
        print_table(stderr, input_name(invocation->arguments[1]), table);
    if (!invocation->flags[FLAG_QUIET] && made->score.rows)
        print_score(stderr, "score", &made->score, score_name(made->model->loss, table),
                    "rows that have a target");
    if (!invocation->flags[FLAG_QUIET])
        write_class_scores(&(Document){stderr}, table, &made->classes, "given");
    return LINEAL_OK;
}

static lineal_status find_intervals(const char *text, Predicted *made, lineal_error *error) {
    const lineal_table *columns = made->model->columns;
    double level;
    if (!number_parse_real(text, &level))
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--interval: cannot use '%s'; it takes a share between 0 and 1, such as 0.95",
                    text);
    if (!(made->lows = calloc(made->table->rows, 2 * sizeof(double))))
        return OUT_OF_MEMORY(error);
    made->highs = made->lows + made->table->rows;
    TRY(lineal_model_intervals(made->model, made->table, level, true, made->lows, made->highs,
                               error));
    if (columns->weighing && !made->table->weights)
        warn("there is no column '%s', so each interval is for a row of usual %s",
             columns->weighing, columns->has_error_bars ? "error" : "weight");
    return LINEAL_OK;
}

static lineal_status predict(const Invocation *invocation, const lineal_model *model,
                             const lineal_table *table, lineal_error *error) {
    const bool chances = invocation->flags[FLAG_PROBABILITIES];
    if (chances && !table->classes)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--probabilities: this model predicts a number, not a class");
    Predicted made = {model, table, calloc(table->rows, sizeof(double)),
                      chances ? calloc(table->rows, table->classes * sizeof(float)) : NULL,
                      .outside = lineal_model_rows_outside(model, table)};
    lineal_status status = made.predictions && (made.probabilities || !chances)
                               ? lineal_model_predict(model, table, made.predictions,
                                                      made.probabilities, &made.score, error)
                               : OUT_OF_MEMORY(error);
    for (size_t row = 0; !status && chances && row < table->rows; row++)
        model_probabilities(model, made.probabilities + row * table->classes);
    if (!status && invocation->flags[FLAG_INTERVAL])
        status = find_intervals(invocation->flags[FLAG_INTERVAL], &made, error);
    if (!status && made.score.rows)
        status = model_score_classes(model, table, &made.classes, error);
    if (!status)
        status = report(invocation, &made, error);
    class_scores_clear(&made.classes);
    free(made.lows);
    free(made.predictions);
    free(made.probabilities);
    return status;
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    lineal_model *model;
    lineal_table *table = NULL;
    lineal_status status = model_load(invocation, invocation->arguments[0], &model, error);
    if (!status && invocation->flags[FLAG_INTERVAL] && model->columns->weighing)
        lineal_settings_set(invocation->settings,
                            model->columns->has_error_bars ? "sigma" : "weights",
                            model->columns->weighing, NULL);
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
                "  lineal predict model.json new.csv --interval 0.95\n"
                "with the model from: lineal run train.csv --model model.json",
    .least_arguments = 2,
    .most_arguments = 2,
    .groups = LINEAL_GROUP_TABLE,
    .settings = (const char *const[]){"delimiter", "header", "decimal", "dates", NULL},
    .flags = TAKES(FLAG_PICK) | TAKES(FLAG_PROBABILITIES) | TAKES(FLAG_INTERVAL),
    .run = command};

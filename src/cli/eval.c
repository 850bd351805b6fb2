/* lineal eval: score a population that the user wrote. */
#include "base/clock.h"
#include "base/number.h"
#include "cli/output.h"
#include "cli/warnings.h"
#include "report/terminal.h"
#include <math.h>

typedef struct {
    const Workload *workload;
    lineal_programs *programs;
    lineal_evaluator *evaluator;
    double *losses;
    float *outputs;
    double seconds;
} Evaluation;

/* A Boolean program has one output, which for classes is the number of one. */
static size_t width_of(const Evaluation *evaluation) {
    return lineal_evaluator_settings(evaluation->evaluator)->loss == LOSS_HAMMING
               ? 1
               : MAX(lineal_table_classes(evaluation->workload->train), 1);
}

static void write_prediction(FILE *stream, const lineal_table *table, const float *outputs,
                             size_t width) {
    const size_t classes = lineal_table_classes(table), rows = lineal_table_rows(table);
    if (!classes)
        fputs(number_format_float(*outputs).text, stream);
    else
        write_cell(stream,
                   lineal_table_label(table, width < classes
                                                 ? (size_t)*outputs
                                                 : lineal_winning_class(outputs, classes, rows)));
}

static void write_outputs(FILE *stream, const Evaluation *evaluation) {
    const lineal_table *table = evaluation->workload->train;
    size_t count = evaluation->programs->count, rows = lineal_table_rows(table);
    size_t width = width_of(evaluation);
    for (size_t program = 0; program < count; program++)
        fprintf(stream, "program_%zu%c", program + 1, program + 1 < count ? ',' : '\n');
    for (size_t row = 0; row < rows; row++)
        for (size_t program = 0; program < count; program++) {
            write_prediction(stream, table, evaluation->outputs + program * width * rows + row,
                             width);
            fputc(program + 1 < count ? ',' : '\n', stream);
        }
}

static lineal_status evaluate(Evaluation *evaluation, bool with_outputs, lineal_error *error) {
    const lineal_programs *programs = evaluation->programs;
    const lineal_table *table = evaluation->workload->train;
    size_t values = lineal_table_rows(table) * width_of(evaluation);
    evaluation->losses = calloc(programs->count, sizeof(double));
    evaluation->outputs = with_outputs ? calloc(programs->count, values * sizeof(float)) : NULL;
    if (!evaluation->losses || (with_outputs && !evaluation->outputs))
        return OUT_OF_MEMORY(error);
    uint64_t start = monotonic_now();
    lineal_status status = lineal_evaluate(evaluation->evaluator, programs->instructions,
                                           programs->offsets, programs->count, NULL,
                                           evaluation->losses, evaluation->outputs, NULL, error);
    evaluation->seconds = seconds_since(start);
    return status;
}

static void print_losses(const Evaluation *evaluation) {
    const lineal_settings *settings = lineal_evaluator_settings(evaluation->evaluator);
    const lineal_programs *programs = evaluation->programs;
    print_table(stdout, evaluation->workload->name, evaluation->workload->train);
    printf("%zu program%s in %s (", programs->count, plural(programs->count),
           phrase_seconds(evaluation->seconds).text);
    print_speed_settings(stdout, settings);
    printf(")\n\nprogram  length  loss (%s)\n", phrase_setting(settings, "loss").text);
    for (size_t p = 0; p < programs->count; p++) {
        printf("%7zu %7zu  ", p + 1, programs->offsets[p + 1] - programs->offsets[p]);
        if (isfinite(evaluation->losses[p]))
            printf("%.9g\n", evaluation->losses[p]);
        else
            puts("not finite");
    }
}

static json_t *json_of_evaluation(const Evaluation *evaluation) {
    json_t *body = json_pack(
        "{sf s[f] so so so}", "seconds", evaluation->seconds, "samples", evaluation->seconds,
        "losses", json_series(evaluation->losses, evaluation->programs->count), "settings",
        json_of_settings(lineal_evaluator_settings(evaluation->evaluator),
                         LINEAL_GROUP_SCORING | LINEAL_GROUP_SPEED),
        "data", json_of_table(evaluation->workload->train));
    json_object_update_new(body, json_of_work(lineal_evaluator_work(evaluation->evaluator)));
    return body;
}

static lineal_status evaluate_and_report(Evaluation *evaluation, Invocation *invocation,
                                         lineal_error *error) {
    TRY(workload_load_programs(invocation, &evaluation->programs, error));
    TRY(lineal_evaluator_create(invocation->workload.train, invocation->settings,
                                &evaluation->evaluator, error));
    notify_of_evaluator(invocation, evaluation->evaluator);
    TRY(evaluate(evaluation, invocation->flags[FLAG_OUTPUTS], error));
    FILE *outputs = evaluation->outputs ? output_open(invocation, FLAG_OUTPUTS) : NULL;
    if (outputs)
        write_outputs(outputs, evaluation);
    output_close(FLAG_OUTPUTS);
    if (invocation->flags[FLAG_JSON])
        return print_json(invocation, -1, json_of_evaluation(evaluation), error);
    print_losses(evaluation);
    return LINEAL_OK;
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    Evaluation evaluation = {&invocation->workload};
    const lineal_status status = evaluate_and_report(&evaluation, invocation, error);
    free(evaluation.losses);
    free(evaluation.outputs);
    lineal_evaluator_destroy(evaluation.evaluator);
    lineal_programs_destroy(evaluation.programs);
    return status;
}

const Command eval_command = {
    .name = "eval",
    .arguments = "PROGRAMS DATA",
    .summary = "Score the programs in a file on a table",
    .examples = "  lineal eval programs.txt data.csv\n"
                "  lineal eval programs.txt data.csv --outputs outputs.csv --json\n"
                "  echo 'r[1] = f1 * f2' | lineal eval - --random 1000x2",
    .least_arguments = 2,
    .most_arguments = 2,
    .groups = LINEAL_GROUP_TABLE | LINEAL_GROUP_SCORING | LINEAL_GROUP_SPEED,
    .flags = TAKES(FLAG_RANDOM) | TAKES(FLAG_OUTPUTS),
    .common = (const char *const[]){"target", "ignore", "random", "registers", "outputs", "threads",
                                    "json", NULL},
    .run = command};

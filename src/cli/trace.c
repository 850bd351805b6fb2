/* lineal trace: the registers after each instruction of a program, on one row. */
#include "base/input.h"
#include "base/number.h"
#include "cli/output.h"
#include "cli/warnings.h"
#include "report/terminal.h"
#include <math.h>

static Phrase line_of(const lineal_programs *program, size_t step) {
    Phrase line = {"-"};
    if (step)
        lineal_instruction_format(&program->instructions[step - 1], NULL, line.text,
                                  sizeof line.text);
    return line;
}

static void print_trace(const lineal_trace *trace, const lineal_programs *program) {
    int width = sizeof "instruction";
    for (size_t step = 1; step < trace->steps; step++)
        width =
            MAX(width, lineal_instruction_format(&program->instructions[step - 1], NULL, NULL, 0));
    printf("index  %-*s", width, "instruction");
    for (size_t r = 1; r <= trace->registers; r++)
        printf(" %*s[%zu]", r < 10 ? 9 : r < 100 ? 8 : 7, "r", r);
    putchar('\n');
    for (size_t step = 0; step < trace->steps; step++) {
        printf("%5zu  %-*s", step, width, line_of(program, step).text);
        for (size_t r = 0; r < trace->registers; r++) {
            float value = trace->values[step * trace->registers + r];
            printf(" %12.6g", isnan(value) ? NAN : value);
        }
        printf("%s%s%s\n", trace->skipped[step] ? "  skipped" : "",
               trace->intron[step] ? "  intron" : "",
               trace->cache_point[step] ? "  cache point" : "");
    }
}

/* Registers are written with the digits of a float, so that 3.2 is not 3.2000000476837158. */
static json_t *json_of_trace(const lineal_trace *trace, const lineal_programs *program,
                             size_t row) {
    json_t *steps = json_array();
    for (size_t step = 0; step < trace->steps; step++) {
        double values[LINEAL_MAX_REGISTERS];
        for (size_t r = 0; r < trace->registers; r++)
            number_parse_real(number_format_float(trace->values[step * trace->registers + r]).text,
                              &values[r]);
        Phrase line = line_of(program, step);
        json_array_append_new(steps, json_pack("{sI ss? so sb sb sb}", "index", (json_int_t)step,
                                               "instruction", step ? line.text : NULL, "registers",
                                               json_series(values, trace->registers), "skipped",
                                               trace->skipped[step], "intron", trace->intron[step],
                                               "cache_point", trace->cache_point[step]));
    }
    return json_pack("{sI so}", "row", (json_int_t)row, "steps", steps);
}

static lineal_status command(Invocation *invocation, lineal_error *error) {
    lineal_programs *program;
    lineal_trace *trace = NULL;
    size_t row = 1;
    lineal_status status = workload_load_programs(invocation, &program, error);
    if (!status)
        status = flag_count(invocation, FLAG_ROW, &row, error);
    if (!status && program->count > 1)
        status = FAIL(error, LINEAL_BAD_DATA, "%s: it holds %zu programs, and trace takes one",
                      input_name(invocation->arguments[0]), program->count);
    if (!status)
        status = lineal_trace_create(program->instructions, program->offsets[1],
                                     invocation->workload.train, row - 1, invocation->settings,
                                     &trace, error);
    if (!status)
        notify_of(invocation, FOR_TRACE);
    if (!status && invocation->flags[FLAG_JSON])
        status = print_json(invocation, -1, json_of_trace(trace, program, row), error);
    else if (!status)
        print_trace(trace, program);
    lineal_trace_destroy(trace);
    lineal_programs_destroy(program);
    return status;
}

const Command trace_command = {
    .name = "trace",
    .arguments = "PROGRAM DATA",
    .summary = "Show the registers after each instruction, on one row",
    .examples = "  lineal trace program.txt data.csv --row 7\n"
                "  lineal trace program.txt inputs.csv --target none --cache 2",
    .least_arguments = 2,
    .most_arguments = 2,
    .groups = LINEAL_GROUP_TABLE | LINEAL_GROUP_SCORING | LINEAL_GROUP_SPEED,
    .flags = TAKES(FLAG_RANDOM) | TAKES(FLAG_ROW),
    .common = (const char *const[]){"row", "target", "ignore", "random", "registers", "json", NULL},
    .run = command};

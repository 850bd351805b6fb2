/* A model as program text that `lineal eval` reads, with the features' names in comments. */
#include "model/export/export.h"

#include "base/common.h"
#include "base/error.h"
#include "base/text.h"
#include "expression/algebra.h"
#include "expression/program.h"
#include "model/export/rounding.h"
#include <stdlib.h>
#include <string.h>

enum { COMMENT_COLUMN = 34, MOST_RESCALED = 256, SPARE_NODES = 1 << 15 };

/* A program will not do if more than that share of the rows are off by this share of the spread. */
static const double gross_error = 0.01, most_wrong = 0.02;

static void print_names(FILE *stream, const lineal_instruction *instruction, int padding,
                        const lineal_table *columns) {
    bool first = true;
    for (int i = 0; i < 2; i++) {
        if (instruction->kinds[i] != LINEAL_FEATURE ||
            (!first && instruction->operands[0].index == instruction->operands[1].index))
            continue;
        char plain[16];
        const char *name = columns->names[instruction->operands[i].index];
        snprintf(plain, sizeof plain, "f%u", instruction->operands[i].index + 1);
        if (!strcmp(name, plain))
            continue;
        fprintf(stream, "%*s%s = ", first ? MAX(padding, 3) : 0, first ? "# " : ", ", plain);
        print_text(stream, name);
        first = false;
    }
}

static void print_program(FILE *stream, const lineal_instruction *code, size_t length,
                          const lineal_model *model) {
    const lineal_table *columns = model->columns;
    for (size_t label = 0; label < columns->classes; label++) {
        fprintf(stream, "# r[%zu] votes for ", label + 1);
        print_text(stream, columns->labels[label]);
        fputc('\n', stream);
    }
    for (size_t column = 0; column <= columns->features; column++)
        if (model_time_scale(model, column)) {
            fputs("# ", stream);
            print_text(stream, columns->names[column]);
            fprintf(stream, " is in %s\n", time_scale_text(model_time_scale(model, column)).text);
        }
    for (size_t i = 0; i < length; i++) {
        char line[128];
        int width = instruction_format(&code[i], &model->own, line, sizeof line);
        fputs(line, stream);
        print_names(stream, &code[i], COMMENT_COLUMN + 2 - width, columns);
        fputc('\n', stream);
    }
}

/* Each feature in units of the power of ten that is nearest to its size, and back. */
typedef struct {
    const lineal_table *columns;
    bool undoes;
} Scaling;

static NodeId scale(Expression *expression, Node node, const void *context) {
    const Scaling *scaling = context;
    const NodeId id = expression_make(expression, node);
    if (node.op != NODE_FEATURE)
        return id;
    const Interval range = interval_of_column(&scaling->columns->info[node.index]);
    const double size = fmax(range.most, -range.least),
                 unit = isnormal(size) ? power_of_ten_below(size) : 1;
    return expression_times(expression, scaling->undoes ? 1 / unit : unit, id);
}

/* Gives the length, or 0 if float32 cannot hold or follow the equation. What plain LGP evolved is a
 * program, however it rounds. False without memory. */
static bool compile(const lineal_model *model, Equation *equation, Compilation compilation,
                    uint32_t *length) {
    const bool evolved = model->front.count && !model->members->candidate.train.rows;
    double wrong = 0;
    *length = 0;
    for (int turn = 0; !*length && turn < 2; compilation.repeats = ++turn)
        *length = expression_compile(
            &equation->expression,
            expression_order(&equation->expression, equation->outputs, equation->width),
            equation->outputs, equation->width, &compilation);
    const bool made = !*length || evolved ||
                      rounding_magnified(model, equation, ROUNDS_TO_FLOAT, gross_error, &wrong);
    *length = wrong > most_wrong ? 0 : *length;
    return made;
}

/* A law at real magnitudes may pass float32 on its way, and not once its features are near 1. */
lineal_status export_program(const lineal_model *model, FILE *stream, lineal_error *error) {
    const uint32_t width = model_width(model),
                   room = 3 * (uint32_t)model->size + width + SPARE_NODES;
    const Compilation compilation = {calloc(room, sizeof(lineal_instruction)),
                                     room,
                                     0,
                                     width,
                                     LINEAL_MAX_REGISTERS,
                                     .in_order = true};
    Equation equation;
    Expression *expression = &equation.expression;
    uint32_t length = 0;
    bool made = equation_copy(&equation, &model->equation, SPARE_NODES) && compilation.code &&
                compile(model, &equation, compilation, &length);
    if (made && !length && model->size <= MOST_RESCALED) {
        expression_rewrite(expression, equation.outputs, width, scale, &(Scaling){model->columns});
        for (uint32_t output = 0; output < width; output++)
            equation.outputs[output] = expression_simplify(expression, equation.outputs[output]);
        expression_rewrite(expression, equation.outputs, width, scale,
                           &(Scaling){model->columns, true});
        made = compile(model, &equation, compilation, &length);
    }
    if (made && length)
        print_program(stream, compilation.code, length, model);
    free(compilation.code);
    equation_clear(&equation);
    return !made ? OUT_OF_MEMORY(error)
           : length
               ? LINEAL_OK
               : FAIL(error, LINEAL_BAD_DATA,
                      "a program has only float32 and %d registers, with which it would not give "
                      "this model's predictions; export it as c or python",
                      LINEAL_MAX_REGISTERS);
}

/* A model as program text that `lineal eval` reads, with the features' names in comments. */
#include "model/export/export.h"

#include "base/common.h"
#include "base/error.h"
#include "base/text.h"
#include "model/translate.h"
#include "program/instruction.h"
#include <stdlib.h>
#include <string.h>

enum { COMMENT_COLUMN = 34 };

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
    if (!length)
        fputs("r[1] = 0;\n", stream);
    for (size_t i = 0; i < length; i++) {
        char line[128];
        int width = instruction_format(&code[i], &model->own, line, sizeof line);
        fputs(line, stream);
        print_names(stream, &code[i], COMMENT_COLUMN + 2 - width, columns);
        fputc('\n', stream);
    }
}

/* Program text has only float32, so offsets become instructions and lose digits. */
static lineal_status print_with_offsets(const lineal_model *model, const double *offsets,
                                        FILE *stream, lineal_error *error) {
    Formula formula;
    lineal_instruction *code = NULL;
    size_t length = 0;
    bool opened =
        formula_of_program(&formula, model->code, model->length, model_width(model), offsets);
    if (opened)
        *formula.outputs = formula_apply(&formula, LINEAL_ADD, *formula.outputs,
                                         formula_constant(&formula, (float)model_offset(model)));
    lineal_status status =
        opened ? formula_to_program(&formula, &code, &length, error) : OUT_OF_MEMORY(error);
    if (!status)
        print_program(stream, code, length, model);
    free(code);
    formula_clear(&formula);
    return status;
}

lineal_status export_program(const lineal_model *model, FILE *stream, lineal_error *error) {
    const lineal_table *columns = model->columns;
    double *offsets = calloc(columns->features, sizeof *offsets);
    if (!offsets)
        return OUT_OF_MEMORY(error);
    bool any = model_offset(model) != 0;
    for (size_t feature = 0; feature < columns->features; feature++) {
        offsets[feature] = columns->info[feature].offset;
        any = any || (model->used[feature] && offsets[feature] != 0);
    }
    lineal_status status = any ? print_with_offsets(model, offsets, stream, error) : LINEAL_OK;
    if (!any)
        print_program(stream, model->code, model->length, model);
    free(offsets);
    return status;
}

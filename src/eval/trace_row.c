/* The execution trace of one program on one row, from the reference back end. */
#include <lineal/trace.h>

#include "base/error.h"
#include "cache/trace.h"
#include "exec/scalar/scalar.h"
#include "program/instruction.h"

static float operand_value(const lineal_instruction *instruction, int which, const float *registers,
                           const lineal_table *table, size_t row) {
    lineal_operand operand = instruction->operands[which];
    if (instruction->kinds[which] == LINEAL_CONSTANT)
        return operand.constant;
    return instruction->kinds[which] == LINEAL_REGISTER ? registers[operand.index]
                                                        : table_value(table, operand.index, row);
}

static void record_values(lineal_trace *trace, const Extensions *own,
                          const lineal_instruction *code, const lineal_table *table, size_t row) {
    FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    bool skipping = false;
    for (size_t step = 1; step < trace->steps; step++) {
        float *registers = trace->values + step * trace->registers;
        memcpy(registers, registers - trace->registers, trace->registers * sizeof *registers);
        const lineal_instruction *instruction = &code[step - 1];
        float value = scalar_operate(own, instruction->op,
                                     operand_value(instruction, 0, registers, table, row),
                                     operand_value(instruction, 1, registers, table, row));
        trace->skipped[step] = skipping;
        if (!skipping && !is_condition(instruction->op))
            registers[instruction->destination] = value;
        skipping = is_condition(instruction->op) && (skipping || value == 0);
    }
    float_mode_swap(mode);
}

/* An assignment and the conditions before it are introns together or not at all. */
static void mark_introns(lineal_trace *trace, const lineal_instruction *code, unsigned outputs,
                         lineal_instruction *scratch) {
    RegisterSet live_registers = registers_first(outputs);
    for (uint32_t end = trace->steps - 1, start; end; end = start) {
        for (start = end - 1; start && is_condition(code[start - 1].op);)
            start--;
        bool intron = !keep_effective(code + start, end - start, trace->registers, &live_registers,
                                      scratch + (end - start));
        memset(trace->intron + start + 1, intron, end - start);
    }
}

static void mark_cache_points(lineal_trace *trace, const lineal_instruction *code,
                              int64_t setting) {
    uint32_t length = trace->steps - 1;
    uint32_t points = setting == AUTO
                          ? MAX(best_cache_points(length, (double)trace->registers, 1), 1)
                          : (uint32_t)setting;
    points = MIN(points, length ? length - 1 : 0);
    for (uint32_t point = 1; point <= points; point++)
        trace->cache_point[cache_point(code, length, points, point)] = true;
    trace->cache_point[0] = false;
}

static lineal_trace *trace_new(size_t steps, size_t registers) {
    lineal_trace *trace = calloc(1, sizeof *trace + steps * (registers * sizeof(float) + 3));
    if (!trace)
        return NULL;
    float *values = (float *)(trace + 1);
    bool *flags = (bool *)(values + steps * registers);
    *trace = (lineal_trace){steps, registers, values, flags, flags + steps, flags + 2 * steps};
    return trace;
}

lineal_status lineal_trace_create(const lineal_instruction *instructions, size_t length,
                                  const lineal_table *table, size_t row,
                                  const lineal_settings *settings, lineal_trace **trace,
                                  lineal_error *error) {
    REQUIRE(trace, error);
    *trace = NULL;
    REQUIRE(table, error);
    if (length)
        REQUIRE(instructions, error);
    if (row >= table->rows)
        return FAIL(error, LINEAL_BAD_SETTING, "--row: the table has only %zu row%s", table->rows,
                    table->rows == 1 ? "" : "s");
    if (length > LINEAL_MAX_LENGTH)
        return FAIL(error, LINEAL_BAD_DATA, "a program may have at most %d instructions",
                    LINEAL_MAX_LENGTH);
    const lineal_settings chosen = settings_or_defaults(settings);
    size_t outputs = MAX(table->classes, 1), registers = MAX((int64_t)outputs, chosen.registers);
    lineal_instruction *code = calloc(2 * length + 1, sizeof *code);
    lineal_status status =
        code ? program_import(instructions, length, table->features,
                              chosen.registers == AUTO ? LINEAL_MAX_REGISTERS : registers,
                              &chosen.own, code, &registers, error)
             : OUT_OF_MEMORY(error);
    *trace = status ? NULL : trace_new(length + 1, registers);
    if (*trace) {
        record_values(*trace, &chosen.own, code, table, row);
        mark_introns(*trace, code, outputs, code + length);
        mark_cache_points(*trace, code, chosen.cache);
    }
    free(code);
    return status || *trace ? status : OUT_OF_MEMORY(error);
}

void lineal_trace_destroy(lineal_trace *trace) {
    free(trace);
}

/* The reference back end: one instruction on one row at a time. Registers, the row's features and
 * the constants share one array, so that fetching an operand takes no branch. */
#include "exec/scalar/scalar.h"

#include "exec/bits.h"
#include "exec/results.h"
#include "exec/scalar/primitives.h"
#include <assert.h>

#define VALUE_VECTORS 1
#include "operators/values.h"

#include "operators/kernels.h"

#define KERNEL(name) kernel_##name((Value){{a}}, (Value){{b}}).at[0]

typedef struct {
    uint32_t op, destination, a, b; /* the last three index Machine.values */
} Decoded;

typedef struct {
    uint32_t feature, value;
} Input;

typedef struct {
    Decoded *code;
    float *values; /* the registers come first */
    Input *inputs;
    uint32_t value_count, input_count;
    bool packed;
} Machine;

static uint32_t decode_operand(Machine *machine, unsigned kind, lineal_operand operand) {
    if (kind == LINEAL_REGISTER)
        return operand.index;
    if (kind == LINEAL_CONSTANT) {
        machine->values[machine->value_count] =
            machine->packed ? packed_constant(operand.constant) : operand.constant;
        return machine->value_count++;
    }
    for (uint32_t i = 0; i < machine->input_count; i++)
        if (machine->inputs[i].feature == operand.index)
            return machine->inputs[i].value;
    machine->inputs[machine->input_count++] = (Input){operand.index, machine->value_count};
    return machine->value_count++;
}

static void decode(Machine *machine, const Job *job, uint32_t registers) {
    machine->value_count = registers;
    machine->input_count = 0;
    for (uint32_t i = 0; i < job->length; i++) {
        const lineal_instruction *from = &job->code[i];
        Decoded *to = &machine->code[i];
        *to = (Decoded){.op = machine->packed ? bit_operator(from->op) : from->op,
                        .destination = from->destination};
        to->a = decode_operand(machine, from->kinds[0], from->operands[0]);
        to->b = decode_operand(machine, from->kinds[1], from->operands[1]);
        if (machine->packed && from->op == LINEAL_NOT)
            machine->values[to->b] = packed_constant(1);
    }
}

#define OPERATE(op, name, ...)                                                                     \
    case op:                                                                                       \
        return KERNEL(name);

/* With no default, a lineal_operator that the table lacks does not compile. */
#pragma GCC diagnostic error "-Wswitch"
float scalar_operate(const Extensions *own, unsigned op, float a, float b) {
    switch ((lineal_operator)op) { OPERATORS(OPERATE) }
    float result;
    own_operate(own, op, &result, &a, &b, 1);
    return result;
}

#define ASSIGN(op, name, ...)                                                                      \
    case op:                                                                                       \
        values[at->destination] = KERNEL(name);                                                    \
        continue;
#define TEST(op, name, ...)                                                                        \
    case op:                                                                                       \
        if (KERNEL(name) != 0)                                                                     \
            continue;                                                                              \
        break;

#define ASSIGN_BITS(op, name) ASSIGN(op, name, )

static void execute(const Decoded *code, const Job *job, const Extensions *own, float *values,
                    size_t row) {
    for (const Decoded *at = code, *end = code + job->length; at < end; at++) {
        float a = values[at->a], b = values[at->b];
        switch (at->op) {
            ASSIGNMENT_OPERATORS(ASSIGN)
            CONDITION_OPERATORS(TEST)
            BIT_OPERATORS(ASSIGN_BITS)
        case OP_RESTORE:
            values[at->destination] = instruction_column(&job->code[at - code])[row];
            continue;
        case OP_SAVE:
            instruction_column(&job->code[at - code])[row] = values[at->destination];
            continue;
        default:
            values[at->destination] = scalar_operate(own, at->op, a, b);
            continue;
        }
        /* A condition failed: stop on the assignment that it guards, and let the loop pass it. */
        while (at + 1 < end && is_condition(at->op))
            at++;
    }
}

static double loss_of(const Batch *batch, const float *outputs, size_t row) {
    const Scoring *scoring = batch->scoring;
    if (scoring->loss != LOSS_OWN)
        return row_loss(batch, outputs, row);
    const float *columns[LINEAL_MAX_REGISTERS];
    for (uint32_t output = 0; output < scoring->width; output++)
        columns[output] = outputs + output;
    double loss;
    rows_losses(batch, columns, row, 1, &loss);
    return loss;
}

static void deliver_row(const Batch *batch, uint32_t slot, size_t row, const float *outputs) {
    size_t rows = batch->columns->rows, width = batch->scoring->width;
    for (size_t output = 0; batch->outputs && output < width; output++)
        batch->outputs[(slot * width + output) * rows + row] = plain_nan(outputs[output]);
    if (batch->errors)
        batch->errors[slot * rows + row] = (float)finite_or_worst(loss_of(batch, outputs, row));
}

static void finish_bits(const Batch *batch, uint32_t job, size_t row, const float *outputs) {
    for (uint32_t output = 0; output < batch->scoring->width; output++)
        batch->tallies[job].lanes[0] +=
            __builtin_popcount(bits_wrong(batch->columns, output, row, outputs[output]));
    if (batch->outputs || batch->errors)
        bits_deliver(batch, batch->jobs[job].slot, row, outputs);
}

static void run_row(const Machine *machine, const Batch *batch, uint32_t job, size_t row) {
    const Scoring *scoring = batch->scoring;
    const Columns *columns = batch->columns;
    const float *weights = row_weights(scoring, columns);
    float *values = machine->values, outputs[LINEAL_MAX_REGISTERS];
    assert(scoring->width > 0 || (scoring->loss == LOSS_NONE && !batch->errors));
    for (uint32_t r = 0; r < scoring->registers; r++)
        values[r] = scoring->initial[r];
    for (uint32_t r = 0; machine->packed && r < scoring->registers; r++)
        values[r] = packed_constant(values[r]);
    for (const Input *input = machine->inputs; input < machine->inputs + machine->input_count;
         input++)
        values[input->value] = columns->values[input->feature * columns->stride + row];

    execute(machine->code, &batch->jobs[job], scoring->own, values, row);

    for (uint32_t output = 0; output < scoring->width; output++)
        outputs[output] = values[scoring->outputs[output]];
    if (machine->packed) {
        finish_bits(batch, job, row, outputs);
        return;
    }
    if (scoring->loss != LOSS_NONE)
        batch->tallies[job].lanes[row % LOSS_LANES] +=
            loss_of(batch, outputs, row) * (weights ? weights[row] : 1);
    if (batch->outputs || batch->errors)
        deliver_row(batch, batch->jobs[job].slot, row, outputs);
}

static void run(void *workspace, const Batch *batch, size_t first, size_t rows) {
    Machine *machine = workspace;
    machine->packed = batch->columns->cases;
    for (uint32_t job = 0; job < batch->count; job++) {
        decode(machine, &batch->jobs[job], batch->scoring->registers);
        for (size_t row = first; row < first + rows; row++)
            run_row(machine, batch, job, row);
    }
}

static void *open_machine(BatchLimits limits, Region *region, int node) {
    size_t operands = 2 * (size_t)limits.instructions;
    Machine *machine = region_take(region, node, 1, sizeof *machine);
    if (!machine)
        return NULL;
    machine->code = region_take(region, node, limits.instructions, sizeof *machine->code);
    machine->values = region_take(region, node, limits.registers + operands, sizeof(float));
    machine->inputs = region_take(region, node, operands, sizeof *machine->inputs);
    return region->failed ? NULL : machine;
}

static Compiled compile_nothing(void *machine, const Batch *batch) {
    (void)machine, (void)batch;
    return (Compiled){0};
}

const Backend scalar_backend = {.open = open_machine, .compile = compile_nothing, .run = run};

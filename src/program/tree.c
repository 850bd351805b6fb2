/* From trees to programs. A computed value takes the lowest register above those that wait, and a
 * leaf takes none. Equal subtrees need no care here: the evaluator numbers values, not registers.
 */
#include "program/tree.h"

#include "base/common.h"
#include "base/error.h"
#include <stdlib.h>

typedef struct {
    uint8_t kind; /* a lineal_operand_kind */
    lineal_operand operand;
    size_t node;
} Value;

/* A function whose operands are being computed. */
typedef struct {
    uint32_t function, count;
    uint32_t first_register;
    Value operands[MOST_ARITY];
} Call;

typedef struct {
    lineal_programs *programs;
    size_t *places, outputs;
    size_t length;      /* of all programs so far */
    uint32_t registers; /* that hold a value */
    Call *calls;
    size_t depth;
    lineal_instruction lines[COMPOSITE_COUNT][LONGEST_COMPOSITE];
} Converter;

/* The most registers that a composite uses beside its operands, and instructions that it takes. */
enum { COMPOSITE_REGISTERS = 4, MOST_FOR_COMPOSITE = MOST_ARITY + LONGEST_COMPOSITE + 1 };

static Value emit(Converter *converter, unsigned op, uint32_t destination,
                  const Value operands[2]) {
    lineal_instruction *instruction = &converter->programs->instructions[converter->length];
    *instruction = (lineal_instruction){op, destination, {LINEAL_CONSTANT, LINEAL_CONSTANT}};
    for (int i = 0; i < 2 && i < operator_table[op].operands; i++) {
        instruction->kinds[i] = operands[i].kind;
        instruction->operands[i] = operands[i].operand;
        if (converter->places && operands[i].kind == LINEAL_CONSTANT &&
            operands[i].node != SIZE_MAX)
            converter->places[operands[i].node] = 2 * converter->length + i;
    }
    converter->length++;
    return (Value){LINEAL_REGISTER, {destination}};
}

/* A constant goes to a register first, so that it stands in one place. */
static Value expand(Converter *converter, Call *call) {
    const uint32_t number = call->function - FIRST_COMPOSITE;
    for (Value *operand = call->operands; operand < call->operands + call->count; operand++)
        if (operand->kind == LINEAL_CONSTANT)
            *operand = emit(converter, LINEAL_COPY, converter->registers++, (Value[2]){*operand});
    const uint32_t base = converter->registers;
    for (size_t line = 0; composites[number].lines[line]; line++) {
        const lineal_instruction *from = &converter->lines[number][line];
        Value operands[2];
        for (int i = 0; i < 2; i++) {
            operands[i] = from->kinds[i] == LINEAL_FEATURE
                              ? call->operands[from->operands[i].index]
                              : (Value){from->kinds[i], from->operands[i], SIZE_MAX};
            operands[i].operand.index += from->kinds[i] == LINEAL_REGISTER ? base : 0;
        }
        emit(converter, from->op, base + from->destination, operands);
    }
    const Value result = {LINEAL_REGISTER, {base}};
    return base == call->first_register
               ? result
               : emit(converter, LINEAL_COPY, call->first_register, (Value[2]){result});
}

/* Hands a leaf to the function that waits for it, and computes each function that this completes.
 */
static void take_leaf(Converter *converter, Value value) {
    for (; converter->depth; converter->depth--) {
        Call *call = &converter->calls[converter->depth - 1];
        call->operands[call->count++] = value;
        if (call->count < function_arity(call->function))
            return;
        value = call->function < FIRST_COMPOSITE
                    ? emit(converter, call->function, call->first_register, call->operands)
                    : expand(converter, call);
        converter->registers = call->first_register + 1;
    }
    if (value.kind != LINEAL_REGISTER)
        emit(converter, LINEAL_COPY, converter->registers++, (Value[2]){value});
}

static lineal_status take_node(Converter *converter, lineal_node node, size_t number,
                               lineal_error *error) {
    lineal_programs *programs = converter->programs;
    if (converter->registers + MOST_ARITY + COMPOSITE_REGISTERS > LINEAL_MAX_REGISTERS)
        return FAIL(error, LINEAL_BAD_DATA, "it is so deep that it needs more than %d registers",
                    LINEAL_MAX_REGISTERS);
    if (node.kind == LINEAL_NODE_FEATURE || node.kind == LINEAL_NODE_CONSTANT) {
        take_leaf(converter,
                  (Value){node.kind == LINEAL_NODE_FEATURE ? LINEAL_FEATURE : LINEAL_CONSTANT,
                          node.value, number});
    } else if (node.kind == LINEAL_NODE_FUNCTION && function_arity(node.value.index)) {
        converter->calls[converter->depth++] = (Call){node.value.index, 0, converter->registers};
    } else if (node.kind != LINEAL_NODE_END) {
        return FAIL(error, LINEAL_BAD_DATA, "nodes[%zu] is no function, feature or constant",
                    number);
    } else if (converter->depth) {
        return FAIL(error, LINEAL_BAD_DATA, "it ends while a function lacks operands");
    } else if (converter->registers != converter->outputs) {
        return FAIL(error, LINEAL_BAD_DATA, "it has %u trees for %zu outputs", converter->registers,
                    converter->outputs);
    } else {
        programs->offsets[++programs->count] = converter->length;
        converter->registers = 0;
    }
    return LINEAL_OK;
}

static bool converter_open(Converter *converter, const lineal_node *nodes, size_t count) {
    size_t instructions = 1, programs = 0, longest = 0, start = 0;
    for (size_t i = 0; i < count; i++) {
        instructions +=
            nodes[i].kind == LINEAL_NODE_FUNCTION && nodes[i].value.index >= FIRST_COMPOSITE
                ? MOST_FOR_COMPOSITE
                : 1;
        programs += nodes[i].kind == LINEAL_NODE_END;
        start = nodes[i].kind == LINEAL_NODE_END ? i : start;
        longest = MAX(longest, i - start);
    }
    for (size_t number = 0; instructions > count + 1 && number < COMPOSITE_COUNT; number++)
        for (size_t line = 0; composites[number].lines[line]; line++)
            instruction_parse(composites[number].lines[line], NULL, &converter->lines[number][line],
                              NULL);
    converter->calls = calloc(longest + 1, sizeof *converter->calls);
    converter->programs = programs_new(programs, instructions);
    return converter->calls && converter->programs;
}

lineal_status lineal_trees_convert(const lineal_node *nodes, size_t count, size_t outputs,
                                   lineal_programs **programs, size_t *places,
                                   lineal_error *error) {
    REQUIRE(programs, error);
    *programs = NULL;
    if (count)
        REQUIRE(nodes, error);
    if (count > UINT32_MAX || (count && nodes[count - 1].kind != LINEAL_NODE_END))
        return FAIL(error, LINEAL_BAD_DATA,
                    "the nodes must be fewer than 2^32, and the last an end");
    Converter converter = {.places = places, .outputs = outputs};
    lineal_status status =
        converter_open(&converter, nodes, count) ? LINEAL_OK : OUT_OF_MEMORY(error);
    for (size_t i = 0; !status && i < count; i++)
        if ((status = take_node(&converter, nodes[i], i, error)))
            error_prefix(error, "program %zu: ", converter.programs->count + 1);
    free(converter.calls);
    *programs = converter.programs;
    return KEEP_OR_DESTROY(status, programs, lineal_programs_destroy);
}

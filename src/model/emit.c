/* From a formula back to a program. Nodes are computed in the order they were made, each into the
 * lowest free register. If those run out, cheap values are computed again for each use. */
#include "model/formula.h"

#include "base/error.h"
#include "program/instruction.h"
#include <stdlib.h>

typedef struct {
    const Formula *formula;
    uint32_t *uses; /* still to come */
    uint8_t *homes; /* by node */
    bool taken[LINEAL_MAX_REGISTERS];
    lineal_instruction *code;
    size_t length;
} Emitter;

static void emit(Emitter *emitter, unsigned op, unsigned destination, NodeId a, NodeId b) {
    lineal_instruction *instruction = &emitter->code[emitter->length++];
    *instruction = (lineal_instruction){op, destination};
    for (int i = 0; i < 2; i++) {
        const Node *node = &emitter->formula->nodes[i ? b : a];
        instruction->kinds[i] = node->op == NODE_CONSTANT  ? LINEAL_CONSTANT
                                : node->op == NODE_FEATURE ? LINEAL_FEATURE
                                                           : LINEAL_REGISTER;
        instruction->operands[i] =
            node_arity(node) ? (lineal_operand){emitter->homes[i ? b : a]} : node->leaf;
    }
    instruction_make_canonical(instruction);
}

/* A condition has no register. Its operands keep theirs until its last select. */
static void release_operands(Emitter *emitter, const Node *node) {
    for (int i = 0; i < node_arity(node); i++) {
        NodeId id = node->operands[i];
        const Node *operand = &emitter->formula->nodes[id];
        if (--emitter->uses[id] || !node_arity(operand))
            continue;
        if (is_condition(operand->op))
            release_operands(emitter, operand);
        else
            emitter->taken[emitter->homes[id]] = false;
    }
}

static bool take_register(Emitter *emitter, NodeId id) {
    const Formula *formula = emitter->formula;
    unsigned home = 0;
    while (home < formula->width && formula->outputs[home] != id)
        home++;
    while (home < LINEAL_MAX_REGISTERS && emitter->taken[home])
        home++;
    if (home == LINEAL_MAX_REGISTERS)
        return false;
    emitter->homes[id] = home;
    emitter->taken[home] = true;
    return true;
}

static bool emit_node(Emitter *emitter, NodeId id) {
    const Node *node = &emitter->formula->nodes[id];
    if (node->op != NODE_SELECT)
        release_operands(emitter, node);
    if (!take_register(emitter, id))
        return false;
    if (node->op != NODE_SELECT) {
        emit(emitter, node->op, emitter->homes[id], node->operands[0], node->operands[1]);
        return true;
    }
    const Node *condition = &emitter->formula->nodes[node->operands[0]];
    emit(emitter, LINEAL_COPY, emitter->homes[id], node->operands[2], 0);
    emit(emitter, condition->op, 0, condition->operands[0], condition->operands[1]);
    emit(emitter, LINEAL_COPY, emitter->homes[id], node->operands[1], 0);
    release_operands(emitter, node);
    return true;
}

static bool emit_all(Emitter *emitter) {
    const Formula *formula = emitter->formula;
    for (NodeId id = 0; id < formula->count; id++) {
        const Node *node = &formula->nodes[id];
        if (emitter->uses[id] && node_arity(node) && !is_condition(node->op) &&
            !emit_node(emitter, id))
            return false;
    }
    for (uint32_t output = 0; output < formula->width; output++) {
        NodeId id = formula->outputs[output];
        if (!node_arity(&formula->nodes[id]) || emitter->homes[id] != output)
            emit(emitter, LINEAL_COPY, output, id, 0);
    }
    return true;
}

static lineal_status emit_program(const Formula *formula, lineal_instruction **code, size_t *length,
                                  lineal_error *error) {
    Emitter emitter = {formula, formula_count_uses(formula), calloc(formula->count, 1),
                       .code = calloc(3 * (size_t)formula->count + formula->width, sizeof **code)};
    lineal_status status = LINEAL_OK;
    if (!emitter.uses || !emitter.homes || !emitter.code)
        status = OUT_OF_MEMORY(error);
    else if (!emit_all(&emitter))
        status = FAIL(error, LINEAL_BAD_DATA, "the model needs more than %d registers",
                      LINEAL_MAX_REGISTERS);
    free(emitter.uses);
    free(emitter.homes);
    *code = emitter.code;
    *length = emitter.length;
    return status;
}

/* What many users can share, and what then holds a register for long: a term with its weight in
 * the sums of many classes, and a feature less its offset. */
static bool is_worth_repeating(const Formula *formula, const Node *user, const Node *node) {
    const unsigned a = formula->nodes[node->operands[0]].op,
                   b = formula->nodes[node->operands[1]].op;
    if (operator_has(node->op, OPERATOR_ADDITIVE))
        return a == NODE_FEATURE && b == NODE_CONSTANT;
    return operator_has(user->op, OPERATOR_ADDITIVE) &&
           (node->op == LINEAL_NEG ||
            ((node->op == LINEAL_MUL || node->op == LINEAL_DIV) && a == NODE_CONSTANT));
}

/* Appends a node to `copy`, directly after copies of its own of such operands. */
static NodeId append_unshared(const Formula *formula, NodeId id, Formula *copy,
                              const NodeId *places) {
    Node node = formula->nodes[id];
    for (int i = 0; i < node_arity(&node); i++) {
        const NodeId operand = node.operands[i];
        node.operands[i] = is_worth_repeating(formula, &node, &formula->nodes[operand])
                               ? append_unshared(formula, operand, copy, places)
                               : places[operand];
    }
    copy->nodes[copy->count] = node;
    return copy->count++;
}

lineal_status formula_to_program(const Formula *formula, lineal_instruction **code, size_t *length,
                                 lineal_error *error) {
    lineal_status status = emit_program(formula, code, length, error);
    if (status != LINEAL_BAD_DATA)
        return status;
    /* It has no index. A sum and two weighted terms, each of a centred feature, make five nodes. */
    Formula copy = {calloc(5 * (size_t)formula->count, sizeof(Node)), .width = formula->width};
    NodeId *places = calloc(formula->count, sizeof *places);
    if (copy.nodes && places) {
        for (NodeId id = 0; id < formula->count; id++)
            places[id] = append_unshared(formula, id, &copy, places);
        for (uint32_t output = 0; output < formula->width; output++)
            copy.outputs[output] = places[formula->outputs[output]];
        free(*code);
        status = emit_program(&copy, code, length, error);
    } else {
        status = OUT_OF_MEMORY(error);
    }
    free(places);
    formula_clear(&copy);
    return status;
}

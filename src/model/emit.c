/* From a formula back to a program. Nodes are computed in the order they were made, each into the
 * lowest free register. If those run out, weighted terms are computed again for each use. */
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

/* A term with its weight. Many classes can share one, which then holds a register for long. */
static bool is_weighted_term(const Formula *formula, const Node *node) {
    return node->op == LINEAL_NEG || ((node->op == LINEAL_MUL || node->op == LINEAL_DIV) &&
                                      formula->nodes[node->operands[0]].op == NODE_CONSTANT);
}

/* Gives each sum its own copy of such operands, directly before it. `copy` has no index, and room
 * for three times the nodes. */
static void copy_unshared(const Formula *formula, Formula *copy, NodeId *places) {
    for (NodeId id = 0; id < formula->count; id++) {
        Node node = formula->nodes[id];
        for (int i = 0; i < node_arity(&node); i++) {
            const bool repeats = operator_has(node.op, OPERATOR_ADDITIVE) &&
                                 is_weighted_term(formula, &formula->nodes[node.operands[i]]);
            node.operands[i] = places[node.operands[i]];
            if (repeats) {
                copy->nodes[copy->count] = copy->nodes[node.operands[i]];
                node.operands[i] = copy->count++;
            }
        }
        copy->nodes[places[id] = copy->count++] = node;
    }
    for (uint32_t output = 0; output < formula->width; output++)
        copy->outputs[output] = places[formula->outputs[output]];
}

lineal_status formula_to_program(const Formula *formula, lineal_instruction **code, size_t *length,
                                 lineal_error *error) {
    lineal_status status = emit_program(formula, code, length, error);
    if (status != LINEAL_BAD_DATA)
        return status;
    Formula copy = {calloc(3 * (size_t)formula->count, sizeof(Node)), .width = formula->width};
    NodeId *places = calloc(formula->count, sizeof *places);
    if (copy.nodes && places) {
        copy_unshared(formula, &copy, places);
        free(*code);
        status = emit_program(&copy, code, length, error);
    } else {
        status = OUT_OF_MEMORY(error);
    }
    free(places);
    formula_clear(&copy);
    return status;
}

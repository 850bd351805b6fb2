/* Reading a program into an expression, and compiling an expression to a program. */
#include "expression/program.h"

#include "base/float_mode.h"
#include "base/number.h"
#include "program/liveness.h"

NodeId read_as_written(Expression *expression, const float *constant, const void *context) {
    (void)context;
    return expression_constant(expression, number_of_float(*constant));
}

void expression_read(Expression *expression, Program program, NodeId *registers,
                     ConstantReader *constant, const void *context) {
    const lineal_instruction *end = program.code + program.length;
    for (const lineal_instruction *last = program.code; last < end; last++) {
        if (is_condition(last->op))
            continue;
        NodeId value = 0;
        const lineal_instruction *at = last;
        do {
            Node node = {at->op};
            for (int i = 0; i < operator_table[at->op].operands; i++) {
                const lineal_operand *operand = &at->operands[i];
                node.operands[i] = at->kinds[i] == LINEAL_REGISTER ? registers[operand->index]
                                   : at->kinds[i] == LINEAL_FEATURE
                                       ? expression_leaf(expression, NODE_FEATURE, operand->index)
                                   : constant ? constant(expression, &operand->constant, context)
                                              : expression_constant(expression, operand->constant);
            }
            node.operands[2] = value;
            node.operands[3] = at == last ? 0 : registers[last->destination];
            value = expression_make(expression, node);
        } while (at > program.code && is_condition((--at)->op));
        registers[last->destination] = value;
    }
}

#define HOMELESS UINT32_MAX

/* A node's image is the register that holds it, and its uses are those still to come. */
typedef struct {
    Expression *expression;
    const Compilation *compilation;
    const NodeId *roots;
    uint32_t count, length;
    bool failed;
    RegisterSet taken;
} Compiler;

static void emit(Compiler *compiler, unsigned op, unsigned destination, NodeId a, NodeId b) {
    if ((compiler->failed |= compiler->length == compiler->compilation->room))
        return;
    const bool product = op == LINEAL_SQUARE && compiler->compilation->without_squares;
    lineal_instruction *instruction = &compiler->compilation->code[compiler->length++];
    *instruction = (lineal_instruction){product ? LINEAL_MUL : op, destination};
    for (int i = 0; i < 2; i++) {
        const NodeId id = i && !product ? b : a;
        const Node *node = &compiler->expression->nodes[id];
        lineal_operand *operand = &instruction->operands[i];
        instruction->kinds[i] = node->op == NODE_CONSTANT  ? LINEAL_CONSTANT
                                : node->op == NODE_FEATURE ? LINEAL_FEATURE
                                                           : LINEAL_REGISTER;
        operand->index = node->op == NODE_FEATURE ? node->index : compiler->expression->images[id];
        if (node->op == NODE_CONSTANT) {
            operand->constant = flush_denormal((float)node->value);
            compiler->failed |= node->value != 0 && !isnormal(operand->constant);
        }
    }
    instruction_make_canonical(instruction);
}

static bool is_scaling(const Expression *expression, NodeId id) {
    return expression->nodes[id].op == LINEAL_MUL &&
           is_constant(expression, *expression->nodes[id].operands);
}

/* What many users can share, and what then holds a register for long: a term with its weight in the
 * sums of many classes, and a feature less its offset. */
static bool is_cheap(const Expression *expression, NodeId id) {
    const Node *node = &expression->nodes[id];
    return (is_scaling(expression, id)
                ? !is_scaling(expression, node->operands[1])
                : operator_has(node->op, OPERATOR_ADDITIVE) &&
                      expression->nodes[*node->operands].op == NODE_FEATURE &&
                      is_constant(expression, node->operands[1]));
}

ALWAYS_INLINE bool is_repeated(const Compiler *compiler, NodeId id) {
    return compiler->compilation->repeats && is_cheap(compiler->expression, id);
}

static void release(Compiler *compiler, NodeId user, NodeId id) {
    Expression *expression = compiler->expression;
    expression->uses[id] -= !is_repeated(compiler, user) || expression->uses[user] == 1;
    if (expression->images[id] != HOMELESS &&
        (!expression->uses[id] || is_repeated(compiler, id))) {
        registers_remove(&compiler->taken, expression->images[id]);
        expression->images[id] = is_repeated(compiler, id) ? HOMELESS : expression->images[id];
    }
}

/* An output goes straight to its own register, unless it takes two writes. */
static unsigned take_register(Compiler *compiler, NodeId id) {
    const Compilation *compilation = compiler->compilation;
    for (uint32_t output = 0; output < compiler->count; output++)
        if (compiler->roots[output] == id && !is_condition(compiler->expression->nodes[id].op))
            return compilation->first_output + output;
    unsigned home = compilation->first_working;
    while (home < compilation->end_working && registers_have(&compiler->taken, home))
        home++;
    compiler->failed |= home == compilation->end_working;
    return home % LINEAL_MAX_REGISTERS;
}

static void compile(Compiler *compiler, NodeId id);

static void compile_once(Compiler *compiler, NodeId id) {
    if (compiler->expression->nodes[id].op < OPERATOR_COUNT &&
        compiler->expression->images[id] == HOMELESS && !compiler->failed)
        compile(compiler, id);
}

static void compile(Compiler *compiler, NodeId id) {
    Expression *expression = compiler->expression;
    const Node *node = &expression->nodes[id];
    const int arity = node_arity(node->op);
    /* One operand may use up another that is repeated, and those nest two deep. */
    for (int pass = compiler->compilation->repeats ? 3 : 1; pass--;)
        for (int i = 0; i < arity; i++)
            compile_once(compiler, node->operands[arity == 4 ? 3 - i : i]);
    /* The result may take the register of a condition's last operand, and of any of another's. */
    for (int i = arity == 4 ? 3 : 0; i < arity; i++)
        if (expression->uses[node->operands[i]] ==
                1U + (arity == 2 && *node->operands == node->operands[1]) &&
            expression->images[node->operands[i]] != HOMELESS && !is_repeated(compiler, id))
            registers_remove(&compiler->taken, expression->images[node->operands[i]]);
    const unsigned home = take_register(compiler, id);
    if (arity == 4 && home != expression->images[node->operands[3]])
        emit(compiler, LINEAL_COPY, home, node->operands[3], 0);
    emit(compiler, node->op, home, node->operands[0], node->operands[1]);
    if (arity == 4)
        emit(compiler, LINEAL_COPY, home, node->operands[2], 0);
    for (int i = 0; i < arity; i++)
        release(compiler, id, node->operands[i]);
    registers_add(&compiler->taken, home);
    expression->images[id] = home;
}

uint32_t expression_compile(Expression *expression, NodeList order, const NodeId *roots,
                            uint32_t count, const Compilation *compilation) {
    Compiler compiler = {expression, compilation, roots, count, .failed = expression->full};
    EACH_NODE (id, order)
        expression->images[id] = HOMELESS;
    EACH_NODE (id, order)
        if (compilation->in_order && !is_repeated(&compiler, id))
            compile_once(&compiler, id);
    for (uint32_t output = 0; output < count; output++) {
        compile_once(&compiler, roots[output]);
        if (expression->images[roots[output]] != compilation->first_output + output)
            emit(&compiler, LINEAL_COPY, compilation->first_output + output, roots[output], 0);
    }
    return compiler.failed ? 0 : compiler.length;
}

/* One term of a program as an expression tree. */
#include "search/terms/tree.h"

#include "exec/scalar/scalar.h"

/* Working registers are adjacent, so they differ modulo their number. Only a damaged program
 * reads one that was never written. */
static TreeNodeId read_operand(Tree *tree, const lineal_instruction *instruction, int which,
                               TreeNodeId *held) {
    const lineal_operand operand = instruction->operands[which];
    if (instruction->kinds[which] != LINEAL_REGISTER)
        return tree_add(
            tree,
            (TreeNode){instruction->kinds[which] == LINEAL_FEATURE ? TREE_FEATURE : TREE_CONSTANT,
                       .leaf = operand});
    TreeNodeId value = held[operand.index % MOST_WORKING_REGISTERS];
    return value == UINT8_MAX ? tree_add(tree, (TreeNode){TREE_CONSTANT}) : value;
}

TreeNodeId tree_read(Tree *tree, Program block) {
    TreeNodeId held[MOST_WORKING_REGISTERS] = {UINT8_MAX, UINT8_MAX, UINT8_MAX, UINT8_MAX},
               root = 0;
    for (const lineal_instruction *at = block.code, *end = at + block.length; at < end; at++) {
        TreeNode node = {at->op};
        for (int i = 0; i < operator_table[at->op].operands; i++)
            node.children[i] = read_operand(tree, at, i, held);
        if (is_condition(at->op)) {
            at += at + 1 < end;
            const lineal_instruction old = {.operands = {{at->destination}}};
            node.children[2] = read_operand(tree, at, 0, held);
            node.children[3] = read_operand(tree, &old, 0, held);
        }
        root = node.op == LINEAL_COPY ? node.children[0] : tree_add(tree, node);
        held[at->destination % MOST_WORKING_REGISTERS] = root;
    }
    return root;
}

typedef struct {
    const Tree *tree;
    lineal_instruction *code;
    uint32_t length, end_register;
} Writer;

static bool write_node(Writer *writer, TreeNodeId id, uint32_t into);

/* A leaf is an operand as it is. Anything else goes into register *next, which it uses up. */
static bool write_operand(Writer *writer, TreeNodeId id, uint32_t *next,
                          lineal_instruction *instruction, int which) {
    const TreeNode *node = &writer->tree->nodes[id];
    if (!expression_arity(node->op)) {
        instruction->kinds[which] = node->op == TREE_FEATURE ? LINEAL_FEATURE : LINEAL_CONSTANT;
        instruction->operands[which] = node->leaf;
        return true;
    }
    instruction->kinds[which] = LINEAL_REGISTER;
    instruction->operands[which].index = *next;
    return write_node(writer, id, (*next)++);
}

static bool append(Writer *writer, lineal_instruction instruction) {
    if (writer->length == LONGEST_TERM)
        return false;
    writer->code[writer->length++] = instruction;
    return true;
}

static bool write_node(Writer *writer, TreeNodeId id, uint32_t into) {
    const TreeNode *node = &writer->tree->nodes[id];
    const int arity = expression_arity(node->op);
    lineal_instruction own = {
        arity ? node->op : LINEAL_COPY, into, {LINEAL_CONSTANT, LINEAL_CONSTANT}};
    uint32_t next = into;
    if (into >= writer->end_register)
        return false;
    if (arity < 4)
        return write_operand(writer, arity ? node->children[0] : id, &next, &own, 0) &&
               (arity < 2 || write_operand(writer, node->children[1], &next, &own, 1)) &&
               append(writer, own);
    lineal_instruction then = {LINEAL_COPY, into, {LINEAL_CONSTANT, LINEAL_CONSTANT}};
    own.destination = 0;
    return write_node(writer, node->children[3], next++) &&
           write_operand(writer, node->children[2], &next, &then, 0) &&
           write_operand(writer, node->children[0], &next, &own, 0) &&
           write_operand(writer, node->children[1], &next, &own, 1) && append(writer, own) &&
           append(writer, then);
}

uint32_t tree_write(const Tree *tree, TreeNodeId root, const Language *language, uint32_t term,
                    lineal_instruction *code) {
    const uint32_t working = language->outputs;
    Writer writer = {tree, code, 0, MIN(language->registers, working + MOST_WORKING_REGISTERS)};
    const lineal_instruction copy = {
        LINEAL_COPY, 0, {LINEAL_REGISTER, LINEAL_CONSTANT}, {{working}}};
    if (!write_node(&writer, root, working) ||
        (is_condition(tree->nodes[root].op) && !append(&writer, copy)))
        return 0;
    code[writer.length - 1].destination = term;
    return writer.length;
}

float tree_value(const Tree *tree, TreeNodeId root, const Language *language, size_t row) {
    const TreeNode *node = &tree->nodes[root];
    if (!expression_arity(node->op))
        return node->op == TREE_CONSTANT ? node->leaf.constant
                                         : language->table->columns[node->leaf.index][row];
    float a = tree_value(tree, node->children[0], language, row);
    float b =
        expression_arity(node->op) > 1 ? tree_value(tree, node->children[1], language, row) : 0;
    float value = scalar_operate(language->own, node->op, a, b);
    return is_condition(node->op)
               ? tree_value(tree, node->children[value != 0 ? 2 : 3], language, row)
               : value;
}

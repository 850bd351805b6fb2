/* Between a program's terms, which read scaled columns, and a formula. */
#include "search/terms/terms.h"

#include "base/float_mode.h"
#include "exec/scalar/math.h"

static const double *scales_of(const Search *search) {
    return ((const TermSearch *)search->state)->problem.scales;
}

static ItemId sum_of_tree(const Search *search, Expression *formula, const Tree *tree,
                          TreeNodeId id) {
    const TreeNode *node = &tree->nodes[id];
    if (node->op == TREE_CONSTANT || formula->full)
        return sum_of_constant(formula, node->leaf.constant);
    if (node->op == TREE_FEATURE)
        return sum_times(formula, sum_of_feature(formula, node->leaf.index),
                         scales_of(search)[node->leaf.index]);
    ItemId operands[4] = {0};
    for (int i = 0; i < expression_arity(node->op); i++)
        operands[i] = sum_of_tree(search, formula, tree, node->children[i]);
    return sum_call(formula, node->op, operands);
}

ItemId sum_of_block(const Search *search, Expression *formula, Program block) {
    Tree tree;
    tree.count = 0;
    return sum_of_tree(search, formula, &tree, tree_read(&tree, block));
}

void formula_of_terms(const Search *search, Program program, const double *weights,
                      Expression *formula) {
    const TermSearch *state = search->state;
    const uint32_t width = search->language.outputs;
    Terms terms;
    Expression sum;
    terms_split(&terms, width, program);
    expression_open(&sum, state->problem.not_negative);
    sum.root = sum_of_constant(&sum, weights ? weights[width] : 1);
    for (const uint32_t *term = terms.present; term < terms.present + terms.count; term++) {
        expression_open(formula, sum.not_negative);
        const ItemId own = sum_of_block(search, formula, terms.blocks[*term]);
        sum.full |= formula->full;
        const ItemId addend = expression_clone(&sum, formula, own);
        sum.root = sum_apply(&sum, LINEAL_ADD, sum.root,
                             sum_times(&sum, addend, weights ? weights[*term] : 1));
    }
    expression_copy(formula, &sum);
    sum_times(formula, formula->root, 1 / search->target_scale);
}

static void scale_features(Expression *formula, ItemId id, const double *scales) {
    EACH_CHILD (child, formula, id) {
        const Item *item = &formula->items[child];
        if (item->op == ITEM_FEATURE)
            formula->items[id].number /= precise_pow(scales[item->feature], item->number);
        scale_features(formula, child, scales);
    }
}

typedef struct {
    ExpressionWriter writer;
    Tree tree;
    uint32_t allowed, used; /* operators, a bit each */
    bool failed;
} TreeWriter;

static uint32_t add_node(ExpressionWriter *writer, TreeNode node) {
    TreeWriter *own = (TreeWriter *)writer;
    own->failed |= own->tree.count == COUNT_OF(own->tree.nodes);
    return own->failed ? 0 : tree_add(&own->tree, node);
}

static uint32_t write_constant(ExpressionWriter *writer, double value) {
    ((TreeWriter *)writer)->failed |= !isfinite((float)value);
    return add_node(writer,
                    (TreeNode){TREE_CONSTANT, .leaf.constant = flush_denormal((float)value)});
}

static uint32_t write_feature(ExpressionWriter *writer, uint32_t feature) {
    return add_node(writer, (TreeNode){TREE_FEATURE, .leaf.index = feature});
}

static uint32_t write_operation(ExpressionWriter *writer, unsigned op, const uint32_t *operands) {
    TreeWriter *own = (TreeWriter *)writer;
    TreeNode node = {op, {operands[0], operands[1], operands[2], operands[3]}};
    if (op == LINEAL_SQUARE && !(own->allowed >> op & 1))
        node = (TreeNode){LINEAL_MUL, {operands[0], operands[0]}};
    own->used |= is_own(op) ? 0 : 1U << node.op;
    return add_node(writer, node);
}

/* Leaves only what a readout cannot supply, in at most `width` terms. A term that needs a vast
 * weight keeps it, or the squares of its values would pass float32. */
static void drop_weights(Expression *formula, uint32_t width, double target_scale) {
    Item *items = formula->items;
    const ItemId root = formula->root;
    EACH_CHILD (term, formula, root)
        if (!items[term].child)
            expression_unlink(formula, root, term);
    expression_arrange(formula);
    ItemId last = items[formula->root].child;
    for (uint32_t kept = 1; last && kept < width; kept++)
        last = items[last].next;
    if (last && items[last].next) {
        const ItemId rest = expression_add(formula, items[last]);
        const ItemId bracket = expression_add(formula, (Item){1, .child = rest, .op = LINEAL_COPY});
        sum_times(formula, bracket, 1 / items[rest].number);
        items[last] = (Item){1, .child = bracket, .op = ITEM_TERM};
    }
    EACH_CHILD (term, formula, formula->root) {
        const double weight = fabs(items[term].number) * target_scale;
        items[term].number =
            weight > most_dropped_weight || weight < 1 / most_dropped_weight / most_dropped_weight
                ? weight
                : 1;
    }
}

uint32_t terms_of_formula(const Search *search, const Expression *formula, bool strict,
                          lineal_instruction *program) {
    const Language *language = &search->language;
    Expression scaled, plain;
    expression_copy(&scaled, formula);
    scale_features(&scaled, scaled.root, scales_of(search));
    expression_simplify(&plain, &scaled);
    drop_weights(&plain, language->outputs, search->target_scale);
    if (plain.full)
        return 0;
    Terms terms = {0};
    lineal_instruction code[MOST_TERMS][LONGEST_TERM];
    TreeWriter writer = {{write_constant, write_feature, write_operation},
                         .allowed = language->allowed};
    EACH_CHILD (term, &plain, plain.root) {
        writer.tree.count = 0;
        const TreeNodeId root = expression_write(&plain, term, &writer.writer);
        const uint32_t length = writer.failed ? 0
                                              : tree_write(&writer.tree, root, language,
                                                           terms.count, code[terms.count]);
        if (!length || (terms.length += length) > language->longest ||
            (strict && writer.used & ~writer.allowed))
            return 0;
        terms.blocks[terms.count] = (Program){code[terms.count], length};
        terms.count++;
    }
    const uint32_t length = terms_join(language, &terms, program);
    return is_small_enough(language, terms_size(language->outputs, (Program){program, length}),
                           terms.count)
               ? length
               : 0;
}

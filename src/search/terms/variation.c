/* Making programs for a readout, a term at a time. */
#include "search/terms/variation.h"

#include "base/common.h"
#include "program/instruction.h"
#include "search/terms/growth.h"
#include "search/tunables.h"

/* Introns make up the least length. */
static uint32_t pad(const Language *language, lineal_instruction *child, uint32_t length) {
    lineal_instruction filler = {language->operators[0],
                                 language->outputs,
                                 {LINEAL_REGISTER, LINEAL_FEATURE},
                                 {{language->outputs}}};
    instruction_make_canonical(&filler);
    while (length < language->shortest)
        child[length++] = filler;
    return length;
}

uint32_t terms_join(const Language *language, const Terms *terms, lineal_instruction *child) {
    uint32_t length = 0;
    for (const Program *block = terms->blocks; block < terms->blocks + language->outputs; block++)
        if (block->length) {
            memcpy(child + length, block->code, block->length * sizeof *child);
            length += block->length;
        }
    return pad(language, child, length);
}

bool terms_are_regular(const Language *language, Program program) {
    Interval registers[LINEAL_MAX_REGISTERS];
    memset(registers, 0, language->registers * sizeof *registers);
    return interval_run(program, language->ranges, registers, NULL);
}

/* Some programs are linear in a stretch of the features. */
uint32_t terms_randomly(const Language *language, Random *random, lineal_instruction *child) {
    TreeBuilder builder = {language, random};
    lineal_instruction block[LONGEST_TERM];
    const bool linear = !random_below(random, LINEAR_START);
    const uint32_t first = random_below(random, language->features);
    const uint32_t count = linear ? MIN(language->outputs, language->features)
                                  : random_between(random, 1, language->outputs);
    uint32_t length = 0, size = 0, kept = 0;
    for (uint32_t term = 0; term < count; term++) {
        builder.tree.count = 0;
        const TreeNode feature = {TREE_FEATURE, .leaf.index = (first + term) % language->features};
        const TreeNodeId root =
            linear ? tree_add(&builder.tree, feature) : grow_expression(&builder);
        uint32_t added = tree_write(&builder.tree, root, language, term, block);
        const uint32_t grown = size + terms_size(language->outputs, (Program){block, added});
        if (!added || length + added > language->longest ||
            !terms_are_regular(language, (Program){block, added}) ||
            !is_small_enough(language, grown, kept + 1))
            continue;
        size = grown;
        kept++;
        memcpy(child + length, block, added * sizeof *child);
        length += added;
    }
    return pad(language, child, length);
}

static uint32_t any_term(const Terms *terms, Random *random) {
    return terms->present[random_below(random, terms->count)];
}

/* Reads a term, and returns it or a part of it. */
static TreeNodeId read_part(TreeBuilder *builder, Program block) {
    const uint32_t first = builder->tree.count;
    TreeNodeId root = tree_read(&builder->tree, block);
    TreeNodeId part = random_between(builder->random, first, builder->tree.count - 1);
    return random_below(builder->random, 2) || builder->tree.nodes[part].op == TREE_CONSTANT ? root
                                                                                             : part;
}

static TreeNodeId mutate(TreeBuilder *builder, const Terms *terms) {
    const uint32_t draw = terms->count ? random_below(builder->random, 100) : 0;
    if (draw < NEW_TERM_ODDS)
        return grow_expression(builder);
    const Program block = terms->blocks[any_term(terms, builder->random)];
    if (draw < NEW_TERM_ODDS + EXTENDED_PART_ODDS)
        return grow_operation(builder, read_part(builder, block));
    const TreeNodeId root = tree_read(&builder->tree, block);
    grow_mutate(builder, builder->tree.count);
    return root;
}

/* Joins parts of both, or puts part of the mate's term into the parent's. */
static TreeNodeId cross(TreeBuilder *builder, const Terms *terms, const Terms *mate) {
    Random *random = builder->random;
    const Program own = terms->blocks[any_term(terms, random)],
                  given = mate->blocks[any_term(mate, random)];
    if (random_below(random, 2)) {
        const TreeNodeId base = read_part(builder, own);
        return grow_join(builder, base, read_part(builder, given));
    }
    const TreeNodeId root = tree_read(&builder->tree, own);
    const TreeNodeId cut = random_below(random, builder->tree.count);
    builder->tree.nodes[cut] = builder->tree.nodes[read_part(builder, given)];
    return root;
}

uint32_t term_by_variation(const Language *language, Random *random, const Terms *parent,
                           const Terms *mate, lineal_instruction *code) {
    TreeBuilder builder;
    builder.language = language;
    builder.random = random;
    uint32_t length = 0;
    for (int attempt = 0; !length && attempt < ATTEMPTS; attempt++) {
        builder.depth = builder.tree.count = 0;
        const TreeNodeId root = mate && mate->count && parent->count ? cross(&builder, parent, mate)
                                                                     : mutate(&builder, parent);
        length = tree_write(&builder.tree, root, language, 0, code);
        for (uint32_t at = 0; at < length; at++) /* nor are such operators copied about */
            length = !is_own(code[at].op) && language->undrawn >> code[at].op & 1 ? 0 : length;
        length = terms_are_regular(language, (Program){code, length}) ? length : 0;
    }
    return length;
}

bool same_term(Program a, Program b) {
    if (a.length != b.length || !a.length)
        return false;
    lineal_instruction last = a.code[a.length - 1];
    last.destination = b.code[a.length - 1].destination;
    return instructions_equal(&last, &b.code[a.length - 1]) &&
           first_changed(a.code, b.code, a.length - 1) == a.length - 1;
}

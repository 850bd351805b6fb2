/* Making programs for a readout, a term at a time. */
#include "search/terms/variation.h"

#include "base/common.h"
#include "program/instruction.h"
#include "search/terms/growth.h"
#include "search/tunables.h"

static bool ends_block(const Language *language, const lineal_instruction *instruction) {
    return (instruction->destination < language->outputs) & !is_condition(instruction->op);
}

void terms_split(Terms *terms, const Language *language, Program program) {
    memset(terms->blocks, 0, language->outputs * sizeof *terms->blocks);
    terms->count = terms->length = 0;
    for (uint32_t start = 0, end = 1; end <= program.length; end++) {
        if (!ends_block(language, &program.code[end - 1]))
            continue;
        uint32_t term = program.code[end - 1].destination;
        if (end - start <= LONGEST_TERM && !terms->blocks[term].length) {
            terms->blocks[term] = (Program){program.code + start, end - start};
            terms->present[terms->count++] = term;
            terms->length += end - start;
        }
        start = end;
    }
}

uint32_t terms_size(const Language *language, Program program) {
    uint32_t size = 0, settled = 0;
    for (const lineal_instruction *at = program.code; at < program.code + program.length; at++) {
        bool ends = ends_block(language, at);
        size += (at->op != LINEAL_COPY) + 2 * ends;
        settled = ends ? size : settled;
    }
    return settled;
}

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

static uint32_t join_blocks(const Language *language, const Terms *terms,
                            lineal_instruction *child) {
    uint32_t length = 0;
    for (const Program *block = terms->blocks; block < terms->blocks + language->outputs; block++)
        if (block->length) {
            memcpy(child + length, block->code, block->length * sizeof *child);
            length += block->length;
        }
    return pad(language, child, length);
}

/* Some programs are linear in a stretch of the features. */
uint32_t terms_randomly(const Language *language, Random *random, lineal_instruction *child) {
    TreeBuilder builder = {language, random};
    lineal_instruction block[LONGEST_TERM];
    const bool linear = !random_below(random, LINEAR_START);
    const uint32_t first = random_below(random, language->features);
    const uint32_t count = linear ? MIN(language->outputs, language->features)
                                  : random_between(random, 1, language->outputs);
    uint32_t length = 0;
    for (uint32_t term = 0; term < count; term++) {
        builder.tree.count = 0;
        const TreeNode feature = {TREE_FEATURE, .leaf.index = (first + term) % language->features};
        const TreeNodeId root =
            linear ? tree_add(&builder.tree, feature) : grow_expression(&builder);
        uint32_t added = tree_write(&builder.tree, root, language, term, block);
        added = length + added <= language->longest ? added : 0;
        memcpy(child + length, block, added * sizeof *child);
        length += added;
    }
    return pad(language, child, length);
}

/* One change to a program: a tree that takes a term's place. */
typedef struct {
    uint32_t term;
    TreeNodeId root;
} TermChange;

static uint32_t any_term(const Terms *terms, Random *random) {
    return terms->present[random_below(random, terms->count)];
}

/* Mostly a free place, if there is one. */
static uint32_t place_for_new(const Language *language, const Terms *terms, Random *random) {
    if (terms->count == language->outputs || (terms->count && !random_below(random, REPLACEMENT)))
        return any_term(terms, random);
    uint32_t term = random_below(random, language->outputs);
    while (terms->blocks[term].length)
        term = (term + 1) % language->outputs;
    return term;
}

/* Reads a term, and returns it or a part of it. */
static TreeNodeId read_part(TreeBuilder *builder, Program block) {
    const uint32_t first = builder->tree.count;
    TreeNodeId root = tree_read(&builder->tree, block);
    TreeNodeId part = random_between(builder->random, first, builder->tree.count - 1);
    return random_below(builder->random, 2) || builder->tree.nodes[part].op == TREE_CONSTANT ? root
                                                                                             : part;
}

static TermChange mutate(TreeBuilder *builder, const Terms *terms) {
    const uint32_t draw = terms->count ? random_below(builder->random, 100) : 0;
    if (draw < NEW_TERM_ODDS) {
        TreeNodeId root = grow_expression(builder);
        return (TermChange){place_for_new(builder->language, terms, builder->random), root};
    }
    const uint32_t term = any_term(terms, builder->random);
    if (draw < NEW_TERM_ODDS + EXTENDED_PART_ODDS) {
        TreeNodeId root = grow_operation(builder, read_part(builder, terms->blocks[term]));
        return (TermChange){place_for_new(builder->language, terms, builder->random), root};
    }
    TreeNodeId root = tree_read(&builder->tree, terms->blocks[term]);
    grow_mutate(builder, builder->tree.count);
    return (TermChange){draw < NEW_TERM_ODDS + EXTENDED_PART_ODDS + CHANGED_COPY_ODDS
                            ? place_for_new(builder->language, terms, builder->random)
                            : term,
                        root};
}

static bool same_block(Program a, Program b) {
    return a.length == b.length && first_changed(a.code, b.code, a.length) == a.length;
}

/* A mate's term comes over as it is, unless the parent has it. Otherwise parts of both are joined.
 */
static TermChange cross(TreeBuilder *builder, const Terms *terms, const Terms *mate) {
    Random *random = builder->random;
    uint32_t given = any_term(mate, random);
    for (int tries = 0; tries < 3 && same_block(mate->blocks[given], terms->blocks[given]); tries++)
        given = any_term(mate, random);
    if (!same_block(mate->blocks[given], terms->blocks[given]) &&
        random_below(random, RECOMBINATION)) {
        TreeNodeId root = tree_read(&builder->tree, mate->blocks[given]);
        return (TermChange){
            random_below(random, 2) ? given : place_for_new(builder->language, terms, random),
            root};
    }
    const uint32_t term = any_term(terms, random);
    if (random_below(random, 2)) {
        TreeNodeId base = read_part(builder, terms->blocks[term]);
        TreeNodeId root = grow_join(builder, base, read_part(builder, mate->blocks[given]));
        return (TermChange){place_for_new(builder->language, terms, random), root};
    }
    TreeNodeId root = tree_read(&builder->tree, terms->blocks[term]);
    TreeNodeId cut = random_below(random, builder->tree.count);
    builder->tree.nodes[cut] = builder->tree.nodes[read_part(builder, mate->blocks[given])];
    return (TermChange){term, root};
}

static uint32_t vary(const Language *language, Random *random, Terms terms, const Terms *mate,
                     lineal_instruction *child) {
    TreeBuilder builder;
    builder.language = language;
    builder.random = random;
    lineal_instruction code[LONGEST_TERM];
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        builder.depth = builder.tree.count = 0;
        const TermChange change = mate && mate->count && terms.count ? cross(&builder, &terms, mate)
                                                                     : mutate(&builder, &terms);
        const Program block = {code,
                               tree_write(&builder.tree, change.root, language, change.term, code)};
        Program *old = &terms.blocks[change.term];
        if (block.length && terms.length - old->length + block.length <= language->longest &&
            !same_block(block, *old)) {
            *old = block;
            break;
        }
    }
    return join_blocks(language, &terms, child);
}

uint32_t terms_by_crossover(const Language *language, Random *random, Program parent, Program mate,
                            lineal_instruction *child) {
    Terms own, other;
    terms_split(&own, language, parent);
    terms_split(&other, language, mate);
    return vary(language, random, own, &other, child);
}

uint32_t terms_by_mutation(const Language *language, Random *random, Program parent,
                           lineal_instruction *child) {
    Terms terms;
    terms_split(&terms, language, parent);
    if (terms.count < 2 || random_below(random, DELETION))
        return vary(language, random, terms, NULL, child);
    terms.blocks[any_term(&terms, random)].length = 0;
    return join_blocks(language, &terms, child);
}

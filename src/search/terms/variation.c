/* Making programs for a readout, a term at a time. */
#include "search/terms/variation.h"

#include "search/terms/growth.h"
#include "search/tunables.h"
#include <float.h>

/* Room for two terms, and for what a mutation adds. */
enum { CAPACITY = 320 };

/* Writes a term, unless it is irregular, its units do not agree, or it has an operator that is
 * never drawn. */
static uint32_t write_if_sound(Grower *grower, NodeId root, uint32_t term,
                               lineal_instruction *code) {
    const Language *language = grower->language;
    Expression *expression = &grower->expression;
    Interval values[CAPACITY];
    const Domain domain = {expression->nodes, expression_order(expression, &root, 1),
                           language->ranges, values, FLT_MAX};
    EACH_NODE (id, domain.order)
        if (domain.nodes[id].op < BUILT_IN_OPERATORS &&
            language->undrawn >> domain.nodes[id].op & 1)
            return 0;
    Measure measures[CAPACITY];
    const UnitCheck check = {language->unit_system, language->units, domain.nodes, measures};
    return (!language->units || units_agree(&check, domain.order, NULL)) &&
                   domain_is_plainly_regular(&domain)
               ? term_write(language, expression, domain.order, term, code)
               : 0;
}

uint32_t terms_randomly(const Language *language, Random *random, lineal_instruction *child) {
    _Alignas(Node) char memory[EXPRESSION_BYTES(CAPACITY)];
    lineal_instruction code[MOST_TERMS][LONGEST_TERM];
    const uint32_t count = random_between(random, 1, language->outputs);
    Terms terms = {0};
    for (uint32_t term = 0, size = 0; term < count; term++) {
        Grower grower = {language, random, expression_open(memory, CAPACITY, false)};
        const NodeId root = grow_expression(&grower);
        const Program block = {code[term], write_if_sound(&grower, root, term, code[term])};
        const uint32_t grown = size + terms_size(language->outputs, block);
        if (!block.length || terms.length + block.length > language->longest ||
            !is_small_enough(language, grown, terms.count + 1))
            continue;
        size = grown;
        terms.count++;
        terms.length += (terms.blocks[term] = block).length;
    }
    return terms_join(language, &terms, child);
}

/* Reads one of the terms. `part` receives any one of its nodes. */
static NodeId read_term(Grower *grower, const Terms *terms, NodeId *part) {
    const uint32_t term = terms->present[random_below(grower->random, terms->count)],
                   first = grower->expression.count;
    NodeId registers[LINEAL_MAX_REGISTERS];
    memset(registers, 0, grower->language->registers * sizeof *registers);
    expression_read(&grower->expression, terms->blocks[term], registers, NULL, NULL);
    *part = grower->expression.count > first
                ? random_between(grower->random, first, grower->expression.count - 1)
                : 0;
    return registers[term];
}

/* One of the terms, or a part of it. */
static NodeId read_part(Grower *grower, const Terms *terms) {
    NodeId part;
    const NodeId root = read_term(grower, terms, &part);
    return chance(grower->random, 50) || is_constant(&grower->expression, part) ? root : part;
}

static NodeId mutate(Grower *grower, const Terms *terms) {
    if (!terms->count || chance(grower->random, NEW_TERM_ODDS))
        return terms->count && chance(grower->random, 50)
                   ? grow_operation(grower, read_part(grower, terms))
                   : grow_expression(grower);
    NodeId part;
    const NodeId root = read_term(grower, terms, &part);
    return expression_replace(&grower->expression, root, part, grow_change(grower, part));
}

/* Joins parts of both, or puts part of the mate's term into the parent's. */
static NodeId cross(Grower *grower, const Terms *terms, const Terms *mate) {
    const NodeId given = read_part(grower, mate);
    if (chance(grower->random, 50))
        return grow_join(grower, read_part(grower, terms), given);
    NodeId part;
    const NodeId root = read_term(grower, terms, &part);
    return expression_replace(&grower->expression, root, part, given);
}

uint32_t term_by_variation(const Language *language, Random *random, const Terms *parent,
                           const Terms *mate, lineal_instruction *code) {
    _Alignas(Node) char memory[EXPRESSION_BYTES(CAPACITY)];
    uint32_t length = 0;
    for (int attempt = 0; !length && attempt < ATTEMPTS; attempt++) {
        Grower grower = {language, random, expression_open(memory, CAPACITY, false)};
        const NodeId root = mate && mate->count && parent->count ? cross(&grower, parent, mate)
                                                                 : mutate(&grower, parent);
        length = write_if_sound(&grower, root, 0, code);
    }
    return length;
}

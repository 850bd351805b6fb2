/* Between a program's terms, which read scaled columns, and formulas. */
#include "search/problem/problem.h"

#include "expression/algebra.h"
#include <float.h>

/* A term with a weight beyond this, or below 1 over its square, keeps it in its program, or the
 * squares of its values would pass float32. */
static const double most_dropped_weight = 1e6;

uint32_t term_write(const Language *language, Expression *expression, NodeList order, uint32_t term,
                    lineal_instruction *code) {
    const Compilation compilation = {
        code,
        LONGEST_TERM,
        term,
        language->outputs,
        MIN(language->registers, language->outputs + MOST_WORKING_REGISTERS),
        !(language->allowed >> LINEAL_SQUARE & 1)};
    return expression_compile(expression, order, order.end - 1, 1, &compilation);
}

/* Introns make up the least length. */
uint32_t terms_join(const Language *language, const Terms *terms, lineal_instruction *child) {
    uint32_t length = 0;
    for (const Program *block = terms->blocks; block < terms->blocks + language->outputs; block++)
        if (block->length) {
            memcpy(child + length, block->code, block->length * sizeof *child);
            length += block->length;
        }
    lineal_instruction filler = {language->operators[0],
                                 language->outputs,
                                 {LINEAL_REGISTER, LINEAL_FEATURE},
                                 {{language->outputs}}};
    instruction_make_canonical(&filler);
    while (length < language->shortest)
        child[length++] = filler;
    return length;
}

bool terms_are_regular(const Language *language, Program program) {
    enum { CAPACITY = 3 * LONGEST_TERM + 1 };
    _Alignas(Node) char memory[EXPRESSION_BYTES(CAPACITY)];
    Interval values[CAPACITY];
    Terms terms;
    terms_split(&terms, language->outputs, program);
    bool regular = true;
    for (const uint32_t *term = terms.present; regular && term < terms.present + terms.count;
         term++) {
        Expression expression = expression_open(memory, CAPACITY, false);
        NodeId registers[LINEAL_MAX_REGISTERS] = {0};
        expression_read(&expression, terms.blocks[*term], registers, NULL, NULL);
        regular = domain_is_plainly_regular(
            &(Domain){expression.nodes, expression_order(&expression, registers + *term, 1),
                      language->ranges, values, FLT_MAX});
    }
    return regular;
}

/* A program's threshold is often one of the table's values, rounded to float32. A tie fails the
 * condition, and in double those rows must fail it still. */
static void clear_ties(Expression *expression, Node *condition) {
    for (int side = 0; side < 2; side++) {
        if (!is_constant(expression, condition->operands[side]))
            continue;
        const double value = expression->nodes[condition->operands[side]].value,
                     margin = 2 * FLT_EPSILON * fabs(value);
        const bool rises = side == (condition->op == LINEAL_IF_GREATER);
        condition->operands[side] =
            expression_constant(expression, rises ? value + margin : value - margin);
    }
}

static NodeId scale(Expression *expression, Node node, const void *scales) {
    if (is_condition(node.op))
        clear_ties(expression, &node);
    const NodeId id = expression_make(expression, node);
    return node.op == NODE_FEATURE
               ? expression_times(expression, ((const double *)scales)[node.index], id)
               : id;
}

static NodeId unscale(Expression *expression, Node node, const void *scales) {
    const NodeId id = expression_make(expression, node);
    return node.op == NODE_FEATURE
               ? expression_times(expression, 1 / ((const double *)scales)[node.index], id)
               : id;
}

uint32_t terms_read(const Search *search, Expression *expression, Program program, NodeId *terms,
                    ConstantReader *constant, const void *context) {
    Terms blocks;
    terms_split(&blocks, search->language.outputs, program);
    for (uint32_t i = 0; i < blocks.count; i++) {
        NodeId registers[LINEAL_MAX_REGISTERS] = {0};
        expression_read(expression, blocks.blocks[blocks.present[i]], registers, constant, context);
        terms[i] = registers[blocks.present[i]];
    }
    expression_rewrite(expression, terms, blocks.count, scale, problem_of(search)->scales);
    return blocks.count;
}

NodeId terms_formula(const Search *search, const Tools *tools, const Sample *sample,
                     Program program) {
    Expression *expression = &tools->fitter->expression;
    NodeId terms[MOST_TERMS];
    const LinearModel model = {terms, terms_read(search, expression, program, terms, NULL, NULL)};
    linear_fit(tools->fitter, sample, model, tools->weights);
    return linear_formula(expression, model, tools->weights);
}

/* Leaves only what a readout cannot supply, in as many terms as it has. */
static void split_formula(const Search *search, Expression *expression, NodeId formula,
                          Parts *sum) {
    const Problem *problem = problem_of(search);
    expression_rewrite(expression, &formula, 1, unscale, problem->scales);
    expression_terms(expression, expression_simplify(expression, formula), sum);
    sum->constant = 0;
    formula = parts_write_sum(expression, sum, 1 / search->target_scale);
    expression_terms(expression, expression_arrange(expression, formula, problem->scaled_row), sum);
    for (; sum->count > search->language.outputs; sum->count--) {
        Part *last = &sum->parts[sum->count - 2];
        last->node = expression_apply(
            expression, LINEAL_ADD, last->node,
            expression_times(expression, last[1].number / last->number, last[1].node));
    }
    for (Part *term = sum->parts; term < sum->parts + sum->count; term++) {
        const double weight = fabs(term->number);
        if (weight > most_dropped_weight || weight < 1 / most_dropped_weight / most_dropped_weight)
            term->node =
                expression_collect(expression, expression_times(expression, weight, term->node));
    }
}

/* Algebra writes a factor of -1 as a negation, and the root of a square as a magnitude. */
static bool may_write(const Language *language, unsigned op) {
    return is_own(op) || op == LINEAL_COPY || op == LINEAL_NEG || language->allowed >> op & 1 ||
           (op == LINEAL_ABS && language->allowed >> LINEAL_SQRT & 1);
}

uint32_t terms_write(const Search *search, Expression *expression, NodeId formula, bool strict,
                     lineal_instruction *program) {
    const Language *language = &search->language;
    Parts sum;
    Terms terms = {0};
    lineal_instruction code[MOST_TERMS][LONGEST_TERM];
    split_formula(search, expression, formula, &sum);
    for (uint32_t term = 0; term < sum.count; term++) {
        const uint32_t length =
            term_write(language, expression, expression_order(expression, &sum.parts[term].node, 1),
                       term, code[term]);
        if (!length || (terms.length += length) > language->longest)
            return 0;
        for (const lineal_instruction *at = code[term]; strict && at < code[term] + length; at++)
            if (!may_write(language, at->op))
                return 0;
        terms.blocks[term] = (Program){code[term], length};
    }
    const uint32_t length = terms_join(language, &terms, program);
    return !expression->full &&
                   is_small_enough(language,
                                   terms_size(language->outputs, (Program){program, length}),
                                   sum.count)
               ? length
               : 0;
}

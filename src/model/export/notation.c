/* What only a reader is shown: x^5 for a chain of products, 2*pi for its digits, and no guard that
 * the ranges of the training columns rule out. */
#include "model/export/printer.h"

#include "base/common.h"
#include <string.h>

static Interval range_of(const Printer *printer, const Node *node) {
    if (node->op == NODE_CONSTANT)
        return (Interval){node->leaf.constant, node->leaf.constant};
    if (node->op != NODE_FEATURE)
        return interval_apply(node->op, printer->facts[node->operands[0]].range,
                              printer->facts[node->operands[1]].range);
    return interval_of_column(&printer->model->columns->info[node->leaf.index]);
}

enum { HIGHEST_POWER = 1000 };

static void find_power(Printer *printer, Node *node, Facts *facts) {
    const NodeId left = node->operands[0];
    const uint32_t inner = MAX(printer->facts[left].power, 1);
    const NodeId base = inner > 1 ? printer->formula.nodes[left].operands[2] : left;
    if (inner > HIGHEST_POWER ||
        (node->op != LINEAL_SQUARE && (node->op != LINEAL_MUL || node->operands[1] != base)))
        return;
    node->operands[2] = base;
    facts->power = node->op == LINEAL_SQUARE ? 2 * inner : inner + 1;
    facts->level = LEVEL_POWER;
    snprintf(facts->form, sizeof facts->form, printer->dialect->notation->whole_power,
             facts->power);
}

/* A division may have been put early to keep within float32. */
static void put_divisor_last(Printer *printer, Node *node, Facts *facts) {
    const Node *left = &printer->formula.nodes[node->operands[0]];
    if (node->op != LINEAL_MUL || left->op != LINEAL_DIV || *facts->form ||
        printer->facts[left->operands[1]].sign != POSITIVE)
        return;
    *node = (Node){LINEAL_MUL, {left->operands[0], left->operands[1], node->operands[1]}};
    facts->level = LEVEL_PRODUCT;
    snprintf(facts->form, sizeof facts->form, "%s", printer->dialect->notation->product_over);
}

void printer_apply_notation(Printer *printer, NodeId id) {
    Node *node = &printer->formula.nodes[id];
    Facts *facts = &printer->facts[id];
    facts->range = range_of(printer, node);
    facts->sign = MAX((int)facts->sign, (facts->range.least >= 0) + (facts->range.least > 0));
    find_power(printer, node, facts);
    put_divisor_last(printer, node, facts);
}

bool printer_has_fraction(const Printer *printer, float constant, Fraction *fraction) {
    if (!printer->dialect->notation || !number_as_fraction(constant, fraction))
        return false;
    for (size_t column = 0; fraction->pi_power && column <= printer->model->columns->features;
         column++)
        if (!strcmp(printer->names[column], "pi"))
            return false;
    return true;
}

void print_fraction_side(FILE *stream, double whole, int pi_power, const char *const *pi_forms) {
    if (whole != 1 || pi_power <= 0)
        fprintf(stream, "%d%s", (int)whole, pi_power > 0 ? pi_forms[0] : "");
    fputs(pi_power > 0 ? pi_forms[pi_power] : "", stream);
}

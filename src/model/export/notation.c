/* What only a reader is shown: x^5 for a chain of products, 2*pi for its digits, and no guard that
 * the ranges of the training columns rule out. */
#include "model/export/printer.h"

#include "base/common.h"
#include <float.h>
#include <string.h>

/* Algebra may go so many times beyond a feature's training range, in size or in smallness. */
static const double algebra_reach = 1e6;

static Interval trusted_range(const Dialect *dialect, const ColumnInfo *info) {
    const Interval range = interval_of_column(info);
    if (info->category || dialect->notation)
        return range;
    const double most = algebra_reach * fmax(range.most, -range.least);
    return dialect->is_algebra
               ? (Interval){range.least >= 0 ? range.least / algebra_reach : -most, most}
               : EVERY_NUMBER;
}

enum { HIGHEST_POWER = 1000 };

static void find_power(Printer *printer, Node *node, Facts *facts) {
    if (node->op != LINEAL_SQUARE && node->op != LINEAL_MUL)
        return;
    const NodeId left = node->operands[0];
    const uint32_t inner = MAX(printer->facts[left].power, 1);
    const NodeId base = inner > 1 ? printer->nodes[left].operands[2] : left;
    if (inner > HIGHEST_POWER || (node->op == LINEAL_MUL && node->operands[1] != base))
        return;
    node->operands[2] = base;
    facts->power = node->op == LINEAL_SQUARE ? 2 * inner : inner + 1;
    snprintf(facts->form, sizeof facts->form, printer->dialect->notation->whole_power,
             facts->power);
}

void printer_apply_notation(Printer *printer) {
    const lineal_table *columns = printer->model->columns;
    Interval *features = printer->ranges + printer->equation.expression.count;
    for (size_t feature = 0; feature < columns->features; feature++)
        features[feature] = trusted_range(printer->dialect, &columns->info[feature]);
    EACH_NODE (id, printer->order) {
        Node *node = &printer->nodes[id];
        Interval *range = &printer->ranges[id];
        *range = interval_of_node(node, printer->ranges, features);
        if (node->op == LINEAL_EXP && printer->dialect->is_algebra)
            range->least = fmax(range->least, DBL_MIN);
        if (printer->dialect->notation)
            find_power(printer, node, &printer->facts[id]);
    }
}

bool printer_has_fraction(const Printer *printer, double constant, Fraction *fraction) {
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

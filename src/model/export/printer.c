/* Writing a formula as expressions. */
#include "model/export/printer.h"

#include "base/common.h"
#include "base/number.h"
#include "model/translate.h"
#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

/* Parsers limit how deeply brackets nest. */
enum { MOST_DEPTH = 40 };

static int sign_of_feature(const Printer *printer, const ColumnInfo *info) {
    if (info->category)
        return NOT_NEGATIVE;
    return printer->dialect->is_algebra
               ? (info->least >= info->offset) + (info->least > info->offset)
               : ANY_SIGN;
}

static int sign_of(const Printer *printer, const Node *node) {
    int a = printer->facts[node->operands[0]].sign, b = printer->facts[node->operands[1]].sign;
    switch (node->op) {
    case NODE_CONSTANT:
        return (node->leaf.constant >= 0) + (node->leaf.constant > 0);
    case NODE_FEATURE:
        return sign_of_feature(printer, &printer->model->columns->info[node->leaf.index]);
    case LINEAL_ADD:
        return a && b ? MAX(a, b) : ANY_SIGN;
    case LINEAL_MUL:
    case LINEAL_DIV:
    case LINEAL_MIN:
        return MIN(a, b);
    case LINEAL_MAX:
        return MAX(a, b);
    case LINEAL_ABS:
    case LINEAL_SQUARE:
    case LINEAL_SQRT:
    case LINEAL_POW:
        return MAX(a, NOT_NEGATIVE);
    case LINEAL_AQ:
    case LINEAL_TANH:
        return a;
    default:
        return node->op == LINEAL_EXP ? POSITIVE : ANY_SIGN;
    }
}

/* For a division, a logarithm, a power or an arcsine: whether its guard can matter. */
static bool may_meet_zero(const Printer *printer, const Node *node) {
    NodeId guarded = node->operands[node->op == LINEAL_DIV];
    const Node *exponent = &printer->formula.nodes[node->operands[1]];
    if (node->op == LINEAL_POW && exponent->op == NODE_CONSTANT && exponent->leaf.constant > 0)
        return false;
    const Facts *facts = &printer->facts[guarded];
    const Interval range = printer->dialect->notation ? facts->range : EVERY_NUMBER;
    if (node->op == LINEAL_ASIN)
        return range.least < -1 || range.most > 1;
    return facts->sign != POSITIVE && !(range.most < 0) &&
           (!guarded || printer->formula.nodes[guarded].op != NODE_CONSTANT);
}

static Form form_of(const Printer *printer, const Node *node) {
    if (is_own(node->op))
        return (Form){printer->own_forms[node->op - FIRST_OWN_UNARY], LEVEL_ATOM};
    const Facts *facts = &printer->facts[node - printer->formula.nodes];
    if (*facts->form)
        return (Form){facts->form, facts->level};
    const Form *form = &printer->dialect->forms[node->op];
    assert(form->text);
    if (!form->by_cases || !may_meet_zero(printer, node))
        return (Form){form->text, form->level};
    return facts->in_condition ? (Form){form->without_cases, LEVEL_ATOM}
                               : (Form){form->by_cases, LEVEL_ATOM, .by_cases = form->by_cases};
}

static int operand_at(const char *marker) {
    return tolower((unsigned char)marker[1]) - 'a';
}

/* A condition is no value, so it is written out for each of its selects. */
static void count_uses(Printer *printer) {
    const Formula *formula = &printer->formula;
    for (uint32_t output = 0; output < formula->width; output++)
        printer->facts[formula->outputs[output]].uses++;
    for (NodeId id = formula->count; id--;) {
        const Node *node = &formula->nodes[id];
        uint32_t uses = printer->facts[id].uses;
        if (!uses || !node_arity(node))
            continue;
        const Form form = form_of(printer, node);
        for (const char *at = form.text; (at = strchr(at, '@')); at++) {
            Facts *operand = &printer->facts[node->operands[operand_at(at)]];
            operand->uses += is_condition(node->op) ? uses : 1;
            operand->in_condition |= printer->facts[id].in_condition || is_condition(node->op) ||
                                     (form.by_cases && (node->op != LINEAL_DIV || operand_at(at)));
        }
    }
}

static void name_parts(Printer *printer) {
    for (NodeId id = 0; id < printer->formula.count; id++) {
        const Node *node = &printer->formula.nodes[id];
        Facts *facts = &printer->facts[id];
        facts->size = 1;
        if (!facts->uses || !node_arity(node))
            continue;
        for (const char *at = form_of(printer, node).text; (at = strchr(at, '@')); at++) {
            const Facts *operand = &printer->facts[node->operands[operand_at(at)]];
            facts->size += operand->name ? 1 : operand->size;
            facts->depth = MAX(facts->depth, operand->name ? 1 : operand->depth + 1);
        }
        if (!is_condition(node->op) &&
            (facts->depth >= MOST_DEPTH ||
             (facts->uses > 1 && facts->size > printer->dialect->most_repeated)))
            facts->name = ++printer->parts;
    }
}

/* The length of the prefix under which a part could be called this. */
static size_t prefix_of(const char *name) {
    size_t run = strspn(name, "t");
    return run < PREFIX_SIZE - 1 && isdigit((unsigned char)name[run]) ? run : 0;
}

/* A repeated name gets .1, .2 and so on, as pandas gives it. */
static bool name_columns(Printer *printer) {
    const lineal_table *columns = printer->model->columns;
    json_t *taken = json_object();
    bool made = taken;
    size_t longest_prefix = 0;
    for (size_t column = 0; made && column <= columns->features; column++) {
        char **name = &printer->names[column];
        made = table_print(name, "%s", columns->names[column]);
        json_t *repeats = made ? json_object_get(taken, *name) : NULL; /* tried so far */
        while (made && json_object_get(taken, *name)) {
            const json_int_t repeat = json_integer_value(repeats) + 1;
            json_integer_set(repeats, repeat);
            made = table_print(name, "%s.%" JSON_INTEGER_FORMAT, columns->names[column], repeat);
        }
        made = made && !json_object_set_new(taken, *name, json_integer(0));
        longest_prefix = MAX(longest_prefix, prefix_of(columns->names[column]));
    }
    for (size_t label = 0; label < columns->classes; label++)
        longest_prefix = MAX(longest_prefix, prefix_of(columns->labels[label]));
    memset(printer->prefix, 't', longest_prefix + 1);
    json_decref(taken);
    return made;
}

bool printer_open(Printer *printer, const lineal_model *model, const Dialect *dialect,
                  FILE *stream) {
    *printer = (Printer){stream, model, dialect,
                         .names = calloc(model->columns->features + 1, sizeof(char *))};
    if (!printer->names || !name_columns(printer) ||
        !formula_of_program(&printer->formula, model->code, model->length, model_width(model),
                            NULL) ||
        !(printer->facts = calloc(printer->formula.count, sizeof *printer->facts)))
        return false;
    const char *const *call =
        *dialect->own_call ? dialect->own_call : (const char *const[]){"", "(", ")", NULL};
    for (unsigned i = 0; i < 2 * OWN_PER_ARITY; i++)
        snprintf(printer->own_forms[i], sizeof *printer->own_forms, "%s%s%s@a0%s%s%s", call[0],
                 model->own.operators[i].name, call[1],
                 i < OWN_PER_ARITY ? ""
                 : call[3]         ? call[3]
                                   : ", ",
                 i < OWN_PER_ARITY ? "" : "@b0", call[2]);
    for (NodeId id = 0; id < printer->formula.count; id++) {
        printer->facts[id].sign = sign_of(printer, &printer->formula.nodes[id]);
        if (dialect->notation)
            printer_apply_notation(printer, id);
    }
    count_uses(printer);
    name_parts(printer);
    return true;
}

void printer_clear(Printer *printer) {
    for (size_t column = 0; printer->names && column <= printer->model->columns->features; column++)
        free(printer->names[column]);
    free(printer->names);
    free(printer->facts);
    formula_clear(&printer->formula);
}

static int level_of(const Printer *printer, NodeId id) {
    const Node *node = &printer->formula.nodes[id];
    Fraction fraction;
    if (node->op == NODE_CONSTANT && printer_has_fraction(printer, node->leaf.constant, &fraction))
        return fraction.above != 1 || fraction.below != 1 || fraction.pi_power < 0 ? LEVEL_PRODUCT
               : fraction.pi_power == 1                                            ? LEVEL_ATOM
                                                                                   : LEVEL_POWER;
    if (node->op == NODE_CONSTANT)
        return node->leaf.constant < 0 || strchr(number_format_float(node->leaf.constant).text, 'e')
                   ? LEVEL_PRODUCT
                   : LEVEL_ATOM;
    return printer->facts[id].name || node->op == NODE_FEATURE ? LEVEL_ATOM
                                                               : form_of(printer, node).level;
}

static void print_definition(const Printer *printer, NodeId id);

static void print_node(const Printer *printer, NodeId id, int least_level) {
    bool bracketed = level_of(printer, id) < least_level;
    fputs(bracketed ? printer->dialect->open : "", printer->stream);
    if (printer->facts[id].name)
        printer->dialect->part(printer, printer->facts[id].name);
    else
        print_definition(printer, id);
    fputs(bracketed ? printer->dialect->close : "", printer->stream);
}

static void print_form(const Printer *printer, const char *text, const NodeId *operands) {
    for (; *text; text++) {
        if (*text != '@') {
            fputc(*text, printer->stream);
            continue;
        }
        NodeId operand = operands[operand_at(text)];
        if (text[1] == 'A' && printer->facts[operand].sign == ANY_SIGN)
            print_form(printer, printer->dialect->forms[LINEAL_ABS].text, &operand);
        else
            print_node(printer, operand, text[2] - '0');
        text += 2;
    }
}

static void print_addend(const Printer *printer, double value) {
    const char *form = printer->dialect->forms[value < 0 ? LINEAL_SUB : LINEAL_ADD].text;
    const char *sign = form + strlen("@a1");
    fprintf(printer->stream, "%.*s", (int)strcspn(sign, "@"), sign);
    printer->dialect->constant(printer, number_format_real(fabs(value)).text);
}

static void print_feature(const Printer *printer, size_t feature) {
    double offset =
        printer->dialect->is_algebra ? printer->model->columns->info[feature].offset : 0;
    fputs(offset != 0 ? printer->dialect->open : "", printer->stream);
    printer->dialect->feature(printer, feature);
    if (offset != 0) {
        print_addend(printer, -number_round(offset, EXACT_DIGITS));
        fputs(printer->dialect->close, printer->stream);
    }
}

static void print_definition(const Printer *printer, NodeId id) {
    const Node *node = &printer->formula.nodes[id];
    Fraction fraction;
    if (node->op == NODE_CONSTANT && printer_has_fraction(printer, node->leaf.constant, &fraction))
        printer->dialect->notation->fraction(printer->stream, fraction);
    else if (node->op == NODE_CONSTANT)
        printer->dialect->constant(printer, number_format_float(node->leaf.constant).text);
    else if (node->op == NODE_FEATURE)
        print_feature(printer, node->leaf.index);
    else
        print_form(printer, form_of(printer, node).text, node->operands);
}

void print_output(const Printer *printer, uint32_t output) {
    NodeId id = printer->formula.outputs[output];
    double offset =
        printer->dialect->is_algebra ? number_round(model_offset(printer->model), EXACT_DIGITS) : 0;
    if (!id && offset != 0) {
        printer->dialect->constant(printer, number_format_real(offset).text);
        return;
    }
    print_node(printer, id, offset != 0 ? LEVEL_SUM : LEVEL_ANY);
    if (offset != 0)
        print_addend(printer, offset);
}

void print_parts(const Printer *printer, const char *before, const char *between,
                 const char *after) {
    for (NodeId i = 0; i < printer->formula.count; i++) {
        const NodeId id = printer->dialect->substitutes ? printer->formula.count - 1 - i : i;
        if (!printer->facts[id].name)
            continue;
        fputs(before, printer->stream);
        printer->dialect->part(printer, printer->facts[id].name);
        fputs(between, printer->stream);
        print_definition(printer, id);
        fputs(after, printer->stream);
    }
}

void print_scores(const Printer *printer, const char *before, void (*label)(FILE *, const char *),
                  const char *between, const char *after) {
    for (uint32_t output = 0; output < printer->model->columns->classes; output++) {
        fputs(before, printer->stream);
        if (label)
            label(printer->stream, printer->model->columns->labels[output]);
        fputs(between, printer->stream);
        print_output(printer, output);
        fputs(after, printer->stream);
    }
}

/* With `guarded`, only an occurrence whose guard against 0 can matter counts. */
static bool occurs(const Printer *printer, unsigned op, bool guarded) {
    for (NodeId id = 0; id < printer->formula.count; id++) {
        const Node *node = &printer->formula.nodes[id];
        if (printer->facts[id].uses && node->op == op && (!guarded || may_meet_zero(printer, node)))
            return true;
    }
    return false;
}

void print_guards(const Printer *printer, const char *lead, const char *end) {
    const char *joint = lead;
    for (unsigned op = 0; op < OPERATOR_COUNT; op++)
        if (printer->dialect->forms[op].helper && occurs(printer, op, true)) {
            fprintf(printer->stream, "%s%s", joint, printer->dialect->forms[op].helper);
            joint = ", ";
        }
    fputs(joint == lead ? "" : end, printer->stream);
}

void print_times(const Printer *printer, const char *before, void (*name)(FILE *, const char *),
                 const char *between, const char *after) {
    for (size_t column = 0; column <= printer->model->columns->features; column++) {
        const TimeScale *scale = model_time_scale(printer->model, column);
        if (!scale)
            continue;
        fputs(before, printer->stream);
        name(printer->stream, printer->names[column]);
        fprintf(printer->stream, "%s%s%s", between, time_scale_text(scale).text, after);
    }
}

void print_helpers(const Printer *printer, const char *before, const char *unary,
                   const char *binary) {
    for (unsigned op = 0; op < OPERATOR_COUNT; op++)
        if (printer->dialect->forms[op].helper && occurs(printer, op, false))
            fputs(printer->dialect->forms[op].helper, printer->stream);
        else if (is_own(op) && occurs(printer, op, false))
            fprintf(printer->stream, "%s%s%s", before, operator_name(op, &printer->model->own),
                    operator_table[op].operands == 1 ? unary : binary);
}

void print_plain_constant(const Printer *printer, const char *digits) {
    fputs(digits, printer->stream);
}

void print_plain_feature(const Printer *printer, size_t feature) {
    fprintf(printer->stream, "f%zu", feature + 1);
}

void print_plain_part(const Printer *printer, uint32_t number) {
    fprintf(printer->stream, "%s%u", printer->prefix, number);
}

/* '?' is escaped because two of them start a trigraph. */
void print_quoted(FILE *stream, const char *text) {
    fputc('"', stream);
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || strchr("\"\\\x7f", *text) ||
            (text[0] == '?' && text[1] == '?'))
            fprintf(stream, "\\%03o", *text);
        else
            fputc(*text, stream);
    fputc('"', stream);
}

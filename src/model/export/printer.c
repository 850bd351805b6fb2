/* Writing a formula as expressions. */
#include "model/export/printer.h"

#include "base/common.h"
#include "base/number.h"
#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

/* Parsers limit how deeply brackets nest. */
enum { MOST_DEPTH = 40 };

static Form form_of(const Printer *printer, NodeId id) {
    const Node *node = &printer->nodes[id];
    const Facts *facts = &printer->facts[id];
    const Form *form = &printer->dialect->forms[node->op];
    if (facts->power)
        return (Form){facts->form, LEVEL_POWER};
    if (!form->text)
        return (Form){printer->calls[node->op], LEVEL_ATOM};
    if (!form->by_cases || !needs_guard(node, printer->ranges, 0))
        return (Form){form->text, form->level};
    return facts->in_condition ? (Form){form->without_cases, LEVEL_ATOM}
                               : (Form){form->by_cases, LEVEL_ATOM, .by_cases = form->by_cases};
}

static int operand_at(const char *marker) {
    return tolower((unsigned char)marker[1]) - 'a';
}

/* A form may name an operand more than once. */
static void count_uses(Printer *printer) {
    for (uint32_t output = 0; output < printer->equation.width; output++)
        printer->facts[printer->equation.outputs[output]].uses++;
    for (const NodeId *id = printer->order.end; id-- > printer->order.first;) {
        const Node *node = &printer->nodes[*id];
        if (!printer->facts[*id].uses || !node_arity(node->op))
            continue;
        const Form form = form_of(printer, *id);
        for (const char *at = form.text; (at = strchr(at, '@')); at++) {
            Facts *operand = &printer->facts[node->operands[operand_at(at)]];
            operand->uses++;
            operand->in_condition |= printer->facts[*id].in_condition ||
                                     (is_condition(node->op) && operand_at(at) < 2) ||
                                     (form.by_cases && (node->op != LINEAL_DIV || operand_at(at)));
        }
    }
}

static void name_parts(Printer *printer) {
    EACH_NODE (id, printer->order) {
        const Node *node = &printer->nodes[id];
        Facts *facts = &printer->facts[id];
        facts->size = 1;
        if (!facts->uses || !node_arity(node->op))
            continue;
        for (const char *at = form_of(printer, id).text; (at = strchr(at, '@')); at++) {
            const Facts *operand = &printer->facts[node->operands[operand_at(at)]];
            facts->size += operand->name ? 1 : operand->size;
            facts->depth = MAX(facts->depth, operand->name ? 1 : operand->depth + 1);
        }
        if (facts->depth >= MOST_DEPTH ||
            (facts->uses > 1 && facts->size > printer->dialect->most_repeated))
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

static void write_calls(Printer *printer) {
    const Dialect *dialect = printer->dialect;
    for (unsigned op = 0; op < OPERATOR_COUNT; op++) {
        const Call *call = is_own(op) ? &dialect->own_call : &dialect->call;
        const char *name = dialect->full_names && operator_table[op].full_name
                               ? operator_table[op].full_name
                               : operator_name(op, &printer->model->own);
        const bool binary = operator_table[op].operands == 2;
        snprintf(printer->calls[op], sizeof *printer->calls, "%s%s%s@a0%s%s%s", call->before,
                 name ? name : "", call->open, binary ? call->comma : "", binary ? "@b0" : "",
                 call->close);
    }
}

bool printer_open(Printer *printer, const lineal_model *model, const Dialect *dialect,
                  FILE *stream) {
    const size_t nodes = model->equation.expression.count, features = model->columns->features;
    *printer = (Printer){stream,
                         model,
                         dialect,
                         .facts = calloc(nodes, sizeof(Facts)),
                         .ranges = calloc(nodes + features, sizeof(Interval)),
                         .names = (char **)calloc(features + 1, sizeof(char *))};
    Equation *equation = &printer->equation;
    if (!printer->names || !printer->facts || !printer->ranges || !name_columns(printer) ||
        !equation_copy(equation, &model->equation, 0))
        return false;
    printer->nodes = equation->expression.nodes;
    printer->order = expression_order(&equation->expression, equation->outputs, equation->width);
    write_calls(printer);
    printer_apply_notation(printer);
    count_uses(printer);
    name_parts(printer);
    return true;
}

void printer_clear(Printer *printer) {
    for (size_t column = 0; printer->names && column <= printer->model->columns->features; column++)
        free(printer->names[column]);
    free(printer->names);
    free(printer->facts);
    free(printer->ranges);
    equation_clear(&printer->equation);
}

static int level_of(const Printer *printer, NodeId id) {
    const Node *node = &printer->nodes[id];
    Fraction fraction;
    if (node->op == NODE_CONSTANT && printer_has_fraction(printer, node->value, &fraction))
        return fraction.above != 1 || fraction.below != 1 || fraction.pi_power < 0 ? LEVEL_PRODUCT
               : fraction.pi_power == 1                                            ? LEVEL_ATOM
                                                                                   : LEVEL_POWER;
    if (node->op == NODE_CONSTANT)
        return node->value < 0 || strchr(number_format_real(node->value).text, 'e') ? LEVEL_PRODUCT
                                                                                    : LEVEL_ATOM;
    return printer->facts[id].name || node->op == NODE_FEATURE ? LEVEL_ATOM
                                                               : form_of(printer, id).level;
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
        if (text[1] == 'A' && printer->ranges[operand].least < 0)
            print_form(printer, printer->dialect->forms[LINEAL_ABS].text, &operand);
        else
            print_node(printer, operand, text[2] - '0');
        text += 2;
    }
}

static void print_definition(const Printer *printer, NodeId id) {
    const Node *node = &printer->nodes[id];
    Fraction fraction;
    if (node->op == NODE_CONSTANT && printer_has_fraction(printer, node->value, &fraction))
        printer->dialect->notation->fraction(printer->stream, fraction);
    else if (node->op == NODE_CONSTANT)
        printer->dialect->constant(printer, number_format_real(node->value).text);
    else if (node->op == NODE_FEATURE)
        printer->dialect->feature(printer, node->index);
    else
        print_form(printer, form_of(printer, id).text, node->operands);
}

void print_output(const Printer *printer, uint32_t output) {
    print_node(printer, printer->equation.outputs[output], LEVEL_ANY);
}

void print_parts(const Printer *printer, const char *before, const char *between,
                 const char *after) {
    const NodeId count = printer->equation.expression.count;
    for (NodeId i = 0; i < count; i++) {
        const NodeId id = printer->dialect->substitutes ? count - 1 - i : i;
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
    EACH_NODE (id, printer->order)
        if (printer->facts[id].uses && printer->nodes[id].op == op &&
            (!guarded || needs_guard(&printer->nodes[id], printer->ranges, 0)))
            return true;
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

void print_real_constant(const Printer *printer, const char *digits) {
    fprintf(printer->stream, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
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

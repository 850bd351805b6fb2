/* A model as a graph for Graphviz, with a node for each value. */
#include "model/export/export.h"

#include "base/number.h"
#include <string.h>

/* Graphviz reads entities in a label, and gives backslashes meanings of their own. */
static void print_escaped(FILE *stream, const char *text) {
    for (; *text; text++)
        if (*text == '&')
            fputs("&amp;", stream);
        else if (strchr("\"\\", *text))
            fprintf(stream, "\\%c", *text);
        else
            fputc((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text, stream);
}

static void print_label(FILE *stream, const char *text, const char *shape) {
    fputs(" [label=\"", stream);
    print_escaped(stream, text);
    fprintf(stream, "\", shape=%s];\n", shape);
}

static void print_vertex(const Printer *printer, NodeId id) {
    FILE *stream = printer->stream;
    const Node *node = &printer->nodes[id];
    const char symbol[] = {operator_table[node->op].symbol, 0};
    fprintf(stream, "  n%u", id);
    if (node->op == NODE_FEATURE)
        print_label(stream, printer->names[node->index], "box");
    else if (node->op == NODE_CONSTANT)
        print_label(stream, number_format_real(node->value).text, "plaintext");
    else
        print_label(stream,
                    is_condition(node->op) ? PHRASE("c if a %s b else d", symbol).text
                    : *symbol              ? symbol
                                           : operator_name(node->op, &printer->model->own),
                    "ellipse");
    bool ordered = node_arity(node->op) > 1 && !operator_has(node->op, OPERATOR_COMMUTES);
    for (int i = 0; i < node_arity(node->op); i++)
        fprintf(stream, "  n%u -> n%u [label=\"%.*s\"];\n", node->operands[i], id, ordered,
                &"abcd"[i]);
}

void export_dot(const Printer *printer) {
    FILE *stream = printer->stream;
    const lineal_table *columns = printer->model->columns;
    fputs("digraph model {\n", stream);
    EACH_NODE (id, printer->order)
        print_vertex(printer, id);
    for (uint32_t output = 0; output < printer->equation.width; output++) {
        fprintf(stream, "  output%u", output);
        print_label(stream,
                    columns->classes ? columns->labels[output] : printer->names[columns->features],
                    "doubleoctagon");
        fprintf(stream, "  n%u -> output%u;\n", printer->equation.outputs[output], output);
    }
    if (model_has_times(printer->model)) {
        fputs("  label=\"", stream);
        print_times(printer, "", print_escaped, " is in ", "\\n");
        fputs("\";\n", stream);
    }
    fputs("}\n", stream);
}

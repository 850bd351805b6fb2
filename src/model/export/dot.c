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

static void print_label(FILE *stream, const char *text, double offset, const char *shape) {
    fputs(" [label=\"", stream);
    print_escaped(stream, text);
    if (offset != 0)
        fprintf(stream, " %c %s", offset > 0 ? '-' : '+', number_format_real(fabs(offset)).text);
    fprintf(stream, "\", shape=%s];\n", shape);
}

static void print_vertex(const Printer *printer, NodeId id) {
    FILE *stream = printer->stream;
    const Node *node = &printer->formula.nodes[id];
    fprintf(stream, "  n%u", id);
    if (node->op == NODE_FEATURE)
        print_label(stream, printer->names[node->leaf.index],
                    printer->model->columns->info[node->leaf.index].offset, "box");
    else if (node->op == NODE_CONSTANT)
        print_label(stream, number_format_float(node->leaf.constant).text, 0, "plaintext");
    else if (node->op == NODE_SELECT)
        print_label(stream, "if a then b else c", 0, "ellipse");
    else
        print_label(stream,
                    operator_table[node->op].symbol ? (char[]){operator_table[node->op].symbol, 0}
                                                    : operator_name(node->op, &printer->model->own),
                    0, "ellipse");
    bool ordered = node_arity(node) > 1 && !operator_has(node->op, OPERATOR_COMMUTES);
    for (int i = 0; i < node_arity(node); i++)
        fprintf(stream, "  n%u -> n%u [label=\"%.*s\"];\n", node->operands[i], id, ordered,
                &"abc"[i]);
}

void export_dot(const Printer *printer) {
    FILE *stream = printer->stream;
    const lineal_table *columns = printer->model->columns;
    fputs("digraph model {\n", stream);
    for (NodeId id = 0; id < printer->formula.count; id++)
        if (printer->facts[id].uses)
            print_vertex(printer, id);
    for (uint32_t output = 0; output < printer->formula.width; output++) {
        fprintf(stream, "  output%u", output);
        print_label(stream,
                    columns->classes ? columns->labels[output] : printer->names[columns->features],
                    model_offset(printer->model), "doubleoctagon");
        fprintf(stream, "  n%u -> output%u;\n", printer->formula.outputs[output], output);
    }
    if (model_has_times(printer->model)) {
        fputs("  label=\"", stream);
        print_times(printer, "", print_escaped, " is in ", "\\n");
        fputs("\";\n", stream);
    }
    fputs("}\n", stream);
}

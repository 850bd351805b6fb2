/* A model as a C function that needs only libm. Users' text stands only in string literals. */
#include "model/export/export.h"

#include "base/number.h"
#include <string.h>

static void print_constant(const Printer *printer, const char *digits) {
    fprintf(printer->stream, "%s%sf", digits, strpbrk(digits, ".e") ? "" : ".0");
}

#define HELPER(name, parameters, result)                                                           \
    "static float " name "(" parameters ") { return " result "; }\n"
#define UNARY(name, result)                                                                        \
    { name "(@a0)", LEVEL_ATOM, HELPER(name, "float a", result) }
#define BINARY(name, result)                                                                       \
    { name "(@a0, @b0)", LEVEL_ATOM, HELPER(name, "float a, float b", result) }

/* clang-format off */
const Dialect c_dialect = {
    {COMMON_FORMS("", "f(@a0)", LEVEL_ATOM),
     [LINEAL_MUL] = {"@a2 * @b3", LEVEL_PRODUCT},
     [LINEAL_DIV] = BINARY("quotient", "b == 0 ? 1 : a / b"),
     [LINEAL_AQ] = BINARY("analytic_quotient", "a / sqrtf(1 + b * b)"),
     [LINEAL_MIN] = BINARY("least", "a < b ? a : b"),
     [LINEAL_MAX] = BINARY("greatest", "a > b ? a : b"),
     [LINEAL_POW] = BINARY("power", "a == 0 && b < 0 ? 1 : powf(fabsf(a), b)"),
     [LINEAL_SQUARE] = UNARY("square", "a * a"),
     [LINEAL_LOG] = UNARY("logarithm", "a == 0 ? 0 : logf(fabsf(a))"),
     [LINEAL_ASIN] = UNARY("arcsine", "asinf(a > 1 ? 1 : a < -1 ? -1 : a)"),
     [LINEAL_AND] = BINARY("both", "a != 0 && b != 0"),
     [LINEAL_OR] = BINARY("either", "a != 0 || b != 0"),
     [LINEAL_XOR] = BINARY("only_one", "(a != 0) != (b != 0)"),
     [LINEAL_NAND] = BINARY("not_both", "a == 0 || b == 0"),
     [LINEAL_NOR] = BINARY("neither", "a == 0 && b == 0"),
     [LINEAL_NOT] = UNARY("is_false", "a == 0"),
     [LINEAL_ABS] = {"fabsf(@a0)", LEVEL_ATOM},
     [LINEAL_SQRT] = {"sqrtf(@A0)", LEVEL_ATOM},
     [NODE_SELECT] = {"@a0 ? @b1 : @c1", LEVEL_ANY}},
    "(", ")", 1, false, print_constant, print_plain_feature, print_plain_part};
/* clang-format on */

static void print_list(FILE *stream, const char *name, char *const *texts, size_t count) {
    fprintf(stream, "const char *const predict_%s[%zu] = {\n", name, count);
    for (size_t i = 0; i < count; i++) {
        fputs("    ", stream);
        print_quoted(stream, texts[i]);
        fputs(",\n", stream);
    }
    fputs("};\n\n", stream);
}

static void print_inputs(const Printer *printer) {
    bool any = false;
    for (const Node *node = printer->formula.nodes;
         node < printer->formula.nodes + printer->formula.count; node++) {
        if (node->op != NODE_FEATURE || !printer->facts[node - printer->formula.nodes].uses)
            continue;
        const uint32_t index = node->leaf.index;
        const ColumnInfo *info = &printer->model->columns->info[index];
        fprintf(printer->stream, "    const float f%u = (float)((isnan(x[%u]) ? %s : x[%u])",
                index + 1, index, number_format_real(info->fill).text, index);
        if (info->offset != 0)
            fprintf(printer->stream, " - %s", number_format_real(info->offset).text);
        fputs(");\n", printer->stream);
        any = true;
    }
    fputs(any ? "" : "    (void)x;\n", printer->stream);
}

static void print_vote(const Printer *printer) {
    FILE *stream = printer->stream;
    fputs("    const float votes[] = {\n", stream);
    print_scores(printer, "        ", NULL, "", ",\n");
    fprintf(stream,
            "    };\n    int best = 0;\n    for (int k = 1; k < %u; k++)\n"
            "        if (votes[k] > votes[best] || (isnan(votes[best]) && !isnan(votes[k])))\n"
            "            best = k;\n    return best;\n",
            printer->formula.width);
}

void export_c(const Printer *printer) {
    FILE *stream = printer->stream;
    const lineal_table *columns = printer->model->columns;
    fputs(
        "/* A model exported by Lineal. For its own rounding, compile with -ffp-contract=off. */\n"
        "#include <math.h>\n\n",
        stream);
    print_list(stream, "features", printer->names, columns->features);
    if (columns->classes)
        print_list(stream, "labels", columns->labels, columns->classes);
    if (model_has_times(printer->model)) {
        fputs("/* How the dates and times among them, or the result, are counted. */\n"
              "const char *const predict_times[][2] = {\n",
              stream);
        print_times(printer, "    {", print_quoted, ", \"", "\"},\n");
        fputs("};\n\n", stream);
    }
    print_helpers(printer, "float ", "(float a); /* yours to define */\n",
                  "(float a, float b); /* yours to define */\n");
    fprintf(stream,
            "\n/* x holds predict_features in order: NAN for a missing number, and 1 or 0 for a "
            "category.%s */\n"
            "%s predict(const double *x) {\n",
            columns->classes ? "\n * Returns an index into predict_labels." : "",
            columns->classes ? "int" : "double");
    print_inputs(printer);
    print_parts(printer, "    const float ", " = ", ";\n");
    if (columns->classes) {
        print_vote(printer);
    } else {
        fputs("    const float y = ", stream);
        print_output(printer, 0);
        fputs(";\n    return (double)y", stream);
        if (model_offset(printer->model) != 0)
            fprintf(stream, " + %s", number_format_real(model_offset(printer->model)).text);
        fputs(";\n", stream);
    }
    fputs("}\n", stream);
}

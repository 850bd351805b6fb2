/* A model as a C function that needs only libm. Users' text stands only in string literals. */
#include "model/export/export.h"

#include "base/number.h"
#include <string.h>

#define HELPER(name, parameters, result)                                                           \
    "static double " name "(" parameters ") { return " result "; }\n"
#define UNARY(name, result)                                                                        \
    { name "(@a0)", LEVEL_ATOM, HELPER(name, "double a", result) }
#define BINARY(name, result)                                                                       \
    { name "(@a0, @b0)", LEVEL_ATOM, HELPER(name, "double a, double b", result) }

/* clang-format off */
const Dialect c_dialect = {
    {COMMON_FORMS,
     [LINEAL_MUL] = {"@a2 * @b3", LEVEL_PRODUCT},
     [LINEAL_DIV] = BINARY("quotient", "b == 0 ? 1 : a / b"),
     [LINEAL_AQ] = BINARY("analytic_quotient", "a / sqrt(1 + b * b)"),
     [LINEAL_MIN] = BINARY("least", "a < b ? a : b"),
     [LINEAL_MAX] = BINARY("greatest", "a > b ? a : b"),
     [LINEAL_POW] = BINARY("power", "a == 0 && b < 0 ? 1 : pow(fabs(a), b)"),
     [LINEAL_SQUARE] = UNARY("square", "a * a"),
     [LINEAL_LOG] = UNARY("logarithm", "a == 0 ? 0 : log(fabs(a))"),
     [LINEAL_ASIN] = UNARY("arcsine", "asin(a > 1 ? 1 : a < -1 ? -1 : a)"),
     [LINEAL_AND] = BINARY("both", "a != 0 && b != 0"),
     [LINEAL_OR] = BINARY("either", "a != 0 || b != 0"),
     [LINEAL_XOR] = BINARY("only_one", "(a != 0) != (b != 0)"),
     [LINEAL_NAND] = BINARY("not_both", "a == 0 || b == 0"),
     [LINEAL_NOR] = BINARY("neither", "a == 0 && b == 0"),
     [LINEAL_NOT] = UNARY("is_false", "a == 0"),
     [LINEAL_ABS] = {"fabs(@a0)", LEVEL_ATOM},
     [LINEAL_SQRT] = {"sqrt(@A0)", LEVEL_ATOM},
     CHOICE_FORMS("", " < ", " > ", " ? @c1 : @d1", LEVEL_ANY)},
    "(", ")", 1, false, print_real_constant, print_plain_feature, print_plain_part, PLAIN_CALL,
    {"(double)", "(", ", ", ")"}};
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
    for (size_t index = 0; index < own_features(printer); index++) {
        if (printer->model->used[index])
            fprintf(printer->stream, "    const double f%zu = isnan(x[%zu]) ? %s : x[%zu];\n",
                    index + 1, index,
                    number_format_real(printer->model->columns->info[index].fill).text, index);
        any |= printer->model->used[index];
    }
    fputs(any ? "" : "    (void)x;\n", printer->stream);
}

static void print_group_constants(const Printer *printer) {
    const lineal_table *columns = printer->model->columns;
    FILE *stream = printer->stream;
    size_t count = 0;
    for (size_t feature = own_features(printer); feature < columns->features; feature++)
        count += printer->model->used[feature];
    if (!count)
        return;
    fprintf(stream, "    static const double constants[][%zu] = {\n", count);
    print_group_table(printer, NULL, "        {", "", "},\n");
    fprintf(stream, "    };\n    if (!(x[%zu] >= 0 && x[%zu] < %zu))\n        return NAN;\n",
            columns->group_feature, columns->group_feature, columns->group_count);
    for (size_t feature = own_features(printer), place = 0; feature < columns->features; feature++)
        if (printer->model->used[feature])
            fprintf(stream, "    const double f%zu = constants[(int)x[%zu]][%zu];\n", feature + 1,
                    columns->group_feature, place++);
}

static void print_vote(const Printer *printer) {
    FILE *stream = printer->stream;
    fputs("    const double votes[] = {\n", stream);
    print_scores(printer, "        ", NULL, "", ",\n");
    fprintf(stream,
            "    };\n    int best = 0;\n    for (int k = 1; k < %u; k++)\n"
            "        if (votes[k] > votes[best] || (isnan(votes[best]) && !isnan(votes[k])))\n"
            "            best = k;\n    return best;\n",
            printer->equation.width);
}

void export_c(const Printer *printer) {
    FILE *stream = printer->stream;
    const lineal_table *columns = printer->model->columns;
    fputs(
        "/* A model exported by Lineal. For its own rounding, compile with -ffp-contract=off. */\n"
        "#include <math.h>\n\n",
        stream);
    print_list(stream, "features", printer->names, own_features(printer));
    if (columns->groups) {
        fprintf(stream, "/* x[%zu] is the place of the row's group in this list. */\n",
                columns->group_feature);
        print_list(stream, "groups", columns->groups, columns->group_count);
    }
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
    print_group_constants(printer);
    print_parts(printer, "    const double ", " = ", ";\n");
    if (columns->classes) {
        print_vote(printer);
    } else {
        fputs("    return ", stream);
        print_output(printer, 0);
        fputs(";\n", stream);
    }
    fputs("}\n", stream);
}

/* A model as equations for people to read, with the operators of program text. */
#include "model/export/export.h"

#include "base/text.h"
#include <ctype.h>

/* A name that could be taken for a number or an expression stands in brackets. */
static void print_bracketed(FILE *stream, const char *name) {
    bool plain = !isdigit((unsigned char)*name);
    for (const char *at = name; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || *at == '_' || *at & 0x80);
    fputs(plain ? "" : "[", stream);
    print_text(stream, name);
    fputs(plain ? "" : "]", stream);
}

static void print_name(const Printer *printer, size_t column) {
    print_bracketed(printer->stream, printer->names[column]);
}

static void print_fraction(FILE *stream, Fraction fraction) {
    static const char *const pi_forms[] = {"*", "pi", "pi^2"};
    const bool bracketed = fraction.below != 1 && fraction.pi_power < 0;
    fputs(fraction.above < 0 ? "-" : "", stream);
    print_fraction_side(stream, fabs(fraction.above), fraction.pi_power, pi_forms);
    if (fraction.below == 1 && fraction.pi_power >= 0)
        return;
    fputs(bracketed ? "/(" : "/", stream);
    print_fraction_side(stream, fraction.below, -fraction.pi_power, pi_forms);
    fputs(bracketed ? ")" : "", stream);
}

static const Notation notation = {"@c4^%u", print_fraction};

/* clang-format off */
const Dialect text_dialect = {
    {COMMON_FORMS,
     LOGICAL_FORMS("", ""),
     [LINEAL_MUL] = {"@a2*@b2", LEVEL_PRODUCT},
     [LINEAL_DIV] = {"@a2/@b3", LEVEL_PRODUCT, "x/0 is 1"},
     [LINEAL_AQ] = {"@a2/sqrt(1 + @b4^2)", LEVEL_PRODUCT},
     [LINEAL_POW] = {"@A4^@b4", LEVEL_POWER, "0^-x is 1"},
     [LINEAL_LOG] = {"log(@A0)", LEVEL_ATOM, "log(0) is 0"},
     [LINEAL_SQUARE] = {"@a4^2", LEVEL_POWER},
     [LINEAL_ASIN] = {"asin(@a0)", LEVEL_ATOM, "asin stops at -1 and 1"},
     [LINEAL_ABS] = {"|@a0|", LEVEL_ATOM},
     [LINEAL_SQRT] = {"sqrt(@A0)", LEVEL_ATOM},
     CHOICE_FORMS("@c1 if ", " < ", " > ", " else @d1", LEVEL_ANY)},
    "(", ")", 8, true, print_plain_constant, print_name, print_plain_part, PLAIN_CALL, PLAIN_CALL,
    .notation = &notation};
/* clang-format on */

/* Of two classes, the second wins where a logical formula holds. */
static bool is_proposition(const Printer *printer) {
    const Equation *equation = &printer->equation;
    return equation->width == 2 && !equation->outputs[0] &&
           operator_has(printer->nodes[equation->outputs[1]].op, OPERATOR_LOGICAL);
}

void export_text(const Printer *printer) {
    FILE *stream = printer->stream;
    const lineal_table *columns = printer->model->columns;
    print_parts(printer, "", " = ", "\n");
    if (is_proposition(printer)) {
        print_name(printer, columns->features);
        fputs(" is ", stream);
        print_text(stream, columns->labels[1]);
        fputs(" where ", stream);
        print_output(printer, 1);
        fputc('\n', stream);
        return;
    }
    print_scores(printer, "score(", print_text, ") = ", "\n");
    print_name(printer, columns->features);
    fputs(columns->classes ? " = the class with the highest score" : " = ", stream);
    if (!columns->classes)
        print_output(printer, 0);
    fputc('\n', stream);
    print_group_list(printer, "with ", "\n");
    print_group_table(printer, print_text, "  ", ": ", "\n");
    print_guards(printer, "where ", "\n");
    print_times(printer, "where ", print_bracketed, " is in ", "\n");
}

/* Without the remarks, and without the classes whose score is 0. */
void export_line(const Printer *printer) {
    const lineal_table *columns = printer->model->columns;
    print_parts(printer, "", " = ", "; ");
    if (!columns->classes)
        print_output(printer, 0);
    const char *joint = "";
    for (uint32_t label = 0; label < columns->classes; label++) {
        if (!printer->equation.outputs[label] && (*joint || label + 1 < columns->classes))
            continue;
        fputs(joint, printer->stream);
        print_text(printer->stream, columns->labels[label]);
        fputs(": ", printer->stream);
        print_output(printer, label);
        joint = "; ";
    }
    fputc('\n', printer->stream);
}

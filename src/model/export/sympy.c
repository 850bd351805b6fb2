/* A model as one expression that sympy.sympify reads. For classes it is a Dict of their scores. */
#include "model/export/export.h"

static void print_symbol(const Printer *printer, size_t feature) {
    fputs("Symbol(", printer->stream);
    print_quoted(printer->stream, printer->names[feature]);
    fputc(')', printer->stream);
}

static void print_part(const Printer *printer, uint32_t number) {
    fprintf(printer->stream, "Symbol(\"%s%u\")", printer->prefix, number);
}

/* SymPy unfolds a Piecewise within a condition, and then divides by the zero that it guards. */
#define IS_ZERO(operand) "(1 - sign(" operand ")**2)"

/* clang-format off */
const Dialect sympy_dialect = {
    {COMMON_FORMS,
     [LINEAL_MUL] = {"@a2*@b2", LEVEL_PRODUCT},
     [LINEAL_DIV] = {"@a2/@b3", LEVEL_PRODUCT, NULL,
                     "Piecewise((1, Eq(@b0, 0)), (@a2/@b3, True))",
                     "((@a2*sign(@b0)**2 + " IS_ZERO("@b0") ")/(@b1 + " IS_ZERO("@b0") "))"},
     [LINEAL_AQ] = {"@a2/sqrt(1 + @b4**2)", LEVEL_PRODUCT},
     [LINEAL_MIN] = {"Min(@a0, @b0)", LEVEL_ATOM},
     [LINEAL_MAX] = {"Max(@a0, @b0)", LEVEL_ATOM},
     [LINEAL_POW] = {"@A4**@b4", LEVEL_POWER, NULL,
                     "Piecewise((1, And(Eq(@a0, 0), Lt(@b0, 0))), (@A4**@b4, True))",
                     "((@A1 + " IS_ZERO("@a0") "*Max(0, -sign(@b0)))**@b4)"},
     [LINEAL_LOG] = {"log(@A0)", LEVEL_ATOM, NULL,
                     "Piecewise((0, Eq(@a0, 0)), (log(@A0), True))",
                     "log(@A1 + " IS_ZERO("@a0") ")"},
     [LINEAL_SQUARE] = {"@a4**2", LEVEL_POWER},
     [LINEAL_ASIN] = {"asin(Max(-1, Min(1, @a0)))", LEVEL_ATOM},
     [LINEAL_AND] = {"sign(@a2*@b2)**2", LEVEL_POWER},
     [LINEAL_OR] = {"sign(Abs(@a0) + Abs(@b0))", LEVEL_ATOM},
     [LINEAL_XOR] = {"Abs(sign(@a0)**2 - sign(@b0)**2)", LEVEL_ATOM},
     [LINEAL_NAND] = {IS_ZERO("@a2*@b2"), LEVEL_ATOM},
     [LINEAL_NOR] = {IS_ZERO("Abs(@a0) + Abs(@b0)"), LEVEL_ATOM},
     [LINEAL_NOT] = {IS_ZERO("@a0"), LEVEL_ATOM},
     [LINEAL_ABS] = {"Abs(@a0)", LEVEL_ATOM},
     [LINEAL_SQRT] = {"sqrt(@A0)", LEVEL_ATOM},
     CHOICE_FORMS("Piecewise((@c0, ", " < ", " > ", "), (@d0, True))", LEVEL_ATOM)},
    "(", ")", 24, true, print_plain_constant, print_symbol, print_part,
    PLAIN_CALL, {"Function(\"", "\")(", ", ", ")"}, .substitutes = true};
/* clang-format on */

void export_sympy(const Printer *printer) {
    FILE *stream = printer->stream;
    const lineal_table *columns = printer->model->columns;
    const bool wrapped = printer->parts || columns->classes;
    fputs(columns->classes ? "(Dict({" : wrapped ? "((" : "", stream);
    print_scores(printer, "\n  Symbol(", print_quoted, "): ", ",");
    if (!columns->classes)
        print_output(printer, 0);
    fputs(columns->classes ? "})" : wrapped ? ")" : "", stream);
    print_parts(printer, "\n .xreplace({", ": ", "})");
    fputs(wrapped ? ")" : "", stream);
    print_times(printer, "  # ", print_quoted, " is in ", "");
    fputc('\n', stream);
}

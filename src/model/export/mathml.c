/* A model as MathML, which browsers typeset without a script. Each equation is a math element. */
#include "model/export/export.h"

#include <stdlib.h>
#include <string.h>

#define OPEN "<mrow><mo>(</mo>"
#define CLOSE "<mo>)</mo></mrow>"
#define CALL(name, operands) "<mrow><mi>" name "</mi>" OPEN operands CLOSE "</mrow>"
#define BY_NAME                                                                                    \
    { "<mrow><mi>", "</mi>" OPEN, "<mo>,</mo>", CLOSE "</mrow>" }
#define ROW(text) "<mrow>" text "</mrow>"
#define MINUS "<mo>&#8722;</mo>"
#define TIMES "<mo>&#183;</mo>"
#define EQUATION "<math displaystyle='true'>"

static void print_escaped(FILE *stream, const char *text) {
    fputs("<mi>", stream);
    for (; *text; text++)
        if (strchr("<>&\"'", *text))
            fprintf(stream, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text, stream);
    fputs("</mi>", stream);
}

static void print_name(const Printer *printer, size_t feature) {
    const bool category = printer->model->columns->info[feature].category;
    fputs(category ? "<mrow><mo>[</mo>" : "", printer->stream);
    print_escaped(printer->stream, printer->names[feature]);
    fputs(category ? "<mo>]</mo></mrow>" : "", printer->stream);
}

static void print_constant(const Printer *printer, const char *digits) {
    const bool negative = *digits == '-';
    const int length = (int)strcspn(digits += negative, "e");
    fprintf(printer->stream, "<mrow>%s<mn>%.*s</mn>", negative ? MINUS : "", length, digits);
    const long exponent = digits[length] ? strtol(digits + length + 1, NULL, 10) : 0;
    if (exponent)
        fprintf(printer->stream, "<mo>&#215;</mo><msup><mn>10</mn><mn>%s%ld</mn></msup>",
                exponent < 0 ? "&#8722;" : "", labs(exponent));
    fputs("</mrow>", printer->stream);
}

static void print_part(const Printer *printer, uint32_t number) {
    fprintf(printer->stream, "<msub><mi>t</mi><mn>%u</mn></msub>", number);
}

static void print_side(FILE *stream, double whole, int pi_power) {
    fputs("<mrow>", stream);
    if (whole != 1 || pi_power <= 0)
        fprintf(stream, "<mn>%d</mn>", (int)whole);
    if (pi_power > 0)
        fputs(pi_power == 1 ? "<mi>&#960;</mi>" : "<msup><mi>&#960;</mi><mn>2</mn></msup>", stream);
    fputs("</mrow>", stream);
}

static void print_fraction(FILE *stream, Fraction fraction) {
    const bool divides = fraction.below != 1 || fraction.pi_power < 0;
    fprintf(stream, "<mrow>%s%s", fraction.above < 0 ? MINUS : "", divides ? "<mfrac>" : "");
    print_side(stream, fabs(fraction.above), fraction.pi_power);
    if (divides)
        print_side(stream, fraction.below, -fraction.pi_power);
    fputs(divides ? "</mfrac></mrow>" : "</mrow>", stream);
}

static const Notation notation = {"<msup>" ROW("@c4") "<mn>%u</mn></msup>", print_fraction};

/* clang-format off */
const Dialect mathml_dialect = {
    {[LINEAL_ADD] = {"@a1<mo>+</mo>@b2", LEVEL_SUM},
     [LINEAL_SUB] = {"@a1" MINUS "@b2", LEVEL_SUM},
     [LINEAL_NEG] = {ROW(MINUS "@a3"), LEVEL_PRODUCT},
     LOGICAL_FORMS("<mo>", "</mo>"),
     [LINEAL_MUL] = {"@a2" TIMES "@b2", LEVEL_PRODUCT},
     [LINEAL_DIV] = {"<mfrac>" ROW("@a0") ROW("@b0") "</mfrac>", LEVEL_POWER, "x/0 is 1"},
     [LINEAL_AQ] = {"<mfrac>" ROW("@a0") "<msqrt><mn>1</mn><mo>+</mo><msup>" ROW("@b4")
                    "<mn>2</mn></msup></msqrt></mfrac>", LEVEL_POWER},
     [LINEAL_POW] = {"<msup>" ROW("@A4") ROW("@b0") "</msup>", LEVEL_POWER, "0^-x is 1"},
     [LINEAL_SQUARE] = {"<msup>" ROW("@a4") "<mn>2</mn></msup>", LEVEL_POWER},
     [LINEAL_SQRT] = {"<msqrt>@A0</msqrt>", LEVEL_POWER},
     [LINEAL_ABS] = {"<mrow><mo>|</mo>@a0<mo>|</mo></mrow>", LEVEL_ATOM},
     [LINEAL_LOG] = {CALL("log", "@A0"), LEVEL_ATOM, "log(0) is 0"},
     [LINEAL_ASIN] = {CALL("arcsin", "@a0"), LEVEL_ATOM, "arcsin stops at -1 and 1"},
     CHOICE_FORMS("@c1<mtext>&#160;if&#160;</mtext>", "<mo>&lt;</mo>", "<mo>&gt;</mo>",
                  "<mtext>&#160;else&#160;</mtext>@d1", LEVEL_ANY)},
    OPEN, CLOSE, 8, true, print_constant, print_name, print_part, BY_NAME, BY_NAME,
    .full_names = true, .notation = &notation};
/* clang-format on */

void export_mathml(const Printer *printer) {
    FILE *stream = printer->stream;
    const lineal_table *columns = printer->model->columns;
    print_parts(printer, EQUATION, "<mo>=</mo>", "</math>\n");
    print_scores(printer, EQUATION "<mi>score</mi>" OPEN, print_escaped, CLOSE "<mo>=</mo>",
                 "</math>\n");
    fputs(EQUATION, stream);
    print_escaped(stream, printer->names[columns->features]);
    fputs("<mo>=</mo>", stream);
    if (columns->classes)
        fputs("<mtext>the class with the highest score</mtext>", stream);
    else
        print_output(printer, 0);
    fputs("</math>\n", stream);
    print_guards(printer, EQUATION "<mtext>where ", "</mtext></math>\n");
    print_times(printer, EQUATION "<mtext>where&#160;</mtext>", print_escaped,
                "<mtext>&#160;is in ", "</mtext></math>\n");
}

/* A model as aligned equations, for math mode with amsmath. */
#include "model/export/export.h"

#include "base/common.h"
#include <stdlib.h>
#include <string.h>

/* What TeX would take for a command, and what pdflatex lacks in text. */
static const char *const spellings[][2] = {
    {"\\", "\\backslash"}, {"{", "\\{"},          {"}", "\\}"},     {"$", "\\$"},
    {"&", "\\&"},          {"#", "\\#"},          {"%", "\\%"},     {"_", "\\_"},
    {"^", "\\hat{\\ }"},   {"~", "\\sim"},        {"<", "{<}"},     {">", "{>}"},
    {"|", "\\vert"},       {"°", "{}^\\circ"},    {"²", "{}^2"},    {"³", "{}^3"},
    {"µ", "\\mu"},         {"α", "\\alpha"},      {"β", "\\beta"},  {"γ", "\\gamma"},
    {"δ", "\\delta"},      {"ε", "\\varepsilon"}, {"ζ", "\\zeta"},  {"η", "\\eta"},
    {"θ", "\\theta"},      {"ι", "\\iota"},       {"κ", "\\kappa"}, {"λ", "\\lambda"},
    {"μ", "\\mu"},         {"ν", "\\nu"},         {"ξ", "\\xi"},    {"π", "\\pi"},
    {"ρ", "\\rho"},        {"σ", "\\sigma"},      {"τ", "\\tau"},   {"υ", "\\upsilon"},
    {"φ", "\\varphi"},     {"χ", "\\chi"},        {"ψ", "\\psi"},   {"ω", "\\omega"},
    {"Γ", "\\Gamma"},      {"Δ", "\\Delta"},      {"Θ", "\\Theta"}, {"Λ", "\\Lambda"},
    {"Ξ", "\\Xi"},         {"Π", "\\Pi"},         {"Σ", "\\Sigma"}, {"Φ", "\\Phi"},
    {"Ψ", "\\Psi"},        {"Ω", "\\Omega"}};

/* Symbols go outside \text, where LaTeX and MathJax agree on them. */
static void print_escaped(FILE *stream, const char *text) {
    bool in_text = false;
    fputc('{', stream);
    while (*text) {
        size_t i = 0;
        while (i < COUNT_OF(spellings) &&
               strncmp(text, spellings[i][0], strlen(spellings[i][0])) != 0)
            i++;
        bool plain = i == COUNT_OF(spellings);
        fputs(plain == in_text ? "" : plain ? "\\text{" : "}", stream);
        in_text = plain;
        if (plain)
            fputc((unsigned char)*text < ' ' || *text == 0x7f ? ' ' : *text, stream);
        else
            fputs(spellings[i][1], stream);
        text += plain ? 1 : strlen(spellings[i][0]);
    }
    fputs(in_text ? "}}" : "}", stream);
}

static void print_name(const Printer *printer, size_t feature) {
    bool category = printer->model->columns->info[feature].category;
    fputs(category ? "[" : "", printer->stream);
    print_escaped(printer->stream, printer->names[feature]);
    fputs(category ? "]" : "", printer->stream);
}

static void print_constant(const Printer *printer, const char *digits) {
    int length = (int)strcspn(digits, "e");
    fprintf(printer->stream, "%.*s", length, digits);
    if (digits[length])
        fprintf(printer->stream, " \\cdot 10^{%ld}", strtol(digits + length + 1, NULL, 10));
}

static void print_part(const Printer *printer, uint32_t number) {
    fprintf(printer->stream, "t_{%u}", number);
}

static void print_fraction(FILE *stream, Fraction fraction) {
    static const char *const pi_forms[] = {" ", "\\pi", "\\pi^{2}"};
    const bool divides = fraction.below != 1 || fraction.pi_power < 0;
    fprintf(stream, "%s%s", fraction.above < 0 ? "-" : "", divides ? "\\frac{" : "");
    print_fraction_side(stream, fabs(fraction.above), fraction.pi_power, pi_forms);
    if (!divides)
        return;
    fputs("}{", stream);
    print_fraction_side(stream, fraction.below, -fraction.pi_power, pi_forms);
    fputc('}', stream);
}

static const Notation notation = {"{@c4}^{%u}", print_fraction};

/* clang-format off */
const Dialect latex_dialect = {
    {COMMON_FORMS,
     LOGICAL_FORMS("\\operatorname{", "}"),
     [LINEAL_MUL] = {"@a2 \\cdot @b2", LEVEL_PRODUCT},
     [LINEAL_DIV] = {"\\frac{@a0}{@b0}", LEVEL_POWER, "x/0 = 1"},
     [LINEAL_AQ] = {"\\frac{@a0}{\\sqrt{1 + {@b4}^{2}}}", LEVEL_POWER},
     [LINEAL_POW] = {"{@A4}^{@b0}", LEVEL_POWER, "0^{-x} = 1"},
     [LINEAL_LOG] = {"\\log\\left(@A0\\right)", LEVEL_POWER, "\\log 0 = 0"},
     [LINEAL_SQUARE] = {"{@a4}^{2}", LEVEL_POWER},
     [LINEAL_ASIN] = {"\\arcsin\\left(@a0\\right)", LEVEL_POWER,
                      "\\arcsin \\text{ stops at } \\pm 1"},
     [LINEAL_ABS] = {"\\left|@a0\\right|", LEVEL_ATOM},
     [LINEAL_SQRT] = {"\\sqrt{@A0}", LEVEL_POWER},
     CHOICE_FORMS("\\begin{cases}{@c0} & \\text{if } ", " < ", " > ",
                  " \\\\ {@d0} & \\text{otherwise}\\end{cases}", LEVEL_ANY)},
    "\\left(", "\\right)", 8, true, print_constant, print_name, print_part,
    {"\\", "\\left(", ", ", "\\right)"}, {"\\operatorname{", "}\\left(", ", ", "\\right)"},
    .full_names = true, .notation = &notation};
/* clang-format on */

void export_latex(const Printer *printer) {
    FILE *stream = printer->stream;
    const lineal_table *columns = printer->model->columns;
    fputs("\\begin{aligned}\n", stream);
    print_parts(printer, "", " &= ", " \\\\\n");
    print_scores(printer, "s_", print_escaped, " &= ", " \\\\\n");
    print_escaped(stream, printer->names[columns->features]);
    fputs(columns->classes ? " &= \\arg\\max_k s_k" : " &= ", stream);
    if (!columns->classes)
        print_output(printer, 0);
    print_guards(printer, " \\\\\n&\\text{where } ", "");
    print_times(printer, " \\\\\n&\\text{where } ", print_escaped, " \\text{ is in ", "}");
    fputs("\n\\end{aligned}\n", stream);
}

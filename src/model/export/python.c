/* A model as a Python module that needs only NumPy. Users' text stands only in string literals. */
#include "model/export/export.h"

#include "base/number.h"
#include <string.h>

#define HELPER(name, parameters, result)                                                           \
    "def " name "(" parameters "):\n    return " result "\n\n\n"
#define BINARY(name, result)                                                                       \
    { name "(@a0, @b0)", LEVEL_ATOM, HELPER(name, "a, b", result) }

/* clang-format off */
const Dialect python_dialect = {
    {COMMON_FORMS,
     [LINEAL_MUL] = {"@a2 * @b3", LEVEL_PRODUCT},
     [LINEAL_DIV] = BINARY("_div", "np.where(b == 0, 1.0, a / b)"),
     [LINEAL_AQ] = BINARY("_aq", "a / np.sqrt(1.0 + b * b)"),
     [LINEAL_MIN] = BINARY("_min", "np.where(a < b, a, b)"),
     [LINEAL_MAX] = BINARY("_max", "np.where(a > b, a, b)"),
     [LINEAL_POW] = BINARY("_pow", "np.where((a == 0) & (b < 0), 1.0, np.abs(a) ** b)"),
     [LINEAL_LOG] = {"_log(@a0)", LEVEL_ATOM,
                     HELPER("_log", "a", "np.where(a == 0, 0.0, np.log(np.abs(a)))")},
     [LINEAL_ASIN] = {"np.arcsin(np.clip(@a0, -1.0, 1.0))", LEVEL_ATOM},
     [LINEAL_AND] = {"np.float64(np.logical_and(@a0, @b0))", LEVEL_ATOM},
     [LINEAL_OR] = {"np.float64(np.logical_or(@a0, @b0))", LEVEL_ATOM},
     [LINEAL_XOR] = {"np.float64(np.logical_xor(@a0, @b0))", LEVEL_ATOM},
     [LINEAL_NAND] = {"np.float64(~np.logical_and(@a0, @b0))", LEVEL_ATOM},
     [LINEAL_NOR] = {"np.float64(~np.logical_or(@a0, @b0))", LEVEL_ATOM},
     [LINEAL_NOT] = {"np.float64(np.logical_not(@a0))", LEVEL_ATOM},
     [LINEAL_ABS] = {"np.abs(@a0)", LEVEL_ATOM},
     [LINEAL_SQRT] = {"np.sqrt(@A0)", LEVEL_ATOM},
     CHOICE_FORMS("np.where(", " < ", " > ", ", @c0, @d0)", LEVEL_ATOM)},
    "(", ")", 1, false, print_real_constant, print_plain_feature, print_plain_part,
    {"np.", "(", ", ", ")"}, PLAIN_CALL, .full_names = true};
/* clang-format on */

void export_python(const Printer *printer) {
    FILE *stream = printer->stream;
    fputs("\"\"\"A model exported by Lineal.\"\"\"\n\n", stream);
    python_print_readers(printer);
    const char *undefined = " = None  # yours to define, on arrays\n\n\n";
    print_helpers(printer, "", undefined, undefined);
    fprintf(
        stream,
        "@np.errstate(all=\"ignore\")\ndef predict(X):\n"
        "    \"\"\"X is rows of COLUMNS, or a data frame or dict. None and NaN are missing.\"\"\"\n"
        "    rows, column = _COLUMNS.find(X)\n");
    print_times(printer, "    # ", print_quoted, " becomes ", "\n");
    python_print_inputs(printer);
    print_parts(printer, "    ", " = ", "\n");
    fprintf(stream, "    y = np.empty((rows, %u))\n", printer->equation.width);
    for (uint32_t output = 0; output < printer->equation.width; output++) {
        fprintf(stream, "    y[:, %u] = ", output);
        print_output(printer, output);
        fputc('\n', stream);
    }
    if (printer->model->columns->classes)
        fputs("    return np.array(LABELS)[np.argmax(np.where(np.isnan(y), -np.inf, y), axis=1)]\n",
              stream);
    else
        fputs("    return y[:, 0]\n", stream);
}

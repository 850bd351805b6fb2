/* A model as a Python module that needs only NumPy. Users' text stands only in string literals. */
#include "model/export/export.h"

#include "base/number.h"
#include <string.h>

static void print_constant(const Printer *printer, const char *digits) {
    fprintf(printer->stream, "F(%s)", digits);
}

#define HELPER(name, parameters, result)                                                           \
    "def " name "(" parameters "):\n    return " result "\n\n\n"
#define BINARY(name, result)                                                                       \
    { name "(@a0, @b0)", LEVEL_ATOM, HELPER(name, "a, b", result) }

/* clang-format off */
const Dialect python_dialect = {
    {COMMON_FORMS("np.", "(@a0)", LEVEL_ATOM),
     [LINEAL_MUL] = {"@a2 * @b3", LEVEL_PRODUCT},
     [LINEAL_DIV] = BINARY("_div", "np.where(b == 0, F(1), a / b)"),
     [LINEAL_AQ] = BINARY("_aq", "a / np.sqrt(F(1) + b * b)"),
     [LINEAL_MIN] = BINARY("_min", "np.where(a < b, a, b)"),
     [LINEAL_MAX] = BINARY("_max", "np.where(a > b, a, b)"),
     [LINEAL_POW] = BINARY("_pow", "np.where((a == 0) & (b < 0), F(1), np.abs(a) ** b)"),
     [LINEAL_LOG] = {"_log(@a0)", LEVEL_ATOM,
                     HELPER("_log", "a", "np.where(a == 0, F(0), np.log(np.abs(a)))")},
     [LINEAL_SQUARE] = {"np.square(@a0)", LEVEL_ATOM},
     [LINEAL_ABS] = {"np.abs(@a0)", LEVEL_ATOM},
     [LINEAL_SQRT] = {"np.sqrt(@A0)", LEVEL_ATOM},
     [NODE_SELECT] = {"np.where(@a0, @b0, @c0)", LEVEL_ATOM}},
    "(", ")", 1, false, print_constant, print_plain_feature, print_plain_part};
/* clang-format on */

static const char readers[] =
    "\n\ndef _table(X):\n"
    "    if BY_NAME and hasattr(X, \"keys\"):\n"
    "        return len(X[next(iter(X.keys()))]), lambda i: np.asarray(X[COLUMNS[i]])\n"
    "    X = np.asarray(X, dtype=getattr(X, \"dtype\", object))\n"
    "    if X.ndim != 2 or X.shape[1] != len(COLUMNS):\n"
    "        raise ValueError(f\"X must have rows of {len(COLUMNS)} values; its shape is "
    "{X.shape}\")\n"
    "    return len(X), lambda i: X[:, i]\n\n\n"
    "def _number(cells, fill, offset):\n"
    "    values = cells.astype(float)\n"
    "    return (np.where(np.isnan(values), fill, values) - offset).astype(F)\n\n\n"
    "def _category(cells, text):\n"
    "    return np.array([str(cell).strip() in (text, text + \".0\") for cell in cells], F)\n\n\n";

static void print_columns(const Printer *printer) {
    const lineal_table *columns = printer->model->columns;
    FILE *stream = printer->stream;
    fprintf(stream, "BY_NAME = %s\nCOLUMNS = [\n", columns->named ? "True" : "False");
    for (size_t input = 0; input < columns->inputs; input++) {
        fputs("    ", stream);
        print_quoted(stream, columns->info[input].category ? columns->info[input].source
                                                           : printer->names[input]);
        fputs(",\n", stream);
    }
    fputs(columns->classes ? "]\nLABELS = [" : "", stream);
    for (size_t label = 0; label < columns->classes; label++) {
        fputs(label ? ", " : "", stream);
        print_quoted(stream, columns->labels[label]);
    }
    fputs("]\n", stream);
}

static void print_inputs(const Printer *printer) {
    const lineal_table *columns = printer->model->columns;
    for (size_t feature = 0; feature < columns->features; feature++) {
        const ColumnInfo *info = &columns->info[feature];
        if (!printer->model->used[feature])
            continue;
        size_t input = 0;
        while (columns->info[input].position != info->position)
            input++;
        fprintf(printer->stream, "    f%zu = _%s(column(%zu), ", feature + 1,
                info->category ? "category" : "number", input);
        if (info->category)
            print_quoted(printer->stream, info->category);
        else
            fprintf(printer->stream, "%s, %s", number_format_real(info->fill).text,
                    number_format_real(info->offset).text);
        fputs(")\n", printer->stream);
    }
}

void export_python(const Printer *printer) {
    FILE *stream = printer->stream;
    fputs("\"\"\"A model exported by Lineal. It computes in float32, as Lineal does.\"\"\"\n\n"
          "import numpy as np\n\nF = np.float32\n",
          stream);
    print_columns(printer);
    fputs(readers, stream);
    const char *undefined = " = None  # yours to define, on arrays\n\n\n";
    print_helpers(printer, "", undefined, undefined);
    fprintf(
        stream,
        "@np.errstate(all=\"ignore\")\ndef predict(X):\n"
        "    \"\"\"X is rows of COLUMNS, or a data frame or dict. None and NaN are missing.\"\"\"\n"
        "    rows, column = _table(X)\n");
    print_inputs(printer);
    print_parts(printer, "    ", " = ", "\n");
    fprintf(stream, "    y = np.empty((rows, %u))\n", printer->formula.width);
    for (uint32_t output = 0; output < printer->formula.width; output++) {
        fprintf(stream, "    y[:, %u] = ", output);
        print_output(printer, output);
        fputc('\n', stream);
    }
    if (printer->model->columns->classes)
        fputs("    return np.array(LABELS)[np.argmax(np.where(np.isnan(y), -np.inf, y), axis=1)]\n",
              stream);
    else if (model_offset(printer->model) != 0)
        fprintf(stream, "    return y[:, 0] + %s\n",
                number_format_real(model_offset(printer->model)).text);
    else
        fputs("    return y[:, 0]\n", stream);
}

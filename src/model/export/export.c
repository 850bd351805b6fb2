/* Choosing the form that a model is written in. */
#include "model/export/export.h"

#include "base/common.h"
#include "base/error.h"
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    const Dialect *dialect;
    Export *write;
} forms[] = {{"c", &c_dialect, export_c},
             {"python", &python_dialect, export_python},
             {"sympy", &sympy_dialect, export_sympy},
             {"latex", &latex_dialect, export_latex},
             {"dot", &text_dialect, export_dot},
             {"text", &text_dialect, export_text}};

static lineal_status write_form(const lineal_model *model, const char *form, FILE *stream,
                                lineal_error *error) {
    if (!strcmp(form, "program"))
        return export_program(model, stream, error);
    if (!strcmp(form, "json"))
        return model_write_json(model, stream) ? LINEAL_OK : OUT_OF_MEMORY(error);
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (!strcmp(form, forms[i].name)) {
            Printer printer;
            bool opened = printer_open(&printer, model, forms[i].dialect, stream);
            if (opened)
                forms[i].write(&printer);
            printer_clear(&printer);
            return opened ? LINEAL_OK : OUT_OF_MEMORY(error);
        }
    return FAIL(
        error, LINEAL_BAD_SETTING,
        "there is no form '%.40s'; there are program, c, python, sympy, latex, dot, text and json",
        form);
}

lineal_status lineal_model_export(const lineal_model *model, const char *form, char **text,
                                  lineal_error *error) {
    size_t size;
    *text = NULL;
    FILE *stream = open_memstream(text, &size);
    if (!stream)
        return OUT_OF_MEMORY(error);
    lineal_status status = write_form(model, form, stream, error);
    bool lost = ferror(stream);
    if ((fclose(stream) || lost || !*text) && !status)
        status = OUT_OF_MEMORY(error);
    if (status) {
        free(*text);
        *text = NULL;
    }
    return status;
}

/* Choosing the form that a model is written in. */
#include "model/export/export.h"

#include "base/common.h"
#include "base/error.h"
#include "model/export/rounding.h"
#include <stdlib.h>
#include <string.h>

/* Where a formula merely has a pole, fewer rows than this are near it. */
static const double share_worth_a_warning = 1e-3;

/* A change is noticeable from this share of the prediction and of the target's spread. */
static const double noticeable = 1e-4;

typedef struct {
    const char *name;
    const Dialect *dialect; /* NULL for the two that are not formulas */
    Export *write;
    Rounding rounding;      /* of those that are run */
    const char *comment[2]; /* around a first line; NULL if it cannot have one */
} ExportForm;

static const ExportForm forms[] = {
    {"program"},
    {"c", &c_dialect, export_c, ROUNDS_FUNCTIONS, {"/* ", " */"}},
    {"python", &python_dialect, export_python, ROUNDS_FUNCTIONS, {"# ", ""}},
    {"sympy", &sympy_dialect, export_sympy, ROUNDS_EVERYTHING},
    {"latex", &latex_dialect, export_latex},
    {"mathml", &mathml_dialect, export_mathml},
    {"dot", &text_dialect, export_dot},
    {"text", &text_dialect, export_text},
    {"line", &text_dialect, export_line},
    {"json"}};

typedef lineal_status Writer(const lineal_model *model, const ExportForm *form, FILE *stream,
                             lineal_error *error);

static lineal_status print_rounding(const lineal_model *model, const ExportForm *form,
                                    const char *const *around, FILE *stream, lineal_error *error) {
    double share = 0;
    if (form->rounding &&
        !rounding_magnified(model, &model->equation, form->rounding, noticeable, &share))
        return OUT_OF_MEMORY(error);
    if (share >= share_worth_a_warning)
        fprintf(stream,
                "%sThe formula magnifies rounding, so this export may disagree with Lineal's "
                "predictions on about %.0f in 1000 rows.%s\n",
                around[0], 1000 * share, around[1]);
    return LINEAL_OK;
}

static lineal_status write_warning(const lineal_model *model, const ExportForm *form, FILE *stream,
                                   lineal_error *error) {
    return print_rounding(model, form, (const char *const[]){"", ""}, stream, error);
}

static lineal_status write_form(const lineal_model *model, const ExportForm *form, FILE *stream,
                                lineal_error *error) {
    if (!strcmp(form->name, "program") && model->columns->groups)
        return FAIL(error, LINEAL_BAD_DATA,
                    "a program cannot hold constants for each group; export it as c or python");
    if (!strcmp(form->name, "program"))
        return export_program(model, stream, error);
    if (!form->dialect)
        return model_write_json(model, stream) ? LINEAL_OK : OUT_OF_MEMORY(error);
    if (*form->comment && print_rounding(model, form, form->comment, stream, error))
        return LINEAL_NO_MEMORY;
    Printer printer;
    bool opened = printer_open(&printer, model, form->dialect, stream);
    if (opened)
        form->write(&printer);
    printer_clear(&printer);
    return opened ? LINEAL_OK : OUT_OF_MEMORY(error);
}

static lineal_status write_text(Writer *writer, const lineal_model *model, const char *name,
                                char **text, lineal_error *error) {
    if (text)
        *text = NULL;
    REQUIRE(model, error);
    REQUIRE(name, error);
    REQUIRE(text, error);
    const ExportForm *form = forms;
    while (strcmp(name, form->name) != 0)
        if (++form == forms + COUNT_OF(forms))
            return FAIL(error, LINEAL_BAD_SETTING,
                        "there is no form '%.40s'; there are program, c, python, sympy, latex, "
                        "mathml, dot, text, line and json",
                        name);
    size_t size;
    FILE *stream = open_memstream(text, &size);
    if (!stream)
        return OUT_OF_MEMORY(error);
    lineal_model view = {0};
    const bool viewed = model->columns->groups && !model->group_constants && form->dialect;
    lineal_status status = viewed && !model_open_view(&view, model)
                               ? OUT_OF_MEMORY(error)
                               : writer(viewed ? &view : model, form, stream, error);
    lineal_table_destroy(view.columns);
    bool lost = ferror(stream);
    if ((fclose(stream) || lost || !*text) && !status)
        status = OUT_OF_MEMORY(error);
    if (status) {
        free(*text);
        *text = NULL;
    }
    return status;
}

lineal_status lineal_model_export(const lineal_model *model, const char *form, char **text,
                                  lineal_error *error) {
    return write_text(write_form, model, form, text, error);
}

lineal_status lineal_model_export_warning(const lineal_model *model, const char *form, char **text,
                                          lineal_error *error) {
    return write_text(write_warning, model, form, text, error);
}

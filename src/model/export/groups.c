/* The constants of a model's groups, in its exports. The formula reads them as further features. */
#include "model/export/export.h"

#include "base/text.h"

size_t own_features(const Printer *printer) {
    return printer->model->columns->features - printer->model->group_constants;
}

void print_group_list(const Printer *printer, const char *before, const char *after) {
    const lineal_model *model = printer->model;
    bool any = false;
    for (size_t feature = own_features(printer); feature < model->columns->features; feature++)
        if (model->used[feature]) {
            fputs(any ? ", " : before, printer->stream);
            print_text(printer->stream, printer->names[feature]);
            any = true;
        }
    if (!any)
        return;
    fputs(" by ", printer->stream);
    print_text(printer->stream, printer->names[model->columns->group_feature]);
    fputs(after, printer->stream);
}

void print_group_table(const Printer *printer, void (*label)(FILE *, const char *),
                       const char *before, const char *between, const char *after) {
    const lineal_model *model = printer->model;
    const size_t first = own_features(printer), count = model->group_constants;
    for (size_t group = 0; count && group < model->columns->group_count; group++) {
        fputs(before, printer->stream);
        if (label)
            label(printer->stream, model->columns->groups[group]);
        fputs(between, printer->stream);
        for (size_t index = 0, listed = 0; index < count; index++)
            if (model->used[first + index])
                fprintf(printer->stream, "%s%s", listed++ ? ", " : "",
                        number_format_real(model->estimates.values[group * count + index]).text);
        fputs(after, printer->stream);
    }
}

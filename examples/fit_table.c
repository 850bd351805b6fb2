/* Finds a formula for the last column of a table, with one operator of its own.
 *
 *   cc fit_table.c $(pkg-config --cflags --libs lineal) -o fit_table && ./fit_table data.csv */
#include <lineal/lineal.h>
#include <stdio.h>
#include <stdlib.h>

static void ramp(float *results, const float *a, const float *b, size_t count, void *context) {
    (void)b, (void)context;
    for (size_t i = 0; i < count; i++)
        results[i] = a[i] > 0 ? a[i] : 0;
}

int main(int argc, char **argv) {
    lineal_error error = {LINEAL_NO_MEMORY, "out of memory"};
    lineal_table *table = NULL;
    lineal_run *run = NULL;
    lineal_model *model = NULL;
    char *formula = NULL;
    lineal_settings *settings = lineal_settings_create(NULL);
    const bool failed =
        !settings || lineal_settings_set(settings, "generations", "50", &error) ||
        lineal_settings_add_operator(settings, "ramp", 1, ramp, NULL, NULL, &error) ||
        (argc > 1 ? lineal_table_read(argv[1], settings, NULL, &table, &error)
                  : lineal_table_generate(500, 2, &table, &error)) ||
        lineal_run_create(table, settings, &run, &error) || lineal_run_advance(run, 0, 0) ||
        lineal_run_model(run, LINEAL_CHOSEN, &model, &error) ||
        lineal_model_export(model, "text", &formula, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        fputs(formula, stdout);
    free(formula);
    lineal_model_destroy(model);
    lineal_run_destroy(run);
    lineal_table_destroy(table);
    lineal_settings_destroy(settings);
    return failed;
}

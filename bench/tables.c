/* How the time to read a table, and to print and apply its model, grows with its columns. */
#include "harness.h"

#include "base/common.h"
#include "model/model.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum { ROWS = 40, CATEGORIES = 8, REPEATS = 7, GROWTH = 10 };

typedef struct {
    char path[32];
    lineal_table *table;
    lineal_model *model;
} Subject;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* A file in memory, and a model that adds up a tenth of its features. */
static Subject make_subject(size_t columns, bool texts) {
    Subject subject;
    const int descriptor = memfd_create("table", 0);
    FILE *file = fdopen(descriptor, "w");
    snprintf(subject.path, sizeof subject.path, "/proc/self/fd/%d", descriptor);
    for (size_t column = 0; column < columns; column++)
        fprintf(file, "x%.*zu,", texts, texts ? column : 0);
    fputs("y\n", file);
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t column = 0; column < columns; column++)
            fprintf(file, "%s%zu,", texts ? "kind" : "", (row + column) % CATEGORIES);
        fprintf(file, "%zu.5\n", row);
    }
    fflush(file);
    check(lineal_table_read(subject.path, NULL, NULL, &subject.table, &bench_error));
    const size_t length = subject.table->features / GROWTH;
    lineal_instruction *code = calloc(length, sizeof *code);
    for (uint32_t i = 0; code && i < length; i++)
        code[i] = (lineal_instruction){
            LINEAL_ADD, 0, {LINEAL_REGISTER, LINEAL_FEATURE}, {{0}, {GROWTH * i}}};
    Equation equation = {0};
    check(code && equation_of_program(&equation, (Program){code, length}, 1, NULL)
              ? model_create(table_new_like(subject.table, subject.table->features), LOSS_SQUARED,
                             NULL, &subject.model, &bench_error)
              : LINEAL_NO_MEMORY);
    check(model_set_equation(subject.model, &equation, &bench_error));
    equation_clear(&equation);
    free(code);
    return subject;
}

static void read_to_train(const Subject *subject) {
    lineal_table *table;
    check(lineal_table_read(subject->path, NULL, NULL, &table, &bench_error));
    lineal_table_destroy(table);
}

static void read_and_predict(const Subject *subject) {
    lineal_table *table;
    double predictions[ROWS];
    check(lineal_model_read_table(subject->model, subject->path, NULL, &table, &bench_error));
    check(lineal_model_predict(subject->model, table, predictions, NULL, NULL, &bench_error));
    lineal_table_destroy(table);
}

static void export_forms(const Subject *subject, const char *const *forms) {
    for (; *forms; forms++) {
        char *text;
        check(lineal_model_export(subject->model, *forms, &text, &bench_error));
        free(text);
    }
}

static void print_formulas(const Subject *subject) {
    export_forms(subject, (const char *const[]){"text", "program", "latex", "dot", "json", NULL});
}

/* These include the check of rounding, whose work has a bound. */
static void export_code(const Subject *subject) {
    export_forms(subject, (const char *const[]){"python", "c", NULL});
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void compare_sizes(const char *title, size_t columns, bool texts) {
    static const struct {
        const char *name;
        void (*run)(const Subject *);
    } steps[] = {{"read to train", read_to_train},
                 {"read and predict", read_and_predict},
                 {"print", print_formulas},
                 {"export code", export_code}};
    const Subject subjects[] = {make_subject(columns, texts),
                                make_subject(GROWTH * columns, texts)};
    printf("%zu and %zu %s: median of %d interleaved pairs [least, greatest]\n", columns,
           GROWTH * columns, title, REPEATS);
    for (size_t step = 0; step < COUNT_OF(steps); step++) {
        double ratios[REPEATS], seconds[2];
        for (size_t repeat = 0; repeat < REPEATS; repeat++) {
            for (int size = 0; size < 2; size++) {
                const double start = now();
                steps[step].run(&subjects[size]);
                seconds[size] = now() - start;
            }
            ratios[repeat] = seconds[1] / seconds[0];
        }
        qsort(ratios, REPEATS, sizeof *ratios, compare_numbers);
        printf("  %-18s %5.1f times [%.1f, %.1f]; the last pair took %.3f s and %.3f s\n",
               steps[step].name, ratios[REPEATS / 2], ratios[0], ratios[REPEATS - 1], seconds[0],
               seconds[1]);
    }
}

static void text_columns(void) {
    compare_sizes("text columns", 300, true);
}

static void equal_names(void) {
    compare_sizes("columns of one name", 1000, false);
}

int main(int argc, char **argv) {
    static const Part parts[] = {{"texts", text_columns}, {"names", equal_names}};
    return run_parts(parts, COUNT_OF(parts), argc, argv);
}

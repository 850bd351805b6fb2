/* Telling what became of a table's texts and missing values. */
#include "data/notes.h"

#include "base/common.h"
#include <string.h>
#include <strings.h>

enum { MOST_COLUMNS_NAMED = 8 };

typedef size_t Measure(const lineal_table *table, size_t input);

static size_t categories_of(const lineal_table *table, size_t input) {
    size_t count = table->info[input].category != NULL;
    for (size_t feature = table->inputs; count && feature < table->features; feature++)
        count += table->info[feature].position == table->info[input].position;
    return count;
}

static size_t missing_numbers(const lineal_table *table, size_t input) {
    return table->info[input].category ? 0 : table->info[input].missing;
}

static size_t missing_texts(const lineal_table *table, size_t input) {
    return table->info[input].category ? table->info[input].missing : 0;
}

static void list_columns(FILE *notes, const lineal_table *table, Measure *measure,
                         const char *lead) {
    size_t listed = 0;
    for (size_t input = 0; input < table->inputs; input++) {
        size_t count = measure(table, input);
        if (count && listed++ < MOST_COLUMNS_NAMED)
            fprintf(notes, "%s %s (%zu)", listed == 1 ? lead : ",", table->info[input].source,
                    count);
    }
    if (listed > MOST_COLUMNS_NAMED)
        fprintf(notes, ", and %zu more", listed - MOST_COLUMNS_NAMED);
    if (listed)
        fputs(".\n", notes);
}

/* `texts` are compared with `text`, which comes before them. */
static bool note_twin(FILE *notes, const char *text, char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!strcasecmp(text, texts[i]) && strcmp(text, texts[i]) != 0)
            return fprintf(notes, "'%s' and '%s' differ only in case, and are kept apart.\n", text,
                           texts[i]);
    return false;
}

static void note_twins(FILE *notes, const lineal_table *table) {
    for (size_t label = 0; label < table->classes; label++)
        if (note_twin(notes, table->labels[label], table->labels + label + 1,
                      table->classes - label - 1))
            break;
    for (size_t feature = 0; feature < table->features; feature++) {
        size_t later = MAX(feature + 1, table->inputs);
        if (table->info[feature].category &&
            note_twin(notes, table->names[feature], table->names + later, table->features - later))
            break;
    }
}

void notes_write(FILE *notes, const lineal_table *table, bool fresh, bool all_rows) {
    const lineal_table_gaps *gaps = &table->gaps;
    if (gaps->rows_without_target && !all_rows)
        fprintf(notes, "Left out %zu row%s with a missing target.\n", gaps->rows_without_target,
                gaps->rows_without_target == 1 ? "" : "s");
    if (fresh)
        list_columns(notes, table, categories_of,
                     "Text columns give a 0/1 feature for each category:");
    if (fresh)
        note_twins(notes, table);
    list_columns(notes, table, missing_numbers, "Missing numbers take the training median:");
    list_columns(notes, table, missing_texts, "Missing texts are in no category:");
    if (gaps->other_categories)
        fprintf(notes, "%s texts are in no category: %zu cell%s.\n", fresh ? "Rare" : "Unseen",
                gaps->other_categories, gaps->other_categories == 1 ? "" : "s");
}

/* Telling what became of a table's texts, dates and missing values. */
#include "data/builder.h"

#include "base/common.h"
#include "base/text.h"
#include <string.h>

enum { MOST_NAMED = 8 }; /* columns or texts in one note */

typedef size_t Measure(const lineal_table *table, size_t input);

static size_t categories_of(const lineal_table *table, size_t input) {
    return table->info[input].category ? 1 + table_further(table, input).count : 0;
}

static size_t missing_numbers(const lineal_table *table, size_t input) {
    return table->info[input].category ? 0 : table->info[input].missing;
}

static size_t missing_texts(const lineal_table *table, size_t input) {
    return table->info[input].category ? table->info[input].missing : 0;
}

static void end_list(FILE *notes, size_t listed) {
    if (listed > MOST_NAMED)
        fprintf(notes, ", and %zu more", listed - MOST_NAMED);
    if (listed)
        fputs(".\n", notes);
}

static void list_columns(FILE *notes, const lineal_table *table, Measure *measure,
                         const char *lead) {
    size_t listed = 0;
    for (size_t input = 0; input < table->inputs; input++) {
        size_t count = measure(table, input);
        if (count && listed++ < MOST_NAMED)
            fprintf(notes, "%s %s (%zu)", listed == 1 ? lead : ",",
                    excerpt_of(table->info[input].source).text, count);
    }
    end_list(notes, listed);
}

void notes_on_missing_numbers(FILE *notes, const lineal_table *table) {
    list_columns(notes, table, missing_numbers, "Missing numbers take the training median:");
}

static void note_times(FILE *notes, const lineal_table *table) {
    size_t listed = 0;
    for (const ColumnInfo *info = table->info; info <= table->info + table->features; info++)
        if (info->time.kind && listed++ < MOST_NAMED)
            fprintf(notes, "%s %s in %s%s", listed == 1 ? "Dates and times are numbers:" : ",",
                    excerpt_of(info->source).text, time_scale_text(&info->time).text,
                    info->time.order == DATES_DAY_FIRST     ? " (read day first)"
                    : info->time.order == DATES_MONTH_FIRST ? " (read month first)"
                                                            : "");
    end_list(notes, listed);
}

static bool note_twin(FILE *notes, const char *first, const char *second) {
    char *left = text_folded(first), *right = text_folded(second);
    const bool made = left && right;
    if (made)
        fprintf(notes, "'%s' and '%s' %s, and are kept apart.\n", excerpt_of(first).text,
                excerpt_of(second).text,
                strcmp(left, right) ? "look alike" : "differ only in case");
    free(left);
    free(right);
    return made;
}

/* Notes the first two texts that may be meant as one. With `info`, only the categories of one
 * column are compared. */
static bool note_twins(FILE *notes, char *const *texts, size_t count, const ColumnInfo *info) {
    json_t *firsts = json_object();
    bool made = firsts, found = false;
    for (size_t i = 0; made && !found && i < count; i++) {
        if (info && !info[i].category)
            continue;
        char *skeleton = text_skeleton(info ? info[i].category : texts[i]), *key = NULL;
        made = skeleton && table_print(&key, "%zu %s", info ? info[i].position : 0, skeleton);
        const json_t *first = made ? json_object_get(firsts, key) : NULL;
        found = first;
        if (made)
            made = found ? note_twin(notes, texts[json_integer_value(first)], texts[i])
                         : !json_object_set_new(firsts, key, json_integer((json_int_t)i));
        free(skeleton);
        free(key);
    }
    json_decref(firsts);
    return made;
}

/* Names the category that an unseen text may have been meant for. */
static bool note_likeness(FILE *notes, const Seen *seen, const char *unseen) {
    char *skeleton = text_skeleton(unseen);
    bool made = skeleton, found = false;
    const char *text;
    json_t *code;
    json_object_foreach(seen->codes, text, code) {
        if (!made || found || (size_t)json_integer_value(code) >= seen->known)
            break;
        char *other = text_skeleton(text);
        made = other;
        found = made && !strcmp(skeleton, other);
        if (found)
            fprintf(notes, " (training had '%s')", excerpt_of(text).text);
        free(other);
    }
    free(skeleton);
    return made;
}

static bool note_unseen(FILE *notes, const Builder *builder) {
    size_t listed = 0;
    bool made = true;
    for (size_t input = 0; input < builder->roles->inputs; input++) {
        const Seen *seen = &builder->seen[input];
        const char *text;
        json_t *code;
        json_object_foreach(seen->codes, text, code) {
            if ((size_t)json_integer_value(code) < seen->known || listed++ >= MOST_NAMED)
                continue;
            fprintf(notes, "%s '%s' in %s", listed == 1 ? "They are" : ",", excerpt_of(text).text,
                    excerpt_of(builder->table->info[input].source).text);
            made = made && note_likeness(notes, seen, text);
        }
    }
    end_list(notes, listed);
    return made;
}

static void note_constant_target(FILE *notes, const Builder *builder) {
    const lineal_table *table = builder->table;
    const size_t target = table->features;
    size_t row = 1;
    while (row < table->rows && table_exact(table, target, row) == table_exact(table, target, 0))
        row++;
    if (row > 1 && row == table->rows && table->info[target].position != NO_COLUMN)
        fprintf(notes,
                "Warning: the target '%s' has only one %s, so there is nothing to learn%s.\n",
                excerpt_of(table->names[target]).text, table->classes ? "class" : "value",
                builder->from_file ? "; choose another column with --target" : "");
}

bool notes_write(FILE *notes, const Builder *builder) {
    const lineal_table *table = builder->table;
    const lineal_table_gaps *gaps = &table->gaps;
    bool made = true;
    if (gaps->rows_without_target && !builder->all_rows)
        fprintf(notes, "Left out %zu row%s with a missing target.\n", gaps->rows_without_target,
                plural(gaps->rows_without_target));
    if (!builder->like) {
        note_constant_target(notes, builder);
        note_times(notes, table);
        list_columns(notes, table, categories_of,
                     "Text columns give a 0/1 feature for each category:");
        made = note_twins(notes, table->labels, builder->from_file ? table->classes : 0, NULL) &&
               note_twins(notes, table->names, table->features, table->info);
    }
    if (builder->error_cells)
        fprintf(notes, "Spreadsheet errors such as #DIV/0! are missing values: %zu cell%s.\n",
                builder->error_cells, plural(builder->error_cells));
    notes_on_missing_numbers(notes, table);
    list_columns(notes, table, missing_texts, "Missing texts are in no category:");
    if (!gaps->other_categories)
        return made;
    fprintf(notes, "%s texts are in no category: %zu cell%s.%c", builder->like ? "Unseen" : "Rare",
            gaps->other_categories, plural(gaps->other_categories), builder->like ? ' ' : '\n');
    return builder->like ? note_unseen(notes, builder) : made;
}

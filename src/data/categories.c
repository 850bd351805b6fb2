/* Turning columns of text into features of 0 and 1. */
#include "data/builder.h"

#include "base/common.h"
#include "base/error.h"
#include "data/cell.h"
#include <ctype.h>
#include <string.h>

/* Up to this many rows, a different text on each may be a toy example. */
enum { FEW_ROWS = 4 };

static bool add_code(Seen *seen, const char *text) {
    if (!seen->codes && !(seen->codes = json_object()))
        return false;
    return json_object_get(seen->codes, text) ||
           !json_object_set_new(seen->codes, text,
                                json_integer((json_int_t)json_object_size(seen->codes)));
}

bool categories_expect(Builder *builder) {
    const lineal_table *like = builder->like;
    for (size_t feature = 0; feature < like->features; feature++) {
        if (!like->info[feature].category)
            continue;
        Seen *seen = &builder->seen[table_input_of(like, feature)];
        if (!add_code(seen, like->info[feature].category))
            return false;
        seen->known = json_object_size(seen->codes);
    }
    for (size_t group = 0; group < like->group_count; group++) {
        Seen *seen = &builder->seen[like->group_feature];
        if (!add_code(seen, like->groups[group]))
            return false;
        seen->known = json_object_size(seen->codes);
    }
    return true;
}

static const json_t *known_respelled(const Seen *seen, const char *text) {
    const Spellings others = seen->known ? category_spellings(text) : (Spellings){0};
    for (size_t i = 0; i < others.count; i++) {
        const json_t *code = json_object_get(seen->codes, others.texts[i]);
        if (code && (size_t)json_integer_value(code) < seen->known)
            return code;
    }
    return NULL;
}

static lineal_status code_of(Seen *seen, const char *text, size_t *code, lineal_error *error) {
    const json_t *found = json_object_get(seen->codes, text);
    found = found ? found : known_respelled(seen, text);
    *code = found ? (size_t)json_integer_value(found) : json_object_size(seen->codes);
    seen->too_many = seen->too_many || *code >= MOST_TEXTS + seen->known;
    if (found || seen->too_many)
        return LINEAL_OK;
    lineal_status status = check_utf8(text, error);
    return status || add_code(seen, text) ? status : OUT_OF_MEMORY(error);
}

lineal_status categories_code(Builder *builder, size_t input, const char *cell, size_t *code,
                              lineal_error *error) {
    Seen *seen = &builder->seen[input];
    if (builder->table->verbatim || text_is_ascii(cell) || json_object_get(seen->codes, cell))
        return code_of(seen, cell, code, error);
    char *composed = text_composed(cell);
    lineal_status status = composed ? code_of(seen, composed, code, error) : OUT_OF_MEMORY(error);
    free(composed);
    return status;
}

typedef struct {
    const char *text;
    size_t rows;
} Category;

/* What becomes of one input. */
typedef struct {
    size_t features; /* 0 if it is left out */
    Category categories[MOST_CATEGORIES];
} Encoding;

static int by_text(const void *a, const void *b) {
    return strcmp(((const Category *)a)->text, ((const Category *)b)->text);
}

static int commonest_first(const void *a, const void *b) {
    size_t left = ((const Category *)a)->rows, right = ((const Category *)b)->rows;
    return left == right ? by_text(a, b) : left < right ? 1 : -1;
}

static bool choose_categories(const lineal_table *raw, size_t input, json_t *codes,
                              Encoding *encoding) {
    size_t count = json_object_size(codes);
    Category *all = calloc(count, sizeof *all);
    if (!all)
        return false;
    const char *text;
    json_t *code;
    json_object_foreach(codes, text, code) {
        all[json_integer_value(code)].text = text;
    }
    for (size_t row = 0; row < raw->rows; row++)
        if (!isnan(raw->columns[input][row]))
            all[(size_t)raw->columns[input][row]].rows++;
    qsort(all, count, sizeof *all, commonest_first);
    encoding->features = MIN(count, MOST_CATEGORIES);
    qsort(all, encoding->features, sizeof *all, by_text);
    memcpy(encoding->categories, all, encoding->features * sizeof *all);
    free(all);
    return true;
}

static bool plan(const Builder *builder, size_t input, Encoding *encoding, FILE *notes) {
    const lineal_table *raw = builder->table;
    const Seen *seen = &builder->seen[input];
    if ((encoding->features = builder->roles->list[input].groups))
        return true;
    size_t present = raw->rows - raw->info[input].missing, texts = json_object_size(seen->codes);
    bool identifiers = seen->too_many || (texts == present && present > FEW_ROWS) ||
                       (texts > MOST_CATEGORIES && 2 * texts > present);
    if (!present || identifiers) {
        fprintf(notes, "Left out '%s': %s.\n", excerpt_of(raw->names[input]).text,
                present ? "its texts look like identifiers" : "it is empty");
        return true;
    }
    encoding->features = 1;
    return !texts || choose_categories(raw, input, seen->codes, encoding);
}

static bool describe(lineal_table *table, size_t feature, const ColumnInfo *from,
                     const char *category) {
    table->info[feature].position = from->position;
    table->info[feature].time = from->time;
    return table_describe(table, feature, from->source, category);
}

/* A text column keeps its place with its first category, so no other feature's number moves. */
static lineal_table *table_for(const lineal_table *raw, const Encoding *encodings) {
    size_t inputs = 0, features = 0;
    for (size_t input = 0; input < raw->features; input++) {
        inputs += encodings[input].features > 0;
        features += encodings[input].features;
    }
    lineal_table *table = table_new(features);
    bool made = table && describe(table, features, &raw->info[raw->features], NULL);
    for (size_t input = 0, first = 0, further = inputs; made && input < raw->features; input++)
        for (size_t i = 0; made && i < encodings[input].features; i++)
            made = describe(table, i ? further++ : first++, &raw->info[input],
                            encodings[input].categories[i].text);
    for (size_t label = 0; made && label < raw->classes; label++)
        made = table_print(&table->labels[label], "%s", raw->labels[label]);
    if (!made) {
        lineal_table_destroy(table);
        return NULL;
    }
    table->inputs = inputs;
    table->classes = raw->classes;
    return table;
}

static lineal_table *plan_table(const Builder *builder, FILE *notes) {
    Encoding *encodings = calloc(builder->table->features, sizeof *encodings);
    bool planned = encodings;
    for (size_t input = 0; planned && input < builder->table->features; input++)
        planned = plan(builder, input, &encodings[input], notes);
    size_t inputs = 0;
    for (size_t input = 0; planned && input < builder->table->features; input++)
        inputs += encodings[input].features > 0 && !builder->roles->list[input].groups;
    for (size_t input = 0; planned && input < builder->table->features; input++) {
        bool left_out = false;
        planned = numbering_judge(builder, input, inputs == 1, &left_out, notes);
        encodings[input].features -= left_out;
        inputs -= left_out;
    }
    lineal_table *table = planned ? table_for(builder->table, encodings) : NULL;
    free(encodings);
    return table;
}

static void move_column(lineal_table *table, size_t feature, lineal_table *raw, size_t input) {
    table->columns[feature] = raw->columns[input];
    table->info[feature].exact = raw->info[input].exact;
    raw->columns[input] = NULL;
    raw->info[input].exact = NULL;
}

/* Returns the rows that have the category. */
static size_t indicate(float *indicator, const float *codes, size_t rows, const json_t *code) {
    const float wanted = code ? (float)json_integer_value(code) : -1;
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only numbers' columns are moved */
        indicator[row] = codes[row] == wanted;
        count += indicator[row] != 0;
    }
    return count;
}

/* Returns false without memory. `others` loses the rows that the feature accounts for. */
static bool fill_feature(lineal_table *table, size_t feature, Builder *builder, size_t input,
                         size_t *others) {
    lineal_table *raw = builder->table;
    ColumnInfo *info = &table->info[feature];
    info->missing = raw->info[input].missing;
    if (!info->category) {
        move_column(table, feature, raw, input);
        *others = 0;
    } else if ((table->columns[feature] = calloc(raw->rows, sizeof(float)))) {
        *others -= indicate(table->columns[feature], raw->columns[input], raw->rows,
                            json_object_get(builder->seen[input].codes, info->category));
    }
    return table->columns[feature];
}

/* Inputs, and further categories too, stand in the order of the file's columns. */
static bool fill(lineal_table *table, Builder *builder) {
    const lineal_table *raw = builder->table;
    for (size_t input = 0, first = 0, further = table->inputs; first < table->inputs; input++) {
        const ColumnInfo *info = &raw->info[input];
        if (table->info[first].position != info->position)
            continue;
        size_t others = raw->rows - info->missing;
        bool filled = fill_feature(table, first++, builder, input, &others);
        while (filled && further < table->features &&
               table->info[further].position == info->position)
            filled = fill_feature(table, further++, builder, input, &others);
        if (filled && builder->roles->list[input].groups && !builder->like)
            filled = groups_finish(table, builder->seen[input].codes, info->position);
        if (!filled)
            return false;
        if (builder->roles->list[input].column != NO_COLUMN) {
            table->gaps.missing_cells += info->missing;
            table->gaps.other_categories += others;
        }
    }
    return true;
}

/* The first text, if all are numbers with the same unit after them; otherwise NULL. */
static const char *amount_with_unit(json_t *codes) {
    const char *first = NULL, *first_unit = NULL, *text;
    json_t *code;
    json_object_foreach(codes, text, code) {
        const char *unit = text + strspn(text, "+-0123456789.,");
        if (unit == text || !isdigit((unsigned char)unit[-1]))
            return NULL;
        unit += strspn(unit, " ");
        if (!(isalpha((unsigned char)*unit) || *unit & 0x80) || strchr(unit, ':') ||
            (first && strcmp(unit, first_unit) != 0))
            return NULL;
        first_unit = first ? first_unit : unit;
        first = first ? first : text;
    }
    return first;
}

/* A few such amounts make fair categories. Many would be lost. */
static lineal_status refuse_units(const Builder *builder, size_t input, lineal_error *error) {
    const lineal_table *raw = builder->table;
    json_t *codes = builder->seen[input].codes;
    const size_t present = raw->rows - raw->info[input].missing, texts = json_object_size(codes);
    const bool many = texts > MOST_CATEGORIES || (texts > FEW_ROWS && 2 * texts > present);
    const char *amount = many && !builder->roles->list[input].kept ? amount_with_unit(codes) : NULL;
    if (!amount)
        return LINEAL_OK;
    return FAIL(
        error, LINEAL_BAD_DATA,
        "the column '%s' has a unit in each cell, as in '%s'; remove it, or name the column in "
        "--categorical or --ignore",
        excerpt_of(raw->names[input]).text, excerpt_of(amount).text);
}

lineal_status categories_encode(Builder *builder, FILE *notes, lineal_error *error) {
    if (builder->from_file && !builder->like)
        for (size_t input = 0; input < builder->roles->inputs; input++)
            TRY(refuse_units(builder, input, error));
    lineal_table *raw = builder->table;
    lineal_table *table = builder->like ? table_new_like(builder->like, builder->like->features)
                                        : plan_table(builder, notes);
    if (!table)
        return OUT_OF_MEMORY(error);
    table->rows = raw->rows;
    table->width = raw->width;
    table->named = raw->named;
    table->verbatim = raw->verbatim;
    table->gaps = raw->gaps;
    table->weights = raw->weights;
    raw->weights = NULL;
    table->weight_unit = raw->weight_unit;
    table->has_error_bars = raw->has_error_bars;
    table->lines = raw->lines;
    raw->lines = NULL;
    move_column(table, table->features, raw, raw->features);
    lineal_status status = table_check_size(table->rows, table->features, error);
    if (!status && !fill(table, builder))
        status = OUT_OF_MEMORY(error);
    lineal_table_destroy(raw);
    builder->table = table;
    if (!status && !table->features)
        return FAIL(error, LINEAL_BAD_DATA,
                    "no feature is left: every column beside the target is empty or holds "
                    "identifiers");
    return status;
}

/* Which of a table's rows a search works on, and which of them validate. */
#include "search/problem/problem.h"

#include <stdlib.h>

/* Fewer validation rows would choose by luck, and more would add nothing. */
enum { LEAST_VALIDATION_ROWS = 8, MOST_VALIDATION_ROWS = 16384 };

/* A stratum is a class, or one of so many equal parts of the target's range. A sample has at least
 * one in so many of its rows from each, if there are that many. */
enum { TARGET_STRATA = 16, ROWS_FOR_A_RARE_ONE = 128 };

/* With fewer distinct rows, the repeats are taken as observations. A class tells less than a
 * number does. */
enum { LEAST_DISTINCT = 8, LEAST_DISTINCT_FOR_CLASSES = 64 };

typedef struct {
    uint64_t key, features; /* hashes of the whole row, and of all but its target */
    size_t row;
    double weight;
} Drawn;

static int by_key(const void *a, const void *b) {
    const Drawn *left = a, *right = b;
    return left->key != right->key ? (left->key > right->key) - (left->key < right->key)
                                   : (left->row > right->row) - (left->row < right->row);
}

static int by_features(const void *a, const void *b) {
    const uint64_t left = ((const Drawn *)a)->features, right = ((const Drawn *)b)->features;
    return left != right ? (left > right) - (left < right) : by_key(a, b);
}

static Drawn drawn_row(const lineal_table *table, size_t row, Random stream) {
    Drawn drawn = {.row = row, .weight = table_weight(table, row)};
    for (size_t column = 0; column <= table->features; column++) {
        const double offset = table->info[column].offset;
        const float value = offset != 0 ? (float)(table_exact(table, column, row) - offset)
                                        : table_value(table, column, row);
        drawn.features = random_bits(&(Random){stream.state});
        stream = random_branch(stream, (lineal_operand){.constant = value}.index);
    }
    drawn.key = random_bits(&stream);
    return drawn;
}

static size_t stratum_of(const lineal_table *table, size_t row) {
    const ColumnInfo *target = &table->info[table->features];
    if (table->classes)
        return (size_t)fmaxf(table_targets(table)[row], 0);
    const double place =
        (table_exact(table, table->features, row) - target->least) / (target->most - target->least);
    return (size_t)fmin(fmax(place * TARGET_STRATA, 0), TARGET_STRATA - 1);
}

/* By Knuth's selection sampling within each stratum. A row's weight makes up for the odds that it
 * had. Returns how many were drawn, which is about `count`. */
static size_t draw_rows(Problem *problem, Drawn *drawn, size_t count, const lineal_table *table,
                        Random *random) {
    const Random keys = random_branch(*random, 0);
    const double share = (double)count / (double)table->rows;
    double left[LINEAL_MAX_REGISTERS] = {0}, wanted[LINEAL_MAX_REGISTERS], rare = 0, common = 0;
    for (size_t row = 0; row < table->rows; row++)
        left[stratum_of(table, row)]++;
    for (size_t i = 0; i < LINEAL_MAX_REGISTERS; i++) {
        const double least = fmin(left[i], floor((double)count / ROWS_FOR_A_RARE_ONE));
        wanted[i] = least > share * left[i] ? least : 0;
        rare += wanted[i];
        common += wanted[i] > 0 ? 0 : left[i];
    }
    double owed = 0.5;
    for (size_t i = 0; i < LINEAL_MAX_REGISTERS; i++) {
        const double usual = ((double)count - rare) / common;
        problem->stratum_weights[i] = wanted[i] > 0 ? left[i] / wanted[i] * usual : 1;
        if (wanted[i] == 0) {
            wanted[i] = floor(owed += left[i] * usual);
            owed -= wanted[i];
        }
    }
    size_t taken = 0;
    for (size_t row = 0; taken < count && row < table->rows; row++) {
        const size_t stratum = stratum_of(table, row);
        if (random_unit(random) * left[stratum]-- >= wanted[stratum])
            continue;
        wanted[stratum]--;
        drawn[taken] = drawn_row(table, row, keys);
        drawn[taken++].weight *= table->classes ? 1 : problem->stratum_weights[stratum];
    }
    return taken;
}

/* Where equal features nearly always have the very same target, the rows are copies of one
 * observation. They become one row with all their weight. Returns how many rows are left. */
static size_t merge_copies(Drawn *drawn, size_t count, const lineal_table *table) {
    size_t copies = 0, replicates = 0, kept = 0;
    qsort(drawn, count, sizeof *drawn, by_features);
    for (size_t i = 1; i < count; i++) {
        copies += drawn[i].key == drawn[i - 1].key;
        replicates +=
            drawn[i].key != drawn[i - 1].key && drawn[i].features == drawn[i - 1].features;
    }
    if (10 * replicates >= copies ||
        count - copies < (table->classes ? LEAST_DISTINCT_FOR_CLASSES : LEAST_DISTINCT))
        return count;
    for (size_t i = 0; i < count; i++)
        if (kept && drawn[i].key == drawn[kept - 1].key)
            drawn[kept - 1].weight += drawn[i].weight;
        else
            drawn[kept++] = drawn[i];
    return kept;
}

/* Into an order that the rows' values and the seed decide. */
static void shuffle(Drawn *drawn, size_t count, Random *random) {
    qsort(drawn, count, sizeof *drawn, by_key);
    for (size_t i = 0; i < count; i++)
        drawn[i].key = random_bits(random);
    qsort(drawn, count, sizeof *drawn, by_key);
}

/* Each class gives its share to the validation, and its first row to the search. */
static void split_rows(Problem *problem, const Drawn *drawn, size_t count,
                       const lineal_table *table, double share) {
    double owed[LINEAL_MAX_REGISTERS + 1] = {0};
    size_t search = 0, validation = count;
    for (size_t i = 0; i < count; i++) {
        double *debt =
            &owed[table->classes ? (size_t)(table_targets(table)[drawn[i].row] - NO_CLASS) : 0];
        const bool validates = (*debt += share) >= 1;
        const size_t place = validates ? --validation : search++;
        *debt -= validates;
        problem->rows[place] = drawn[i].row;
        problem->weights[place] = drawn[i].weight;
    }
    problem->search_rows = search;
}

/* Returns how many rows to draw, and the share of them that validates. */
static size_t plan(size_t rows, const lineal_settings *settings, double *share) {
    size_t validation = (size_t)(settings->validation * (double)rows);
    validation = validation < LEAST_VALIDATION_ROWS
                     ? 0
                     : MIN(MIN(validation, MOST_VALIDATION_ROWS), rows - 1);
    size_t search = MIN(rows - validation, (size_t)settings->sample);
    *share = (double)validation / (double)(search + validation);
    return search + validation;
}

size_t problem_choose_rows(Problem *problem, const lineal_table *table,
                           const lineal_settings *settings) {
    double share;
    size_t count = plan(table->rows, settings, &share);
    Drawn *drawn = calloc(count, sizeof *drawn);
    problem->rows = region_take(&problem->region, ANY_NODE, count, sizeof *problem->rows);
    problem->weights = region_take(&problem->region, ANY_NODE, count, sizeof *problem->weights);
    if (!drawn || problem->region.failed) {
        free(drawn);
        return 0;
    }
    Random random = random_branch((Random){(uint64_t)settings->seed}, UINT64_MAX - 1);
    problem->drawn_rows = draw_rows(problem, drawn, count, table, &random);
    count = merge_copies(drawn, problem->drawn_rows, table);
    share = share * (double)count < LEAST_VALIDATION_ROWS - 0.5 ? 0 : share;
    shuffle(drawn, count, &random);
    split_rows(problem, drawn, count, table, share);
    problem->search_rows = MIN(problem->search_rows, (size_t)settings->sample);
    problem->validation_rows = share > 0 ? count - problem->search_rows : 0;
    free(drawn);
    return count;
}

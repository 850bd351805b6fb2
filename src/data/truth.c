/* Tables of truth values. */
#include "data/table.h"

#include "base/common.h"
#include "base/error.h"
#include <string.h>

lineal_status table_check_boolean(const lineal_table *table, lineal_error *error) {
    if (table->weights)
        return FAIL(error, LINEAL_BAD_SETTING, "--loss: 'hamming' takes no weights");
    for (size_t column = 0; column < table_value_count(table); column++)
        for (size_t row = 0; row < table->rows; row++) {
            const float value = column > table->features ? table_value(table, column, row)
                                                         : table->columns[column][row];
            if (value != 0 && value != 1)
                return FAIL(error, LINEAL_BAD_DATA,
                            "--loss: 'hamming' needs truth values, but row %zu of '%s' is neither "
                            "of two texts nor 0 or 1",
                            row + 1, table->names[MIN(column, table->features)]);
        }
    return LINEAL_OK;
}

/* 0 or 1, or -1 for a value that is neither end of its column. */
static int level_of(const lineal_table *table, size_t feature, size_t row) {
    const ColumnInfo *info = &table->info[feature];
    const float value = (float)(table_exact(table, feature, row) - info->offset);
    return info->category                                 ? value == 1
           : value == (float)(info->most - info->offset)  ? 1
           : value == (float)(info->least - info->offset) ? 0
                                                          : -1;
}

bool is_truth_table(const lineal_table *table) {
    enum { MOST_INPUTS = 20, WORD_BITS = 64 };
    if (table->inputs > MOST_INPUTS || table->rows < (size_t)1 << table->inputs)
        return false;
    for (size_t input = 0; input < table->inputs; input++)
        if (table_further(table, input).count > 1)
            return false;
    uint64_t seen[(1 << MOST_INPUTS) / WORD_BITS];
    size_t missing = (size_t)1 << table->inputs;
    memset(seen, 0, howmany(missing, WORD_BITS) * sizeof *seen);
    for (size_t row = 0; row < table->rows; row++) {
        size_t number = 0;
        for (size_t feature = 0; feature < table->inputs; feature++) {
            const int level = level_of(table, feature, row);
            if (level < 0)
                return false;
            number = 2 * number + level;
        }
        missing -= !(seen[number / WORD_BITS] >> number % WORD_BITS & 1);
        seen[number / WORD_BITS] |= (uint64_t)1 << number % WORD_BITS;
    }
    return !missing;
}

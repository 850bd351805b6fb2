/* What a column's values are like: their median, and whether they lie far from 0. */
#include "base/common.h"
#include "base/float_mode.h"
#include "base/number.h"
#include "data/table.h"

#include <stdlib.h>

/* A longer column's median is that of evenly spaced values. */
enum { MOST_TAKEN = 1 << 15 };

double power_of_ten_below(double value) {
    double power = 1;
    if (value >= 1) {
        while (10 * power <= value)
            power *= 10;
        return power;
    }
    while (1 / power > value)
        power *= 10;
    return 1 / power;
}

/* A round number within the range. */
static double offset_for(double least, double most) {
    if (least == most)
        return least;
    double step = power_of_ten_below(most - least), middle = (least + most) / 2;
    return step >= 1 ? round(middle / step) * step : round(middle / step) / round(1 / step);
}

/* Programs run on the fill and on the spread, so both are those of the values in float32, unless
 * the column has an offset. */
static void summarise(lineal_table *table, size_t column, double *taken) {
    double least = INFINITY, most = -INFINITY;
    size_t present = 0, count = 0;
    for (size_t row = 0; row < table->rows; row++) {
        double value = table_exact(table, column, row);
        if (isfinite((float)value)) {
            least = MIN(least, value);
            most = MAX(most, value);
            present++;
        }
    }
    const bool far_out = present && lie_far_out(least, most);
    const size_t spacing = howmany(present, MOST_TAKEN);
    for (size_t row = 0, wait = 0; row < table->rows; row++)
        if (isfinite(table->columns[column][row]) && !wait--) {
            taken[count++] =
                far_out ? table_exact(table, column, row) : table->columns[column][row];
            wait = spacing - 1;
        }
    ColumnInfo *info = &table->info[column];
    info->least = present ? least : 0;
    info->most = present ? most : 0;
    info->offset = far_out ? offset_for(least, most) : 0;
    info->spread = count ? number_select(taken, count, count - 1 - count / 4) -
                               number_select(taken, count, count / 4)
                         : 0;
    info->spread = info->spread > 0 ? info->spread
                   : far_out        ? most - least
                                    : (double)(float)info->most - (float)info->least;
    info->fill = count ? (number_select(taken, count, (count - 1) / 2) +
                          number_select(taken, count, count / 2)) /
                             2
                       : 0;
    if (info->offset == 0)
        info->fill = number_of_float(flush_denormal((float)info->fill));
}

bool table_summarise(lineal_table *table) {
    double *taken = calloc(MOST_TAKEN, sizeof *taken);
    if (!taken)
        return false;
    for (size_t column = 0; column < table->features + !table->classes; column++)
        if (!table->info[column].category)
            summarise(table, column, taken);
    free(taken);
    return true;
}

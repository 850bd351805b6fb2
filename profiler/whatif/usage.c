/* Sums of what a program did. */
#include "whatif.h"

Usage usage_of(const Counts *totals) {
    Usage usage = {.factor = 1};
    for (size_t index = 0; index < COUNT_OF(usage.values); index++)
        usage.values[index] = (double)((const _Atomic uint64_t *)totals)[index] /
                              (index < offsetof(Counts, waits) / sizeof(uint64_t) ? SECOND : 1);
    return usage;
}

void usage_add(Usage *sum, const Usage *more, double factor) {
    sum->units += factor * more->units;
    sum->seconds += factor * more->seconds;
    for (size_t index = 0; index < COUNT_OF(sum->values); index++)
        sum->values[index] += factor * more->values[index];
}

double work_of(const Usage *usage) {
    double seconds = 0;
    for (int place = 0; place < SPINNING; place++)
        seconds += usage->worked[place];
    return seconds;
}

double meetings_in(const Whatif *whatif, const Usage *usage) {
    double stops = usage->stops - usage->timed_stops;
    for (int row = 0; row < whatif->rows.count; row++)
        stops -= whatif->process.shared->owed & set_of(row) ? usage->untimed_stops[row] : 0;
    return stops > 1 ? stops : 1;
}

double waited_in(const Whatif *whatif, const Usage *usage, int row) {
    const bool outside = whatif->process.shared->owed & set_of(row);
    return usage->waited[row][TIMED_WAIT] + (outside ? usage->waited[row][UNTIMED_WAIT] : 0);
}

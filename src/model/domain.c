/* Proofs about a program over a table's ranges. */
#include "model/domain.h"

#include "base/common.h"
#include "exec/scalar/math.h"

/* Intervals overstate what a feature does that appears twice, and less so on smaller boxes. */
enum { MOST_BOXES = 512, MOST_HALVINGS = 16, MOST_TURNS = 1000 };

#define EACH_FEATURE_OPERAND(feature, program)                                                     \
    for (uint32_t operand = 0, feature; operand < 2 * (program).length; operand++)                 \
        if ((program).code[operand / 2].kinds[operand % 2] == LINEAL_FEATURE &&                    \
            (feature = (program).code[operand / 2].operands[operand % 2].index, true))

static void fill_ranges(const Domain *domain) {
    EACH_FEATURE_OPERAND (feature, domain->program)
        domain->scratch[feature] = interval_of_column(&domain->table->info[feature]);
}

/* Its output, or EVERY_NUMBER with *regular false. */
static Interval run_box(const Domain *domain, const Observations *observed, bool *regular) {
    Interval registers[LINEAL_MAX_REGISTERS] = {0};
    *regular = interval_run(domain->program, domain->scratch, registers, observed);
    return *regular ? *registers : EVERY_NUMBER;
}

/* The feature that has been halved least, or -1 if there is none to halve. */
static int64_t widest_feature(const Domain *domain) {
    int64_t widest = -1;
    double most = 0;
    EACH_FEATURE_OPERAND (feature, domain->program) {
        const Interval whole = interval_of_column(&domain->table->info[feature]),
                       part = domain->scratch[feature];
        const double share = ((double)part.most - part.least) / ((double)whole.most - whole.least);
        widest = share > most ? (int64_t)feature : widest;
        most = fmax(most, share);
    }
    return widest;
}

/* Branch and bound. */
static bool prove(const Domain *domain, Interval limits, int depth, int *boxes_left) {
    bool regular;
    const Interval output = run_box(domain, NULL, &regular);
    if (regular && output.least >= limits.least && output.most <= limits.most)
        return true;
    const int64_t feature = widest_feature(domain);
    if (feature < 0 || depth == MOST_HALVINGS || (*boxes_left -= 2) < 0)
        return false;
    Interval *range = &domain->scratch[feature];
    const Interval whole = *range;
    const float middle = whole.least / 2 + whole.most / 2;
    bool proved = true;
    for (int half = 0; proved && half < 2; half++) {
        *range = half ? (Interval){middle, whole.most} : (Interval){whole.least, middle};
        proved = prove(domain, limits, depth + 1, boxes_left);
    }
    *range = whole;
    return proved;
}

bool domain_is_within(const Domain *domain, Interval limits) {
    fill_ranges(domain);
    return prove(domain, limits, 0, &(int){MOST_BOXES});
}

bool domain_holds_near_rows(const Domain *domain, const size_t *rows, size_t count) {
    const lineal_table *table = domain->table;
    Observations observed = {domain->scratch + table->features, true};
    for (uint32_t index = 0; index < domain->program.length; index++)
        observed.results[index] = (Interval){INFINITY, -INFINITY};
    bool regular = true;
    for (size_t i = 0; regular && i < count; i++) {
        EACH_FEATURE_OPERAND (feature, domain->program) {
            const ColumnInfo *info = &table->info[feature];
            const double exact = table_exact(table, feature, rows ? rows[i] : i);
            const float value = (float)((isnan(exact) ? info->fill : exact) - info->offset);
            domain->scratch[feature] = (Interval){value, value};
        }
        run_box(domain, &observed, &regular);
    }
    fill_ranges(domain);
    observed.recording = false;
    if (regular)
        run_box(domain, &observed, &regular);
    return regular;
}

double domain_waves(const Domain *domain) {
    Interval registers[LINEAL_MAX_REGISTERS] = {0};
    double sum = 0;
    fill_ranges(domain);
    for (uint32_t index = 0; index < domain->program.length; index++) {
        const lineal_instruction *at = &domain->program.code[index];
        const Interval angle = interval_of_operand(at, 0, domain->scratch, registers);
        if (at->op == LINEAL_SIN || at->op == LINEAL_COS)
            sum +=
                precise_log(1 + fmin(((double)angle.most - angle.least) / (2 * M_PI), MOST_TURNS));
        if (!interval_run((Program){at, 1}, domain->scratch, registers, NULL))
            registers[at->destination] = EVERY_NUMBER;
    }
    return sum;
}

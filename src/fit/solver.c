/* Fitting the free numbers of an expression by the method of Levenberg and Marquardt. */
#include "fit/solver_state.h"

#include "exec/scalar/math.h"
#include <string.h>

static const double first_damping = 1e-4, least_damping = 1e-14, damping_step = 10;
enum { MOST_REJECTIONS = 6 };

/* As if each exponent were known to within about ten, on the scale of the present errors. */
static const double exponent_caution = 0.01;

/* Work on a row, in additions. */
static const double term_work = 4, function_work = 24, product_work = 0.7;

const SampleColumn *sample_column(const Sample *sample, uint32_t feature) {
    for (uint32_t i = 0; i < sample->count; i++)
        if (sample->columns[i].feature == feature)
            return &sample->columns[i];
    return NULL;
}

Solver *solver_open(const lineal_settings *resolved, Region *region, int node) {
    static const Derivatives *const by_isa[] = {
        [ISA_BASELINE] = &derivatives_baseline,
#ifdef __x86_64__
        [ISA_AVX2] = &derivatives_avx2,
        [ISA_AVX512] = &derivatives_avx512,
#endif
    };
    Solver *solver = region_take(region, node, 1, sizeof *solver);
    if (solver)
        solver->kernels =
            backend_table[resolved->backend].tiled ? by_isa[resolved->isa] : &derivatives_scalar;
    return solver;
}

void solver_prepare(const Solver *solver, SampleColumn *column, size_t rows) {
    solver->kernels->logs(column->logs, column->values, rows);
    double sum = 0, count = 0;
    column->positive = true;
    for (size_t row = 0; row < rows; row++) {
        column->positive &= column->values[row] > 0;
        sum += column->values[row] != 0 ? column->logs[row] : 0;
        count += column->values[row] != 0;
    }
    column->mean_log = sum / fmax(count, 1);
    for (size_t row = 0; row < rows; row++)
        column->logs[row] -= column->mean_log;
}

double solver_work(const Solver *solver) {
    return solver->work;
}

static bool bind_item(Solver *solver, ItemId id, ItemId parent, bool centred) {
    const Item *items = solver->expression->items, *item = &items[id];
    const SampleColumn *source = solver->sources[id] =
        item->op == ITEM_FEATURE ? sample_column(solver->sample, item->feature) : NULL;
    if ((item->op == ITEM_FEATURE && !source) || is_own(item->op) || is_condition(item->op) ||
        (item->free && solver->count == MOST_UNKNOWNS))
        return false;
    if (item->free) {
        solver->places[id] = solver->count;
        solver->unknowns[solver->count++] =
            (Unknown){id, parent, source && centred && items[parent].free ? source->mean_log : 0};
    }
    const bool has_logs = item->op == ITEM_TERM && items[item->child].free;
    const bool is_function = operator_has(item->op, OPERATOR_ASSIGNS) && item->op != LINEAL_COPY;
    solver->row_work += source ? 2 : has_logs || is_function ? function_work : term_work;
    EACH_CHILD (child, solver->expression, id)
        if (!bind_item(solver, child, id, centred))
            return false;
    return true;
}

bool solver_bind(Solver *solver, const Sample *sample, const Expression *expression, ItemId id,
                 bool centred) {
    solver->sample = sample;
    solver->expression = expression;
    solver->count = 0;
    solver->row_work = term_work;
    solver->work += BLOCK_ROWS * function_work;
    return !expression->full && expression->count <= MOST_SOLVED_ITEMS &&
           bind_item(solver, id, 0, centred);
}

bool solver_values(Solver *solver, const Sample *sample, const Expression *expression, ItemId id,
                   double *values) {
    if (!solver_bind(solver, sample, expression, id, false))
        return false;
    const size_t rows = MIN(sample->rows, BLOCK_ROWS);
    solver->kernels->evaluate(solver, id, 0, rows);
    solver->work += solver->row_work * (double)rows;
    memcpy(values, solver->result, rows * sizeof *values);
    return true;
}

static void clear_normal(Solver *solver) {
    for (uint32_t i = 0; i <= solver->count; i++)
        memset(solver->normal[i], 0, (i + 1) * sizeof **solver->normal);
}

static void add_products(Solver *solver, const RowBlock *columns, size_t rows) {
    const uint32_t count = solver->count + 1;
    solver->kernels->products(columns, count, rows, solver->normal);
    solver->work += product_work * count * count / 2 * ((double)rows + BLOCK_ROWS / 4.0);
}

static double pass_over_rows(Solver *solver, bool derive) {
    double loss = 0;
    for (size_t first = 0; first < solver->sample->rows; first += BLOCK_ROWS) {
        const size_t rows = MIN(solver->sample->rows - first, BLOCK_ROWS);
        loss += solver->kernels->errors(solver, first, rows, derive);
        solver->work += solver->row_work * (double)(rows + SAMPLE_GRAIN) * (derive ? 1.5 : 1);
        if (derive)
            add_products(solver, (const RowBlock *)solver->columns, rows);
    }
    return loss < INFINITY ? loss : INFINITY;
}

double solver_linearise(Solver *solver) {
    clear_normal(solver);
    return pass_over_rows(solver, true);
}

/* The diagonal holds reciprocals. An unknown with no effect gets 0, and so takes no step. */
void solver_factor(Solver *solver, double damping, double caution) {
    const uint32_t count = solver->count;
    for (uint32_t i = 0; i < count; i++) {
        double *row = solver->factor[i];
        const bool is_exponent =
            caution > 0 && solver->expression->items[solver->unknowns[i].item].op != ITEM_TERM;
        memcpy(row, solver->normal[i], (i + 1) * sizeof *row);
        row[i] =
            row[i] * (1 + damping) + (is_exponent ? caution * solver->normal[count][count] : 0);
    }
    for (uint32_t j = 0; j < count; j++) {
        const double pivot = solver->factor[j][j];
        const double scale = solver->factor[j][j] =
            pivot > 0 && pivot < INFINITY ? 1 / sqrt(pivot) : 0;
        double column[MOST_UNKNOWNS];
        for (uint32_t i = j + 1; i < count; i++) {
            double *row = solver->factor[i];
            const double own = column[i] = row[j] = scale != 0 ? row[j] * scale : 0;
            for (uint32_t k = j + 1; k <= i; k++)
                row[k] -= own * column[k];
        }
    }
    solver->work += (double)count * count * (count + 60) / 2;
}

void solver_substitute(const Solver *solver, double *vector) {
    const uint32_t count = solver->count;
    for (uint32_t j = 0; j < count; j++) {
        vector[j] = solver->factor[j][j] != 0 ? vector[j] * solver->factor[j][j] : 0;
        for (uint32_t i = j + 1; i < count; i++)
            vector[i] -= solver->factor[i][j] * vector[j];
    }
    for (uint32_t i = count; i--;) {
        vector[i] *= solver->factor[i][i];
        for (uint32_t j = 0; j < i; j++)
            vector[j] -= solver->factor[i][j] * vector[i];
    }
}

/* Returns the fall in the loss that the step promises. */
static double find_steps(Solver *solver, double damping, double caution, double *steps) {
    const double *gradient = solver->normal[solver->count];
    solver_factor(solver, damping, caution);
    memcpy(steps, gradient, solver->count * sizeof *steps);
    solver_substitute(solver, steps);
    double fall = 0;
    for (uint32_t i = 0; i < solver->count; i++)
        fall += steps[i] != 0 ? steps[i] * gradient[i] : 0;
    return fall;
}

void solver_regress(Solver *solver, const double (*columns)[BLOCK_ROWS], uint32_t count,
                    size_t rows, double *mix) {
    assert(count <= MOST_UNKNOWNS);
    solver->count = count;
    clear_normal(solver);
    memcpy(solver->columns, columns, (count + 1) * sizeof *columns);
    add_products(solver, (const RowBlock *)solver->columns, rows);
    find_steps(solver, 1e-9, 0, mix);
}

/* A term's coefficient comes before its exponents. */
void solver_move(const Solver *solver, Expression *expression, const double *steps) {
    double shifts[MOST_UNKNOWNS];
    for (uint32_t i = 0; i < solver->count; i++) {
        const Unknown *unknown = &solver->unknowns[i];
        expression->items[unknown->item].number += steps[i];
        shifts[i] = 0;
        if (unknown->centre != 0)
            shifts[solver->places[unknown->term]] -= steps[i] * unknown->centre;
    }
    for (uint32_t i = 0; i < solver->count; i++)
        if (shifts[i] != 0)
            expression->items[solver->unknowns[i].item].number *= precise_exp(shifts[i]);
}

double solver_promise(Solver *solver, const Sample *sample, const Expression *expression) {
    if (!solver_bind(solver, sample, expression, expression->root, true))
        return INFINITY;
    double steps[MOST_UNKNOWNS];
    const double loss = solver_linearise(solver);
    const double promise =
        isinf(loss) ? loss : loss - find_steps(solver, first_damping, exponent_caution, steps);
    return promise < INFINITY ? promise : INFINITY;
}

/* Raises the damping until a step lowers the loss. Returns the loss, changed or not. */
static double take_step(Solver *solver, Expression *expression, double loss, double *damping) {
    double before[MOST_UNKNOWNS], steps[MOST_UNKNOWNS];
    const uint32_t count = solver->count;
    for (uint32_t i = 0; i < count; i++)
        before[i] = expression->items[solver->unknowns[i].item].number;
    for (int rejections = 0; rejections < MOST_REJECTIONS; rejections++) {
        find_steps(solver, *damping, exponent_caution, steps);
        solver_move(solver, expression, steps);
        const double after = pass_over_rows(solver, false);
        if (after < loss) {
            *damping = fmax(*damping / damping_step, least_damping);
            return after;
        }
        for (uint32_t i = 0; i < count; i++)
            expression->items[solver->unknowns[i].item].number = before[i];
        *damping *= damping_step;
    }
    return loss;
}

double solver_fit(Solver *solver, const Sample *sample, Expression *expression, Stopping stopping) {
    if (!solver_bind(solver, sample, expression, expression->root, true))
        return INFINITY;
    if (!stopping.iterations || !solver->count)
        return pass_over_rows(solver, false);
    double loss = INFINITY, damping = first_damping;
    for (uint32_t iteration = 0, slow = 0; iteration < stopping.iterations; iteration++) {
        const double before = solver_linearise(solver);
        loss = isinf(before) ? before : take_step(solver, expression, before, &damping);
        const double ratio = loss / before, squared = ratio * ratio;
        slow = ratio > 1 - stopping.least_gain ? slow + 1 : 0;
        const bool hopeless =
            stopping.bar > 0 && iteration >= 2 && loss * squared * squared * squared > stopping.bar;
        if (!(ratio < 1) || slow == 2 || hopeless || loss < stopping.floor * 1e-4)
            break;
    }
    return loss;
}

bool is_simple_exponent(double exponent) {
    return is_whole(2 * exponent);
}

static void free_absent_features(Expression *expression, const Sample *sample, ItemId term) {
    for (uint32_t i = 0; i < sample->count; i++) {
        bool absent = sample->columns[i].positive;
        EACH_CHILD (factor, expression, term)
            absent &= expression->items[factor].op != ITEM_FEATURE ||
                      expression->items[factor].feature != sample->columns[i].feature;
        const Item item = {0, sample->columns[i].feature, .op = ITEM_FEATURE};
        if (absent)
            expression_append(expression, term, expression_add(expression, item));
    }
}

/* The first term of a bracket repeats what stands outside it, and so do the first exponent under a
 * logarithm and the constant of an exponential. A constant term stays one. */
static void relax_sum(Expression *expression, const Sample *sample, ItemId sum, bool bracket,
                      Freedom freedom) {
    Item *items = expression->items;
    EACH_CHILD (term, expression, sum) {
        const bool first = term == items[sum].child, held = bracket && first;
        const bool under_log = items[sum].op == LINEAL_LOG && first && !items[term].next;
        if (freedom == FREE_ABSENT_FEATURES && !held && items[term].child)
            free_absent_features(expression, sample, term);
        items[term].free = !held;
        EACH_CHILD (factor, expression, term) {
            Item *item = &items[factor];
            const bool repeats = held || (under_log && factor == items[term].child);
            item->free = !is_simple_exponent(item->number) ||
                         (item->op == ITEM_FEATURE && freedom != FREE_CONSTANTS && !repeats &&
                          expression->not_negative[item->feature]);
            if (expression_arity(item->op) == 1)
                relax_sum(expression, sample, factor, item->op == LINEAL_COPY, freedom);
            else
                EACH_CHILD (operand, expression, factor)
                    relax_sum(expression, sample, operand, false, freedom);
        }
    }
}

void expression_relax(Expression *expression, const Sample *sample, Freedom freedom) {
    relax_sum(expression, sample, expression->root, false, freedom);
}

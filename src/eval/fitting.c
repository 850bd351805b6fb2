/* Fitting the constants of a caller's programs by Levenberg and Marquardt's method, and scaling
 * their outputs (Keijzer). Slopes come from differences, so any operator will do. */
#include "eval/evaluator.h"

#include "base/error.h"
#include "exec/probe.h"
#include "exec/results.h"
#include "program/liveness.h"

/* The columns of a fit: the intercept's, the output's, one for each constant, and the target. */
enum {
    MOST_CONSTANTS = 32,
    ONES = 0,
    OUTPUT,
    FIRST_SLOPE,
    MOST_COLUMNS = FIRST_SLOPE + MOST_CONSTANTS + 1
};
enum { CHUNK_ROWS = 1024, MOST_RETRIES = 6 };

/* The difference for a slope is this share of the constant, or of a small size near 0. */
static const float difference_share = 0x1p-10F, small_size = 0.1F;
/* It stops once a step gains less. An output that varies by less of its size counts as constant. */
static const double least_gain = 1e-6, least_variation = 1e-7;

typedef struct {
    lineal_evaluator *evaluator;
    lineal_programs *fitted;
    const bool *fixed; /* of the first program */
    size_t steps;
    bool scaled;
    uint32_t longest;
    Scoring scoring;
    struct Fitting *fittings; /* by worker */
} Call;

/* One worker's, and of the program in hand. */
typedef struct Fitting {
    const Call *call;
    const Columns *columns;
    Probe probe;
    lineal_instruction *scratch;
    lineal_instruction *code;
    uint32_t length, count;
    float *constants[MOST_CONSTANTS];
    float outputs[2][CHUNK_ROWS];
    double chunk[MOST_COLUMNS][CHUNK_ROWS];
    double products[MOST_COLUMNS][MOST_COLUMNS]; /* the lower triangle */
} Fitting;

typedef struct {
    double slope, intercept, squares;
} Line;

static void find_constants(Fitting *fitting, const bool *fixed) {
    const Scoring *scoring = &fitting->call->scoring;
    RegisterSet live_registers = {0};
    registers_add(&live_registers, scoring->outputs[0]);
    fitting->count = 0;
    for (uint32_t end = fitting->length, start; end; end = start) {
        for (start = end - 1; start && is_condition(fitting->code[start - 1].op);)
            start--;
        lineal_instruction *last = &fitting->code[end - 1];
        if (!keep_effective(fitting->code + start, end - start, scoring->registers, &live_registers,
                            fitting->scratch + (end - start)))
            continue;
        for (int i = 0; i < operator_table[last->op].operands && fitting->count < MOST_CONSTANTS;
             i++)
            if (last->kinds[i] == LINEAL_CONSTANT && !(fixed && fixed[2 * (end - 1) + i]))
                fitting->constants[fitting->count++] = &last->operands[i].constant;
    }
}

static void run_chunk(Fitting *fitting, size_t first, size_t rows, float *outputs) {
    const Columns part = columns_part(fitting->columns, first, rows);
    probe_score(&fitting->probe, &fitting->call->scoring, &part,
                (Job){fitting->code, fitting->length}, outputs, NULL);
}

/* In a fixed order that still fills the vector registers. */
static double dot(const double *a, const double *b, size_t rows) {
    double lanes[LOSS_LANES] = {0}, sum = 0;
    size_t row = 0;
    for (; row + LOSS_LANES <= rows; row += LOSS_LANES)
        for (size_t lane = 0; lane < LOSS_LANES; lane++)
            lanes[lane] += a[row + lane] * b[row + lane];
    for (; row < rows; row++)
        sum += a[row] * b[row];
    for (size_t lane = 0; lane < LOSS_LANES; lane++)
        sum += lanes[lane];
    return sum;
}

/* Each row is multiplied by the root of its weight. */
static void fill_chunk(Fitting *fitting, size_t first, size_t rows, uint32_t slopes, Line line) {
    const float *weights = fitting->columns->weights,
                *targets = column_targets(fitting->columns) + first, *outputs = fitting->outputs[0],
                *moved = fitting->outputs[1];
    double *roots = fitting->chunk[ONES];
    run_chunk(fitting, first, rows, fitting->outputs[0]);
    for (size_t row = 0; row < rows; row++)
        roots[row] = weights ? sqrtf(weights[first + row]) : 1;
    for (size_t row = 0; row < rows; row++) {
        fitting->chunk[OUTPUT][row] = roots[row] * outputs[row];
        fitting->chunk[FIRST_SLOPE + slopes][row] =
            roots[row] * (targets[row] - line.slope * outputs[row] - line.intercept);
    }
    for (uint32_t i = 0; i < slopes; i++) {
        const float value = *fitting->constants[i],
                    beside =
                        value - copysignf(difference_share * MAX(fabsf(value), small_size), value);
        const double factor = line.slope / ((double)beside - value);
        *fitting->constants[i] = beside;
        run_chunk(fitting, first, rows, fitting->outputs[1]);
        *fitting->constants[i] = value;
        for (size_t row = 0; row < rows; row++)
            fitting->chunk[FIRST_SLOPE + i][row] =
                roots[row] * factor * ((double)moved[row] - outputs[row]);
    }
}

/* The last column is what `line` leaves of the target. */
static void add_up(Fitting *fitting, uint32_t slopes, Line line, double (*products)[MOST_COLUMNS]) {
    const uint32_t columns = FIRST_SLOPE + slopes + 1;
    memset(products, 0, columns * sizeof *products);
    for (size_t first = 0; first < fitting->columns->rows; first += CHUNK_ROWS) {
        const size_t rows = MIN(CHUNK_ROWS, fitting->columns->rows - first);
        fill_chunk(fitting, first, rows, slopes, line);
        for (uint32_t i = 0; i < columns; i++)
            for (uint32_t j = 0; j <= i; j++)
                products[i][j] += dot(fitting->chunk[i], fitting->chunk[j], rows);
    }
}

/* The best line through the outputs, or without scaling the identity. */
static Line measure(Fitting *fitting) {
    const Line identity = {1, 0, INFINITY};
    double sums[FIRST_SLOPE + 1][MOST_COLUMNS];
    add_up(fitting, 0, fitting->call->scaled ? (Line){0} : identity, sums);
    const double *target = sums[FIRST_SLOPE], total = sums[ONES][ONES],
                 mean = sums[OUTPUT][ONES] / total,
                 spread = sums[OUTPUT][OUTPUT] - mean * sums[OUTPUT][ONES],
                 shared = target[OUTPUT] - mean * target[ONES],
                 slope = spread > least_variation * least_variation * sums[OUTPUT][OUTPUT]
                             ? shared / spread
                             : 0;
    const Line line = {slope, target[ONES] / total - slope * mean,
                       target[FIRST_SLOPE] - target[ONES] * target[ONES] / total - slope * shared};
    if (!fitting->call->scaled)
        return (Line){1, 0, finite_or_worst(target[FIRST_SLOPE])};
    return isfinite((float)line.slope) && isfinite((float)line.intercept) && isfinite(spread)
               ? line
               : identity;
}

/* Solves the damped normal equations by elimination. An unknown without a pivot does not move. */
static void solve(const Fitting *fitting, double damping, double *moves) {
    const uint32_t first = fitting->call->scaled ? ONES : FIRST_SLOPE,
                   last = FIRST_SLOPE + fitting->count;
    double matrix[MOST_COLUMNS][MOST_COLUMNS];
    memcpy(matrix, fitting->products, (last + 1) * sizeof *matrix);
    for (uint32_t i = first; i < last; i++)
        matrix[i][i] *= 1 + (i < FIRST_SLOPE ? 0 : damping);
    for (uint32_t k = first; k < last; k++)
        for (uint32_t i = k + 1; matrix[k][k] > 0 && i <= last; i++)
            for (uint32_t j = k + 1; j <= i; j++)
                matrix[i][j] -= matrix[i][k] * matrix[j][k] / matrix[k][k];
    for (uint32_t k = last; k-- > first;) {
        double sum = matrix[last][k];
        for (uint32_t i = k + 1; i < last; i++)
            sum -= moves[i] != 0 ? matrix[i][k] * moves[i] : 0; /* its slopes may be NaN */
        moves[k] = matrix[k][k] > 0 ? sum / matrix[k][k] : 0;
    }
}

/* Returns whether it found better constants, and otherwise leaves them as they were. */
static bool take_step(Fitting *fitting, Line *line, double *damping) {
    float before[MOST_CONSTANTS] = {0};
    double moves[MOST_COLUMNS] = {0};
    add_up(fitting, fitting->count, *line, fitting->products);
    for (uint32_t i = 0; i < fitting->count; i++)
        before[i] = *fitting->constants[i];
    for (int retry = 0; retry < MOST_RETRIES; retry++, *damping *= 10) {
        solve(fitting, *damping, moves);
        for (uint32_t i = 0; i < fitting->count; i++) {
            const float value = flush_denormal((float)(before[i] + moves[FIRST_SLOPE + i]));
            *fitting->constants[i] = isfinite(value) ? value : before[i];
        }
        const Line next = measure(fitting);
        if (next.squares < line->squares * (1 - least_gain)) {
            *line = next;
            *damping /= 10;
            return true;
        }
    }
    for (uint32_t i = 0; i < fitting->count; i++)
        *fitting->constants[i] = before[i];
    return false;
}

static void fit_program(Fitting *fitting, size_t program) {
    const Call *call = fitting->call;
    const size_t *offsets = call->fitted->offsets, added = call->scaled ? 2 : 0;
    fitting->code = call->fitted->instructions + offsets[program];
    fitting->length = (uint32_t)(offsets[program + 1] - offsets[program] - added);
    Line line = measure(fitting);
    double damping = 1e-3;
    if (call->steps)
        find_constants(fitting,
                       call->fixed ? call->fixed + 2 * (offsets[program] - added * program) : NULL);
    for (size_t step = 0; step < call->steps && fitting->count && isfinite(line.squares) &&
                          take_step(fitting, &line, &damping);)
        step++;
    const uint8_t output = call->scoring.outputs[0];
    for (size_t i = 0; i < added; i++)
        fitting->code[fitting->length + i] = (lineal_instruction){
            i ? LINEAL_ADD : LINEAL_MUL,
            output,
            {LINEAL_REGISTER, LINEAL_CONSTANT},
            {{output}, {.constant = (float)(i ? line.intercept : line.slope)}}};
}

static void fit_all(Worker *worker, void *context) {
    const Call *call = context;
    uint64_t steals = 0;
    causal_phase(worker->clock, PART_REFINE);
    for (Range claimed; pool_claim(worker, 1, &claimed, &steals);)
        for (uint32_t program = claimed.begin; program < claimed.end; program++)
            fit_program(&call->fittings[worker->index], program);
}

static lineal_status copy_programs(Call *call, const lineal_instruction *instructions,
                                   const size_t *offsets, size_t count, lineal_error *error) {
    const size_t added = call->scaled ? 2 : 0;
    size_t registers = (size_t)call->scoring.outputs[0] + 1;
    lineal_programs *fitted = call->fitted =
        programs_new(count, count ? offsets[count] - offsets[0] + added * count : 0);
    if (!fitted)
        return OUT_OF_MEMORY(error);
    for (size_t p = 0; p < count; p = ++fitted->count) {
        const size_t length = offsets[p + 1] - offsets[p];
        fitted->offsets[p + 1] = fitted->offsets[p] + length + added;
        if (evaluator_import(call->evaluator, instructions + offsets[p], length,
                             fitted->instructions + fitted->offsets[p], &registers, error)) {
            error_prefix(error, "program %zu, ", p + 1);
            return LINEAL_BAD_DATA;
        }
    }
    call->scoring.registers = (uint32_t)registers;
    return LINEAL_OK;
}

static lineal_status fit_on_pool(Call *call, lineal_error *error) {
    const Engine *engine = call->evaluator->engine;
    Pool *pool = engine->pool;
    const Backend *interpreter =
        backend_for(&engine->settings, backend_table[engine->settings.backend].interpreter);
    Region region = {.topology = pool_topology(pool)};
    call->fittings = region_take(&region, ANY_NODE, pool_size(pool), sizeof *call->fittings);
    for (uint32_t index = 0; !region.failed && index < pool_size(pool); index++) {
        Fitting *fitting = &call->fittings[index];
        const int node = pool_worker(pool, index)->node;
        fitting->call = call;
        fitting->columns = &engine->columns[index];
        fitting->probe = probe_open(interpreter, call->scoring.own, call->longest,
                                    call->scoring.registers, &region, node);
        fitting->scratch = region_take(&region, node, call->longest + 1, sizeof *fitting->scratch);
    }
    const bool failed = region.failed;
    if (!failed) {
        pool_set_active(pool, pool_size(pool));
        pool_deal(pool, (uint32_t)call->fitted->count);
        pool_run(pool, fit_all, call);
    }
    region_release(&region);
    return failed ? OUT_OF_MEMORY(error) : LINEAL_OK;
}

lineal_status lineal_evaluator_fit(lineal_evaluator *evaluator,
                                   const lineal_instruction *instructions, const size_t *offsets,
                                   size_t count, const bool *fixed, size_t steps, bool scaled,
                                   lineal_programs **fitted, lineal_error *error) {
    REQUIRE(fitted, error);
    *fitted = NULL;
    Call call = {evaluator, .steps = steps, .scaled = scaled};
    TRY(evaluator_check_population(evaluator, instructions, offsets, count, &call.longest, error));
    call.scoring = evaluator->engine->scoring;
    if (call.scoring.classes || call.scoring.width > 1 || is_packed(evaluator->engine))
        return FAIL(error, LINEAL_BAD_SETTING, "scaling and fitting need one numeric target");
    call.scoring.loss = LOSS_NONE;
    call.fixed = fixed && count ? fixed + 2 * offsets[0] : NULL;
    lineal_status status = copy_programs(&call, instructions, offsets, count, error);
    if (!status)
        status = fit_on_pool(&call, error);
    *fitted = call.fitted;
    return KEEP_OR_DESTROY(status, fitted, lineal_programs_destroy);
}

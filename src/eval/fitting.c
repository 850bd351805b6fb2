/* Fitting the constants of a caller's programs, and scaling their outputs (Keijzer). The fit is in
 * double, and is kept if the program is the better for it in float32. */
#include "eval/evaluator.h"

#include "base/error.h"
#include "exec/probe.h"
#include "exec/results.h"
#include "expression/program.h"
#include "fit/linear.h"

enum { MOST_CONSTANTS = 32, NODES_PER_INSTRUCTION = 32 };

/* It stops once steps gain less. */
static const double least_gain = 1e-6;

typedef struct {
    lineal_evaluator *evaluator;
    lineal_programs *fitted;
    const bool *fixed; /* of the first program */
    size_t steps;
    bool scaled;
    uint32_t longest;
    Scoring scoring;
    Sample sample;
    struct Fitting *fittings; /* by worker */
} Call;

/* One worker's, and of the program in hand. */
typedef struct Fitting {
    const Call *call;
    const Columns *columns;
    Probe probe;
    Fitter *fitter;
    float *outputs;
    double *widened; /* the same */
    lineal_instruction *code;
    const bool *fixed;
    uint32_t length;
} Fitting;

typedef struct {
    double slope, intercept, loss;
} Line;

/* The best line through the program's outputs, or without scaling the identity. */
static Line measure(const Fitting *fitting) {
    const Call *call = fitting->call;
    Fitter *fitter = fitting->fitter;
    Sample sample = call->sample;
    sample.values = (const double *const *)&fitting->widened;
    probe_score(&fitting->probe, &call->scoring, fitting->columns,
                (Job){fitting->code, fitting->length}, fitting->outputs, NULL);
    for (size_t row = 0; row < fitting->columns->rows; row++)
        fitting->widened[row] = fitting->outputs[row];
    expression_truncate(&fitter->expression, 1);
    const LinearModel model = {&(NodeId){expression_leaf(&fitter->expression, NODE_FEATURE, 0)}, 1};
    double weights[2] = {1, 0};
    fitter->count = 0;
    fitter_bind(fitter, &sample, *model.terms);
    if (call->scaled && fitter_fit(fitter, (Stopping){0}) < INFINITY)
        linear_fit(fitter, &sample, model, weights);
    const bool held = isfinite((float)weights[0]) && isfinite((float)weights[1]);
    fitter_bind(fitter, &sample, linear_formula(&fitter->expression, model, weights));
    return held ? (Line){weights[0], weights[1], fitter_fit(fitter, (Stopping){0})}
                : (Line){1, 0, INFINITY};
}

/* Operands are numbered through the program, two to an instruction. */
static float *constant_at(const Fitting *fitting, uint32_t operand) {
    return &fitting->code[operand / 2].operands[operand % 2].constant;
}

static NodeId read_constant(Expression *expression, const float *constant, const void *context) {
    const Fitting *fitting = context;
    const uint32_t instruction = ((const char *)constant - (const char *)fitting->code) /
                                 sizeof *fitting->code,
                   operand = 2 * instruction + (constant != constant_at(fitting, 2 * instruction));
    return is_condition(fitting->code[instruction].op) ||
                   (fitting->fixed && fitting->fixed[operand])
               ? expression_constant(expression, *constant)
               : expression_leaf(expression, NODE_PARAMETER, operand);
}

/* Gives the last constants that reach the output a parameter each, and their places to `operands`.
 */
static NodeId read_program(const Fitting *fitting, uint32_t *operands) {
    Fitter *fitter = fitting->fitter;
    Expression *expression = &fitter->expression;
    const Scoring *scoring = &fitting->call->scoring;
    NodeId registers[LINEAL_MAX_REGISTERS];
    for (uint32_t r = 0; r < scoring->registers; r++)
        registers[r] = expression_constant(expression, scoring->initial[r]);
    expression_read(expression, (Program){fitting->code, fitting->length}, registers, read_constant,
                    fitting);
    const NodeId root = registers[*scoring->outputs];
    const NodeList order = expression_order(expression, &root, 1);
    uint32_t left = fitter->count = 0;
    EACH_NODE (id, order)
        left += expression->nodes[id].op == NODE_PARAMETER;
    EACH_NODE (id, order) {
        const Node node = expression_mapped(expression, id);
        if (node.op != NODE_PARAMETER) {
            expression->images[id] = expression_make(expression, node);
        } else if (left-- > MOST_CONSTANTS) {
            expression->images[id] =
                expression_constant(expression, *constant_at(fitting, node.index));
        } else {
            operands[fitter->count] = node.index;
            expression->images[id] =
                fitter_parameter(fitter, *constant_at(fitting, node.index), false);
        }
    }
    return expression->images[root];
}

static Line fit_constants(const Fitting *fitting, Line line) {
    Fitter *fitter = fitting->fitter;
    uint32_t operands[MOST_CONSTANTS] = {0};
    float before[MOST_CONSTANTS];
    NodeId root = read_program(fitting, operands);
    const uint32_t count = fitter->count;
    if (fitting->call->scaled) {
        root = expression_apply(&fitter->expression, LINEAL_MUL,
                                fitter_parameter(fitter, line.slope, false), root);
        root = expression_apply(&fitter->expression, LINEAL_ADD, root,
                                fitter_parameter(fitter, line.intercept, false));
    }
    if (!count || !fitter_bind(fitter, &fitting->call->sample, root))
        return line;
    fitter_fit(fitter, (Stopping){MIN(fitting->call->steps, UINT32_MAX), least_gain});
    for (uint32_t i = 0; i < count; i++) {
        float *constant = constant_at(fitting, operands[i]);
        const float value = flush_denormal((float)fitter->parameters[i].value);
        before[i] = *constant;
        *constant = isfinite(value) ? value : *constant;
    }
    const Line fitted = measure(fitting);
    if (fitted.loss < line.loss)
        return fitted;
    for (uint32_t i = 0; i < count; i++)
        *constant_at(fitting, operands[i]) = before[i];
    return line;
}

static void fit_program(Fitting *fitting, size_t program) {
    const Call *call = fitting->call;
    const size_t *offsets = call->fitted->offsets, added = call->scaled ? 2 : 0;
    fitting->code = call->fitted->instructions + offsets[program];
    fitting->length = (uint32_t)(offsets[program + 1] - offsets[program] - added);
    fitting->fixed = call->fixed ? call->fixed + 2 * (offsets[program] - added * program) : NULL;
    Line line = measure(fitting);
    if (call->steps && line.loss < INFINITY)
        line = fit_constants(fitting, line);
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
    for (Range claimed; pool_claim(worker, ONE_AT_A_TIME, &claimed, &steals);)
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

/* The last two columns are the targets and the roots of the weights. */
static Sample widen(const Columns *columns, Region *region) {
    const size_t rows = roundup(columns->rows, DOUBLE_GRAIN), features = columns->features;
    double **values = (double **)region_take(region, ANY_NODE, features + 2, sizeof *values),
           *memory = region_take(region, INTERLEAVED, features + 2, rows * sizeof *memory);
    if (region->failed)
        return (Sample){0};
    for (size_t column = 0; column < features + 2; column++) {
        values[column] = memory + column * rows;
        for (size_t row = 0; row < rows; row++)
            values[column][row] =
                column <= features ? columns->values[column * columns->stride + row % columns->rows]
                : row >= columns->rows ? 0
                : columns->weights     ? sqrt((double)columns->weights[row])
                                       : 1;
    }
    const Sample all = {(const double *const *)values, 0, rows, values[features],
                        values[features + 1]};
    return sample_part(&all, 0, rows, NULL);
}

static lineal_status fit_on_pool(Call *call, lineal_error *error) {
    const Engine *engine = call->evaluator->engine;
    Pool *pool = engine->pool;
    const Backend *interpreter =
        backend_for(&engine->settings, backend_table[engine->settings.backend].interpreter);
    const uint32_t capacity = NODES_PER_INSTRUCTION * call->longest + 2 * LINEAL_MAX_REGISTERS;
    Region region = {.topology = pool_topology(pool)};
    call->sample = widen(engine->columns, &region);
    call->fittings = region_take(&region, ANY_NODE, pool_size(pool), sizeof *call->fittings);
    for (uint32_t index = 0; !region.failed && index < pool_size(pool); index++) {
        const int node = pool_worker(pool, index)->node;
        call->fittings[index] = (Fitting){
            call,
            &engine->columns[index],
            probe_open(interpreter, call->longest, call->scoring.registers, &region, node),
            fitter_open(&engine->settings, call->scoring.own, capacity, &region, node),
            region_take(&region, node, call->sample.rows, sizeof(float)),
            region_take(&region, node, call->sample.rows, sizeof(double))};
    }
    const bool failed = region.failed;
    if (!failed) {
        pool_set_active(pool, (uint32_t)MAX(MIN(pool_size(pool), call->fitted->count), 1));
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

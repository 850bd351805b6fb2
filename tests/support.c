/* What the tests share. */
#include "support.h"

#include <float.h>

lineal_error test_error;

void assert_ok(lineal_status status) {
    if (status)
        fail_msg("%s", test_error.message);
}

void assert_refused(lineal_status status, lineal_status expected, const char *cause) {
    if (status != expected || !strstr(test_error.message, cause))
        fail_msg("wanted status %d and '%s', got %d and '%s'", expected, cause, status,
                 status ? test_error.message : "");
}

void assert_between(double value, double low, double high) {
    if (!(value >= low && value <= high))
        fail_msg("%.12g is not in [%.12g, %.12g]", value, low, high);
}

const lineal_settings *settings_of(const char *format, ...) {
    static lineal_settings settings;
    char pairs[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(pairs, sizeof pairs, format, arguments);
    va_end(arguments);
    settings = settings_or_defaults(NULL);
    assert_ok(settings_apply(&settings, pairs, &test_error));
    return &settings;
}

lineal_programs *programs_of(const char *text) {
    lineal_programs *programs;
    assert_ok(lineal_programs_parse(text, 100, NULL, &programs, &test_error));
    return programs;
}

lineal_table *generated_table(size_t rows, size_t features) {
    lineal_table *table;
    assert_ok(lineal_table_generate(rows, features, &table, &test_error));
    return table;
}

lineal_evaluator *evaluator_for(const lineal_table *table, const char *settings) {
    lineal_evaluator *evaluator;
    assert_ok(lineal_evaluator_create(table, settings_of("%s", settings), &evaluator, &test_error));
    return evaluator;
}

lineal_run *finished_run(const lineal_table *table, const lineal_settings *settings) {
    lineal_run *run;
    assert_ok(lineal_run_create(table, settings, &run, &test_error));
    assert_int_equal(lineal_run_advance(run, 0, 0), LINEAL_OK);
    assert_true(lineal_run_progress(run)->finished);
    return run;
}

const lineal_front *front_of(lineal_run *run) {
    static lineal_model *models[2];
    lineal_model_destroy(models[1]);
    models[1] = models[0];
    assert_ok(lineal_run_model(run, LINEAL_CHOSEN, models, &test_error));
    return lineal_model_front(*models);
}

void force_sharing(Engine *engine) {
    if (engine->settings.cache != AUTO || !backend_table[engine->next.config.backend].tiled)
        return;
    engine->frozen = true;
    engine->next.cache = (CacheUse){.sharing = true};
}

float awkward_value(Random *random, uint32_t rarity) {
    static const float awkward[] = {0,     1,     1e-40F, FLT_MIN, FLT_MAX,  1e-20F, 1e20F,
                                    88.7F, 103.F, 126.F,  39001.F, INFINITY, NAN};
    if (random_below(random, rarity))
        return (float)(random_unit(random) * 8 - 4);
    float value = awkward[random_below(random, COUNT_OF(awkward))];
    return random_below(random, 2) ? value : -value;
}

lineal_table *awkward_table(size_t rows, size_t features, size_t classes, uint32_t rarity,
                            Random *random) {
    float *values = calloc(rows * (features + 1), sizeof *values),
          *targets = values + rows * features;
    for (size_t i = 0; i < rows * features; i++)
        values[i] = awkward_value(random, rarity);
    for (size_t row = 0; row < rows; row++)
        targets[row] = classes ? (float)random_below(random, classes) : (float)random_unit(random);
    lineal_table *table;
    assert_ok(lineal_table_create(values, targets, rows, features, classes, &table, &test_error));
    free(values);
    return table;
}

static lineal_instruction random_instruction(uint32_t registers, uint32_t features,
                                             Random *random) {
    lineal_instruction instruction = {.op = random_below(random, BUILT_IN_OPERATORS),
                                      .destination = random_below(random, registers)};
    if (!random_below(random, 8))
        instruction.op = LINEAL_IF_LESS + random_below(random, 2);
    for (int i = 0; i < 2; i++) {
        unsigned kind = instruction.kinds[i] = random_below(random, 5) % 3;
        instruction.operands[i].index =
            random_below(random, kind == LINEAL_REGISTER ? registers : features);
        float constant = awkward_value(random, 3);
        if (kind == LINEAL_CONSTANT)
            instruction.operands[i].constant = isfinite(constant) ? constant : 2;
    }
    return instruction;
}

static lineal_programs *empty_programs(size_t count, size_t instructions) {
    lineal_programs *programs = malloc(sizeof *programs);
    *programs = (lineal_programs){count, calloc(instructions + 1, sizeof(lineal_instruction)),
                                  calloc(count + 1, sizeof(size_t))};
    return programs;
}

lineal_programs *random_programs(size_t count, uint32_t longest, uint32_t registers,
                                 uint32_t features, Random *random) {
    lineal_programs *programs = empty_programs(count, count * longest);
    for (size_t p = 0, used = 0; p < count; p++) {
        for (uint32_t left = random_between(random, 0, longest); left; left--)
            programs->instructions[used++] = random_instruction(registers, features, random);
        programs->offsets[p + 1] = used;
    }
    return programs;
}

lineal_programs *random_offspring(const lineal_programs *programs, uint32_t registers,
                                  uint32_t features, int32_t *parents, Random *random) {
    size_t count = programs->count, longest = 0;
    for (size_t p = 0; p < count; p++)
        longest = MAX(longest, programs->offsets[p + 1] - programs->offsets[p]);
    lineal_programs *offspring = empty_programs(count, count * (longest + 2));
    lineal_instruction *next = offspring->instructions;
    for (size_t p = 0; p < count; p++) {
        parents[p] = (int32_t)random_below(random, count);
        const size_t *bounds = programs->offsets + parents[p];
        size_t start = random_between(random, bounds[0], bounds[1]);
        size_t resume = start + random_below(random, MIN(bounds[1] - start + 1, 3));
        for (size_t i = bounds[0]; i < start; i++)
            *next++ = programs->instructions[i];
        for (uint32_t added = random_below(random, 3); added; added--)
            *next++ = random_instruction(registers, features, random);
        for (size_t i = resume; i < bounds[1]; i++)
            *next++ = programs->instructions[i];
        offspring->offsets[p + 1] = (size_t)(next - offspring->instructions);
    }
    return offspring;
}

bool choose_test(const struct CMUnitTest *tests, size_t count, const char *name) {
    cmocka_set_test_filter(name);
    for (size_t i = 0; i < count; i++)
        if (!strcmp(tests[i].name, name))
            return true;
    fprintf(stderr, "There is no test named %s\n", name);
    return false;
}

lineal_model *model_with(const lineal_table *table, Equation *equation) {
    lineal_model *model;
    assert_ok(model_create(table_new_like(table, table->features),
                           table->classes ? LOSS_LOG : LOSS_SQUARED, NULL, &model, &test_error));
    assert_ok(model_set_equation(model, equation, &test_error));
    equation_clear(equation);
    return model;
}

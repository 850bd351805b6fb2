/* The public evaluator: making one, and changing what it scores against. */
#include "eval/evaluator.h"

#include "base/error.h"
#include "settings/notices.h"
#include <lineal/notices.h>

lineal_status lineal_evaluator_create(const lineal_table *table, const lineal_settings *settings,
                                      lineal_evaluator **evaluator, lineal_error *error) {
    REQUIRE(evaluator, error);
    *evaluator = NULL;
    TRY(table_check_trainable(table, error));
    lineal_evaluator *made = *evaluator = calloc(1, sizeof *made);
    if (!made)
        return OUT_OF_MEMORY(error);
    made->table = table;
    made->loss_setting = settings ? settings->loss : AUTO;
    lineal_status status = engine_create(table, settings, 0, (FitPolicy){0}, &made->engine, error);
    return KEEP_OR_DESTROY(status, evaluator, lineal_evaluator_destroy);
}

void lineal_evaluator_destroy(lineal_evaluator *evaluator) {
    if (!evaluator)
        return;
    engine_destroy(evaluator->engine);
    free(evaluator->current.code);
    free(evaluator->previous.code);
    free(evaluator);
}

static lineal_status use_scoring(lineal_evaluator *evaluator, const Scoring *scoring) {
    evaluator->engine->scoring = *scoring;
    evaluator->engine->settings.loss = scoring->loss;
    engine_forget(evaluator->engine);
    return LINEAL_OK;
}

static lineal_status check_registers(const lineal_evaluator *evaluator, size_t needed,
                                     lineal_error *error) {
    int64_t setting = evaluator->engine->settings.registers;
    size_t registers = setting == AUTO ? LINEAL_MAX_REGISTERS : (size_t)setting;
    if (needed > registers)
        return FAIL(error, LINEAL_BAD_SETTING, "that takes %zu registers, and there are %zu",
                    needed, registers);
    return LINEAL_OK;
}

lineal_status lineal_evaluator_set_table(lineal_evaluator *evaluator, const lineal_table *table,
                                         lineal_error *error) {
    REQUIRE(evaluator, error);
    TRY(pool_check(evaluator->engine->pool, error));
    TRY(table_check_trainable(table, error));
    Scoring scoring = evaluator->engine->scoring;
    TRY(scoring_for(&scoring, evaluator->loss_setting, table, 0, error));
    TRY(check_registers(evaluator, scoring.width, error));
    TRY(engine_load(evaluator->engine, table, NULL, table->rows, error));
    evaluator->table = table;
    return use_scoring(evaluator, &scoring);
}

lineal_status lineal_evaluator_set_rows(lineal_evaluator *evaluator, const size_t *rows,
                                        size_t count, lineal_error *error) {
    REQUIRE(evaluator, error);
    TRY(pool_check(evaluator->engine->pool, error));
    const lineal_table *table = evaluator->table;
    if (rows && !count)
        return FAIL(error, LINEAL_BAD_SETTING, "a subset needs at least one row");
    if (rows && count > LINEAL_MAX_ROWS)
        return FAIL(error, LINEAL_BAD_SETTING, "a subset may have at most %d rows",
                    LINEAL_MAX_ROWS);
    for (size_t i = 0; rows && i < count; i++)
        if (rows[i] >= table->rows)
            return FAIL(error, LINEAL_BAD_SETTING, "rows[%zu] is %zu, and the table has %zu rows",
                        i, rows[i], table->rows);
    return engine_load(evaluator->engine, table, rows, rows ? count : table->rows, error);
}

lineal_status lineal_evaluator_set_loss(lineal_evaluator *evaluator, const char *loss,
                                        lineal_error *error) {
    REQUIRE(evaluator, error);
    REQUIRE(loss, error);
    TRY(pool_check(evaluator->engine->pool, error));
    lineal_settings settings = evaluator->engine->settings;
    Scoring scoring = evaluator->engine->scoring, fresh = scoring;
    TRY(lineal_settings_set(&settings, "loss", loss, error));
    if ((settings.loss == LOSS_HAMMING) != is_packed(evaluator->engine))
        return FAIL(error, LINEAL_BAD_SETTING,
                    "--loss: 'hamming' packs the table into bits, so it is chosen when an "
                    "evaluator is made");
    TRY(scoring_for(&fresh, settings.loss, evaluator->table, 0, error));
    evaluator->loss_setting = settings.loss;
    scoring.loss = fresh.loss;
    return use_scoring(evaluator, &scoring);
}

lineal_status lineal_evaluator_set_initial_registers(lineal_evaluator *evaluator,
                                                     const float *values, size_t count,
                                                     lineal_error *error) {
    REQUIRE(evaluator, error);
    if (count)
        REQUIRE(values, error);
    TRY(pool_check(evaluator->engine->pool, error));
    TRY(check_registers(evaluator, count, error));
    Scoring scoring = evaluator->engine->scoring;
    for (size_t r = 0; r < LINEAL_MAX_REGISTERS; r++) {
        scoring.initial[r] = r < count ? flush_denormal(values[r]) : 0;
        if (!isfinite(scoring.initial[r]))
            return FAIL(error, LINEAL_BAD_SETTING, "values[%zu] is not finite", r);
    }
    return use_scoring(evaluator, &scoring);
}

lineal_status lineal_evaluator_set_output_registers(lineal_evaluator *evaluator,
                                                    const uint32_t *registers, size_t count,
                                                    lineal_error *error) {
    REQUIRE(evaluator, error);
    REQUIRE(registers, error);
    TRY(pool_check(evaluator->engine->pool, error));
    Scoring scoring = evaluator->engine->scoring;
    if (count != scoring.width)
        return FAIL(error, LINEAL_BAD_SETTING, "this table takes %u output register%s, not %zu",
                    scoring.width, scoring.width == 1 ? "" : "s", count);
    for (size_t output = 0; output < count; output++) {
        TRY(check_registers(evaluator, (size_t)registers[output] + 1, error));
        scoring.outputs[output] = registers[output];
    }
    return use_scoring(evaluator, &scoring);
}

lineal_status lineal_evaluator_set_profiler(lineal_evaluator *evaluator,
                                            struct causal_profiler *profiler, lineal_error *error) {
    REQUIRE(evaluator, error);
    Pool *pool = evaluator->engine->pool;
    TRY(pool_check(pool, error));
    pool_use_profiler(pool, profiler ? profiler : pool_own_profiler(pool));
    return LINEAL_OK;
}

const lineal_work *lineal_evaluator_work(lineal_evaluator *evaluator) {
    return evaluator ? engine_work(evaluator->engine) : NULL;
}

const lineal_stage *lineal_evaluator_stage(const lineal_evaluator *evaluator, size_t index) {
    return evaluator ? engine_stage(evaluator->engine, index) : NULL;
}

const lineal_settings *lineal_evaluator_settings(const lineal_evaluator *evaluator) {
    return evaluator ? &evaluator->engine->settings : NULL;
}

int lineal_evaluator_notices(const lineal_evaluator *evaluator, const lineal_settings *given,
                             char *text, size_t size) {
    if (!evaluator)
        return -1;
    return settings_notices(&(Circumstances){FOR_EVALUATOR, given, &evaluator->engine->settings},
                            text, size);
}

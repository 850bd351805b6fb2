/* Breeding with your own selection and variation, and letting Lineal score each population.
 *
 * This fits y = x1 * x2 + x1 by a lexicase-like selection, which needs the error on every row. The
 * same evolution runs with the cache off and on, and must end alike.
 *
 * Usage: own_evolution */
#include <lineal/lineal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 4096, FEATURES = 2, POPULATION = 200, LENGTH = 60, REGISTERS = 3, GENERATIONS = 25 };
enum { CASES_PER_SELECTION = 6 };

typedef struct {
    lineal_instruction code[POPULATION][LENGTH];
    int32_t parents[POPULATION];
} Population;

static lineal_error error;
static uint64_t random_state;

static void check(lineal_status status) {
    if (status) {
        fprintf(stderr, "own_evolution: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static uint32_t below(uint32_t bound) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(random_state >> 33) % bound;
}

static lineal_instruction random_instruction(void) {
    static const uint8_t operators[] = {LINEAL_ADD, LINEAL_SUB, LINEAL_MUL, LINEAL_SIN};
    lineal_instruction instruction = {.op = operators[below(4)]};
    instruction.destination = below(REGISTERS);
    instruction.kinds[0] = LINEAL_REGISTER;
    instruction.operands[0].index = below(REGISTERS);
    instruction.kinds[1] = below(2) ? LINEAL_REGISTER : LINEAL_FEATURE;
    instruction.operands[1].index =
        below(instruction.kinds[1] == LINEAL_REGISTER ? REGISTERS : FEATURES);
    return instruction;
}

/* Keeps the better half on one random row after another. */
static int32_t select_parent(const float *errors) {
    int32_t pool[1 << CASES_PER_SELECTION];
    size_t count = sizeof pool / sizeof *pool;
    for (size_t i = 0; i < count; i++)
        pool[i] = (int32_t)below(POPULATION);
    for (; count > 1; count /= 2) {
        const float *on_row = errors + below(ROWS);
        for (size_t i = 0; i < count / 2; i++)
            pool[i] = pool[2 * i + (on_row[(size_t)pool[2 * i + 1] * ROWS] <
                                    on_row[(size_t)pool[2 * i] * ROWS])];
    }
    return pool[0];
}

static lineal_evaluator *make_evaluator(const lineal_table *table, const char *cache) {
    lineal_settings *settings = lineal_settings_create(NULL);
    lineal_evaluator *evaluator;
    if (!settings)
        exit(EXIT_FAILURE);
    check(lineal_settings_set(settings, "cache", cache, &error));
    check(lineal_evaluator_create(table, settings, &evaluator, &error));
    check(
        lineal_evaluator_set_initial_registers(evaluator, (float[]){0, 1, -1}, REGISTERS, &error));
    lineal_settings_destroy(settings);
    return evaluator;
}

static double evolve(const lineal_table *table, const char *cache) {
    static Population current, next;
    static float errors[POPULATION * ROWS];
    size_t offsets[POPULATION + 1] = {0};
    double losses[POPULATION], best = 1e300;
    random_state = 1;
    for (int p = 0; p < POPULATION; p++) {
        offsets[p + 1] = offsets[p] + LENGTH;
        current.parents[p] = -1;
        for (int i = 0; i < LENGTH; i++)
            current.code[p][i] = random_instruction();
    }

    lineal_evaluator *evaluator = make_evaluator(table, cache);
    for (int generation = 0; generation < GENERATIONS; generation++, current = next) {
        check(lineal_evaluate(evaluator, (const lineal_instruction *)current.code, offsets,
                              POPULATION, current.parents, losses, NULL, errors, &error));
        for (int p = 0; p < POPULATION; p++) {
            best = losses[p] < best ? losses[p] : best;
            next.parents[p] = select_parent(errors);
            memcpy(next.code[p], current.code[next.parents[p]], sizeof next.code[p]);
            uint32_t changed = below(LENGTH);
            next.code[p][changed] = random_instruction();
        }
    }
    const lineal_work *work = lineal_evaluator_work(evaluator);
    printf(
        "cache %-4s  best loss %.6g, %4.1f%% of the instructions executed, %.0f ms interpreting\n",
        cache, best, 100 * (double)work->executed / (double)work->nominal, 1e3 * work->interpret);
    lineal_evaluator_destroy(evaluator);
    return best;
}

int main(void) {
    static float values[ROWS][FEATURES], targets[ROWS];
    for (int row = 0; row < ROWS; row++) {
        for (int feature = 0; feature < FEATURES; feature++)
            values[row][feature] = (float)below(2001) / 1000 - 1;
        targets[row] = values[row][0] * values[row][1] + values[row][0];
    }
    lineal_table *table;
    check(lineal_table_create((const float *)values, targets, ROWS, FEATURES, 0, &table, &error));
    double without = evolve(table, "off"), with = evolve(table, "auto");
    lineal_table_destroy(table);
    return with == without ? EXIT_SUCCESS : EXIT_FAILURE;
}

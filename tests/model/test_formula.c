/* Formulas keep a program's meaning, and models keep theirs through a file. */
#include "support.h"

#include "model/model.h"
#include "model/translate.h"

enum { ROWS = 70, FEATURES = 3, CLASSES = 3 };

static lineal_model *model_of(const lineal_table *table, const lineal_instruction *code,
                              size_t length) {
    lineal_model *model;
    assert_ok(model_create(table_new_like(table, table->features), code, length,
                           table->classes ? LOSS_LOG : LOSS_SQUARED, NULL, &model, &test_error));
    return model;
}

static void assert_same_outputs(const lineal_table *table, const lineal_model *a,
                                const lineal_model *b) {
    float left[ROWS * CLASSES], right[ROWS * CLASSES];
    assert_ok(lineal_model_predict(a, table, NULL, left, NULL, &test_error));
    assert_ok(lineal_model_predict(b, table, NULL, right, NULL, &test_error));
    for (size_t i = 0; i < COUNT_OF(left); i++)
        assert_true(left[i] == right[i] || (isnan(left[i]) && isnan(right[i])));
}

TEST(simplifying_and_storing_change_no_output) {
    Random random = {11};
    lineal_table *table = awkward_table(ROWS, FEATURES, CLASSES, 10, &random);
    lineal_programs *programs = random_programs(1500, 40, 5, FEATURES, &random);
    size_t before = 0, after = 0;
    for (size_t p = 0; p < programs->count; p++) {
        lineal_model *model = model_of(table, programs->instructions + programs->offsets[p],
                                       programs->offsets[p + 1] - programs->offsets[p]);
        Formula formula;
        lineal_instruction *code;
        size_t length;
        assert_true(formula_of_program(&formula, model->code, model->length, CLASSES, NULL));
        assert_ok(formula_to_program(&formula, &code, &length, &test_error));
        lineal_model *simple = model_of(table, code, length), *stored;
        char *text;
        assert_ok(lineal_model_export(simple, "json", &text, &test_error));
        assert_ok(lineal_model_parse(text, NULL, &stored, &test_error));
        assert_same_outputs(table, model, stored);
        before += model->length;
        after += length;
        free(text);
        free(code);
        formula_clear(&formula);
        lineal_model_destroy(model);
        lineal_model_destroy(simple);
        lineal_model_destroy(stored);
    }
    assert_true(2 * after < before);
    lineal_programs_destroy(programs);
    lineal_table_destroy(table);
}

TEST(values_that_many_classes_share_need_no_register_each) {
    enum { MANY = 128, TERMS = 64, OFFSETS = 150 };
    Formula formula;
    assert_true(formula_open(&formula, MANY));
    float expected[MANY] = {0}, outputs[MANY];
    for (uint32_t output = 0; output < MANY; output++) {
        NodeId sum = formula_constant(&formula, expected[output] = (float)output);
        for (uint32_t term = 0; term < TERMS; term++) {
            const float weight = (float)(2 + output % 2),
                        offset = (float)(1 + (output * TERMS + term) % OFFSETS);
            const NodeId value = formula_apply(&formula, LINEAL_SUB, formula_feature(&formula, 0),
                                               formula_constant(&formula, offset));
            sum = formula_apply(
                &formula, LINEAL_ADD, sum,
                formula_apply(&formula, LINEAL_MUL, formula_constant(&formula, weight), value));
            expected[output] += weight * (7 - offset);
        }
        formula.outputs[output] = sum;
    }
    lineal_instruction *code;
    size_t length;
    lineal_table *table;
    assert_ok(formula_to_program(&formula, &code, &length, &test_error));
    assert_ok(lineal_table_create((float[]){7}, NULL, 1, 1, MANY, &table, &test_error));
    table->info[0].offset = 0;
    lineal_model *model = model_of(table, code, length);
    assert_ok(lineal_model_predict(model, table, NULL, outputs, NULL, &test_error));
    assert_memory_equal(outputs, expected, sizeof outputs);
    free(code);
    formula_clear(&formula);
    lineal_model_destroy(model);
    lineal_table_destroy(table);
}

TEST(reused_registers_do_not_blow_a_formula_up) {
    enum { LENGTH = 3000 };
    static lineal_instruction code[LENGTH];
    static const uint8_t ops[] = {LINEAL_ADD,     LINEAL_DIV, LINEAL_POW,
                                  LINEAL_IF_LESS, LINEAL_LOG, LINEAL_MIN};
    for (uint32_t i = 0; i < LENGTH; i++)
        code[i] = (lineal_instruction){
            ops[i % COUNT_OF(ops)], 0, {LINEAL_REGISTER, i % 5 ? LINEAL_REGISTER : LINEAL_FEATURE}};
    lineal_table *table = generated_table(5, 1);
    lineal_model *model = model_of(table, code, LENGTH);
    const char *const forms[] = {"program", "c", "python", "sympy", "latex", "dot", "text"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        char *text;
        assert_ok(lineal_model_export(model, forms[i], &text, &test_error));
        assert_in_range(strlen(text), LENGTH, 250 * LENGTH);
        free(text);
    }
    lineal_model_destroy(model);
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(simplifying_and_storing_change_no_output),
          CASE(values_that_many_classes_share_need_no_register_each),
          CASE(reused_registers_do_not_blow_a_formula_up))

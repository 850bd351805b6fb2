/* Formulas keep a program's meaning, and models keep theirs through a file. */
#include "support.h"

#include "base/number.h"
#include "exec/doubles.h"
#include "expression/program.h"

enum { ROWS = 70, FEATURES = 3, CLASSES = 3 };

static lineal_model *model_of(const lineal_table *table, const lineal_instruction *code,
                              size_t length) {
    Equation equation;
    assert_true(
        equation_of_program(&equation, (Program){code, length}, MAX(table->classes, 1), NULL));
    return model_with(table, &equation);
}

/* The reference: one instruction on one row at a time, in double. */
static void run_in_double(const lineal_model *model, const lineal_table *table, Program program,
                          size_t row, double *registers) {
    bool skipping = false;
    for (const lineal_instruction *at = program.code; at < program.code + program.length; at++) {
        double operands[2] = {0};
        for (int i = 0; i < operator_table[at->op].operands; i++)
            operands[i] = at->kinds[i] == LINEAL_REGISTER ? registers[at->operands[i].index]
                          : at->kinds[i] == LINEAL_FEATURE
                              ? model_value(model, table, at->operands[i].index, row)
                              : number_of_float(at->operands[i].constant);
        const double value = double_operate(at->op, operands[0], operands[1]);
        if (!skipping && !is_condition(at->op))
            registers[at->destination] = value;
        skipping = is_condition(at->op) && (skipping || value == 0);
    }
}

TEST(reading_a_program_and_storing_it_change_no_output) {
    Random random = {11};
    lineal_table *table = awkward_table(ROWS, FEATURES, CLASSES, 10, &random);
    lineal_programs *programs = random_programs(1500, 40, 5, FEATURES, &random);
    const FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    size_t size = 0;
    for (size_t p = 0; p < programs->count; p++) {
        const Program program = {programs->instructions + programs->offsets[p],
                                 programs->offsets[p + 1] - programs->offsets[p]};
        lineal_model *model = model_of(table, program.code, program.length), *stored;
        char *text;
        float outputs[ROWS][CLASSES];
        assert_ok(lineal_model_export(model, "json", &text, &test_error));
        assert_ok(lineal_model_parse(text, NULL, &stored, &test_error));
        assert_ok(lineal_model_predict(stored, table, NULL, *outputs, NULL, &test_error));
        for (size_t row = 0; row < ROWS; row++) {
            double registers[5] = {0};
            run_in_double(model, table, program, row, registers);
            for (size_t k = 0; k < CLASSES; k++)
                assert_true(outputs[row][k] == (float)registers[k] ||
                            (isnan(outputs[row][k]) && isnan(registers[k])));
        }
        size += lineal_model_size(stored);
        free(text);
        lineal_model_destroy(model);
        lineal_model_destroy(stored);
    }
    float_mode_swap(mode);
    assert_true(2 * size < programs->offsets[programs->count]);
    lineal_programs_destroy(programs);
    lineal_table_destroy(table);
}

/* Without folding, so that the bits stay the same. */
TEST(a_compiled_expression_gives_the_outputs_of_its_program) {
    enum { CAPACITY = 256, ROOM = 512 };
    Random random = {12};
    lineal_table *table = awkward_table(ROWS, FEATURES, CLASSES, 10, &random);
    lineal_evaluator *evaluator = evaluator_for(table, "threads 1 registers 64");
    lineal_programs *programs = random_programs(1500, 40, 5, FEATURES, &random);
    for (size_t p = 0; p < programs->count; p++) {
        static _Alignas(Node) char memory[EXPRESSION_BYTES(CAPACITY)];
        static lineal_instruction code[2 * ROOM];
        const size_t length = programs->offsets[p + 1] - programs->offsets[p];
        Expression expression = expression_open(memory, CAPACITY, false);
        NodeId registers[5] = {0};
        memcpy(code, programs->instructions + programs->offsets[p], length * sizeof *code);
        for (size_t i = 0; i < length; i++)
            instruction_make_canonical(&code[i]);
        expression_read(&expression, (Program){code, length}, registers, NULL, NULL);
        const uint32_t compiled = expression_compile(
            &expression, expression_order(&expression, registers, CLASSES), registers, CLASSES,
            &(Compilation){code + length, ROOM, 0, CLASSES, 64, p % 3 == 0, p % 5 == 0, p % 2});
        float outputs[2][ROWS * CLASSES];
        assert_int_not_equal(compiled, 0);
        assert_ok(lineal_evaluate(evaluator, code, (size_t[]){0, length, length + compiled}, 2,
                                  NULL, NULL, *outputs, NULL, &test_error));
        assert_memory_equal(outputs[0], outputs[1], sizeof *outputs);
    }
    lineal_programs_destroy(programs);
    lineal_evaluator_destroy(evaluator);
    lineal_table_destroy(table);
}

TEST(values_that_many_classes_share_need_no_register_each) {
    enum { MANY = 128, TERMS = 64, OFFSETS = 150 };
    Equation equation;
    Expression *expression = &equation.expression;
    assert_true(equation_open(&equation, MANY, 1 << 14));
    float expected[MANY] = {0}, outputs[MANY];
    for (uint32_t output = 0; output < MANY; output++) {
        NodeId *sum = &equation.outputs[output];
        *sum = expression_constant(expression, expected[output] = (float)output);
        for (uint32_t term = 0; term < TERMS; term++) {
            const float weight = (float)(2 + output % 2),
                        offset = (float)(1 + (output * TERMS + term) % OFFSETS);
            const NodeId value = expression_apply(expression, LINEAL_SUB,
                                                  expression_leaf(expression, NODE_FEATURE, 0),
                                                  expression_constant(expression, offset));
            *sum = expression_apply(expression, LINEAL_ADD, *sum,
                                    expression_times(expression, weight, value));
            expected[output] += weight * (7 - offset);
        }
    }
    lineal_table *table;
    lineal_programs *program;
    char *text;
    assert_ok(lineal_table_create((float[]){7}, NULL, 1, 1, MANY, &table, &test_error));
    lineal_model *model = model_with(table, &equation);
    lineal_evaluator *evaluator = evaluator_for(table, "threads 1");
    assert_ok(lineal_model_export(model, "program", &text, &test_error));
    assert_ok(lineal_programs_parse(text, 1, NULL, &program, &test_error));
    assert_ok(lineal_evaluate(evaluator, program->instructions, program->offsets, 1, NULL, NULL,
                              outputs, NULL, &test_error));
    assert_memory_equal(outputs, expected, sizeof outputs);
    free(text);
    lineal_programs_destroy(program);
    lineal_evaluator_destroy(evaluator);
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
    const char *const forms[] = {"c", "python", "sympy", "latex", "dot", "text"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        char *text;
        assert_ok(lineal_model_export(model, forms[i], &text, &test_error));
        assert_in_range(strlen(text), LENGTH, 250 * LENGTH);
        free(text);
    }
    lineal_model_destroy(model);
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(reading_a_program_and_storing_it_change_no_output),
          CASE(a_compiled_expression_gives_the_outputs_of_its_program),
          CASE(values_that_many_classes_share_need_no_register_each),
          CASE(reused_registers_do_not_blow_a_formula_up))

/* Algebra on formulas: it keeps their values, and writes them as a person would. */
#include "support.h"

#include "expression/algebra.h"
#include "model/model.h"

/* x and y are never negative, and z may be. */
static const char *const names[] = {"x", "y", "z"};
static const Vocabulary vocabulary = {names, 3};
static const double first_row[] = {1.5, 3.5, 1};

static Expression *empty_graph(uint32_t capacity) {
    static _Alignas(Node) char memory[EXPRESSION_BYTES(1 << 14)];
    static const bool not_negative[] = {true, true, false};
    static Expression expression;
    expression = expression_open(memory, capacity ? capacity : 1 << 14, true);
    expression.not_negative = not_negative;
    return &expression;
}

static NodeId tidied(Expression *expression, NodeId root) {
    return expression_arrange(expression, expression_simplify(expression, root), first_row);
}

static lineal_table *small_table(void) {
    enum { ROWS = 16 };
    float values[ROWS][3];
    Random random = {5};
    for (size_t row = 0; row < ROWS; row++)
        for (size_t feature = 0; feature < 3; feature++)
            values[row][feature] = (float)(feature == 2 ? 4 * random_unit(&random) - 2
                                                        : 1 + 2 * feature + random_unit(&random));
    lineal_table *table;
    assert_ok(lineal_table_create(*values, NULL, ROWS, 3, 0, &table, &test_error));
    for (size_t feature = 0; feature < 3; feature++)
        assert_true(table_print(&table->names[feature], "%s", names[feature]));
    assert_true(table_print(&table->names[3], "f"));
    return table;
}

static lineal_model *model_of(Expression *expression, NodeId root, const lineal_table *table) {
    Equation equation;
    assert_true(equation_extract(&equation, expression, &root, 1));
    return model_with(table, &equation);
}

TEST(formulas_are_written_as_a_person_would) {
    static const char *const cases[][2] = {
        {"3*(0.25*sqrt(x)/(0.03125*y))^2*z", "192*x*z/y^2"},
        {"x*x*x*x*x/y/y/y", "x^5/y^3"},
        {"2*x + 3*x - y + y", "5*x"},
        {"3*x*y^2 + 3*x*z^2", "3*x*(y^2 + z^2)"},
        {"x + x^2 + x^3", "x^3 + x^2 + x"},
        {"2/(1 + 0.5/x)", "2*x/(x + 0.5)"},
        {"sin(-2*x + 5*pi/2)", "cos(2*x)"},
        {"cos(3*pi/2 - x)", "-sin(x)"},
        {"-sin(x - y)", "sin(y - x)"},
        {"-z*log(x/y)", "z*log(y/x)"},
        {"log(x^3) - log(x)", "2*log(x)"},
        {"exp(x)*exp(z)/exp(x)", "exp(z)"},
        {"exp(z*log(x))", "x^z"},
        {"sqrt(z^2)", "|z|"},
        {"sqrt(x^2)", "x"},
        {"x*0.07957747154594767/y", "x/(4*pi*y)"},
        {"4.1887902047863905*x^3", "4*pi/3*x^3"},
        {"x^0.3333333333333333", "x^(1/3)"},
        {"min(3 - 0.1*x, 2)", "-0.1*max(x - 30, -20)"},
        {"z/sqrt(1 + x^2/y^2)", "z/sqrt((x/y)^2 + 1)"},
        {"atan(-z) + 2 if x < 1.5 else y", "2 - atan(z) if x < 1.5 else y"},
        {"sqrt(x^2 - y^2)", "sqrt(y^2 - x^2)"},
        {"x/z", "x/z\nwhere x/0 is 1"},
    };
    lineal_table *table = small_table();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Expression *expression = empty_graph(0);
        NodeId root;
        assert_ok(expression_parse(expression, cases[i][0], strlen(cases[i][0]), &vocabulary, &root,
                                   &test_error));
        lineal_model *model = model_of(expression, tidied(expression, root), table);
        char *text, expected[100];
        assert_ok(lineal_model_export(model, "text", &text, &test_error));
        snprintf(expected, sizeof expected, "f = %s\n", cases[i][1]);
        assert_string_equal(text, expected);
        free(text);
        lineal_model_destroy(model);
    }
    lineal_table_destroy(table);
}

static NodeId random_tree(Expression *expression, Random *random, int depth) {
    static const double constants[] = {1, -1, 2, -2, 0.5, 3, -0.3, 1.7};
    if (!depth || !random_below(random, 5))
        return random_below(random, 3)
                   ? expression_leaf(expression, NODE_FEATURE, random_below(random, 3))
                   : expression_constant(expression, constants[random_below(random, 8)]);
    Node node = {random_below(random, random_below(random, 2) ? 4 : BUILT_IN_OPERATORS)};
    node.op = operator_has(node.op, OPERATOR_LOGICAL) ? LINEAL_MUL : node.op;
    for (int i = 0; i < node_arity(node.op); i++)
        node.operands[i] =
            random_tree(expression, random, is_condition(node.op) ? depth / 2 : depth - 1);
    const bool cancels = node.op == LINEAL_SUB && node.operands[0] == node.operands[1];
    return cancels ? *node.operands : expression_make(expression, node);
}

/* A few formulas magnify rounding, or lean on a guard that algebra does not keep. */
TEST(simplifying_and_arranging_keep_the_values) {
    enum { TRIALS = 4000 };
    lineal_table *table = small_table();
    Random random = {1};
    int unlike = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        Expression *expression = empty_graph(0);
        const NodeId root = random_tree(expression, &random, 4);
        double values[2][16];
        for (int turn = 0; turn < 2; turn++) {
            lineal_model *model =
                model_of(expression, turn ? tidied(expression, root) : root, table);
            assert_ok(lineal_model_predict(model, table, values[turn], NULL, NULL, &test_error));
            lineal_model_destroy(model);
        }
        int wrong = 0;
        for (size_t row = 0; row < table->rows; row++)
            wrong += fabs(values[0][row]) < 1e6 &&
                     !(fabs(values[1][row] - values[0][row]) <= 1e-8 * (fabs(values[0][row]) + 1));
        unlike += wrong > 3;
    }
    assert_in_range(unlike, 0, TRIALS / 400);
    lineal_table_destroy(table);
}

static lineal_status parse(const char *text, uint32_t capacity) {
    return expression_parse(empty_graph(capacity), text, strlen(text), &vocabulary, &(NodeId){0},
                            &test_error);
}

/* A fit that diverges leaves such constants. */
TEST(a_bracket_that_is_not_a_number_simplifies_to_that) {
    Expression *expression = empty_graph(0);
    const NodeId x = expression_leaf(expression, NODE_FEATURE, 0),
                 bracket =
                     expression_apply(expression, LINEAL_ADD, expression_constant(expression, 2),
                                      expression_constant(expression, NAN)),
                 root = expression_simplify(expression,
                                            expression_apply(expression, LINEAL_MUL, x, bracket));
    assert_true(isnan(expression->nodes[*expression->nodes[root].operands].value));
}

TEST(a_formula_that_cannot_be_read_names_the_place) {
    static const char *const cases[][2] = {{"x +", "at its end"},
                                           {"(x", "expected ')'"},
                                           {"x y", "expected an operator at 'y'"},
                                           {"a*x", "no feature called 'a'"},
                                           {"erf(x)", "no function called 'erf'"},
                                           {"min(x)", "expected ','"},
                                           {"1e999*x", "expected a number"},
                                           {"x * $", "at '$'"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(parse(cases[i][0], 0), LINEAL_BAD_SETTING, cases[i][1]);
    static char long_text[4000];
    for (size_t at = 0; at + 8 < sizeof long_text; at += 7)
        memcpy(long_text + at, "sin(x)+", 8);
    assert_refused(parse(long_text, 256), LINEAL_BAD_SETTING, "too long");
    memset(long_text, '(', 1000);
    assert_refused(parse(long_text, 0), LINEAL_BAD_SETTING, "less nesting");
}

TEST(every_slope_in_the_table_can_be_read) {
    for (unsigned op = 0; op < BUILT_IN_OPERATORS; op++)
        for (size_t i = 0; i < 4; i++) {
            const char *slope = operator_table[op].slopes[i];
            if (slope)
                assert_ok(expression_parse(empty_graph(0), slope, strlen(slope),
                                           &(Vocabulary){(const char *const[]){"a", "b", "v"}, 3},
                                           &(NodeId){0}, &test_error));
        }
}

RUN_TESTS(CASE(every_slope_in_the_table_can_be_read),
          CASE(simplifying_and_arranging_keep_the_values),
          CASE(formulas_are_written_as_a_person_would),
          CASE(a_bracket_that_is_not_a_number_simplifies_to_that),
          CASE(a_formula_that_cannot_be_read_names_the_place))

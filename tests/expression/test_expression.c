/* Algebra on formulas: it keeps their values, and writes them as a person would. */
#include "support.h"

#include "exec/scalar/scalar.h"
#include "model/model.h"
#include "model/writer.h"
#include "search/terms/terms.h"

/* x and y are never negative, and z may be. */
static char *names[] = {"x", "y", "z"};
static const bool not_negative[] = {true, true, false};

static void parse(Expression *expression, const char *text) {
    expression_open(expression, not_negative);
    assert_ok(expression_parse(expression, text, strlen(text),
                               &(Vocabulary){names, (double[3]){0}, 3}, &test_error));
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

static lineal_model *model_of(const Expression *expression, const lineal_table *table) {
    ModelWriter writer;
    assert_true(model_writer_open(&writer, 1, 0));
    *writer.formula.outputs = expression_write(expression, expression->root, &writer.writer);
    lineal_instruction *code;
    size_t length;
    lineal_model *model;
    assert_ok(formula_to_program(&writer.formula, &code, &length, &test_error));
    assert_ok(model_create(table_new_like(table, 3), code, length, LOSS_SQUARED, NULL, &model,
                           &test_error));
    free(code);
    formula_clear(&writer.formula);
    return model;
}

TEST(formulas_are_written_as_a_person_would) {
    static const char *const cases[][2] = {
        {"6.674e-08*(1e-14*sqrt(x)/(1e-11*y))^2*z", "6.674e-14*x*z/y^2"},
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
        {"x*0.0795774715/y", "x/(4*pi*y)"},
        {"4.18879020*x^3", "4*pi/3*x^3"},
        {"x^0.333333333", "x^(1/3)"},
        {"min(3 - 0.1*x, 2)", "-0.1*max(x - 30, -20)"},
        {"z/sqrt(1 + x^2/y^2)", "z/sqrt((x/y)^2 + 1)"},
        {"x/z", "x/z\nwhere x/0 is 1"},
    };
    lineal_table *table = small_table();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Expression expression;
        parse(&expression, cases[i][0]);
        expression_arrange(&expression);
        lineal_model *model = model_of(&expression, table);
        char *text, expected[100];
        assert_ok(lineal_model_export(model, "text", &text, &test_error));
        snprintf(expected, sizeof expected, "f = %s\n", cases[i][1]);
        assert_string_equal(text, expected);
        free(text);
        lineal_model_destroy(model);
    }
    lineal_table_destroy(table);
}

static TreeNodeId random_tree(Tree *tree, Random *random, int depth) {
    static const float constants[] = {1, -1, 2, -2, 0.5F, 3, -0.3F, 1.7F};
    if (!depth || !random_below(random, 5))
        return tree_add(
            tree,
            random_below(random, 3)
                ? (TreeNode){TREE_FEATURE, .leaf.index = random_below(random, 3)}
                : (TreeNode){TREE_CONSTANT, .leaf.constant = constants[random_below(random, 8)]});
    TreeNode node = {random_below(random, random_below(random, 2) ? 4 : LINEAL_AND)};
    for (int i = 0; i < expression_arity(node.op); i++)
        node.children[i] = random_tree(tree, random, is_condition(node.op) ? depth / 2 : depth - 1);
    return tree_add(tree, node);
}

static ItemId sum_of(Expression *expression, const Tree *tree, TreeNodeId id) {
    const TreeNode *node = &tree->nodes[id];
    if (!expression_arity(node->op))
        return node->op == TREE_FEATURE ? sum_of_feature(expression, node->leaf.index)
                                        : sum_of_constant(expression, node->leaf.constant);
    ItemId operands[4] = {0};
    for (int i = 0; i < expression_arity(node->op); i++)
        operands[i] = sum_of(expression, tree, node->children[i]);
    return sum_call(expression, node->op, operands);
}

/* A few formulas magnify rounding, or lean on a guard that algebra does not keep. */
TEST(simplifying_and_arranging_keep_the_values) {
    enum { TRIALS = 4000 };
    lineal_table *table = small_table();
    const Language language = {.table = table};
    Random random = {1};
    int unlike = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        Tree tree = {0};
        const TreeNodeId root = random_tree(&tree, &random, 4);
        Expression built, simple;
        expression_open(&built, not_negative);
        built.root = sum_of(&built, &tree, root);
        expression_simplify(&simple, &built);
        expression_arrange(&simple);
        lineal_model *model = model_of(&simple, table);
        double predictions[16];
        assert_ok(lineal_model_predict(model, table, predictions, NULL, NULL, &test_error));
        int wrong = 0;
        for (size_t row = 0; row < table->rows; row++) {
            const double value = tree_value(&tree, root, &language, row);
            wrong +=
                fabs(value) < 1e6 && !(fabs(predictions[row] - value) <= 1e-3 * (fabs(value) + 1));
        }
        unlike += wrong > 3;
        lineal_model_destroy(model);
    }
    assert_in_range(unlike, 0, TRIALS / 400);
    lineal_table_destroy(table);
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
    Expression expression;
    const Vocabulary vocabulary = {names, (double[3]){0}, 3};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expression_open(&expression, not_negative);
        assert_refused(expression_parse(&expression, cases[i][0], strlen(cases[i][0]), &vocabulary,
                                        &test_error),
                       LINEAL_BAD_SETTING, cases[i][1]);
    }
    static char long_text[4000];
    for (size_t at = 0; at + 8 < sizeof long_text; at += 7)
        memcpy(long_text + at, "sin(x)+", 8);
    expression_open(&expression, not_negative);
    assert_refused(
        expression_parse(&expression, long_text, strlen(long_text), &vocabulary, &test_error),
        LINEAL_BAD_SETTING, "too long");
    memset(long_text, '(', 1000);
    expression_open(&expression, not_negative);
    assert_refused(expression_parse(&expression, long_text, 1000, &vocabulary, &test_error),
                   LINEAL_BAD_SETTING, "less nesting");
}

RUN_TESTS(CASE(simplifying_and_arranging_keep_the_values),
          CASE(formulas_are_written_as_a_person_would),
          CASE(a_formula_that_cannot_be_read_names_the_place))

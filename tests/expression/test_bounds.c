/* Intervals hold whatever the operators compute, and a proof of regularity is never wrong. */
#include "support.h"

#include "exec/doubles.h"
#include <float.h>

static Interval random_interval(Random *random) {
    const double scale = pow(10, 6 * random_unit(random) - 3),
                 least = scale * (2 * random_unit(random) - 1);
    return (Interval){least, least + scale * random_unit(random) * random_unit(random)};
}

static double point_in(Interval interval, Random *random) {
    const double share = fmin(fmax(1.2 * random_unit(random) - 0.1, 0), 1);
    return fmin(interval.least + share * (interval.most - interval.least), interval.most);
}

TEST(every_operator_stays_within_its_interval) {
    Random random = {1};
    for (unsigned op = 0; op < BUILT_IN_OPERATORS; op++) {
        int bounded = 0;
        for (int trial = 0; !is_condition(op) && trial < 20000; trial++) {
            const Interval operands[] = {random_interval(&random), random_interval(&random)},
                           bounds =
                               interval_of_node(&(Node){op, .operands = {0, 1}}, operands, NULL);
            const double x = point_in(operands[0], &random), y = point_in(operands[1], &random),
                         value = double_operate(op, x, y), slack = 1e-14 * fabs(value);
            bounded += isfinite(bounds.least) && isfinite(bounds.most);
            if (value + slack < bounds.least || value - slack > bounds.most)
                fail_msg("%s(%g, %g) is %g, outside [%g, %g]", operator_table[op].name, x, y, value,
                         bounds.least, bounds.most);
        }
        assert_true(is_condition(op) || bounded > 2000);
    }
}

/* a and b lie between -1 and 1, and on the rows a is the greater. */
static Domain domain_of(const char *text, double largest) {
    static _Alignas(Node) char memory[EXPRESSION_BYTES(64)];
    static Interval features[2], values[64];
    static Expression expression;
    expression = expression_open(memory, 64, true);
    features[0] = features[1] = (Interval){-1, 1};
    NodeId root;
    assert_ok(expression_parse(&expression, text, strlen(text),
                               &(Vocabulary){(const char *const[]){"a", "b"}, 2}, &root,
                               &test_error));
    return (Domain){expression.nodes, expression_order(&expression, &root, 1), features, values,
                    largest};
}

static bool is_regular(const char *text, double largest) {
    const Domain domain = domain_of(text, largest);
    return domain_is_regular(&domain);
}

TEST(poles_guards_and_overflows_are_found) {
    assert_true(is_regular("b/(a + 1.5)", FLT_MAX));
    assert_true(is_regular("1/(a^2 - a + 0.5)", FLT_MAX));
    assert_false(is_regular("b/(a + 0.5)", FLT_MAX));
    assert_false(is_regular("tanh(log(a))", FLT_MAX));
    assert_false(is_regular("exp(100*a)", FLT_MAX));
    assert_true(is_regular("exp(100*a)", DBL_MAX));
    assert_false(is_regular("asin(2*a)", FLT_MAX));
}

TEST(a_sum_may_keep_the_range_that_it_has_on_the_rows) {
    const double *const columns[] = {(double[]){1, 0, -0.5}, (double[]){0.5, -0.2, -1}};
    Interval seen[64];
    Domain domain = domain_of("1/(a - b)", FLT_MAX);
    assert_false(domain_is_regular(&domain));
    assert_true(domain_holds_near_rows(&domain, columns, 3, seen));
    domain = domain_of("1/(a + b)", FLT_MAX);
    assert_false(domain_holds_near_rows(&domain, columns, 3, seen));
}

static bool is_monotone(const char *text, double sign) {
    const Domain domain = domain_of(text, DBL_MAX);
    return domain_is_monotone(&domain, &(Monotony){0, sign, (Interval[64]){{0}}}, 2000);
}

TEST(only_true_trends_are_proved) {
    const char *const rising[] = {"a^3 + a",
                                  "2*a + sin(a)",
                                  "a*(b + 2)",
                                  "(a + 2)/(a + 3)",
                                  "max(a, b) + tanh(a)",
                                  "exp(2*a) - exp(a)/9",
                                  "b"};
    const char *const neither[] = {"a*b", "a + sin(9*a)/8", "1/(0.3 - a)", "abs(a)",
                                   "a^2 + 1.99*a"};
    for (size_t i = 0; i < COUNT_OF(rising); i++) {
        assert_true(is_monotone(rising[i], 1));
        assert_int_equal(is_monotone(rising[i], -1), !strchr(rising[i], 'a'));
    }
    for (size_t i = 0; i < COUNT_OF(neither); i++)
        assert_false(is_monotone(neither[i], 1) || is_monotone(neither[i], -1));
}

RUN_TESTS(CASE(only_true_trends_are_proved), CASE(every_operator_stays_within_its_interval),
          CASE(poles_guards_and_overflows_are_found),
          CASE(a_sum_may_keep_the_range_that_it_has_on_the_rows))

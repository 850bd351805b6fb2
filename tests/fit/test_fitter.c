/* Fits of the constants inside each operator, and linear models. */
#include "support.h"

#include "exec/scalar/scalar.h"
#include "fit/linear.h"

enum { ROWS = 200, FEATURES = 4 };

static _Alignas(64) double values[FEATURES][ROWS], targets[ROWS], roots[ROWS];
static const double *const columns[] = {values[0], values[1], values[2], values[3]};
static const Sample sample = {columns, 0, ROWS, targets, roots, ROWS};
static Region region;

static void cubed(float *results, const float *a, const float *b, size_t count, void *context) {
    (void)context;
    for (size_t i = 0; i < count; i++)
        results[i] = a[i] * a[i] * a[i] * (b ? b[i] : 1);
}

static const Extensions own = {{[0] = {"cube", cubed}, [OWN_PER_ARITY] = {"cubeTimes", cubed}}};

/* The first feature crosses 0, and the second crosses 0.4 times it plus 0.1, so that each side of a
 * kink has rows. */
static Fitter *fitter_for(const lineal_settings *settings) {
    Random random = {3};
    for (size_t row = 0; row < ROWS; row++) {
        values[0][row] = 3 * random_unit(&random) - 1;
        for (size_t feature = 1; feature < FEATURES; feature++)
            values[feature][row] = 0.2 + random_unit(&random);
        roots[row] = 1;
    }
    region_release(&region);
    Fitter *fitter = fitter_open(settings, &own, 1024, &region, ANY_NODE);
    assert_non_null(fitter);
    return fitter;
}

/* So few steps reach float32's rounding only if both the values and the derivatives are right. The
 * constants are in the operand `which`. */
static double fitted_loss(int64_t isa, unsigned op, int which) {
    Fitter *fitter = fitter_for(&(lineal_settings){.backend = BACKEND_VECTOR, .isa = isa});
    Expression *expression = &fitter->expression;
    for (size_t row = 0; row < ROWS; row++) {
        const float operands[] = {(float)(0.4 * values[0][row] + 0.1), (float)values[1][row]};
        targets[row] = scalar_operate(&own, op, operands[which], operands[!which]);
    }
    const NodeId operands[] = {
        expression_apply(
            expression, LINEAL_ADD,
            expression_times(expression, 0.4001, expression_leaf(expression, NODE_FEATURE, 0)),
            expression_constant(expression, 0.10003)),
        expression_leaf(expression, NODE_FEATURE, 1)};
    assert_true(fitter_free_constants(
        fitter, &sample, expression_apply(expression, op, operands[which], operands[!which])));
    assert_int_equal(fitter->count, 2);
    return fitter_fit(fitter, (Stopping){.iterations = 4});
}

TEST(the_constants_inside_every_operator_are_fitted) {
    for (unsigned op = 0; op < OPERATOR_COUNT; op++) {
        if (!operator_name(op, &own) || operator_has(op, OPERATOR_GUARDS | OPERATOR_LOGICAL))
            continue;
        for (int which = 0; which < operator_table[op].operands; which++) {
            const double loss = fitted_loss(ISA_BASELINE, op, which);
            if (!(loss < (op == LINEAL_DIV ? 1e-9 : 1e-13)))
                fail_msg("a fit inside %s ends at a loss of %g", operator_name(op, &own), loss);
            for (int64_t isa = ISA_BASELINE; isa <= widest_isa(); isa++)
                assert_true(fitted_loss(isa, op, which) == loss);
        }
    }
}

static LinearModel all_features(Fitter *fitter, bool ridge) {
    static NodeId terms[FEATURES];
    for (uint32_t feature = 0; feature < FEATURES; feature++)
        terms[feature] = expression_leaf(&fitter->expression, NODE_FEATURE, feature);
    return (LinearModel){terms, FEATURES, ridge};
}

TEST(useless_terms_take_no_part) {
    Fitter *fitter = fitter_for(NULL);
    for (size_t row = 0; row < ROWS; row++) {
        targets[row] = 2 * values[0][row] + 7;
        values[1][row] = 1e6;
        values[2][row] = 3 - 4 * values[0][row];
    }
    values[3][9] = INFINITY;
    double weights[FEATURES + 1];
    assert_true(linear_fit(fitter, &sample, all_features(fitter, false), weights) == 2);
    assert_true(weights[1] == 0 && weights[2] == 0 && weights[3] == 0);
    assert_between(weights[0], 2 - 1e-12, 2 + 1e-12);
    assert_between(weights[FEATURES], 7 - 1e-12, 7 + 1e-12);
}

TEST(a_ridge_holds_back_weights_that_only_noise_supports) {
    Fitter *fitter = fitter_for(NULL);
    Random random = {4};
    double weights[FEATURES + 1];
    for (size_t row = 0; row < ROWS; row++)
        targets[row] = random_unit(&random);
    assert_between(linear_fit(fitter, &sample, all_features(fitter, true), weights), 1, 3.5);
    for (size_t row = 0; row < ROWS; row++)
        targets[row] += 100 * (values[0][row] + values[1][row] + values[2][row] + values[3][row]);
    assert_between(linear_fit(fitter, &sample, all_features(fitter, true), weights), 4.99, 5);
    assert_between(weights[2], 99.7, 100.3);
}

TEST(a_middle_class_is_not_masked_and_an_absent_one_never_wins) {
    double weights[ISA_AVX512 + 2][4][FEATURES + 1] = {0};
    for (int64_t isa = -1; isa <= widest_isa(); isa++) {
        const lineal_settings settings = {.backend = isa < 0 ? BACKEND_SCALAR : BACKEND_VECTOR,
                                          .isa = MAX(isa, 0)};
        Fitter *fitter = fitter_for(&settings);
        for (size_t row = 0; row < ROWS; row++)
            targets[row] =
                (values[0][row] > values[1][row] - 0.6) + (values[0][row] > values[1][row] + 0.2);
        assert_true(logistic_fit(fitter, &settings, &sample, all_features(fitter, false), 4,
                                 *weights[isa + 1], NULL));
        assert_memory_equal(weights[isa + 1], weights[0], sizeof *weights);
    }
    int right = 0, middle = 0;
    for (size_t row = 0; row < ROWS; row++) {
        float scores[4];
        for (size_t label = 0; label < 4; label++) {
            scores[label] = (float)weights[0][label][FEATURES];
            for (size_t feature = 0; feature < FEATURES; feature++)
                scores[label] += (float)(weights[0][label][feature] * values[feature][row]);
        }
        right += (double)lineal_winning_class(scores, 4, 1) == targets[row];
        middle += targets[row] == 1;
    }
    assert_in_range(middle, 30, 70);
    assert_in_range(right, 190, ROWS);
}

RUN_TESTS(CASE(the_constants_inside_every_operator_are_fitted), CASE(useless_terms_take_no_part),
          CASE(a_ridge_holds_back_weights_that_only_noise_supports),
          CASE(a_middle_class_is_not_masked_and_an_absent_one_never_wins))

/* Fits of the constants inside each operator, against the scalar reference. */
#include "support.h"

#include "exec/scalar/scalar.h"
#include "fit/solver.h"

enum { ROWS = 64 };

static double values[2][ROWS], logs[2][ROWS], targets[ROWS], roots[ROWS];

/* x crosses 0, and y crosses 0.4 x + 0.1, so that each side of a kink has rows. */
static Sample sample_of(const Solver *solver, unsigned op) {
    Random random = {3};
    for (size_t row = 0; row < ROWS; row++) {
        values[0][row] = 3 * random_unit(&random) - 1;
        values[1][row] = 0.2 + random_unit(&random);
        targets[row] =
            scalar_operate(NULL, op, (float)(0.4 * values[0][row] + 0.1), (float)values[1][row]);
        roots[row] = 1 / sqrt(ROWS);
    }
    Sample sample = {.rows = ROWS, .count = 2, .targets = targets, .roots = roots};
    for (uint32_t feature = 0; feature < 2; feature++) {
        sample.columns[feature] =
            (SampleColumn){.feature = feature, .values = values[feature], .logs = logs[feature]};
        solver_prepare(solver, &sample.columns[feature], ROWS);
    }
    return sample;
}

/* So few steps reach float32's rounding only if both the values and the derivatives are right. */
static double fitted_loss(int64_t backend, int64_t isa, unsigned op) {
    static const bool not_negative[] = {false, true};
    Region region = {0};
    Solver *solver =
        solver_open(&(lineal_settings){.backend = backend, .isa = isa}, &region, ANY_NODE);
    assert_non_null(solver);
    const Sample sample = sample_of(solver, op);
    Expression start;
    expression_open(&start, not_negative);
    const ItemId line =
        sum_apply(&start, LINEAL_ADD, sum_times(&start, sum_of_feature(&start, 0), 0.401),
                  sum_of_constant(&start, 0.1003));
    start.root = sum_apply(&start, op, line, sum_of_feature(&start, 1));
    expression_relax(&start, &sample, FREE_CONSTANTS);
    const double loss = solver_fit(solver, &sample, &start, (Stopping){.iterations = 4});
    region_release(&region);
    return loss;
}

TEST(the_constants_inside_every_operator_are_fitted) {
    for (unsigned op = 0; op < BUILT_IN_OPERATORS; op++) {
        if (operator_has(op, OPERATOR_GUARDS | OPERATOR_LOGICAL))
            continue;
        const double loss = fitted_loss(BACKEND_SCALAR, 0, op);
        if (!(loss < 1e-13))
            fail_msg("a fit inside %s ends at a loss of %g", operator_table[op].name, loss);
        for (int64_t isa = ISA_BASELINE; isa <= widest_isa(); isa++)
            assert_true(fitted_loss(BACKEND_VECTOR, isa, op) == loss);
    }
}

RUN_TESTS(CASE(the_constants_inside_every_operator_are_fitted))

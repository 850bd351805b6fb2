/* The readout against fits made the slow way, and the same bits from every instruction set. */
#include "support.h"

#include "base/float_mode.h"
#include "fit/gram.h"
#include "fit/linear.h"

enum { ROWS = 150, PADDED = 192, TERMS = 5 };

static _Alignas(64) float values[TERMS + 1][PADDED], weights[PADDED];
static float *const targets = values[TERMS];
static const float *terms[TERMS] = {values[0], values[1], values[2], values[3], values[4]};
static Region region;

typedef struct {
    const float *const *terms;
    uint32_t count, classes;
    const float *weights;
} FitProblem;

/* The padding holds NaN, which must not matter. */
static FitProblem problem_of(uint32_t classes) {
    Random random = {7};
    for (size_t row = 0; row < PADDED; row++) {
        for (size_t term = 0; term < TERMS; term++)
            values[term][row] = row < ROWS ? (float)(random_unit(&random) + 3 * (double)term) : NAN;
        double exact = 2 * values[0][row] - 3 * values[1][row] + 0.5 * values[4][row] + 7;
        double noisy = exact + 0.1 * (random_unit(&random) - 0.5);
        targets[row] = classes ? (float)((noisy > 3.3) + (noisy > 4.2)) : (float)noisy;
        weights[row] = 1;
    }
    region_release(&region);
    return (FitProblem){terms, TERMS, classes};
}

static GramFitter *gram_fitter;

static float *centred(const float *column, Spread *spread) {
    float *copy =
        memcpy(region_take(&region, ANY_NODE, PADDED, sizeof *copy), column, PADDED * sizeof *copy);
    *spread = gram_centre(gram_fitter, copy);
    return spread->squares > 0 ? copy : NULL;
}

static Gram *gram_on(int64_t backend, int64_t isa, const FitProblem *problem, int64_t loss) {
    static Scoring scoring;
    static Columns columns;
    scoring = (Scoring){.loss = loss, .classes = problem->classes, .width = TERMS};
    columns = (Columns){*values, ROWS, TERMS, PADDED, problem->weights, problem->weights};
    gram_fitter = gram_open(&(lineal_settings){.backend = backend, .isa = isa}, &scoring,
                            (FitPolicy){1, 5}, &columns, &region, ANY_NODE);
    Gram *gram = region_take(&region, ANY_NODE, 1, gram_bytes(&scoring));
    for (uint32_t term = 0; term < problem->count; term++)
        gram->columns[term] =
            problem->terms[term] ? centred(problem->terms[term], &(Spread){0}) : NULL;
    gram_multiply(gram_fitter, gram, NULL, &(lineal_work){0});
    gram_score(gram_fitter, gram);
    return gram;
}

static double cross_validate(const FitProblem *problem, int64_t loss) {
    return gram_on(BACKEND_SCALAR, ISA_BASELINE, problem, loss)->loss;
}

/* By a fit in double without that row. */
static double error_on(size_t left_out) {
    enum { WIDE_ROWS = 152 };
    static _Alignas(64) double wide[TERMS + 2][WIDE_ROWS], predictions[WIDE_ROWS];
    const double *columns[TERMS];
    NodeId leaves[TERMS];
    Region own = {0};
    Fitter *fitter = fitter_open(NULL, NULL, 256, &own, ANY_NODE);
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t column = 0; column <= TERMS; column++)
            wide[column][row] = values[column][row];
        wide[TERMS + 1][row] = row != left_out;
    }
    for (uint32_t term = 0; term < TERMS; term++) {
        columns[term] = wide[term];
        leaves[term] = expression_leaf(&fitter->expression, NODE_FEATURE, term);
    }
    const Sample sample = {columns, 0, WIDE_ROWS, wide[TERMS], wide[TERMS + 1], ROWS - 1};
    const LinearModel model = {leaves, TERMS};
    double readout[TERMS + 1];
    linear_fit(fitter, &sample, model, readout);
    fitter_values(fitter, &sample, linear_formula(&fitter->expression, model, readout),
                  predictions);
    region_release(&own);
    return targets[left_out] - predictions[left_out];
}

TEST(the_loss_is_that_of_leaving_each_row_out) {
    FitProblem problem = problem_of(0);
    const double squared = cross_validate(&problem, LOSS_SQUARED);
    const double absolute = cross_validate(&problem, LOSS_ABSOLUTE);
    double squares = 0, magnitudes = 0;
    for (size_t row = 0; row < ROWS; row++) {
        const double error = error_on(row);
        squares += error * error;
        magnitudes += fabs(error);
    }
    assert_between(squared / squares, 0.999, 1.02);
    assert_between(squared / squares - absolute / magnitudes, -1e-3, 1e-3);
}

/* It is the target, shrunk to float32's last bit around 1, which correlates but cannot be used. */
TEST(a_near_constant_output_earns_nothing) {
    FitProblem problem = problem_of(0);
    problem.count = 0;
    const double without = cross_validate(&problem, LOSS_SQUARED);
    for (size_t row = 0; row < ROWS; row++)
        values[0][row] = 1 + targets[row] * 1e-7F;
    problem.count = 1;
    assert_true(cross_validate(&problem, LOSS_SQUARED) == without);
}

TEST(a_term_that_fits_one_row_alone_raises_the_loss) {
    FitProblem problem = problem_of(0);
    problem.count = 2;
    const double without = cross_validate(&problem, LOSS_SQUARED);
    for (size_t row = 0; row < ROWS; row++)
        values[2][row] = row == 5;
    problem.count = 3;
    assert_true(cross_validate(&problem, LOSS_SQUARED) > 1.2 * without);
}

TEST(an_exact_fit_is_resolved_and_a_sum_of_other_terms_is_left_out) {
    const FitProblem problem = problem_of(0);
    for (size_t row = 0; row < ROWS; row++) {
        targets[row] = values[0][row] - 3 * values[1][row];
        values[3][row] = values[0][row] - 4 * values[1][row];
    }
    const Gram *gram = gram_on(BACKEND_SCALAR, ISA_BASELINE, &problem, LOSS_SQUARED);
    assert_int_equal(gram->count, TERMS - 1);
    assert_between(gram->loss / ROWS, 0, 1e-11);
}

TEST(inherited_products_have_the_bits_of_fresh_ones) {
    FitProblem problem = problem_of(3);
    problem.weights = weights;
    weights[7] = 3;
    const Gram *parent = gram_on(BACKEND_VECTOR, widest_isa(), &problem, LOSS_LOG);
    for (size_t row = 0; row < ROWS; row++)
        values[1][row] *= values[1][row];
    Gram *child = gram_on(BACKEND_VECTOR, widest_isa(), &problem, LOSS_LOG);
    const double fresh = child->loss;
    for (uint32_t term = 0; term < TERMS; term++)
        child->columns[term] = (term == 1 ? child : parent)->columns[term];
    lineal_work work = {0};
    gram_multiply(gram_fitter, child, parent, &work);
    gram_score(gram_fitter, child);
    assert_true(child->loss == fresh && fresh != parent->loss);
    assert_int_equal(work.products_computed, TERMS + 3);
    assert_int_equal(work.products_inherited, 10 + 4 * 3);
}

/* The parent lacks the last term, which is the candidate. Lane 1 has none, and so drops terms. */
TEST(the_screen_foretells_each_addition_swap_and_deletion) {
    FitProblem problem = problem_of(0);
    problem.count = TERMS - 1;
    double losses[TERMS][SCREEN_WIDTH] = {0}, wide[TERMS][SCREEN_WIDTH], before = 0;
    for (int64_t isa = widest_isa(); isa >= ISA_BASELINE - 1; isa--) {
        const Gram *parent =
            gram_on(isa < 0 ? BACKEND_SCALAR : BACKEND_VECTOR, MAX(isa, 0), &problem, LOSS_SQUARED);
        Spread spread;
        const float *candidate = centred(values[TERMS - 1], &spread);
        gram_screen(gram_fitter, parent, &candidate, &spread, 1, losses);
        if (isa == widest_isa())
            memcpy(wide, losses, sizeof wide);
        assert_memory_equal(losses, wide, sizeof wide);
        before = parent->loss;
    }
    for (uint32_t term = 0; term < TERMS; term++)
        for (uint32_t lane = 0; lane < 2; lane++) {
            const float *changed[TERMS] = {values[0], values[1], values[2], values[3]};
            changed[term] = lane ? NULL : values[TERMS - 1];
            const double real =
                cross_validate(&(FitProblem){changed, TERMS}, LOSS_SQUARED) / before;
            assert_between(losses[term][lane] - real, -0.08 * MAX(real, 1), 0.08 * MAX(real, 1));
        }
    assert_true(losses[TERMS - 1][0] < 0.1 && losses[1][0] > 1);
}

TEST(every_instruction_set_gives_the_scalar_bits) {
    FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    for (int64_t loss = LOSS_SQUARED; loss <= LOSS_LOG; loss++) {
        FitProblem problem = problem_of(loss > LOSS_ABSOLUTE ? 3 : 0);
        weights[3] = 2.5F;
        problem.weights = loss == LOSS_BALANCED ? weights : NULL;
        const double expected = cross_validate(&problem, loss);
        for (int64_t isa = ISA_BASELINE; isa <= widest_isa(); isa++)
            assert_true(gram_on(BACKEND_VECTOR, isa, &problem, loss)->loss == expected);
    }
    float_mode_swap(mode);
}

RUN_TESTS(CASE(the_loss_is_that_of_leaving_each_row_out),
          CASE(a_near_constant_output_earns_nothing),
          CASE(a_term_that_fits_one_row_alone_raises_the_loss),
          CASE(an_exact_fit_is_resolved_and_a_sum_of_other_terms_is_left_out),
          CASE(inherited_products_have_the_bits_of_fresh_ones),
          CASE(the_screen_foretells_each_addition_swap_and_deletion),
          CASE(every_instruction_set_gives_the_scalar_bits))

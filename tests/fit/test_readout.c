/* The readout against fits made the slow way, and the same bits from every instruction set. */
#include "support.h"

#include "base/float_mode.h"
#include "fit/gram.h"

enum { ROWS = 150, PADDED = 192, TERMS = 5 };

static _Alignas(64) float values[TERMS + 1][PADDED], weights[PADDED];
static float *const targets = values[TERMS];
static const float *terms[TERMS] = {values[0], values[1], values[2], values[3], values[4]};
static Region region;
static Fit *fit;

static Fit *fit_for(int64_t backend, int64_t isa, uint32_t classes) {
    return fit_open(&(lineal_settings){.backend = backend, .isa = isa}, (FitPolicy){1, 5}, TERMS,
                    classes, ROWS, &region, ANY_NODE);
}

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
    fit = fit_for(BACKEND_SCALAR, ISA_BASELINE, classes);
    return (FitProblem){terms, TERMS, classes, targets, NULL, ROWS};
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

static double predict(const double *readout, size_t row) {
    double sum = readout[TERMS];
    for (size_t term = 0; term < TERMS; term++)
        sum += readout[term] != 0 ? readout[term] * values[term][row] : 0;
    return sum;
}

TEST(residuals_are_orthogonal_to_every_term) {
    const FitProblem problem = problem_of(0);
    double readout[TERMS + 1];
    fit_weights(fit, &problem, 1e9, readout);
    assert_between(readout[0], 1.97, 2.03);
    assert_between(readout[1], -3.03, -2.97);
    for (size_t term = 0; term < TERMS; term++) {
        double product = 0;
        for (size_t row = 0; row < ROWS; row++)
            product += (targets[row] - predict(readout, row)) * values[term][row] / ROWS;
        assert_between(product, -1e-4, 1e-4);
    }
}

TEST(the_loss_is_that_of_leaving_each_row_out) {
    FitProblem problem = problem_of(0);
    const double squared = cross_validate(&problem, LOSS_SQUARED);
    const double absolute = cross_validate(&problem, LOSS_ABSOLUTE);
    double squares = 0, magnitudes = 0, readout[TERMS + 1];
    problem.weights = weights;
    for (size_t row = 0; row < ROWS; row++) {
        weights[row] = 0;
        fit_weights(fit, &problem, 1e9, readout);
        weights[row] = 1;
        squares += pow(targets[row] - predict(readout, row), 2);
        magnitudes += fabs(targets[row] - predict(readout, row));
    }
    assert_between(squared / squares, 0.999, 1.02);
    assert_between(squared / squares - absolute / magnitudes, -1e-3, 1e-3);
}

TEST(useless_terms_take_no_part) {
    const FitProblem problem = problem_of(0);
    for (size_t row = 0; row < ROWS; row++) {
        values[2][row] = row % 2 ? 1e6F : nextafterf(1e6F, 0);
        values[3][row] = values[0][row] - 4 * values[1][row];
    }
    values[4][9] = INFINITY;
    double readout[TERMS + 1];
    fit_weights(fit, &problem, 1e9, readout);
    assert_true(readout[2] == 0 && readout[3] == 0 && readout[4] == 0);
    assert_between(readout[0], 1.8, 2.2);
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

TEST(a_middle_class_is_not_masked_and_an_absent_one_never_wins) {
    const FitProblem problem = problem_of(4);
    double readout[4][TERMS + 1];
    fit_weights(fit, &problem, 1e9, *readout);
    int right = 0, middle = 0;
    for (size_t row = 0; row < ROWS; row++) {
        float scores[4];
        for (size_t label = 0; label < 4; label++)
            scores[label] = (float)predict(readout[label], row);
        right += (float)lineal_winning_class(scores, 4, 1) == targets[row];
        middle += targets[row] == 1;
    }
    assert_in_range(middle, 30, 60);
    assert_in_range(right, 140, ROWS);
}

TEST(every_instruction_set_gives_the_scalar_bits) {
    FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    for (int64_t loss = LOSS_SQUARED; loss <= LOSS_LOG; loss++) {
        FitProblem problem = problem_of(loss > LOSS_ABSOLUTE ? 3 : 0);
        weights[3] = 2.5F;
        problem.weights = loss == LOSS_BALANCED ? weights : NULL;
        double expected[3][TERMS + 1] = {0}, found[3][TERMS + 1] = {0};
        const double expected_loss = cross_validate(&problem, loss);
        fit_weights(fit, &problem, 1e9, *expected);
        for (int64_t isa = ISA_BASELINE; isa <= widest_isa(); isa++) {
            Fit *wide = fit_for(BACKEND_VECTOR, isa, problem.classes);
            assert_true(gram_on(BACKEND_VECTOR, isa, &problem, loss)->loss == expected_loss);
            fit_weights(wide, &problem, 1e9, *found);
            assert_memory_equal(found, expected, sizeof found);
        }
    }
    float_mode_swap(mode);
}

RUN_TESTS(CASE(residuals_are_orthogonal_to_every_term),
          CASE(the_loss_is_that_of_leaving_each_row_out), CASE(useless_terms_take_no_part),
          CASE(a_near_constant_output_earns_nothing),
          CASE(a_term_that_fits_one_row_alone_raises_the_loss),
          CASE(an_exact_fit_is_resolved_and_a_sum_of_other_terms_is_left_out),
          CASE(inherited_products_have_the_bits_of_fresh_ones),
          CASE(the_screen_foretells_each_addition_swap_and_deletion),
          CASE(a_middle_class_is_not_masked_and_an_absent_one_never_wins),
          CASE(every_instruction_set_gives_the_scalar_bits))

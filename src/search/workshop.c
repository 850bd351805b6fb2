/* Fitting one program: its readout, and its constants. */
#include "search/workshop.h"

#include "base/float_mode.h"
#include "exec/results.h"

enum { MOST_COLUMNS = MOST_TERMS + MOST_WORKING_REGISTERS + EXTRA_TERMS };

/* Least absolute error is reached by least squares with weights, over and over. */
enum { REWEIGHTINGS = 20 };

Workshop workshop_open(const lineal_settings *resolved, const Backend *interpreter,
                       const Language *language, uint32_t classes, size_t rows, Region *region,
                       int node) {
    const size_t column = roundup(rows, ROW_GRAIN) * sizeof(float), outputs = MAX(classes, 1);
    const uint32_t length = language->longest + EXTRA_TERMS * LONGEST_TERM;
    const uint32_t registers = language->registers + EXTRA_TERMS;
    return (Workshop){probe_open(interpreter, language->own, length, registers, region, node),
                      fit_open(resolved, (FitPolicy){1, 5}, language->outputs + EXTRA_TERMS,
                               classes, rows, region, node),
                      region_take(region, node, registers_in_use(language) + EXTRA_TERMS, column),
                      region_take(region, node, 1, column),
                      region_take(region, node, outputs, column),
                      region_take(region, node, length, sizeof(lineal_instruction)),
                      region_take(region, node, outputs * (MOST_COLUMNS + 1), sizeof(double))};
}

void workshop_run(const Workshop *workshop, const Language *language, const Columns *columns,
                  Program program, uint32_t width, const float **terms) {
    const Columns padded = columns_part(columns, 0, columns->rows);
    probe_run(&workshop->probe, &padded, (Job){program.code, program.length},
              MAX(language->registers, width), width, workshop->values);
    for (uint32_t term = 0; term < width; term++)
        terms[term] = workshop->values + term * padded.rows;
}

static void reweight(const Workshop *workshop, const FitProblem *problem, const float *given) {
    float *errors = workshop->weights;
    double sum = 0;
    for (size_t row = 0; row < problem->rows; row++) {
        double error = workshop->readout[problem->count] - problem->targets[row];
        for (uint32_t term = 0; term < problem->count; term++)
            error += workshop->readout[term] != 0
                         ? workshop->readout[term] * problem->terms[term][row]
                         : 0;
        sum += errors[row] = (float)fabs(error);
    }
    const float least = (float)(sum / (double)problem->rows * 1e-3) + 1e-20F;
    for (size_t row = 0; row < problem->rows; row++)
        errors[row] = least / MAX(errors[row], least) * (given ? given[row] : 1);
}

void workshop_fit(const Workshop *workshop, const Language *language, const Scoring *scoring,
                  const Columns *columns, Program program, double effort) {
    const float *terms[MOST_TERMS];
    workshop_run(workshop, language, columns, program, language->outputs, terms);
    FitProblem problem = readout_problem(scoring, columns, terms, 0, columns->rows);
    fit_weights(workshop->fit, &problem, effort, workshop->readout);
    for (int round = 0; scoring->loss == LOSS_ABSOLUTE && round < REWEIGHTINGS; round++) {
        reweight(workshop, &problem, columns->weights);
        problem.weights = workshop->weights;
        fit_weights(workshop->fit, &problem, effort, workshop->readout);
    }
}

typedef struct {
    float *constant, step;
    uint32_t term;
} Variable;

/* Takes whole terms in turn from a random one. For each constant, the workshop's code gets a copy
 * of its block with that constant moved a little. Returns how many there are. */
static uint32_t add_variants(const Workshop *workshop, const Language *language, Random *random,
                             lineal_instruction *code, uint32_t *length, Variable *variables) {
    Terms terms;
    terms_split(&terms, language, (Program){code, *length});
    uint32_t count = 0, first = random_below(random, terms.count);
    for (uint32_t i = 0; i < terms.count; i++) {
        const uint32_t term = terms.present[(first + i) % terms.count];
        const Program block = terms.blocks[term];
        lineal_instruction *own = code + (block.code - code);
        for (uint32_t at = 0; at < 2 * block.length && count < EXTRA_TERMS; at++) {
            if (own[at / 2].kinds[at % 2] != LINEAL_CONSTANT ||
                (int)at % 2 >= operator_table[own[at / 2].op].operands)
                continue;
            lineal_instruction *variant =
                memcpy(workshop->code + *length, own, block.length * sizeof *own);
            float *constant = &own[at / 2].operands[at % 2].constant;
            variables[count] = (Variable){constant, (fabsf(*constant) + 0.0625F) / 256, term};
            variant[at / 2].operands[at % 2].constant += variables[count].step;
            variant[block.length - 1].destination = registers_in_use(language) + count++;
            *length += block.length;
        }
    }
    return count;
}

/* A term's change under a small step of a constant joins the fit as one more column. Its weight
 * over the term's own is then the number of such steps to take. */
void workshop_refine(const Workshop *workshop, const Language *language, const Columns *columns,
                     Random *random, lineal_instruction *code, uint32_t length) {
    Variable variables[EXTRA_TERMS];
    memcpy(workshop->code, code, length * sizeof *code);
    const uint32_t count = add_variants(workshop, language, random, code, &length, variables);
    if (!count)
        return;
    const float *terms[MOST_COLUMNS] = {0};
    const uint32_t first_variant = registers_in_use(language), width = language->outputs;
    Columns part = *columns;
    part.rows = MIN(part.rows, SEGMENT_ROWS);
    workshop_run(workshop, language, &part, (Program){workshop->code, length},
                 first_variant + count, terms);
    for (uint32_t i = 0; i < count; i++) {
        float *change = workshop->values + (terms[first_variant + i] - workshop->values);
        for (size_t row = 0; row < part.rows; row++)
            change[row] -= terms[variables[i].term][row];
        terms[width + i] = change;
    }
    const FitProblem problem = {terms,        width + count, 0, column_targets(&part),
                                part.weights, part.rows};
    fit_weights(workshop->fit, &problem, 0, workshop->readout);
    const double damping = random_below(random, 2) ? 1 : 1.0 / (2 << random_below(random, 3));
    for (uint32_t i = 0; i < count; i++) {
        double steps = workshop->readout[width + i] / workshop->readout[variables[i].term];
        float moved = (float)(*variables[i].constant +
                              damping * fmax(fmin(steps, 256), -256) * variables[i].step);
        if (isfinite(steps) && isfinite(moved))
            *variables[i].constant = flush_denormal(moved);
    }
}

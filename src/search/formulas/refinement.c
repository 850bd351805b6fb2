/* Offspring whose constants have taken a step of least squares. */
#include "search/formulas/offspring.h"

#include "base/float_mode.h"

enum { MOST_REFINED = 32 };

/* The constants that are fitted, in the child's code. Each is the parameter of its index. */
typedef struct {
    float *constants[MOST_REFINED];
    uint32_t count;
} Refined;

static NodeId read_constant(Expression *expression, const float *constant, const void *context) {
    const Refined *refined = context;
    for (uint32_t i = 0; i < refined->count; i++)
        if (refined->constants[i] == constant)
            return expression_leaf(expression, NODE_PARAMETER, i);
    return expression_constant(expression, *constant);
}

uint32_t terms_by_refinement(const Search *search, const Worker *worker, Mating *mating,
                             lineal_instruction *child) {
    const Problem *problem = problem_of(search);
    const Tools *tools = &problem->tools[worker->index];
    Fitter *fitter = tools->fitter;
    Expression *expression = tools_begin(tools, &problem->centred);
    const Program program = {
        memcpy(child, mating->parent.code, mating->parent.length * sizeof *child),
        mating->parent.length};
    Refined refined = {0};
    for (uint32_t i = 0, first = random_below(&mating->random, program.length);
         i < 2 * program.length; i++) {
        lineal_instruction *at = &child[(first + i / 2) % program.length];
        if (at->kinds[i % 2] == LINEAL_CONSTANT && (int)i % 2 < operator_table[at->op].operands &&
            refined.count < MOST_REFINED)
            refined.constants[refined.count++] = &at->operands[i % 2].constant;
    }
    mating->estimate = INFINITY;
    if (!refined.count)
        return 0;
    const Sample sample = sample_part(&problem->centred.sample, 0,
                                      MIN(problem->first_validation, MOST_WALK_ROWS), NULL);
    NodeId terms[MOST_TERMS];
    const uint32_t count = terms_read(search, expression, program, terms, NULL, NULL);
    linear_fit(fitter, &sample, (LinearModel){terms, count}, tools->weights);
    terms_read(search, expression, program, terms, read_constant, &refined);
    fitter->count = 0;
    for (uint32_t i = 0; i < refined.count; i++)
        fitter_parameter(fitter, *refined.constants[i], false);
    NodeId root = fitter_parameter(fitter, tools->weights[count], false);
    for (uint32_t i = 0; i < count; i++)
        if (tools->weights[i] != 0)
            root = expression_apply(
                expression, LINEAL_ADD, root,
                expression_apply(expression, LINEAL_MUL,
                                 fitter_parameter(fitter, tools->weights[i], false), terms[i]));
    if (!fitter_bind(fitter, &sample, root))
        return 0;
    fitter_fit(fitter, (Stopping){1});
    for (uint32_t i = 0; i < refined.count; i++)
        if (isfinite((float)fitter->parameters[i].value))
            *refined.constants[i] = flush_denormal((float)fitter->parameters[i].value);
    mating->estimate = terms_are_regular(&search->language, program) ? 0 : INFINITY;
    return program.length;
}

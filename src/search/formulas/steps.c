/* Offspring with one more term: the step in a feature that best follows what the parent leaves. It
 * is sought on all the search's rows, so it finds a regime that is too rare for a walk to meet. */
#include "search/formulas/offspring.h"

#include "base/number.h"

typedef struct {
    double value, weight, error; /* the last is weighted */
} Row;

/* NaN if the feature has one value. */
static double best_threshold(Row *rows, size_t count, double total) {
    number_sort(rows, count, sizeof *rows);
    double weight = 0, error = 0, most = 0, threshold = NAN;
    for (size_t i = 1; i < count; i++) {
        weight += rows[i - 1].weight;
        error += rows[i - 1].error;
        const double gain = error * error / (weight * (total - weight));
        if (gain > most && gain < INFINITY && rows[i - 1].value < rows[i].value) {
            most = gain;
            threshold = simplest_between(rows[i - 1].value, rows[i].value);
        }
    }
    return threshold;
}

/* Into the spare rows. For classes, they are the errors of one class's mere share. */
static size_t list_errors(const Search *search, const Tools *tools, const Sample *sample,
                          Mating *mating, uint32_t feature) {
    const bool classes = search->table->classes;
    const double label = random_below(&mating->random, search->table->classes);
    double share = 0;
    for (size_t i = 0; classes && i < sample->rows; i++)
        share +=
            sample->targets[i] == label ? sample->roots[i] * sample->roots[i] / sample->total : 0;
    if (!classes)
        fitter_values(tools->fitter, sample, terms_formula(search, tools, sample, mating->parent),
                      tools->values);
    Row *rows = (Row *)tools->spare;
    size_t count = 0;
    for (size_t i = 0; i < sample->rows; i++) {
        const double weight = sample->roots[i] * sample->roots[i],
                     error = classes ? (sample->targets[i] == label) - share
                                     : sample->targets[i] - tools->values[i];
        rows[count] = (Row){sample->values[feature][i], weight, weight * error};
        count += weight > 0;
    }
    return count;
}

uint32_t terms_by_step(const Search *search, const Worker *worker, Mating *mating,
                       lineal_instruction *child) {
    const Problem *problem = problem_of(search);
    const Tools *tools = &problem->tools[worker->index];
    Expression *expression = tools_begin(tools, &problem->centred);
    const Sample sample = sample_part(&problem->centred.sample, 0, problem->first_validation, NULL);
    const uint32_t feature = random_below(&mating->random, search->language.features);
    Terms terms;
    terms_split(&terms, search->language.outputs, mating->parent);
    mating->estimate = INFINITY;
    if (terms.count == search->language.outputs ||
        !(search->language.allowed >> LINEAL_IF_LESS & 1))
        return 0;
    const double threshold =
        best_threshold((Row *)tools->spare, list_errors(search, tools, &sample, mating, feature),
                       sample.total) *
        problem->scales[feature];
    NodeId step = expression_make(
        expression,
        (Node){LINEAL_IF_LESS, .operands = {expression_leaf(expression, NODE_FEATURE, feature),
                                            expression_constant(expression, threshold), 0,
                                            expression_constant(expression, 1)}});
    uint32_t term = 0;
    while (terms.blocks[term].length)
        term++;
    lineal_instruction code[LONGEST_TERM];
    terms.blocks[term] =
        (Program){code, term_write(&search->language, expression,
                                   expression_order(expression, &step, 1), term, code)};
    if (!terms.blocks[term].length ||
        terms.length + terms.blocks[term].length > search->language.longest)
        return 0;
    const uint32_t length = terms_join(&search->language, &terms, child);
    mating->estimate =
        is_small_enough(&search->language,
                        terms_size(search->language.outputs, (Program){child, length}),
                        terms.count + 1)
            ? 0
            : INFINITY;
    return length;
}

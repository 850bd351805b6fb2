/* Programs of terms: their variation, their constants, and the front. */
#include "support.h"

#include "base/float_mode.h"
#include "exec/results.h"
#include "program/instruction.h"
#include "search/formulas/offspring.h"
#include "search/terms/variation.h"

static lineal_run *run_on(const lineal_table *table, const char *settings) {
    lineal_run *run;
    assert_ok(lineal_run_create(table, settings_of("%s", settings), &run, &test_error));
    return run;
}

static void assert_well_formed(const Language *language, Program program) {
    lineal_instruction copy[200];
    size_t registers = 0;
    assert_in_range(program.length, language->shortest, language->longest);
    assert_ok(program_import(program.code, program.length, language->features, language->registers,
                             NULL, copy, &registers, &test_error));
    assert_int_equal(first_changed(program.code, copy, program.length), program.length);
    Terms terms;
    terms_split(&terms, language->outputs, program);
    RegisterSet live_registers = registers_first(language->outputs);
    assert_int_equal(keep_effective(program.code, program.length, language->registers,
                                    &live_registers, copy + COUNT_OF(copy)),
                     terms.length);
    for (uint32_t i = 0; i < terms.count; i++) {
        const Program block = terms.blocks[terms.present[i]];
        _Alignas(Node) char memory[EXPRESSION_BYTES(128)];
        Expression expression = expression_open(memory, 128, false);
        NodeId nodes[LINEAL_MAX_REGISTERS] = {0};
        expression_read(&expression, block, nodes, NULL, NULL);
        assert_int_equal(term_write(language, &expression,
                                    expression_order(&expression, &nodes[terms.present[i]], 1),
                                    terms.present[i], copy),
                         block.length);
        assert_int_equal(first_changed(block.code, copy, block.length), block.length);
    }
}

/* What screening does, but with a place drawn at random. */
static uint32_t replace_any_term(const Language *language, Mating *mating,
                                 lineal_instruction *child) {
    Terms terms, mate;
    lineal_instruction code[LONGEST_TERM];
    terms_split(&terms, language->outputs, mating->parent);
    terms_split(&mate, language->outputs, mating->mate);
    uint32_t term = random_below(&mating->random, language->outputs);
    const uint32_t length = term_by_variation(
        language, &mating->random, &terms, mating->breeding == BY_CROSSOVER ? &mate : NULL, code);
    for (uint32_t i = 0;
         i < terms.count && terms.length - terms.blocks[term].length + length > language->longest;
         i++)
        term = terms.present[i];
    if (length && terms.length - terms.blocks[term].length + length <= language->longest) {
        code[length - 1].destination = term;
        terms.blocks[term] = (Program){code, length};
    }
    return terms_join(language, &terms, child);
}

TEST(variation_keeps_programs_whole_and_all_effective) {
    const char *const languages[] = {"ops add,sub,mul,div,min,sin,pow,if length 1:200",
                                     "ops mul length 30", "registers 2 ops add,if,sqrt length 5:9",
                                     "ops sin,if length 1"};
    lineal_table *table = generated_table(30, 3);
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        lineal_run *run = run_on(table, languages[i]);
        const Language *language = &run->search.language;
        static lineal_instruction code[3][200];
        Random random = {i};
        Program parent = {code[0], terms_randomly(language, &random, code[0])};
        Program mate = {code[1], terms_randomly(language, &random, code[1])};
        int changed = 0;
        for (int trial = 0; trial < 10000; trial++) {
            Program child = {code[(trial + 2) % 3]};
            Mating mating = {
                trial % 2 ? BY_MUTATION : BY_CROSSOVER, {random_bits(&random)}, 0, mate, parent};
            child.length = replace_any_term(language, &mating, code[(trial + 2) % 3]);
            assert_well_formed(language, child);
            changed += child.length != mate.length ||
                       first_changed(child.code, mate.code, child.length) < child.length;
            parent = mate;
            mate = child;
        }
        assert_true(changed > (language->longest > 9 ? 9000 : 1000));
        lineal_run_advance(run, 20, 0);
        for (uint32_t slot = 0; slot < run->parents.count; slot++)
            assert_well_formed(language, program_at(&run->parents, slot));
        lineal_run_destroy(run);
    }
    lineal_table_destroy(table);
}

TEST(refinement_finds_a_constant_inside_a_function) {
    lineal_table *table = generated_table(300, 1);
    for (size_t row = 0; row < table->rows; row++)
        table->columns[1][row] = 3 * sinf(2.5F * table->columns[0][row] + 0.7F) - 1;
    lineal_run *run = run_on(table, "readout 1");
    lineal_programs *program = programs_of("r[2] = f1 * 2.1\nr[2] = r[2] + 0.4\nr[1] = sin(r[2])");
    Random random = {1};
    FloatMode mode = float_mode_swap(PROGRAM_FLOAT_MODE);
    for (int step = 0; step < 20; step++) {
        lineal_instruction parent[3];
        Mating mating = {BY_MUTATION,
                         {random_bits(&random)},
                         1000,
                         {memcpy(parent, program->instructions, sizeof parent), 3}};
        terms_by_refinement(&run->search, pool_worker(run_pool(run), 0), &mating,
                            program->instructions);
    }
    float_mode_swap(mode);
    assert_between(program->instructions[0].operands[1].constant, 2.4999, 2.5001);
    assert_between(program->instructions[1].operands[1].constant, 0.6999, 0.7001);
    lineal_programs_destroy(program);
    lineal_run_destroy(run);
    lineal_table_destroy(table);
}

static lineal_table *noisy_table(size_t rows) {
    lineal_table *table = generated_table(rows, 5);
    Random random = {2};
    for (size_t row = 0; row < rows; row++)
        table->columns[5][row] += (float)random_unit(&random);
    return table;
}

TEST(the_front_trades_size_for_loss_and_never_worsens) {
    lineal_table *table = noisy_table(200);
    lineal_run *run = run_on(table, "population 30 elitism 0 tournament 1");
    double best = INFINITY;
    for (int generation = 0; generation < 40; generation++) {
        lineal_run_advance(run, 1, 0);
        for (int slot = 0; slot < 30; slot++)
            best = MIN(best, run->parents.fitness.losses[slot]);
        assert_true(lineal_run_progress(run)->best_loss == best);
    }
    const lineal_front *front = front_of(run);
    assert_in_range(front->count, 3, SIZE_BANDS);
    assert_int_equal(front->search_rows + front->validation_rows, 200);
    assert_in_range(front->validation_rows, 19, 20);
    for (size_t i = 1; i < front->count; i++) {
        assert_true(front->candidates[i]->size > front->candidates[i - 1]->size);
        assert_true(front->candidates[i]->search_loss < front->candidates[i - 1]->search_loss);
        assert_int_equal(front->candidates[i]->validation.rows, front->validation_rows);
    }
    lineal_run_destroy(run);
    lineal_table_destroy(table);
}

TEST(validation_rows_choose_but_are_never_searched) {
    lineal_table *table = noisy_table(200);
    lineal_run *runs[2];
    for (int i = 0; i < 2; i++) {
        runs[i] = run_on(table, "population 50 generations 20 threads 1");
        const Problem *problem = problem_of(&runs[i]->search);
        double *targets = (double *)problem->centred.sample.targets;
        for (size_t row = problem->first_validation; i && row < problem->centred.sample.rows; row++)
            targets[row] = 1 - 20 * (targets[row] - 1);
        lineal_run_advance(runs[i], 0, 0);
    }
    assert_ok(replicas_agree(runs[0], runs[1], &test_error));
    const lineal_front *fronts[] = {front_of(runs[0]), front_of(runs[1])};
    assert_int_not_equal(fronts[1]->candidates[fronts[1]->chosen]->size,
                         fronts[0]->candidates[fronts[0]->chosen]->size);
    lineal_run_destroy(runs[0]);
    lineal_run_destroy(runs[1]);
    lineal_table_destroy(table);
}

static double mean_size(const lineal_table *table, const char *parsimony) {
    lineal_run *run =
        finished_run(table, settings_of("population 50 generations 100 parsimony %s", parsimony));
    double sum = 0;
    for (int slot = 0; slot < 50; slot++)
        sum += run->parents.sizes[slot];
    lineal_run_destroy(run);
    return sum / 50;
}

TEST(parsimony_holds_bloat_back) {
    lineal_table *table = noisy_table(200);
    assert_true(2 * mean_size(table, "1") < mean_size(table, "0"));
    lineal_table_destroy(table);
}

TEST(the_order_of_the_rows_does_not_matter) {
    lineal_table *table = noisy_table(101);
    lineal_run *forward = finished_run(table, settings_of("population 30 generations 3"));
    for (size_t column = 0; column <= 5; column++)
        for (size_t row = 0; row < 50; row++) {
            float value = table->columns[column][row];
            table->columns[column][row] = table->columns[column][100 - row];
            table->columns[column][100 - row] = value;
        }
    lineal_run *backward = finished_run(table, settings_of("population 30 generations 3"));
    assert_ok(replicas_agree(forward, backward, &test_error));
    lineal_run_destroy(forward);
    lineal_run_destroy(backward);
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(variation_keeps_programs_whole_and_all_effective),
          CASE(refinement_finds_a_constant_inside_a_function),
          CASE(the_front_trades_size_for_loss_and_never_worsens),
          CASE(validation_rows_choose_but_are_never_searched), CASE(parsimony_holds_bloat_back),
          CASE(the_order_of_the_rows_does_not_matter))

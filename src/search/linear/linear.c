/* Plain LGP: the first registers of a program are its outputs. */
#include "base/error.h"
#include "model/model.h"
#include "program/liveness.h"
#include "search/linear/boolean.h"
#include "search/linear/variation.h"

enum { THESIS_REGISTERS = 2, DEFAULT_REGISTERS = 8, REGISTERS_BESIDE_CLASSES = 4 };

/* Plain programs are cheap to score and seldom gain from a change, so they come in greater numbers.
 */
static const char *const plain_defaults[][2] = {
    {"population", "1000"},
    {"generations", "500"},
    {"crossover", "0.6"},
    {"mutation", "0.3"},
    {"ops", "add,sub,mul,div,aq,min,max,square,sqrt,log"},
    {NULL}};

static lineal_status resolve(lineal_settings *settings, const lineal_table *table,
                             lineal_error *error) {
    const bool boolean = settings->loss == LOSS_HAMMING;
    for (unsigned op = 0; boolean && op < OPERATOR_COUNT; op++)
        if (!is_boolean(op) && (is_own(op) ? !!operator_name(op, &settings->own)
                                           : op < BUILT_IN_OPERATORS && settings->ops >> op & 1))
            return FAIL(
                error, LINEAL_BAD_SETTING,
                "--ops: the loss 'hamming' takes and, or, xor, not, nand, nor and copy, but not %s",
                operator_name(op, &settings->own));
    const int64_t classes = boolean ? 0 : (int64_t)table->classes;
    const bool thesis = settings->preset == PRESET_THESIS;
    settings->readout = OFF;
    settings->validation = settings->parsimony = settings->refinement = settings->formulas = 0;
    *settings->guess = 0;
    settings->stop_at = settings->stop_at < 0 ? STOP_NEVER : settings->stop_at;
    settings->sample = UNLIMITED;
    if (settings->length.least == AUTO)
        settings->length = (LengthRange){8, 100};
    if (settings->max_size != UNLIMITED)
        settings->length = (LengthRange){MIN(settings->length.least, settings->max_size),
                                         MIN(settings->length.most, settings->max_size)};
    if (settings->registers == AUTO)
        settings->registers = thesis
                                  ? MAX(THESIS_REGISTERS, classes)
                                  : MIN(MAX(DEFAULT_REGISTERS, classes + REGISTERS_BESIDE_CLASSES),
                                        LINEAL_MAX_REGISTERS);
    return LINEAL_OK;
}

static lineal_status open_search(Search *search, const lineal_settings *resolved,
                                 lineal_error *error) {
    search->target_scale = search->loss_scale = 1;
    TRY(engine_create(search->table, resolved, 0, (FitPolicy){0}, &search->engine, error));
    search->language = language_for(engine_settings(search->engine), search->table->features,
                                    engine_scoring(search->engine)->width, 0);
    return LINEAL_OK;
}

static uint32_t vary(const Search *search, const Worker *worker, Mating *mating,
                     lineal_instruction *child) {
    (void)worker;
    return mating->breeding == BY_CROSSOVER
               ? vary_by_crossover(&search->language, &mating->random, mating->parent, mating->mate,
                                   child)
               : vary_by_mutation(&search->language, &mating->random, mating->parent, child);
}

/* Introns are found afresh, so that nothing depends on --skip-introns. */
static void compact(const Language *language, FrontEntry *entry) {
    RegisterSet live_registers = registers_first(language->outputs);
    lineal_instruction *end = entry->code + entry->length;
    entry->size = entry->length =
        keep_effective(entry->code, entry->length, language->registers, &live_registers, end);
    memmove(entry->code, end - entry->length, entry->length * sizeof *end);
}

static NodeId made_again(Expression *expression, Node node, const void *context) {
    (void)context;
    return expression_make(expression, node);
}

/* A Boolean program has one output. Of two classes, it is the second one's score. */
static lineal_status sketch(const Search *search, const FrontEntry *entry, lineal_model **model,
                            lineal_error *error) {
    TRY(model_create(table_new_like(search->table, search->table->features),
                     engine_scoring(search->engine)->loss, search->language.own, model, error));
    const uint32_t width = model_width(*model);
    Equation read, equation = {0};
    bool made = equation_of_program(&read, (Program){entry->code, entry->length}, width, NULL);
    if (made && search->language.boolean) {
        read.expression.boolean = true;
        expression_rewrite(&read.expression, read.outputs, 1, made_again, NULL);
        read.outputs[width - 1] = *read.outputs;
        *read.outputs = width > 1 ? 0 : *read.outputs;
    }
    made = made && equation_extract(&equation, &read.expression, read.outputs, width);
    const lineal_status status =
        made ? model_set_equation(*model, &equation, error) : OUT_OF_MEMORY(error);
    equation_clear(&equation);
    equation_clear(&read);
    return KEEP_OR_DESTROY(status, model, lineal_model_destroy);
}

static lineal_status list(const Search *search, const Front *front, lineal_model **model,
                          lineal_error *error) {
    const FrontEntry *best = front_member(front, 0);
    TRY(sketch(search, best, model, error));
    lineal_status status =
        search->language.boolean ? boolean_prune(*model, search->table, error) : LINEAL_OK;
    const Member member = {{0, best->generation, best->loss, {0, NAN, NAN}, {0, NAN, NAN}},
                           (*model)->equation};
    if (!status)
        status = model_set_front(*model, &member, 1, 0, error);
    return KEEP_OR_DESTROY(status, model, lineal_model_destroy);
}

const Representation plain_lgp = {
    resolve,           open_search, vary_randomly, vary, sketch, list, .defaults = plain_defaults,
    .compact = compact};

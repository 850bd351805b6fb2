/* What the generation loop knows of a kind of program: one table of functions. */
#pragma once

#include "eval/engine.h"
#include "search/select/front.h"

/* What a representation sets up for a run. */
typedef struct {
    const lineal_table *table; /* the user's */
    Engine *engine;
    Language language;
    double penalty_rate, loss_floor; /* as in Fitness; the rate is for each unit of size */
    double target_scale;             /* the engine's target over the user's */
    double loss_scale;               /* likewise its loss */
    size_t validation_rows;
    void *state; /* the representation's own */
} Search;

typedef enum { BY_COPY, BY_CROSSOVER, BY_MUTATION, BY_MIGRATION } Breeding;

/* What one offspring is to be made from. */
typedef struct {
    Breeding breeding; /* crossover or mutation */
    Random random;
    int64_t generation;
    Program parent, mate;
    uint32_t parent_number; /* as the engine knows it */
    const Front *front;     /* the one that the parent is from, or NULL */
    const Front *island_front;

    /* A representation that screens gives the fitness that it expects, or infinity if it has no
     * offspring. At 0 it is sure to be scored. */
    double estimate;
    double place; /* of its slot in the island, from 0 to 1; longer work belongs nearer to 0 */
} Mating;

/* Each writes canonical code to `child`, which has room for the longest program, and returns its
 * length. */
typedef uint32_t Creation(const Language *language, Random *random, lineal_instruction *child);
typedef uint32_t Variation(const Search *search, const Worker *worker, Mating *mating,
                           lineal_instruction *child);

/* The fields from `defaults` on may be NULL. */
typedef struct {
    /* Settles the settings whose defaults and limits depend on the representation. */
    lineal_status (*resolve)(lineal_settings *settings, const lineal_table *table,
                             lineal_error *error);
    /* Fills in a Search that has its table. `close` follows a failure too. */
    lineal_status (*open)(Search *search, const lineal_settings *resolved, lineal_error *error);
    Creation *create;
    Variation *vary;
    /* A quick model of one member of the front. */
    lineal_status (*sketch)(const Search *search, const FrontEntry *entry, lineal_model **model,
                            lineal_error *error);
    /* The model that a run returns, with a front of its own. */
    lineal_status (*list)(const Search *search, const Front *front, lineal_model **model,
                          lineal_error *error);
    double front_share; /* of the offspring, whose parent is a member of the front */
    /* If not 0, `vary` screens candidates, in a step of its own before the copy phase. Only this
     * share of the slots, those with the best estimates, then keep their offspring. */
    double scored_share;

    const char *const (*defaults)[2]; /* names and values of settings, up to a NULL */
    /* For --stop-at exact, which a representation without it has turned into another value. */
    bool (*has_converged)(const Search *search, const Front *front, int64_t generation);
    /* Brings the payoff of an island's front up to date, after a generation. */
    void (*credit)(const Search *search, Front *front, int64_t generation);
    void (*close)(Search *search);
    /* Without it, size plays no part in selection and the front has one member. */
    uint32_t (*size)(const Language *language, Program program);
    /* Rewrites a program as it joins the front. */
    void (*compact)(const Language *language, FrontEntry *entry);
    /* Writes what a slot of generation 0 starts with, and returns its length; 0 leaves it to
     * chance. */
    uint32_t (*start)(const Search *search, uint32_t place, lineal_instruction *child);
} Representation;

extern const Representation plain_lgp, sum_of_terms;
const Representation *representation_for(const lineal_settings *settings,
                                         const lineal_table *table);

/* Chooses the loss "hamming" where the table and the operators call for it. */
void suggest_boolean(lineal_settings *settings, const lineal_table *table);

/* Applies the preset and the defaults that depend on other settings. */
lineal_status parameters_resolve(lineal_settings *settings, const lineal_table *table,
                                 lineal_error *error);

static inline float size_penalty(const Search *search, uint32_t size) {
    return (float)(1 + search->penalty_rate * size);
}

/* From the engine's units to those of the user's target. */
static inline double loss_for_user(const Search *search, double loss) {
    return loss / search->loss_scale;
}

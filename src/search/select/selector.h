/* What the generation loop knows of selection. */
#pragma once

#include "search/population.h"
#include "search/representation.h"

/* One island's programs, as one worker sees them. */
typedef struct {
    const lineal_settings *settings;
    Fitness fitness;
    void *state; /* the selector's own */
    uint32_t island, worker;
} Candidates;

/* Returns a slot of the island. */
typedef uint32_t Selection(const Candidates *candidates, Random *random);

/* The first two may be NULL. */
typedef struct {
    /* Takes the state for so many islands from `region`. */
    lineal_status (*open)(const Search *search, uint32_t islands, Region *region, void **state,
                          lineal_error *error);
    /* All workers call it together, before any picks a parent from that population. */
    void (*prepare)(void *state, Worker *worker, const Population *scored);
    Selection *parent;
    bool sees_all; /* a pick looks at every program, and not at a tournament's few */
} Selector;

extern const Selector tournament_selector, lexicase_selector;

/* Migrants are picked by their fitness under every selector. */
uint32_t pick_migrant(const lineal_settings *settings, Fitness fitness, Random *random);

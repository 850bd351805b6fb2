/* The survey's stacks as chains of labels. */
#pragma once

#include "labels.h"

typedef struct {
    size_t label;
    Address frame;
    Owner owner;
    bool self;     /* the sample fell in its own code */
    bool eligible; /* it is what a user would want to hear of */
    int line;      /* that a function was at, if it is known */
} Link;

/* Its links are innermost first, with each label once. */
typedef struct {
    size_t first, count;
    double seconds;
    Activity activity;
    const char *call; /* that waited */
} Chain;

/* Start from zero. */
typedef struct {
    Labels labels;
    LIST_OF(Chain) all;
    LIST_OF(Link) links;
} Chains;

/* With `in_progress`, it passes over what came before the first progress point. False without
 * memory. */
bool chains_read(Chains *chains, const Shared *shared, bool in_progress);
void chains_close(Chains *chains);

#define EACH_LINK(link, chains, chain)                                                             \
    for (Link *link = (chains)->links.items + (chain)->first;                                      \
         link < (chains)->links.items + (chain)->first + (chain)->count; link++)

static inline const Label *label_of(const Chains *chains, const Link *link) {
    return &chains->labels.labels.items[link->label];
}

/* The innermost eligible line or function, or NULL. */
const Link *innermost(const Chains *chains, const Chain *chain, bool line);

/* Growing and changing the tree of one term. Constants are drawn from the values that the rest of
 * the tree takes, so that thresholds and shifts fall where the data is. */
#pragma once

#include "search/tree.h"

typedef struct {
    const Language *language;
    Random *random;
    uint32_t depth; /* of sprouts within sprouts */
    Tree tree;
} Garden;

/* Each of these returns the root of a tree that it adds. */

/* A feature, or a small expression. */
BranchId grow_sprout(Garden *garden);

/* One more operation on `stock`. */
BranchId grow_on(Garden *garden, BranchId stock);

/* A binary operation on both; just `scion` if the language has none. */
BranchId grow_join(Garden *garden, BranchId stock, BranchId scion);

/* Changes the tree in place at one of its first `count` branches. */
void grow_mutate(Garden *garden, uint32_t count);

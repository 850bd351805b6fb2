/* Growing and changing the tree of one term. Constants are drawn from the values that the rest of
 * the tree takes, so that thresholds and shifts fall where the data is. */
#pragma once

#include "search/terms/tree.h"

typedef struct {
    const Language *language;
    Random *random;
    uint32_t depth; /* of expressions within expressions */
    Tree tree;
} TreeBuilder;

/* Each of these returns the root of a tree that it adds. */

/* A feature, or a small expression. */
TreeNodeId grow_expression(TreeBuilder *builder);

/* One more operation on `base`. */
TreeNodeId grow_operation(TreeBuilder *builder, TreeNodeId base);

/* A binary operation on both; just `other` if the language has none. */
TreeNodeId grow_join(TreeBuilder *builder, TreeNodeId base, TreeNodeId other);

/* Changes the tree in place at one of its first `count` nodes. */
void grow_mutate(TreeBuilder *builder, uint32_t count);

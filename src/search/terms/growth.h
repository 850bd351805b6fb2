/* Growing and changing one term. Constants are drawn from the values that the rest of it takes, so
 * that thresholds and shifts fall where the data is. */
#pragma once

#include "search/language.h"

typedef struct {
    const Language *language;
    Random *random;
    Expression expression; /* it shares no nodes, so that each stands in one place */
} Grower;

/* A feature, or a small expression. */
NodeId grow_expression(Grower *grower);

/* One more operation on `base`. */
NodeId grow_operation(Grower *grower, NodeId base);

/* A binary operation on both; just `other` if the language has none. */
NodeId grow_join(Grower *grower, NodeId base, NodeId other);

/* What a mutation puts in the place of this node. */
NodeId grow_change(Grower *grower, NodeId id);

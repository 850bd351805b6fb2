/* The items of an expression: linking, copying and comparing them. */
#include "expression/expression.h"

void expression_open(Expression *expression, const bool *not_negative) {
    expression->not_negative = not_negative;
    expression->root = 0;
    expression->count = 1;
    expression->full = false;
    expression->items[0] = (Item){.op = ITEM_TERM};
}

/* Item 0 stands in once it is full. Nothing is linked from then on, so no list can form a ring. */
ItemId expression_add(Expression *expression, Item item) {
    expression->full |= expression->count == MOST_ITEMS;
    if (expression->full)
        return 0;
    expression->items[expression->count] = item;
    return expression->count++;
}

void expression_append(Expression *expression, ItemId parent, ItemId child) {
    if (expression->full)
        return;
    ItemId *link = &expression->items[parent].child;
    while (*link)
        link = &expression->items[*link].next;
    *link = child;
    expression->items[child].next = 0;
}

void expression_unlink(Expression *expression, ItemId parent, ItemId child) {
    ItemId *link = &expression->items[parent].child;
    while (*link && *link != child)
        link = &expression->items[*link].next;
    *link = *link ? expression->items[child].next : 0;
}

uint32_t expression_children(const Expression *expression, ItemId parent) {
    uint32_t count = 0;
    EACH_CHILD (child, expression, parent)
        count++;
    return count;
}

ItemId expression_clone(Expression *to, const Expression *from, ItemId id) {
    Item item = from->items[id];
    item.child = item.next = 0;
    const ItemId copy = expression_add(to, item);
    EACH_CHILD (child, from, id)
        expression_append(to, copy, expression_clone(to, from, child));
    return copy;
}

void expression_copy(Expression *to, const Expression *from) {
    expression_open(to, from->not_negative);
    to->full = from->full;
    to->root = expression_clone(to, from, from->root);
}

/* Features come first, then brackets, then functions. A constant is the last of its sum. */
static int rank_of(const Item *item) {
    return item->op == ITEM_TERM      ? !item->child
           : item->op == ITEM_FEATURE ? 0
           : item->op == LINEAL_COPY  ? 1
                                      : 2 + item->op;
}

int expression_compare(const Expression *expression, ItemId a, ItemId b) {
    const Item *items = expression->items;
    if (rank_of(&items[a]) != rank_of(&items[b]))
        return rank_of(&items[a]) - rank_of(&items[b]);
    if (items[a].op == ITEM_FEATURE)
        return (items[a].feature > items[b].feature) - (items[a].feature < items[b].feature);
    for (a = items[a].child, b = items[b].child; a && b; a = items[a].next, b = items[b].next) {
        const int order = expression_compare(expression, a, b);
        if (order)
            return order;
        if (items[a].number != items[b].number)
            return items[a].number > items[b].number ? -1 : 1;
    }
    return (b != 0) - (a != 0);
}

static bool term_keeps_sign(const Expression *expression, ItemId term) {
    EACH_CHILD (factor, expression, term)
        if (is_odd(expression->items[factor].number) && !expression_keeps_sign(expression, factor))
            return false;
    return expression->items[term].number >= 0;
}

bool expression_keeps_sign(const Expression *expression, ItemId factor) {
    const Item *item = &expression->items[factor];
    if (item->op == ITEM_FEATURE)
        return expression->not_negative[item->feature];
    if (item->op != LINEAL_COPY && item->op != LINEAL_TANH)
        return item->op == LINEAL_EXP || item->op == LINEAL_ABS;
    EACH_CHILD (term, expression, factor)
        if (!term_keeps_sign(expression, term))
            return false;
    return true;
}

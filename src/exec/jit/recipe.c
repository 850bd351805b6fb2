/* Recording recipes: the vocabulary of operators/kernels.h, in which a Value is the number of a
 * node.
 */
#include "exec/jit/recipe.h"

typedef unsigned Value;
typedef float Real;
#define IN_DOUBLE 0

static struct {
    RecipeNode nodes[8 * MOST_NODES], *first; /* of all recipes, and of the one in hand */
    uint32_t bits[MOST_NODES];                /* of its constants */
    unsigned count;
} tape;

static Value record(RecipeNode node) {
    assert(tape.count < MOST_NODES && tape.first + tape.count < tape.nodes + COUNT_OF(tape.nodes));
    tape.first[tape.count] = node;
    return tape.count++;
}

static Value pattern(uint64_t bits) {
    const Value constant = record((RecipeNode){X86_BROADCAST});
    tape.bits[constant] = (uint32_t)bits;
    return constant;
}

static Value number(double value) {
    return pattern(bits_of((float)value));
}

static bool is_constant(Value value) {
    return tape.first[value].opcode == X86_BROADCAST;
}

static bool is_zero(Value value) {
    return is_constant(value) && !tape.bits[value];
}

/* Choosing zero takes a cheaper instruction, and a constant is best read from memory. */
static Value choice(Predicate predicate, Value a, Value b, Value x, Value y) {
    if (!is_zero(y) && (is_zero(x) || (is_constant(y) && !is_constant(x))))
        return choice(predicate ^ NEGATED, a, b, y, x);
    return record((RecipeNode){X86_COMPARE, is_zero(y) ? 3 : 4, {a, b, x, y}, predicate});
}

static bool any_above(Value a, double limit) {
    record((RecipeNode){X86_TEST_SIGNS, 3, {a, number(limit), 0}});
    return false;
}

#define plus(a, b) record((RecipeNode){X86_ADD, 2, {a, b}})
#define minus(a, b) record((RecipeNode){X86_SUB, 2, {a, b}})
#define times(a, b) record((RecipeNode){X86_MUL, 2, {a, b}})
#define over(a, b) record((RecipeNode){X86_DIV, 2, {a, b}})
#define square_root(a) record((RecipeNode){X86_SQRT, 1, {a}})
#define fused(a, b, c) record((RecipeNode){X86_ADD_PRODUCT, 3, {a, b, c}})
#define smaller(a, b) record((RecipeNode){X86_MIN, 2, {a, b}})
#define larger(a, b) record((RecipeNode){X86_MAX, 2, {a, b}})
#define bits_and(a, b) record((RecipeNode){X86_AND, 2, {a, b}})
#define bits_or(a, b) record((RecipeNode){X86_OR, 2, {a, b}})
#define bits_xor(a, b) record((RecipeNode){X86_XOR, 2, {a, b}})
#define bits_plus(a, b) record((RecipeNode){X86_ADD_INTEGERS, 2, {a, b}})
#define shift_left(a, count) record((RecipeNode){X86_SHIFT_LEFT, 1, {a}, count})
#define shift_right(a, count) record((RecipeNode){X86_SHIFT_RIGHT, 1, {a}, count})
#define if_less(a, b, x, y) choice(IS_LESS, a, b, x, y)
#define if_equal(a, b, x, y) choice(IS_EQUAL, a, b, x, y)
#define RARE static
#define where_beyond(a, limit, function, otherwise) (otherwise)

#include "operators/kernels.h"

/* Notes how the recipe reads its inputs, and whether it is a chain that x86_repeat can hold. */
static void examine(Recipe *recipe) {
    enum { MOST_BYTES = 10, MOST_CHOICE_BYTES = 21 };
    unsigned previous = 0, bytes = 0;
    recipe->is_chain = true;
    for (unsigned i = INPUTS; i < recipe->count; i++) {
        const RecipeNode *node = &recipe->nodes[i];
        if (is_constant(i))
            continue;
        for (unsigned k = 0; k < node->count; k++) {
            const Value operand = node->operands[k];
            const bool in_register = k == 0 || k == 3;
            if (operand < INPUTS) {
                recipe->reads |= 1U << operand;
                recipe->reads_in_registers |= in_register << operand;
            } else if (is_constant(operand) ? in_register : operand != previous) {
                recipe->is_chain = false;
            }
        }
        recipe->is_chain &= node->opcode != X86_ADD_PRODUCT && node->opcode != X86_TEST_SIGNS;
        bytes += node->opcode == X86_COMPARE ? MOST_CHOICE_BYTES : MOST_BYTES;
        previous = i;
    }
    bytes += MOST_BYTES * __builtin_popcount(recipe->reads_in_registers);
    recipe->is_chain &= bytes <= LONGEST_REPEAT;
}

/* Finds `bits` among entries of `lanes` equal words, or adds it. Only the last entry is zero. */
static uint32_t *entry_for(uint32_t bits, uint32_t *entries, size_t count, size_t lanes) {
    uint32_t *entry = entries, *zero = entries + (count - 1) * lanes;
    while (*entry && *entry != bits)
        entry += lanes;
    assert(entry < zero);
    for (size_t lane = 0; lane < lanes; lane++)
        entry[lane] = bits;
    return bits ? entry : zero;
}

static Recipe finish(Value result, Constants *constants) {
    if (result < INPUTS || result + 1 != tape.count)
        record((RecipeNode){X86_LOAD, 1, {result}});
    Recipe recipe = {tape.first, tape.count};
    examine(&recipe);
    for (Value i = INPUTS; i < tape.count; i++)
        if (is_constant(i)) {
            const uint32_t *entry =
                recipe.is_chain
                    ? entry_for(tape.bits[i], (uint32_t *)&constants->whole + WIDEST_LANES,
                                MOST_WHOLE - 1, WIDEST_LANES)
                    : entry_for(tape.bits[i], constants->single, MOST_SINGLE, 1);
            tape.first[i].offset = (const char *)entry - (char *)constants;
        }
    tape.first += tape.count;
    tape.count = INPUTS;
    return recipe;
}

#define RECORD(op, name) recipes[op] = finish(kernel_##name(0, 1), constants);
#define RECORD_OPERATOR(op, name, ...) RECORD(op, name)
#define RECORD_SHORTCUT(name, ...) RECORD(STEP_##name, name)

void recipes_record(Recipe *recipes, Constants *constants) {
    for (size_t lane = 0; lane < WIDEST_LANES; lane++)
        constants->whole[DOUBLE_MAGNITUDES][lane] = lane % 2 ? INT32_MAX : UINT32_MAX;
    tape.first = tape.nodes;
    tape.count = INPUTS;
    OPERATORS(RECORD_OPERATOR)
    BIT_OPERATORS(RECORD)
    SHORTCUTS(RECORD_SHORTCUT)
    recipes[STEP_SELECT] = finish(if_zero(2, 1, 0), constants);
    RECORD(STEP_EXPECT, bit_xor)
}

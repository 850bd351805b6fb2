/* Assembling stencils. A recipe's values live in groups of registers, and where those run out,
 * the one that is needed last goes to Constants.spills. */
#include "exec/jit/stencil.h"

#include "exec/jit/allocator.h"
#include "exec/jit/operations.h"
#include <pthread.h>

typedef struct {
    Assembler assembler;
    const Recipe *recipe;
    Source sources[MOST_NODES];        /* where each value is */
    unsigned holders[1 + MOST_GROUPS]; /* the node last put in each group */
    unsigned spills;
    uint32_t groups; /* used so far */
    uint8_t *escape; /* the jump past the end, if there is one */
} Draft;

/* The first node after `now` that reads it, or NEVER. */
static uint32_t next_use(const Recipe *recipe, unsigned value, unsigned now) {
    for (unsigned i = now + 1; i < recipe->count; i++)
        if (memchr(recipe->nodes[i].operands, (int)value, recipe->nodes[i].count))
            return i;
    return NEVER;
}

static Source spill_place(const Assembler *assembler, unsigned number) {
    assert(number < MOST_SPILLS);
    return (Source){CONSTANTS, true, vector_bytes(assembler), offsetof(Constants, spills[number])};
}

static void hold(Draft *draft, unsigned value, unsigned group) {
    draft->holders[group] = value;
    draft->sources[value] = x86_register(first_register(&draft->assembler, group));
    draft->groups |= 1U << group;
}

/* Best is the group of an operand that dies here, which the instruction can overwrite. */
static unsigned choose_group(const Draft *draft, unsigned now) {
    const RecipeNode *node = &draft->recipe->nodes[now];
    unsigned best = group_count(&draft->assembler);
    uint32_t furthest = 0;
    for (unsigned group = best; group && now + 1 < draft->recipe->count; group--) {
        const unsigned holder = draft->holders[group];
        const uint32_t next = next_use(draft->recipe, holder, now);
        if (next == NEVER && memchr(node->operands, (int)holder, node->count))
            return group;
        if (next > furthest)
            furthest = next, best = group;
    }
    return best;
}

/* The instruction overwrites one of its three operands. */
static void write_fused(Assembler *assembler, unsigned to, Source a, Source b, Source c) {
    if (is_register(a, to) || is_register(b, to)) {
        const unsigned other = in_register(assembler, is_register(a, to) ? b : a, OUTCOME);
        x86_vector(assembler, X86_MULTIPLY_THEN_ADD, to, other, c);
        return;
    }
    if (!is_register(c, to))
        x86_vector(assembler, X86_LOAD, to, 0, c);
    x86_vector(assembler, X86_ADD_PRODUCT, to, in_register(assembler, a, OUTCOME), b);
}

/* Into a scratch register, or for the addend of a product straight into the result's. */
static void fetch_constants(Draft *draft, const RecipeNode *node, unsigned to) {
    const uint8_t *operands = node->operands;
    for (unsigned k = 0; k < node->count; k++) {
        const RecipeNode *constant = &draft->recipe->nodes[operands[k]];
        const Source memory = x86_memory(CONSTANTS, constant->offset);
        if (constant->opcode != X86_BROADCAST)
            continue;
        const bool direct = node->opcode == X86_ADD_PRODUCT && k == 2 &&
                            !is_register(draft->sources[operands[0]], to) &&
                            !is_register(draft->sources[operands[1]], to);
        const unsigned target = direct ? to : k < 2 ? SCRATCH_A : k == 2 ? SCRATCH_B : SCRATCH_C;
        if (direct)
            write_move(&draft->assembler, X86_BROADCAST, target, memory);
        else
            x86_vector(&draft->assembler, X86_BROADCAST, target, 0, memory);
        draft->sources[operands[k]] = x86_register(target);
    }
}

static void write_node(Draft *draft, unsigned now) {
    Assembler *assembler = &draft->assembler;
    const RecipeNode *node = &draft->recipe->nodes[now];
    const unsigned group = choose_group(draft, now), to = first_register(assembler, group),
                   evicted = draft->holders[group];
    Source *sources = draft->sources, spilled = {0};
    if (next_use(draft->recipe, evicted, now) != NEVER)
        write_move(assembler, X86_STORE, to, spilled = spill_place(assembler, draft->spills++));
    fetch_constants(draft, node, to);
    x86_open_repeat(assembler);
    if (node->opcode == X86_ADD_PRODUCT)
        write_fused(assembler, to, sources[node->operands[0]], sources[node->operands[1]],
                    sources[node->operands[2]]);
    else
        write_operation(assembler, node, to, sources);
    x86_repeat(assembler);
    sources[evicted] = spilled;
    hold(draft, now, group);
}

/* A step of one operand on one group, in place. */
static void interpret(float *values, uint32_t op, const Backend *interpreter, size_t rows) {
    Step steps[2] = {{op * FORMS + CONSTANT_B, 0, (Place)values, (Place)values, PLACE_CONSTANT}};
    interpreter->run(&(Plan){steps, 1}, &(Batch){.tile = ROW_GRAIN}, 0, rows);
}

/* The call keeps the input's group, and those that the stencil has left alone. */
static void write_call(Draft *draft, unsigned op) {
    static const General kept[] = {TILES, COLUMNS, CONSTANTS, BYTES_LEFT, TALLY, ALARM, RAX};
    static_assert(COUNT_OF(kept) % 2, "a call needs an aligned stack");
    Assembler *assembler = &draft->assembler;
    const unsigned last = group_count(assembler), saved = ~draft->groups | 1U << last;
    for (unsigned group = 1; group <= last; group++)
        if (saved >> group & 1)
            write_move(assembler, X86_STORE, first_register(assembler, group),
                       spill_place(assembler, group));
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        x86_stack(assembler, X86_PUSH, kept[i]);
    x86_reach(assembler, RDI, CONSTANTS, spill_place(assembler, last).offset);
    x86_set(assembler, RSI, op);
    x86_set(assembler, RDX, (uintptr_t)(assembler->wide ? &vector_avx512 : &vector_avx2));
    x86_set(assembler, RCX, STENCIL_VECTORS * vector_bytes(assembler) / sizeof(float));
    x86_call(assembler, (uintptr_t)interpret);
    for (size_t i = COUNT_OF(kept); i--;)
        x86_stack(assembler, X86_POP, kept[i]);
    for (unsigned group = 1; group <= last; group++)
        if (saved >> group & 1)
            write_move(assembler, X86_LOAD, first_register(assembler, group),
                       spill_place(assembler, group));
}

/* A maximum passes over a NaN in its first operand. */
static void write_escape(Draft *draft, const RecipeNode *node, unsigned op) {
    Assembler *assembler = &draft->assembler;
    assert(!draft->spills && !draft->escape);
    fetch_constants(draft, node, 0);
    for (unsigned vector = 0; vector < STENCIL_VECTORS; vector++)
        x86_vector(assembler, X86_MAX, SCRATCH_B, draft->sources[node->operands[0]].number + vector,
                   x86_register(vector ? SCRATCH_B : SCRATCH_A));
    x86_compare(assembler, IS_LESS, SCRATCH_A, x86_register(SCRATCH_B));
    x86_test_outcome(assembler);
    uint8_t *usual = x86_jump(assembler, IF_ZERO);
    write_call(draft, op);
    draft->escape = x86_jump(assembler, ALWAYS);
    x86_set_target(usual, assembler->at);
}

/* Writes at `*at`, and moves that on. */
static Stencil assemble(const Recipe *recipe, unsigned op, bool wide, uint8_t **at) {
    if (!recipe->count || recipe->is_chain)
        return (Stencil){.operations = recipe->is_chain};
    uint8_t changes[2 * LONGEST_REPEAT] = {0};
    Draft draft = {{*at, wide, NULL, changes, STENCIL_VECTORS}, recipe};
    Stencil stencil = {*at};
    for (unsigned group = 0; group <= MOST_GROUPS; group++)
        draft.holders[group] = USE_CONDITION; /* which no stencil reads */
    for (unsigned input = USE_A; input <= USE_B; input++)
        if (recipe->reads >> input & 1)
            hold(&draft, input, group_count(&draft.assembler) - input);
    for (unsigned i = INPUTS; i < recipe->count; i++) {
        const RecipeNode *node = &recipe->nodes[i];
        if (node->opcode == X86_TEST_SIGNS)
            write_escape(&draft, node, op);
        else if (node->opcode != X86_BROADCAST)
            write_node(&draft, i);
        stencil.operations += (node->opcode != X86_BROADCAST) + (node->opcode == X86_COMPARE);
    }
    if (draft.escape)
        x86_set_target(draft.escape, draft.assembler.at);
    *at = draft.assembler.at;
    stencil.bytes = (uint32_t)(*at - stencil.code);
    stencil.groups = draft.groups;
    return stencil;
}

static StepCode made;

static void make(void) {
    enum { MOST_NODE_BYTES = 6 * LONGEST_REPEAT };
    static uint8_t code[4 * MOST_NODES * MOST_NODE_BYTES];
    uint8_t *at = code;
    recipes_record(made.recipes, &made.constants);
    for (unsigned op = 0; op < STEP_COUNT; op++)
        for (int wide = 0; wide < 2; wide++) {
            assert(at + MOST_NODES * MOST_NODE_BYTES <= code + sizeof code);
            made.stencils[wide][op] = assemble(&made.recipes[op], op, wide, &at);
        }
}

const StepCode *step_code(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make);
    return &made;
}

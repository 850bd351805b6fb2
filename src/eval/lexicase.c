/* Lexicase selection. The programs that are left in a pick are a set of bits. */
#include "eval/lexicase.h"

#include "base/median.h"
#include <lineal/evaluator.h>
#include <math.h>
#include <string.h>

enum { WORD_BITS = 64, CASES_IN_BLOCK = 16 };

/* What is known of one group on one case. */
typedef struct {
    float epsilon;
    bool two_valued; /* all that are not the best have the same error */
} CaseFacts;

/* One worker's. */
typedef struct {
    uint64_t *left;
    uint32_t *order, *swaps; /* of the cases; between picks the order is the natural one */
    uint32_t *members;
    float *values, *spare;
} Scratch;

struct Lexicase {
    uint32_t groups, programs, cases, words;
    double epsilon;
    uint64_t *hashes; /* by program, of all its errors */
    /* By group and case. */
    float *errors;  /* of each program */
    uint64_t *best; /* the set with the least error, if epsilon is 0 */
    CaseFacts *facts;
    Scratch *scratch;
};

Lexicase *lexicase_open(uint32_t groups, uint32_t programs, uint32_t cases, double epsilon,
                        Pool *pool, Region *region) {
    const size_t all = (size_t)groups * cases, words = howmany(programs, WORD_BITS);
    Lexicase *lexicase = region_take(region, ANY_NODE, 1, sizeof *lexicase);
    Scratch *scratch = region_take(region, ANY_NODE, pool_size(pool), sizeof *scratch);
    if (region->failed)
        return NULL;
    *lexicase = (Lexicase){groups,
                           programs,
                           cases,
                           (uint32_t)words,
                           epsilon,
                           region_take(region, ANY_NODE, groups, programs * sizeof(uint64_t)),
                           region_take(region, ANY_NODE, all, programs * sizeof(float)),
                           region_take(region, ANY_NODE, all, words * sizeof(uint64_t)),
                           region_take(region, ANY_NODE, all, sizeof(CaseFacts)),
                           scratch};
    for (uint32_t index = 0; index < pool_size(pool); index++) {
        const int node = pool_worker(pool, index)->node;
        scratch[index] = (Scratch){region_take(region, node, words, sizeof(uint64_t)),
                                   region_take(region, node, cases, sizeof(uint32_t)),
                                   region_take(region, node, cases, sizeof(uint32_t)),
                                   region_take(region, node, programs, sizeof(uint32_t)),
                                   region_take(region, node, programs, sizeof(float)),
                                   region_take(region, node, programs, 2 * sizeof(float))};
        for (uint32_t number = 0; !region->failed && number < cases; number++)
            scratch[index].order[number] = number;
    }
    return region->failed ? NULL : lexicase;
}

/* Knuth's selection sampling. */
void draw_cases(Random random, size_t all, uint32_t count, uint32_t *drawn) {
    for (uint32_t number = 0, taken = 0; taken < count; number++)
        if (random_below(&random, (uint32_t)all - number) < count - taken)
            drawn[taken++] = number;
}

static float least_of(const float *values, size_t count) {
    float least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = MIN(least, values[i]);
    return least;
}

static void study_case(Lexicase *lexicase, size_t place, float *spare) {
    const float *errors = lexicase->errors + place * lexicase->programs;
    CaseFacts *facts = &lexicase->facts[place];
    facts->epsilon = lexicase->epsilon == LINEAL_EPSILON_POPULATION
                         ? median_deviation(errors, lexicase->programs, spare)
                         : (float)lexicase->epsilon;
    if (lexicase->epsilon != 0)
        return;
    float least = INFINITY, most = -INFINITY;
    for (uint32_t program = 0; program < lexicase->programs; program++) {
        least = MIN(least, errors[program]);
        most = MAX(most, errors[program]);
    }
    uint32_t between = 0;
    for (uint32_t word = 0; word < lexicase->words; word++) {
        const float *own = errors + (size_t)word * WORD_BITS;
        uint64_t best = 0;
        for (uint32_t bit = 0; bit < MIN(WORD_BITS, lexicase->programs - word * WORD_BITS); bit++) {
            best |= (uint64_t)(own[bit] == least) << bit;
            between |= (own[bit] != least) & (own[bit] != most);
        }
        lexicase->best[place * lexicase->words + word] = best;
    }
    facts->two_valued = !between;
}

static uint64_t hash_of(const float *errors, const uint32_t *drawn, uint32_t cases) {
    Random keys = {0};
    uint64_t hash = 0;
    for (uint32_t number = 0; number < cases; number++)
        hash += (random_bits(&keys) | 1) *
                (lineal_operand){.constant = errors[drawn ? drawn[number] : number]}.index;
    return hash;
}

/* A block of cases at a time, so that each line of the caller's matrix is read once. */
void lexicase_prepare(Lexicase *lexicase, Worker *worker, const float *errors, size_t stride,
                      const uint32_t *drawn) {
    const size_t programs = lexicase->programs, cases = lexicase->cases,
                 blocks = MAX(howmany(cases, CASES_IN_BLOCK), 1);
    const Range own = pool_share(worker, lexicase->groups * lexicase->programs);
    for (size_t program = own.begin; program < own.end; program++)
        lexicase->hashes[program] = hash_of(errors + program * stride, drawn, lexicase->cases);
    const Range share = pool_share(worker, (uint32_t)(lexicase->groups * blocks));
    for (size_t block = share.begin; block < share.end; block++) {
        const size_t group = block / blocks, first = block % blocks * CASES_IN_BLOCK,
                     end = MIN(first + CASES_IN_BLOCK, cases);
        for (size_t program = 0; program < programs; program++)
            for (size_t number = first; number < end; number++) {
                const float error = errors[(group * programs + program) * stride +
                                           (drawn ? drawn[number] : number)];
                lexicase->errors[(group * cases + number) * programs + program] =
                    isnan(error) ? INFINITY : error;
            }
        for (size_t number = first; number < end; number++)
            study_case(lexicase, group * cases + number, lexicase->scratch[worker->index].spare);
    }
    pool_sync(worker, NULL, NULL);
    causal_phase(worker->clock, PHASE_SELECT);
}

#define EACH_LEFT(program, lexicase, left)                                                         \
    for (uint32_t word = 0, program; word < (lexicase)->words; word++)                             \
        for (uint64_t bits = (left)[word];                                                         \
             bits && ((program) = word * WORD_BITS + __builtin_ctzll(bits), true);                 \
             bits &= bits - 1)

/* Whether some that are left have other errors than the rest, so that a case could part them. */
static bool differ(const Lexicase *lexicase, const uint64_t *hashes, const uint64_t *left) {
    const uint64_t *first = NULL;
    EACH_LEFT (program, lexicase, left) {
        first = first ? first : &hashes[program];
        if (hashes[program] != *first)
            return true;
    }
    return false;
}

/* With an epsilon of 0 the population's best are known, and mostly some of them are left. */
static bool keep_known_best(const Lexicase *lexicase, size_t place, uint64_t *left) {
    const uint64_t *best = lexicase->best + place * lexicase->words;
    uint64_t any = 0;
    for (uint32_t word = 0; word < lexicase->words; word++)
        any |= left[word] & best[word];
    for (uint32_t word = 0; any && word < lexicase->words; word++)
        left[word] &= best[word];
    return any || lexicase->facts[place].two_valued;
}

static void keep_passing(const Lexicase *lexicase, size_t place, const Scratch *scratch) {
    const float *errors = lexicase->errors + place * lexicase->programs;
    size_t count = 0;
    EACH_LEFT (program, lexicase, scratch->left) {
        scratch->members[count] = program;
        scratch->values[count++] = errors[program];
    }
    const float epsilon = lexicase->epsilon == LINEAL_EPSILON_AUTO
                              ? median_deviation(scratch->values, count, scratch->spare)
                              : lexicase->facts[place].epsilon;
    const double most = (double)least_of(scratch->values, count) + epsilon;
    for (size_t i = 0; i < count; i++)
        scratch->left[scratch->members[i] / WORD_BITS] ^= (uint64_t)(scratch->values[i] > most)
                                                          << scratch->members[i] % WORD_BITS;
}

static void swap_cases(uint32_t *order, uint32_t a, uint32_t b) {
    const uint32_t first = order[a];
    order[a] = order[b];
    order[b] = first;
}

/* The cases are shuffled only as far as they are needed, and then put back. */
uint32_t lexicase_pick(const Lexicase *lexicase, uint32_t worker, uint32_t group, Random *random) {
    const Scratch *scratch = &lexicase->scratch[worker];
    const uint64_t *hashes = lexicase->hashes + (size_t)group * lexicase->programs;
    memset(scratch->left, 0xff, lexicase->words * sizeof *scratch->left);
    scratch->left[lexicase->words - 1] >>= -lexicase->programs % WORD_BITS;
    uint32_t used = 0, count = 0;
    for (; used < lexicase->cases && differ(lexicase, hashes, scratch->left); used++) {
        scratch->swaps[used] = random_between(random, used, lexicase->cases - 1);
        swap_cases(scratch->order, used, scratch->swaps[used]);
        const size_t place = (size_t)group * lexicase->cases + scratch->order[used];
        if (lexicase->epsilon != 0 || !keep_known_best(lexicase, place, scratch->left))
            keep_passing(lexicase, place, scratch);
    }
    while (used--)
        swap_cases(scratch->order, used, scratch->swaps[used]);
    EACH_LEFT (program, lexicase, scratch->left)
        scratch->members[count++] = program;
    return scratch->members[random_below(random, count)];
}

/* Screening. An offspring is the best of several candidates, each its parent with one new
 * term in the best place for it, as the engine estimates cheaply. Only that one gets the full
 * score. If none is promising, the parent takes the slot. */
#include "search/terms/variation.h"

#include "search/tunables.h"

typedef struct {
    const Search *search;
    Mating *mating;
    Terms terms; /* the parent's */
    uint32_t size, sizes[MOST_TERMS];
    double loss, fitness, bars[SIZE_BANDS];

    /* The best change so far: `block` takes register `term`. */
    double rating; /* its fitness over the bar */
    uint32_t term;
    Program block;
    lineal_instruction code[LONGEST_TERM];
} Screen;

/* Whether two blocks compute the same, whatever their registers. */
static bool same_term(Program a, Program b) {
    if (a.length != b.length || !a.length)
        return false;
    lineal_instruction last = a.code[a.length - 1];
    last.destination = b.code[a.length - 1].destination;
    return instructions_equal(&last, &b.code[a.length - 1]) &&
           first_changed(a.code, b.code, a.length - 1) == a.length - 1;
}

/* What an offspring of some size must beat: its parent's fitness, or if the parent is from the
 * front, the lowest loss there at up to that size. */
static void set_bars(Screen *screen) {
    const Front *front = screen->mating->front;
    const double floor = screen->search->loss_floor,
                 penalty = size_penalty(screen->search, screen->size);
    screen->fitness = (screen->loss + floor) * penalty;
    for (uint32_t band = 0, index = 0; front && band < SIZE_BANDS; band++) {
        index += index + 1 < front->count && front->members[index + 1] <= band;
        screen->bars[band] = (front_member(front, index)->loss + floor) * penalty;
    }
}

static void consider(Screen *screen, Program block, double (*losses)[SCREEN_WIDTH], uint32_t lane) {
    const Search *search = screen->search;
    const Language *language = &search->language;
    const Terms *terms = &screen->terms;
    const uint32_t grown = screen->size + terms_size(language->outputs, block);
    for (uint32_t term = 0; term < language->outputs; term++) {
        const uint32_t size = grown - screen->sizes[term];
        const double bar = screen->mating->front ? screen->bars[MIN(band_of(size), SIZE_BANDS - 1)]
                                                 : screen->fitness;
        const double fitness =
            (MAX(losses[term][lane], 0) + search->loss_floor) * size_penalty(search, size);
        if (!(fitness < screen->rating * bar))
            continue;
        const uint32_t length = terms->length - terms->blocks[term].length + block.length;
        const uint32_t count = terms->count - (terms->blocks[term].length > 0) + (block.length > 0);
        if (!length || length > language->longest || !is_small_enough(language, size, count) ||
            same_term(block, terms->blocks[term]))
            continue;
        screen->rating = fitness / bar;
        screen->term = term;
        screen->block = (Program){screen->code, block.length};
        for (uint32_t at = 0; at < block.length; at++)
            screen->code[at] = block.code[at];
    }
}

static bool has_term(const Terms *terms, Program block) {
    for (uint32_t i = 0; i < terms->count; i++)
        if (same_term(terms->blocks[terms->present[i]], block))
            return true;
    return false;
}

/* Some of the mate's terms that the parent lacks: what another line has found, as it is. */
static uint32_t borrow_terms(const Screen *screen, const Terms *mate, Program *blocks) {
    uint32_t count = 0, first = random_below(&screen->mating->random, mate->count);
    for (uint32_t i = 0; i < mate->count && count < MOST_BORROWED; i++) {
        const uint32_t term = mate->present[(first + i) % mate->count];
        if (!same_term(mate->blocks[term], screen->terms.blocks[term]) &&
            !has_term(&screen->terms, mate->blocks[term]))
            blocks[count++] = mate->blocks[term];
    }
    return count;
}

static void screen_candidates(Screen *screen, const Worker *worker, const Readout *readout,
                              uint32_t rounds) {
    const Language *language = &screen->search->language;
    Mating *mating = screen->mating;
    const bool crosses = mating->breeding == BY_CROSSOVER,
               deletes = !crosses && chance(&mating->random, DELETION_ODDS);
    Terms mate;
    Program blocks[SCREEN_WIDTH];
    lineal_instruction code[SCREEN_WIDTH][LONGEST_TERM];
    double losses[MOST_TERMS][SCREEN_WIDTH];
    if (crosses)
        terms_split(&mate, language->outputs, mating->mate);
    uint32_t count = crosses ? borrow_terms(screen, &mate, blocks) : 0;
    for (rounds = deletes ? 1 : rounds; rounds--; count = 0) {
        for (uint32_t i = count; !deletes && i < SCREEN_WIDTH; i++) {
            blocks[count] =
                (Program){code[i], term_by_variation(language, &mating->random, &screen->terms,
                                                     crosses ? &mate : NULL, code[i])};
            count += blocks[count].length > 0;
        }
        if (!engine_screen(screen->search->engine, worker, readout, blocks, count, losses))
            return;
        for (uint32_t lane = 0; lane < count + deletes; lane++)
            consider(screen, deletes ? (Program){0} : blocks[lane], losses, lane);
    }
}

uint32_t terms_by_screening(const Search *search, const Worker *worker, Mating *mating,
                            uint32_t rounds, lineal_instruction *child) {
    const uint32_t width = search->language.outputs;
    const Readout *readout =
        engine_readout(search->engine, worker, mating->parent, mating->parent_number);
    Screen screen;
    screen.search = search;
    screen.mating = mating;
    screen.size = 0;
    screen.rating = 1;
    screen.term = width;
    terms_split(&screen.terms, width, mating->parent);
    for (uint32_t term = 0; term < width; term++)
        screen.size += screen.sizes[term] = terms_size(width, screen.terms.blocks[term]);
    if (readout) {
        screen.loss = engine_readout_loss(search->engine, readout);
        set_bars(&screen);
        screen_candidates(&screen, worker, readout, rounds);
    }
    mating->estimate = INFINITY;
    if (screen.term == width)
        return 0;
    if (screen.block.length)
        screen.code[screen.block.length - 1].destination = screen.term;
    screen.terms.blocks[screen.term] = screen.block;
    mating->estimate = mating->front ? 0 : screen.rating * screen.fitness;
    return terms_join(&search->language, &screen.terms, child);
}

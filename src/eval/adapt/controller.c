/* The chunk controller behind --backend, --tile, --threads and --speculate auto. */
#include "eval/adapt/controller.h"

#include "exec/backend.h"
#include <stdio.h>

static const double chunk_seconds = 0.001;
static const double trial_budget = 0.005;  /* of the time so far */
static const double waking_seconds = 1e-4; /* what changing the number of threads costs */
static const double winning_ratio = 0.99, plain_win_ratio = 0.8, near_miss_ratio = 1.03;
static const double drift = 0.25; /* in the mean effective length */
enum { WINS_TO_SWITCH = 3, SHORT_BACKOFF = 40, LONG_BACKOFF = 1000 };

/* Vectors are padded to 64 rows, so the scalar back end has a chance on very few. */
enum { MOST_SCALAR_ROWS = 8, SMALLEST_TILE = 128, LARGEST_TILE = 4096 };

/* Barriers and cache misses between cores cost some microseconds a generation, so fewer threads can
 * win only below this. */
static const double briefest_parallel_seconds = 1e-4;

int controller_first_backend(const Controller *controller, uint64_t rows) {
    const int fastest = controller->fastest_backend;
    return rows < NATIVE_ROWS ? backend_table[fastest].interpreter : fastest;
}

static Configuration after_move(const Controller *controller, Move move) {
    Configuration config = controller->chosen;
    config.tile_shift += (move == LARGER_TILE) - (move == SMALLER_TILE);
    if (move == SIMPLER_BACKEND)
        config.backend = backend_table[config.backend].simpler;
    if (move == WIDER_BACKEND)
        config.backend = config.backend == controller->fastest_backend
                             ? NO_BACKEND
                             : backend_table[config.backend].faster;
    config.speculating ^= move == START_SPECULATING || move == STOP_SPECULATING;
    if (move == FEWER_THREADS)
        config.threads = howmany(config.threads, 2);
    if (move == MORE_THREADS)
        config.threads = MIN(2 * config.threads, controller->most_threads);
    return config;
}

/* Functions take much code and gain little from it, so with them the interpreter is ahead on more
 * rows, and stays close on any number. */
static double predict_backend_loss(const Controller *controller, int backend,
                                   const Timing *timing) {
    const uint64_t rows = timing->rows;
    if (!controller->free_backend || backend == NO_BACKEND)
        return INFINITY;
    if (!backend_table[backend].tiled)
        return rows <= MOST_SCALAR_ROWS ? 0.2 : INFINITY;
    if (backend_table[backend].compiles)
        return rows >= (timing->functions ? NATIVE_ROWS / 2 : LEAST_NATIVE_ROWS) ? 0.04 : INFINITY;
    if (rows < NATIVE_ROWS)
        return 0.02;
    return timing->functions ? 0.04 : rows <= MOST_VECTOR_ROWS ? 0.1 : INFINITY;
}

/* The share by which the move would probably be slower; infinity where it cannot win. */
static double predict_loss(const Controller *controller, Move move, const Timing *timing) {
    const Configuration *now = &controller->chosen;
    bool tiles = controller->free_tile && backend_table[now->backend].tiled;
    switch (move) {
    case SMALLER_TILE:
        return tiles && timing->tile > SMALLEST_TILE && timing->rows > timing->tile / 2 ? 0.05
                                                                                        : INFINITY;
    case LARGER_TILE:
        return tiles && timing->tile < LARGEST_TILE && timing->rows > timing->tile ? 0.05
                                                                                   : INFINITY;
    case FEWER_THREADS:
        return controller->free_threads && now->threads > 1 &&
                       timing->seconds < briefest_parallel_seconds
                   ? timing->seconds / briefest_parallel_seconds
                   : INFINITY;
    case MORE_THREADS:
        return controller->free_threads && now->threads < controller->most_threads ? 0.05
                                                                                   : INFINITY;
    case STOP_SPECULATING:
        return controller->free_speculation && now->speculating ? 0.04 : INFINITY;
    case START_SPECULATING:
        return controller->free_speculation && !now->speculating && timing->conditions ? 0.02
                                                                                       : INFINITY;
    default:
        return predict_backend_loss(controller, after_move(controller, move).backend, timing);
    }
}

static double switching_seconds(Move move) {
    return move == FEWER_THREADS || move == MORE_THREADS ? waking_seconds : 0;
}

static void try_move(Controller *controller, Move move) {
    controller->state = TRYING;
    controller->move = move;
    controller->running = after_move(controller, move);
    controller->credit -= switching_seconds(move);
    controller->trials++;
}

static void notice_drift(Controller *controller, const Timing *timing) {
    if (fabs(timing->effective_length - controller->settled_length) <=
        drift * controller->settled_length)
        return;
    controller->settled_length = timing->effective_length;
    for (Move move = 0; move < MOVE_COUNT; move++) {
        controller->backoff[move] = 0;
        controller->loss[move] /= 2;
    }
}

static void watch(Controller *controller, const Timing *timing) {
    notice_drift(controller, timing);
    Move best = MOVE_COUNT;
    double least = INFINITY;
    for (Move move = 0; move < MOVE_COUNT; move++) {
        double loss = fmax(predict_loss(controller, move, timing), controller->loss[move]);
        controller->backoff[move] -= controller->backoff[move] > 0;
        if (!controller->backoff[move] && loss < least) {
            least = loss;
            best = move;
        }
    }
    controller->wins = 0;
    controller->ratios = 0;
    if (best != MOVE_COUNT &&
        least * controller->seconds + switching_seconds(best) <= controller->credit)
        try_move(controller, best);
}

static void switch_to_move(Controller *controller) {
    static const char *const names[MOVE_COUNT] = {
        "a smaller tile",       "a larger tile",      "fewer threads",   "more threads",
        "the simpler back end", "the wider back end", "not speculating", "speculating"};
    Move move = controller->move, back = move ^ 1;
    double ratio = controller->ratios / controller->wins;
    snprintf(controller->reason, sizeof controller->reason, "%s took %d%% less time in %d trials",
             names[move], (int)lround(100 * (1 - ratio)), controller->wins);
    controller->running = controller->chosen = after_move(controller, move);
    controller->credit += (1 - ratio) * controller->seconds * controller->wins;
    controller->loss[move] = 0;
    controller->loss[back] = 1 / ratio - 1;
    controller->backoff[back] = LONG_BACKOFF;
}

/* A trial must beat the chunks on both sides of it, since either may have been disturbed. */
static bool finish_trial(Controller *controller, double after) {
    double ratio = controller->tried / fmin(controller->before, after);
    controller->state = WATCHING;
    if (ratio >= winning_ratio) {
        controller->loss[controller->move] = ratio - 1;
        controller->backoff[controller->move] =
            ratio < near_miss_ratio || controller->wins ? SHORT_BACKOFF : LONG_BACKOFF / 4;
        return false;
    }
    controller->ratios += ratio;
    controller->wins++;
    if (controller->wins + (controller->ratios < plain_win_ratio * controller->wins) <
        WINS_TO_SWITCH) {
        try_move(controller, controller->move);
        return false;
    }
    switch_to_move(controller);
    return true;
}

bool controller_observe(Controller *controller, const Timing *timing) {
    controller->seconds += timing->seconds;
    controller->work += timing->work;
    controller->credit += trial_budget * timing->seconds;
    if (controller->seconds < chunk_seconds)
        return false;

    double cost = controller->seconds / controller->work;
    bool switched = false;
    if (controller->state == TRYING) {
        controller->tried = cost;
        controller->credit -= fmax(cost - controller->before, 0) * controller->work;
        controller->running = controller->chosen;
        controller->state = CHECKING;
    } else {
        if (controller->state == CHECKING)
            switched = finish_trial(controller, cost);
        else
            watch(controller, timing);
        controller->before = cost;
    }
    controller->seconds = controller->work = 0;
    return switched;
}

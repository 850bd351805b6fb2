/* The programs block in the system's own mutexes and semaphores. Every stay in a phase varies in
 * length by up to 10%, alike in both turns of a pair. */
#include "causal_programs.h"

#include "base/random.h"
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { THREADS = 2, LOCKINGS = 4, ITEMS = 8, QUEUE_LENGTH = 2, TASKS = 64 };

typedef struct {
    sem_t count;
    _Atomic uint64_t posted_at;
} Signal;

struct Actor {
    _Alignas(128) Player *player;
    int index;
    causal_thread *thread;
    Signal met;
};

struct Player {
    Actor actors[THREADS];
    const Workload *workload;
    causal_profiler *profiler;
    pthread_t helper;
    cpu_set_t allowed;
    double scales[4];
    uint64_t unit, deadline;
    bool hooked, closing;
    pthread_mutex_t lock;
    _Atomic uint64_t unlocked_at;
    Signal filled, emptied;
    atomic_int claimed;
};

static void post(Actor *actor, Signal *signal) {
    causal_settle(actor->thread);
    signal->posted_at = causal_now();
    sem_post(&signal->count);
}

static void await(Actor *actor, Signal *signal) {
    causal_wait(actor->thread);
    sem_wait(&signal->count);
    causal_resume(actor->thread, signal->posted_at);
}

static void meet(Actor *actor) {
    post(actor, &actor->player->actors[!actor->index].met);
    await(actor, &actor->met);
}

/* `stay` tells apart the stays in this phase within a unit. */
static void work(Actor *actor, int phase, int stay) {
    const Player *player = actor->player;
    causal_phase(actor->thread, phase);
    Random random = {player->unit << 16 | (uint64_t)(stay << 2 | phase)};
    double length = player->scales[phase] * (0.9 + 0.2 * random_unit(&random));
    uint64_t hash = 1;
    for (long left = (long)(length * (double)player->workload->steps[phase]); left > 0; left--)
        hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9U;
    volatile uint64_t result = hash;
    (void)result;
    causal_phase(actor->thread, CAUSAL_OTHER);
}

static void serial_unit(Actor *actor) {
    work(actor, 0, actor->index);
    meet(actor);
    if (!actor->index)
        work(actor, 1, 0);
}

static void imbalanced_unit(Actor *actor) {
    work(actor, actor->index, 0);
}

static void locking_unit(Actor *actor) {
    Player *player = actor->player;
    for (int round = 0; round < LOCKINGS; round++) {
        work(actor, 0, THREADS * round + actor->index);
        causal_wait(actor->thread);
        pthread_mutex_lock(&player->lock);
        causal_resume(actor->thread, player->unlocked_at);
        work(actor, 1, THREADS * round + actor->index);
        causal_settle(actor->thread);
        player->unlocked_at = causal_now();
        pthread_mutex_unlock(&player->lock);
    }
}

static void pipeline_unit(Actor *actor) {
    Player *player = actor->player;
    for (int item = 0; item < ITEMS; item++) {
        await(actor, actor->index ? &player->filled : &player->emptied);
        work(actor, actor->index, item);
        post(actor, actor->index ? &player->emptied : &player->filled);
    }
}

static void nested_unit(Actor *actor) {
    Player *player = actor->player;
    for (int task; causal_settle(actor->thread), (task = player->claimed++) < TASKS;) {
        if (causal_now() >= player->deadline)
            break;
        causal_advance(actor->thread, 1);
        work(actor, 2, task);
        work(actor, 3, task);
    }
    meet(actor);
    if (actor->index || causal_now() >= player->deadline)
        return;
    causal_advance(actor->thread, 1);
    work(actor, 1, 0);
    causal_advance(actor->thread, 1);
}

const Workload small_workloads[SMALL_WORKLOADS] = {
    {"serial step", serial_unit, 2, {"parallel", "serial"}, {-1, -1}, {200000, 280000}, 1},
    {"imbalance", imbalanced_unit, 2, {"longer", "shorter"}, {-1, -1}, {500000, 350000}, 1},
    {"contended lock", locking_unit, 2, {"outside", "inside"}, {-1, -1}, {50000, 90000}, 1},
    {"pipeline", pipeline_unit, 2, {"produce", "consume"}, {-1, -1}, {60000, 100000}, 0}};

const Workload nested_workload = {"nested",
                                  nested_unit,
                                  4,
                                  {"score", "choose", "run", "fit"},
                                  {-1, -1, 0, 0},
                                  {0, 130000, 3200, 7800},
                                  1};

static void pin(const Player *player, int index) {
    cpu_set_t one = {0};
    for (int cpu = 0; cpu < CPU_SETSIZE && !CPU_COUNT(&one); cpu++)
        if (CPU_ISSET(cpu, &player->allowed) && !index--)
            CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
}

/* Returns the seconds of the unit. */
static double play(Actor *actor) {
    Player *player = actor->player;
    actor->thread = causal_join(player->hooked ? player->profiler : NULL, actor->index);
    meet(actor);
    causal_progress(actor->index ? NULL : actor->thread);
    uint64_t start = causal_now();
    player->workload->unit(actor);
    meet(actor);
    causal_progress(actor->index ? NULL : actor->thread);
    double seconds = (double)(causal_now() - start) * 1e-9;
    causal_leave(actor->thread);
    actor->thread = NULL;
    meet(actor);
    return seconds;
}

static void *help(void *context) {
    Actor *actor = context;
    pin(actor->player, 1);
    for (meet(actor); !actor->player->closing; meet(actor))
        play(actor);
    return NULL;
}

static double lead(Player *player, bool hooked) {
    player->hooked = hooked;
    player->claimed = 0;
    meet(&player->actors[0]);
    return play(&player->actors[0]);
}

Player *player_create(const Workload *workload, double scale) {
    Player *player = aligned_alloc(_Alignof(Player), sizeof *player);
    if (!player)
        exit(1);
    *player = (Player){.actors = {{player, 0}, {player, 1}},
                       .workload = workload,
                       .profiler = causal_create_nested(workload->names, workload->parents,
                                                        workload->phases, THREADS),
                       .scales = {scale, scale, scale, scale},
                       .deadline = UINT64_MAX,
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&player->filled.count, 0, 0);
    sem_init(&player->emptied.count, 0, QUEUE_LENGTH);
    for (int index = 0; index < THREADS; index++)
        sem_init(&player->actors[index].met.count, 0, 0);
    if (!player->profiler || sched_getaffinity(0, sizeof player->allowed, &player->allowed) ||
        pthread_create(&player->helper, NULL, help, &player->actors[1])) {
        fputs("cannot start the program's threads\n", stderr);
        exit(1);
    }
    pin(player, 0);
    return player;
}

void player_destroy(Player *player) {
    player->closing = true;
    meet(&player->actors[0]);
    pthread_join(player->helper, NULL);
    sched_setaffinity(0, sizeof player->allowed, &player->allowed);
    causal_destroy(player->profiler);
    free(player);
}

static bool play_turn(void *context, int turn) {
    Player *player = context;
    player->unit += !turn;
    lead(player, true);
    return causal_now() < player->deadline;
}

causal_study *player_study(Player *player) {
    return causal_study_create(player->profiler, play_turn, player);
}

void player_end_at(Player *player, uint64_t deadline) {
    player->deadline = deadline;
}

double player_unit_seconds(Player *player) {
    return lead(player, false);
}

causal_estimate real_saving(Player *player, int phase, int step, double seconds) {
    enum { LEAST_PAIRS = 3, MOST_PAIRS = 10000 };
    static double times[2][MOST_PAIRS];
    const double whole = player->scales[phase];
    const uint64_t end = causal_now() + (uint64_t)(seconds * 1e9);
    size_t pairs = 0;
    for (; pairs < LEAST_PAIRS || (pairs < MOST_PAIRS && causal_now() < end); pairs++) {
        player->unit++;
        for (size_t turn = 0; turn < 2; turn++) {
            size_t faster = (turn + pairs) % 2;
            player->scales[phase] = faster ? whole * (1 - (double)step / CAUSAL_SPEEDUPS) : whole;
            times[faster][pairs] = lead(player, false);
        }
    }
    player->scales[phase] = whole;
    return causal_saving(times[0], times[1], pairs);
}

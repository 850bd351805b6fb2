/* Two-thread programs whose phases can really be made faster. */
#pragma once

#include <causal.h>

typedef struct Player Player;
typedef struct Actor Actor;

typedef struct {
    const char *name;
    void (*unit)(Actor *actor); /* each thread's side of one unit of work */
    int phases;
    const char *names[4];
    int parents[4];
    long steps[4]; /* of arithmetic, in one stay in each phase */
    int telling;   /* the phase for which share times speedup is furthest off */
} Workload;

enum { SMALL_WORKLOADS = 4 };
extern const Workload small_workloads[SMALL_WORKLOADS];
/* Tasks with two parts, taken from a common pool, and then a serial step. */
extern const Workload nested_workload;

/* Starts the second thread. A unit takes about `scale` milliseconds. Exits on failure. */
Player *player_create(const Workload *workload, double scale);
void player_destroy(Player *player);

causal_study *player_study(Player *player);
/* From this causal_now on, the pool gives out no more tasks, and a study's work ends. */
void player_end_at(Player *player, uint64_t deadline);
/* Times one unit without hooks. */
double player_unit_seconds(Player *player);

/* Does step * 10% less arithmetic in a phase without parts, with no hooks, in pairs for about this
 * long and at least three. */
causal_estimate real_saving(Player *player, int phase, int step, double seconds);

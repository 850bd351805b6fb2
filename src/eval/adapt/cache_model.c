/* The cost model behind --cache auto. It compares only times from one and the same generation, so a
 * machine that changes speed does not mislead it. */
#include "eval/adapt/cache_model.h"

#include "cache/trace.h"
#include <math.h>

/* Sharing makes compiling this many times as slow, and each step that is left this many, because
 * values that wait for a relative leave L1. */
static const double sharing_compile_factor = 2.6, sharing_run_factor = 1.1;

/* That factor applies to this part of compiling to native code. The rest is writing the code, which
 * sharing saves along with the steps. */
static const double native_lowering_share = 0.12;

/* Sorting by family and moving programs between workers add this much to the rest. */
static const double sharing_seconds_per_program = 30e-9;

/* How fast the expected share follows a measurement. Without measurements it drifts back to where
 * it started, so sharing is tried again now and then, but only where a usual share would pay. */
static const double learning_rate = 0.25, forgetting_rate = 0.01;

/* Planning a trace costs about this many scalar instructions for each one of the program. */
static const double trace_planning_cost = 6;

static double compile_factor(const Observation *seen, double share) {
    double lowering = seen->native ? native_lowering_share : 1;
    return lowering * sharing_compile_factor + (1 - lowering) * (1 - share);
}

static bool sharing_pays(double *shared_share, const Observation *seen) {
    double compile = seen->compile_seconds, run = seen->run_seconds; /* as if without sharing */
    if (seen->use.sharing) {
        double share = seen->shared / (seen->shared + seen->executed);
        *shared_share += learning_rate * (share - *shared_share);
        compile /= compile_factor(seen, share);
        run /= (1 - share) * sharing_run_factor;
    } else {
        *shared_share += forgetting_rate * (CACHE_MODEL_START - *shared_share);
    }
    return sharing_seconds_per_program * seen->population +
               compile * compile_factor(seen, *shared_share) +
               run * (1 - *shared_share) * sharing_run_factor <
           compile + run;
}

/* A move is an instruction itself, and waits for memory on top. */
double copy_cost(const Observation *seen) {
    return 1 + seen->copy_seconds * seen->executed * seen->rows / seen->run_seconds;
}

/* Runs keep about one snapshot for each program and point. Much less room than that for a single
 * point would leave most parents without a trace. */
static uint32_t paying_points(const Observation *seen) {
    double i = seen->effective_length, k = copy_cost(seen);
    double room = seen->snapshots / seen->population;
    double points =
        fmin(best_cache_points(i, seen->registers, k), room < 0.25 ? 0 : fmax(floor(room), 1));
    double saved = i / 2 - i / (2 * (points + 1)) - k * seen->registers * (points + 1);
    return saved * seen->rows > trace_planning_cost * seen->length ? (uint32_t)points : 0;
}

CacheUse cache_model_choose(double *shared_share, const Observation *observation) {
    if (!(observation->executed > 0 && observation->run_seconds > 0))
        return observation->use;
    if (observation->can_share)
        return (CacheUse){.sharing = sharing_pays(shared_share, observation)};
    return (CacheUse){.points = paying_points(observation)};
}

/* Two-thread programs that wait in different ways, for whatif.py:
 *
 *   whatif_programs NAME ROUNDS [MICROSECONDS [FUNCTION]]
 *
 * MICROSECONDS is the unit of work, and FUNCTION really does half of its work. With MARKED they
 * have a progress point, with WITH_COZ one for Coz, and with TIMED they print their seconds. */
#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined WITH_COZ
#include <coz.h>
#define PROGRESS COZ_PROGRESS_NAMED("round")
#elif defined MARKED
#include <causal_progress.h>
#define PROGRESS CAUSAL_PROGRESS
#else
#define PROGRESS (void)0
#endif

enum { STEPS_IN_A_MICROSECOND = 1000, QUEUE_SLOTS = 4, BLOCK_BYTES = 16384 };

static long rounds, microseconds = 1000;
static const char *halved = "";

/* Each is on one line, so that Coz's line is the whole function. */
#define WORK(name, units)                                                                          \
    __attribute__((noinline)) static void name(void) {                                             \
        const double share = strcmp(halved, #name) ? 1 : 0.5;                                      \
        uint64_t state = 1;                                                                        \
        for (long left = (long)(share * (units)*microseconds * STEPS_IN_A_MICROSECOND); left--;) { \
            state = state * 6364136223846793005U + 1;                                              \
            __asm__ volatile("" : "+r"(state));                                                    \
        }                                                                                          \
    }

WORK(long_side, 3)
WORK(short_side, 2.5)
WORK(between_rounds, 1.5)
WORK(outside_lock, 2.4)
WORK(inside_lock, 3)
WORK(produce, 2)
WORK(consume, 3)
WORK(encode, 3)
WORK(decode, 1.2)
WORK(parallel_part, 1.5)
WORK(serial_part, 2.2)

static pthread_barrier_t meeting;

/* One side has more to do, and then works alone. */
static void barrier(int side) {
    for (long round = 0; round < rounds; round++) {
        (side ? short_side : long_side)();
        pthread_barrier_wait(&meeting);
        if (!side) {
            between_rounds();
            PROGRESS;
        }
        pthread_barrier_wait(&meeting);
    }
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(int side) {
    (void)side;
    for (long round = 0; round < rounds / 2; round++) {
        outside_lock();
        pthread_mutex_lock(&mutex);
        inside_lock();
        pthread_mutex_unlock(&mutex);
        PROGRESS;
    }
}

static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int queued;

static void queue(int side) {
    for (long round = 0; round < rounds; round++) {
        if (!side)
            produce();
        pthread_mutex_lock(&mutex);
        while (queued == (side ? 0 : QUEUE_SLOTS))
            pthread_cond_wait(&changed, &mutex);
        queued += side ? -1 : 1;
        pthread_cond_broadcast(&changed);
        pthread_mutex_unlock(&mutex);
        if (side) {
            consume();
            PROGRESS;
        }
    }
}

static int ends[2];

static void piped(int side) {
    char block[BLOCK_BYTES] = {0};
    for (long round = 0; round < rounds; round++) {
        if (!side)
            encode();
        for (ssize_t done = 0, more; done < BLOCK_BYTES; done += more)
            if ((more = side ? read(ends[0], block, BLOCK_BYTES - done)
                             : write(ends[1], block, BLOCK_BYTES - done)) <= 0)
                exit(1);
        if (side) {
            decode();
            PROGRESS;
        }
    }
}

static void openmp(void) {
    for (long round = 0; round < rounds; round++) {
#pragma omp parallel for num_threads(2)
        for (int part = 0; part < 2; part++)
            parallel_part();
        serial_part();
        PROGRESS;
    }
}

static void (*program)(int side);

static void *second_side(void *unused) {
    program(1);
    return unused;
}

static int run(int argc, char **argv) {
    if (argc < 3)
        return 2;
    rounds = strtol(argv[2], NULL, 10);
    microseconds = argc > 3 ? strtol(argv[3], NULL, 10) : microseconds;
    halved = argc > 4 ? argv[4] : halved;
    if (!strcmp(argv[1], "openmp")) {
        openmp();
        return 0;
    }
    program = !strcmp(argv[1], "barrier") ? barrier
              : !strcmp(argv[1], "lock")  ? lock
              : !strcmp(argv[1], "queue") ? queue
                                          : piped;
    pthread_t other;
    if (pipe(ends) || pthread_barrier_init(&meeting, NULL, 2) ||
        pthread_create(&other, NULL, second_side, NULL))
        return 1;
    program(0);
    return pthread_join(other, NULL);
}

int main(int argc, char **argv) {
#ifdef TIMED
    const double start = omp_get_wtime();
    const int status = run(argc, argv);
    printf("%f\n", omp_get_wtime() - start);
    return status;
#else
    return run(argc, argv);
#endif
}

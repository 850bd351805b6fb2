/* Profiling a pthreads program with libcausal, and checking the answers against real speedups.
 *
 * Each image takes two paths at once. Saving and searching need the same lock:
 *
 *     main thread      compress -> [save]
 *     helper thread    extract -> [search] -> send
 *
 * Compressing uses the most CPU time, but ends while the search still holds the lock, so speeding
 * it up does nothing. Once it is fast enough to take the lock first, the search and the sending
 * queue behind the save, and the program gets slower.
 *
 * Usage: image_pipeline [SECONDS] */
#include <causal.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { COMPRESS, SAVE, EXTRACT, SEARCH, SEND, PHASES };
static const char *const names[PHASES] = {"compress", "save", "extract", "search", "send"};

/* Steps of arithmetic in each phase, which stand in for the real work. */
static long steps[PHASES] = {440000, 360000, 190000, 300000, 160000};

enum { IMAGES_PER_TRIAL = 2, CHECKED_PAIRS = 40 };

static causal_profiler *profiler;
static pthread_mutex_t database = PTHREAD_MUTEX_INITIALIZER;
static sem_t image_ready, result_sent;
static _Atomic uint64_t unlocked_at, ready_at, sent_at;
static atomic_bool closing;

static void work(causal_thread *thread, int phase) {
    causal_phase(thread, phase);
    uint64_t hash = 1;
    for (long step = 0; step < steps[phase]; step++)
        hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9U;
    volatile uint64_t result = hash;
    (void)result;
    causal_phase(thread, CAUSAL_OTHER);
}

/* The pattern for any lock: say that you may wait, and settle your delays before others can go on.
 */
static void work_locked(causal_thread *thread, int phase) {
    causal_wait(thread);
    pthread_mutex_lock(&database);
    causal_resume(thread, unlocked_at);
    work(thread, phase);
    causal_settle(thread);
    unlocked_at = causal_now();
    pthread_mutex_unlock(&database);
}

static void post(causal_thread *thread, sem_t *semaphore, _Atomic uint64_t *posted_at) {
    causal_settle(thread);
    *posted_at = causal_now();
    sem_post(semaphore);
}

static void await(causal_thread *thread, sem_t *semaphore, _Atomic uint64_t *posted_at) {
    causal_wait(thread);
    sem_wait(semaphore);
    causal_resume(thread, *posted_at);
}

static void *help(void *unused) {
    causal_thread *thread = causal_join(profiler, 1);
    for (await(thread, &image_ready, &ready_at); !closing; await(thread, &image_ready, &ready_at)) {
        work(thread, EXTRACT);
        work_locked(thread, SEARCH);
        work(thread, SEND);
        post(thread, &result_sent, &sent_at);
    }
    causal_leave(thread);
    return unused;
}

/* A causal_work: every image is the same work, so the turn does not matter. */
static bool process_images(void *context, int turn) {
    (void)context, (void)turn;
    causal_thread *thread = causal_join(profiler, 0);
    causal_progress(thread);
    for (int image = 0; image < IMAGES_PER_TRIAL; image++) {
        post(thread, &image_ready, &ready_at);
        work(thread, COMPRESS);
        work_locked(thread, SAVE);
        await(thread, &result_sent, &sent_at);
        causal_progress(thread);
    }
    causal_leave(thread);
    return true;
}

/* Really does less work in the phase, with no delays anywhere. */
static causal_estimate real_saving(int phase, int tenths) {
    const long whole = steps[phase];
    double seconds[2][CHECKED_PAIRS];
    for (int pair = 0; pair < CHECKED_PAIRS; pair++)
        for (int turn = 0; turn < 2; turn++) {
            int faster = turn ^ (pair & 1);
            steps[phase] = faster ? whole * (10 - tenths) / 10 : whole;
            uint64_t start = causal_now();
            process_images(NULL, turn);
            seconds[faster][pair] = (double)(causal_now() - start) * 1e-9;
        }
    steps[phase] = whole;
    return causal_saving(seconds[0], seconds[1], CHECKED_PAIRS);
}

static void report(const causal_study *study) {
    causal_study_print(study, stdout);
    int limit = causal_study_limit(study);
    printf("\nLimiting phase: %s\n", limit < 0 ? "cannot tell" : names[limit]);
    char warning[256];
    for (int index = 0; causal_study_warning(study, index, warning, sizeof warning); index++)
        printf("Warning: %s\n", warning);

    puts("\nphase     speedup  predicted  real (% saved)");
    for (int phase = COMPRESS; phase <= SAVE; phase++)
        for (int tenths = 1; tenths < CAUSAL_SPEEDUPS; tenths += 2)
            printf("%-9s %6d%% %10.1f %5.1f\n", names[phase], 10 * tenths,
                   100 * causal_study_saving(study, phase, tenths).value,
                   100 * real_saving(phase, tenths).value);
}

int main(int argc, char **argv) {
    profiler = causal_create(names, PHASES, 2);
    causal_study *study = causal_study_create(profiler, process_images, NULL);
    pthread_t helper;
    if (!study || sem_init(&image_ready, 0, 0) || sem_init(&result_sent, 0, 0) ||
        pthread_create(&helper, NULL, help, NULL)) {
        fputs("image_pipeline: cannot start\n", stderr);
        return 1;
    }
    causal_study_run(study, argc > 1 ? strtod(argv[1], NULL) : 20);
    report(study);

    closing = true;
    sem_post(&image_ready);
    pthread_join(helper, NULL);
    causal_study_destroy(study);
    causal_destroy(profiler);
    return 0;
}

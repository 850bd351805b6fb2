/* Programs in which CPU share misleads, for whatif.py:
 *
 *   whatif_waits MODE [NAME [PATH]]
 *
 * NAME is a function or a wait, which then really takes half as long. PATH is what the modes that
 * wait for the outside use. */
#include <causal_progress.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define MUST(call) ((call) ? (void)0 : (perror(#call), exit(1)))

enum { MILLISECOND = 1000000, SECOND = 1000000000, ROUNDS = 80 };

static const char *mode = "", *halved = "", *path = "";
static double steps_in_a_nanosecond = 0.6;

static long cost(const char *name, long whole) {
    return strcmp(name, halved) ? whole : whole / 2;
}

static int is(const char *name) {
    return !strcmp(mode, name);
}

#define WORK(nanoseconds)                                                                          \
    for (uint64_t left = (uint64_t)(steps_in_a_nanosecond * (double)(nanoseconds)), state = 1;     \
         left--;) {                                                                                \
        state = state * 6364136223846793005U + 1;                                                  \
        __asm__ volatile("" : "+r"(state));                                                        \
    }

#define WORKER(name, nanoseconds)                                                                  \
    APART static void name(void) {                                                                 \
        WORK(cost(#name, nanoseconds))                                                             \
    }

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static struct timespec time_of(long nanoseconds) {
    return (struct timespec){nanoseconds / SECOND, nanoseconds % SECOND};
}

/* ---- A pipeline. Its first stage waits and then works; the second has more work, and keeps up. */

WORKER(first_stage, 3 * MILLISECOND / 2)
WORKER(second_stage, 9 * MILLISECOND / 5)

static int file = -1;
static FILE *replies;

/* The outside answers after as many nanoseconds as it is told. */
APART static void await_input(void) {
    static _Alignas(4096) char block[4096];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    const long length = cost("await_input", 2 * MILLISECOND);
    const struct timespec time = time_of(length);
    if (is("nanosleep")) {
        nanosleep(&time, NULL);
    } else if (is("condition")) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline = time_of(deadline.tv_sec * SECOND + deadline.tv_nsec + length);
        pthread_mutex_lock(&lock);
        pthread_cond_timedwait(&never, &lock, &deadline);
        pthread_mutex_unlock(&lock);
    } else if (is("ppoll")) {
        ppoll(NULL, 0, &time, NULL);
    } else if (is("epoll")) {
        epoll_wait(file, &(struct epoll_event){0}, 1, (int)(length / MILLISECOND));
    } else if (is("timerfd")) {
        MUST(!timerfd_settime(file, 0, &(struct itimerspec){.it_value = time}, NULL) &&
             read(file, block, 8) == 8);
    } else if (is("disk")) {
        for (long left = cost("await_input", 8); left--;)
            MUST(pwrite(file, block, sizeof block, 0) > 0 && !fdatasync(file));
    } else {
        MUST(dprintf(file, "%ld\n", length) > 0);
        MUST(is("socket") ? recv(file, block, sizeof block, 0) > 0
                          : fgets(block, sizeof block, replies) != NULL);
    }
}

static void open_input(void) {
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    if (is("epoll"))
        file = epoll_create1(0);
    else if (is("timerfd") || is("ticking"))
        file = timerfd_create(CLOCK_MONOTONIC, 0);
    else if (is("disk"))
        MUST((file = open(path, O_WRONLY | O_CREAT, 0600)) >= 0);
    else if (is("socket") || is("stdio") || is("stream"))
        MUST(!connect(file = socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&address,
                      sizeof address) &&
             (replies = fdopen(file, "r")));
}

static sem_t ready;

static void *run_second_stage(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        sem_wait(&ready);
        second_stage();
    }
    return unused;
}

static void pipeline(void) {
    pthread_t second;
    pthread_create(&second, NULL, run_second_stage, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        await_input();
        first_stage();
        sem_post(&ready);
    }
    pthread_join(second, NULL);
}

/* ---- Requests at a fixed pace, by deadlines, by a periodic timer or from the outside. */

WORKER(handle, 3 * MILLISECOND / 2)

static void paced(void) {
    const struct timespec period = time_of(3 * MILLISECOND);
    if (is("ticking"))
        timerfd_settime(file, 0, &(struct itimerspec){period, period}, NULL);
    if (is("stream"))
        MUST(dprintf(file, "-%ld\n", period.tv_nsec) > 0);
    uint64_t ticks = 1;
    for (long round = 0, start = now(); round < ROUNDS; round += (long)ticks) {
        handle();
        const struct timespec due = time_of(start + (round + 1) * period.tv_nsec);
        if (is("ticking"))
            MUST(read(file, &ticks, sizeof ticks) > 0);
        else if (is("stream"))
            MUST(read(file, &(char){0}, 1) > 0);
        else
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    }
}

/* ---- A function whose time is in the C library, and one whose time is in the kernel. */

WORKER(own_work, 4 * MILLISECOND)

APART static void format_numbers(void) {
    char text[64];
    for (long left = cost("format_numbers", 16000); left--;)
        snprintf(text, sizeof text, "%g", (double)left / 7);
}

APART static void read_zeros(void) {
    static char block[1 << 16];
    for (long left = cost("read_zeros", 2000); left--;)
        MUST(read(file, block, sizeof block) > 0);
}

static void callees(void) {
    MUST((file = open("/dev/zero", O_RDONLY)) >= 0);
    for (int round = 0; round < ROUNDS / 4; round++) {
        (is("libc") ? format_numbers : read_zeros)();
        own_work();
    }
}

/* ---- Three inlined loops, of which the last runs beside the other two. */

#define INLINED(name, nanoseconds)                                                                 \
    static inline __attribute__((always_inline)) void name(void) {                                 \
        WORK(cost(#name, nanoseconds))                                                             \
    }

INLINED(long_loop, 140 * MILLISECOND)
INLINED(short_loop, 70 * MILLISECOND)
INLINED(loop_beside, 90 * MILLISECOND)

APART static void *loops(void *beside) {
    if (beside) {
        loop_beside();
    } else {
        long_loop();
        short_loop();
    }
    return NULL;
}

/* ---- A lock convoy. */

WORKER(under_lock, 1000)
WORKER(outside_lock, 3000)

static void *contend(void *unused) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    for (int round = 0; round < 40000; round++) {
        outside_lock();
        pthread_mutex_lock(&lock);
        under_lock();
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void on_two_threads(void *(*work)(void *)) {
    pthread_t other;
    pthread_create(&other, NULL, work, &other);
    work(NULL);
    pthread_join(other, NULL);
}

/* ---- A queue at 70% load, with requests at random times. */

enum { QUEUE_SLOTS = 1 << 16, TIMED_REQUESTS = 3000 };

WORKER(parse, MILLISECOND / 4)
WORKER(respond, 3 * MILLISECOND / 4)

static struct {
    long at;
    uint64_t begun;
} requests[QUEUE_SLOTS];

static void *make_requests(void *unused) {
    for (long count = 0, due = now();; count++) {
        due += (long)(-log(1 - drand48()) * MILLISECOND / 0.7);
        const struct timespec time = time_of(due);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
        requests[count % QUEUE_SLOTS].at = now();
        requests[count % QUEUE_SLOTS].begun = CAUSAL_NOW();
        sem_post(&ready);
    }
    return unused;
}

/* "queue" runs until it is stopped. "timed_queue" prints the nanoseconds of some requests. */
static void serve(void) {
    static long latencies[TIMED_REQUESTS];
    pthread_t source;
    srand48(now());
    pthread_create(&source, NULL, make_requests, NULL);
    for (long count = 0; is("queue") || count < TIMED_REQUESTS; count++) {
        sem_wait(&ready);
        parse();
        respond();
        CAUSAL_LATENCY("request", requests[count % QUEUE_SLOTS].begun);
        latencies[count % TIMED_REQUESTS] = now() - requests[count % QUEUE_SLOTS].at;
    }
    for (int index = 0; index < TIMED_REQUESTS; index++)
        printf("%ld\n", latencies[index]);
}

/* whatif.py times the loop once, and passes its speed on in STEPS. */
static void print_speed(void) {
    const long start = now();
    WORK(50 * MILLISECOND)
    printf("%f\n", steps_in_a_nanosecond * 50 * MILLISECOND / (double)(now() - start));
}

int main(int count, char **arguments) {
    const char *steps = getenv("STEPS");
    steps_in_a_nanosecond = steps ? strtod(steps, NULL) : steps_in_a_nanosecond;
    mode = count > 1 ? arguments[1] : "speed";
    halved = count > 2 ? arguments[2] : halved;
    path = count > 3 ? arguments[3] : path;
    sem_init(&ready, 0, 0);
    open_input();
    if (is("speed"))
        print_speed();
    else if (is("deadlines") || is("ticking") || is("stream"))
        paced();
    else if (is("libc") || is("kernel"))
        callees();
    else if (is("loops") || is("convoy"))
        on_two_threads(is("loops") ? loops : contend);
    else if (is("queue") || is("timed_queue"))
        serve();
    else
        pipeline();
    return 0;
}

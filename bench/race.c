/* Any interleaved comparison: race ROWS REPEATS 'common settings' 'arm 1' 'arm 2' ... */
#include "harness.h"

int main(int argc, char **argv) {
    size_t repeats = argc > 4 ? strtoul(argv[2], NULL, 10) : 0;
    if (!repeats || repeats > MOST_REPEATS || argc - 4 > MOST_REPLICAS) {
        fprintf(stderr,
                "Usage: race ROWS REPEATS 'generations 50' 'tile 256' 'tile 512' ...\n"
                "with at most %d repeats and %d arms\n",
                MOST_REPEATS, MOST_REPLICAS);
        return 2;
    }
    print_race(
        bench_race(strtoul(argv[1], NULL, 10), argv[3], repeats, (const char *const *)argv + 4));
    return 0;
}

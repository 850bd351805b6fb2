/* The chunk controller behind --backend, --tile, --threads and --speculate auto.
 *
 * It is hill climbing with backoff. It watches the chosen configuration chunk by chunk. Where a
 * neighbouring configuration might be faster, it runs one chunk of that between two of the chosen
 * one, and switches after several wins in a row. Trials may lose only a small share of the time,
 * and a change in the programs reopens them all. */
#pragma once

#include "settings/settings.h"

/* On fewer rows, sampling costs more than speculation can save. */
enum { LEAST_SPECULATION_ROWS = 8192 };

/* Native code makes up for compiling from about the middle one of these numbers of rows, and the
 * operators and the cache decide between the outer two. */
enum { LEAST_NATIVE_ROWS = 1024, NATIVE_ROWS = 4096, MOST_VECTOR_ROWS = 65536 };

typedef struct {
    int backend;
    int tile_shift; /* the default tile times 2 to this */
    uint32_t threads;
    bool speculating;
} Configuration;

/* In pairs, each the other's way back. */
typedef enum {
    SMALLER_TILE,
    LARGER_TILE,
    FEWER_THREADS,
    MORE_THREADS,
    SIMPLER_BACKEND,
    WIDER_BACKEND,
    STOP_SPECULATING,
    START_SPECULATING,
    MOVE_COUNT
} Move;

/* One generation, as it ran. */
typedef struct {
    double seconds;
    double work; /* in any unit that time is proportional to, whatever the configuration */
    double effective_length;
    uint64_t rows;
    uint32_t tile;
    bool conditions; /* there was something to speculate on */
    bool functions;  /* took much of the time */
} Timing;

typedef struct {
    bool free_backend, free_tile, free_threads, free_speculation;
    int fastest_backend;
    uint32_t most_threads;
    Configuration chosen, running;
    char reason[96]; /* for the last switch */

    enum { WATCHING, TRYING, CHECKING } state;
    Move move;
    int wins;
    double ratios;           /* summed over those wins */
    double before, tried;    /* seconds for each unit of work, around and in the trial */
    double seconds, work;    /* of the chunk so far */
    double credit;           /* seconds that trials may lose */
    double settled_length;   /* when the programs were last seen to change */
    double loss[MOVE_COUNT]; /* the share by which each was slower when last tried; 0 if untried */
    uint32_t backoff[MOVE_COUNT]; /* chunks until it may be tried again */
    uint64_t trials;
} Controller;

int controller_first_backend(const Controller *controller, uint64_t rows);

/* Sets `running` for the next generation. Returns true if `chosen` changed. */
bool controller_observe(Controller *controller, const Timing *timing);
